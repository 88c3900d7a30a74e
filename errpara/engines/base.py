"""What the rest of errpara may ask of a translator or a parser."""

from collections.abc import Sequence
from typing import Protocol

from errpara.errors import UserError
from evaluation.ranges import Range


class EngineError(UserError):
    """An engine failed as a whole. Unless it is `permanent`, a later try may succeed."""

    def __init__(self, message: str, *, permanent: bool = True) -> None:
        super().__init__(" ".join(message.split()))
        self.permanent = permanent


class Translator(Protocol):
    """Languages are normalised BCP 47 tags."""

    name: str

    def supports(self, source: str, target: str) -> bool:
        """False only if it is certain, without loading anything, that the pair will not work."""

    def check(self, source: str, target: str) -> str:
        """Say whether it is ready or can be fetched, or raise EngineError. Fetches no weights."""

    def load(self, source: str, target: str) -> str:
        """Get ready, and return a signature of the model, its version and the settings."""

    def translate(self, texts: Sequence[str], source: str, target: str) -> list[str]:
        """One translation for each text, whatever its neighbours are."""


class Parser(Protocol):
    """`supports`, `check` and `load` mean what they do for a Translator."""

    name: str

    def supports(self, language: str) -> bool: ...

    def check(self, language: str) -> str: ...

    def load(self, language: str) -> str: ...

    def parse(self, texts: Sequence[str], language: str) -> list[list[Range]]:
        """The constituents of each text, from single words up to the whole, sorted."""


def summarise(error: BaseException) -> str:
    """A library's error, cut down to fit inside a one-line message."""
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".:")
