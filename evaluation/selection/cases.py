"""What a selector is given, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple

from evaluation.variants import Replacement


class Option(NamedTuple):
    """A way to write a sentence, and its translation. Only an option with a `ter` teaches."""

    replacements: tuple[Replacement, ...]
    translation: str
    ter: float | None = None


class Case(NamedTuple):
    """A sentence and its options, of which the first is the original."""

    text: str
    options: Sequence[Option]
    references: Sequence[str] = ()
    document: str = ""


class Choice(NamedTuple):
    """`gains` is how far each option is predicted to lower TER."""

    index: int  # type: ignore[assignment]
    gains: list[float]
    why: str
