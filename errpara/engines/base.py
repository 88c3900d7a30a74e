"""What the rest of errpara may ask of a translator or a parser."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Protocol, Self

from evaluation.errors import UserError
from evaluation.text.ranges import Range

# An engine that fails on this is broken, and no text is to blame.
HARMLESS_TEXT = "Hello."


class EngineError(UserError):
    """An engine failed as a whole. Unless it is `permanent`, a later try may succeed."""

    def __init__(self, message: str, *, permanent: bool = True) -> None:
        super().__init__(" ".join(message.split()))
        self.permanent = permanent


class SetupError(EngineError):
    """A key, a quota or a library is lacking. Once it is mended, the same work can go on."""


class PairError(EngineError):
    """The engine does not translate in this direction."""

    def __init__(self, message: str, source: str, target: str) -> None:
        super().__init__(message)
        self.source, self.target = source, target


class Untranslated(str):
    """An empty translation that says why. It fails its text alone, and is never cached."""

    __slots__ = ("reason",)
    reason: str

    @classmethod
    def because(cls, reason: str) -> Self:
        blank = cls()
        blank.reason = reason
        return blank


class BaseTranslator(ABC):
    """A translation engine, which lacks only `translate`. Languages are normalised BCP 47 tags."""

    name = ""
    # Translations are cached by signature, so change this whenever the output would change.
    version = "1"
    # Which protected pieces it can keep if they come as `markers`: "tags", "words", or both.
    keeps_markers_for: Collection[str] = ()

    @abstractmethod
    def translate(self, texts: Sequence[str], source: str, target: str) -> list[str]:
        """Give one translation for each text, whatever its neighbours are."""

    def supports(self, source: str, target: str) -> bool:
        """Whether the pair may work, as far as is known without loading anything."""
        return True

    def check(self, source: str, target: str) -> str:
        """Say whether it is ready or can be fetched, or raise EngineError. Fetches no weights."""
        if not self.supports(source, target):
            message = f"{self.name} cannot translate {source} to {target}. Choose another engine."
            raise PairError(message, source, target)
        return "ready"

    def load(self, source: str, target: str) -> str:
        """Get ready, and return a signature of the model, its version and the settings."""
        self.check(source, target)
        return f"{self.name} {type(self).__module__}.{type(self).__qualname__} {self.version}"


class Parser(Protocol):
    """Finds constituents. `supports`, `check` and `load` mean what they do for a translator."""

    name: str

    def supports(self, language: str) -> bool: ...

    def check(self, language: str) -> str: ...

    def load(self, language: str) -> str: ...

    def parse(self, texts: Sequence[str], language: str) -> list[list[Range]]:
        """The constituents of each text, from single words up to the whole, sorted."""


def summarise(error: BaseException) -> str:
    """A library's error, cut down to fit inside a one-line message."""
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".:")
