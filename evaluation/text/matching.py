"""Comparing two sequences in bounded time, however much they repeat themselves.

A row of the usual table is held as the bits of one integer, so Python loops only over the rows.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from functools import lru_cache

# difflib's matches read better, but can take time in the cube of the length.
DIFFLIB_LIMIT = 200
LIGHT_EDIT = 0.6  # the least `likeness` of a text to what it was


class Matcher(SequenceMatcher[str]):
    """difflib's comparison of short sequences, and a longest common subsequence of long ones."""

    def __init__(self, first: Sequence[str], second: Sequence[str]) -> None:
        super().__init__(None, first, second, autojunk=False)
        self._first, self._second = first, second

    def get_matching_blocks(self) -> list[Match]:
        if max(len(self._first), len(self._second)) < DIFFLIB_LIMIT:
            return super().get_matching_blocks()
        blocks: list[Match] = []
        for i, j in _common_backwards(self._first, self._second):
            joined = blocks.pop().size if blocks and blocks[-1][:2] == (i + 1, j + 1) else 0
            blocks.append(Match(i, j, joined + 1))
        return [*reversed(blocks), Match(len(self._first), len(self._second), 0)]


def likeness(first: str, second: str) -> float:
    """The share of their runs of three characters that two texts have in common, from 0 to 1."""
    ours, theirs = _triples(first), _triples(second)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


@lru_cache(maxsize=4096)
def _triples(text: str) -> frozenset[str]:
    padded = f"  {text.casefold()} "
    return frozenset(padded[at : at + 3] for at in range(len(padded) - 2))


def levenshtein(first: Sequence[str], second: Sequence[str]) -> int:
    """Count edits by Myers's algorithm. The bits say where a row rises, and where it falls."""
    places, every = _places(second), (1 << len(second)) - 1
    rises, falls = every, 0
    for item in first:
        same = places[item] | falls
        level = (((same & rises) + rises) ^ rises) | same
        grew, shrank = (falls | ~(level | rises)) << 1 | 1, (rises & level) << 1
        rises, falls = (shrank | ~(level | grew)) & every, grew & level & every
    return len(first) + rises.bit_count() - falls.bit_count()


def _common_backwards(first: Sequence[str], second: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the places of a longest common subsequence, from its end.

    Bit j of row i is set where item j of `second` adds nothing in common with `first[:i]`.
    """
    places, every = _places(second), (1 << len(second)) - 1
    rows = [every]
    for item in first:
        same = rows[-1] & places[item]
        rows.append(((rows[-1] + same) | (rows[-1] - same)) & every)
    i, j = len(first), len(second)
    while i and j:
        if first[i - 1] == second[j - 1]:
            i, j = i - 1, j - 1
            yield i, j
        elif rows[i] >> (j - 1) & 1:
            j -= 1
        else:
            i -= 1


def _places(items: Sequence[str]) -> defaultdict[str, int]:
    places = defaultdict[str, int](int)
    for place, item in enumerate(items):
        places[item] |= 1 << place
    return places
