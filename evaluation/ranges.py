from typing import NamedTuple


class Range(NamedTuple):
    """Characters `start` up to `end` of a stored text, counted in code points."""

    start: int
    end: int
