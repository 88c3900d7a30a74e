"""Bridges between Django's validation errors, which forms show, and one-line user errors."""

from collections.abc import Iterator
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
    """Turn all that is wrong with a model into one line of a UserError."""
    try:
        yield
    except ValidationError as error:
        faults = (
            message if field == NON_FIELD_ERRORS else f"{field}: {message}"
            for field, messages in error.message_dict.items()
            for message in messages
        )
        raise UserError(" ".join(faults)) from None
