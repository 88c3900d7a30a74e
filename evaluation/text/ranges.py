from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Range(NamedTuple):
    """Characters `start` up to `end` of a stored text, counted in code points."""

    start: int
    end: int


class Placed(Protocol):
    """A range, or anything that has one, such as a token or a replacement."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


def cover(parts: Sequence[Placed]) -> Range:
    return Range(min(part.start for part in parts), max(part.end for part in parts))


def overlap(first: Placed, second: Placed) -> bool:
    """Whether two ranges overlap. Two empty ones never do, even at one place."""
    return first.start < second.end and second.start < first.end


def respaced(place: Range, text: str, other: str) -> Range | None:
    """The same characters in `other`, if that differs from `text` in spacing at most."""
    if text == other:
        return place
    first, last = (len("".join(text[:end].split())) for end in place)
    if first == last or "".join(text.split()) != "".join(other.split()):
        return None
    offsets = [at for at, character in enumerate(other) if not character.isspace()]
    return Range(offsets[first], offsets[last - 1] + 1)
