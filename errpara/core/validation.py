"""Bridges between Django's validation errors, which forms show, and one-line user errors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.core.validators import RegexValidator
from django.db.models import Model

from evaluation.errors import UserError

# Corpora and campaigns are addressed by name, on the command line and in the API's paths.
validate_name = RegexValidator(
    r"\A\w[\w .+()-]*\Z",
    "Start with a letter or digit, and use only letters, digits, spaces and . _ + - ( )",
)


class FieldError(UserError):
    """What is wrong with some fields or settings, which each interface calls by its own names.

    As a string it has the names of TOML and the API. `language` is one of several target languages.
    """

    def __init__(self, faults: Mapping[str, Sequence[str]], language: str = "") -> None:
        super().__init__(faults, language)
        self.faults, self.language = faults, language

    def __str__(self) -> str:
        return self.worded(str)

    def worded(self, name_of: Callable[[str], str]) -> str:
        return self._lead + " ".join(
            message if field == NON_FIELD_ERRORS else f"{name_of(field)}: {message}"
            for field, messages in self.faults.items()
            for message in messages
        )

    def by_field(self) -> dict[str, list[str]]:
        """The messages, for a form or a reply that shows each beside its field."""
        return {field: [self._lead + each for each in own] for field, own in self.faults.items()}

    @property
    def _lead(self) -> str:
        return f"For {self.language}: " if self.language else ""


@contextmanager
def as_validation_error(field: str | None = None) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise ValidationError({field: str(error)} if field else str(error)) from None


def check(instance: Model) -> None:
    with as_user_error():
        instance.full_clean()


@contextmanager
def as_user_error() -> Iterator[None]:
    """Turn all that is wrong with a model into a FieldError."""
    try:
        yield
    except ValidationError as error:
        raise FieldError(ValidationError(error.update_error_dict({})).message_dict) from None
