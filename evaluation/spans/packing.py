"""Packs comparisons into verification HITs."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class Comparison(NamedTuple):
    id: int
    original: str
    authors: frozenset[int]


@dataclass
class Pack:
    comparisons: list[Comparison] = field(default_factory=list)
    originals: set[str] = field(default_factory=set)
    authors: set[int] = field(default_factory=set)

    def add(self, other: "Pack") -> None:
        self.comparisons += other.comparisons
        self.originals |= other.originals
        self.authors |= other.authors

    def has_room(self, other: "Pack", size: int, max_authors: int | None) -> bool:
        return len(self.comparisons) + len(other.comparisons) <= size and (
            max_authors is None
            or self.authors == other.authors
            or len(self.authors | other.authors) <= max_authors
        )


def pack(
    comparisons: Iterable[Comparison],
    *,
    per_original: int,
    per_hit: int,
    max_authors: int | None = None,
    is_even: bool = False,
) -> list[Pack]:
    """Pack comparisons by first fit. An original stands once, with its alternatives together.

    No author may take a HIT that holds their work, so `max_authors` leaves a small crowd enough
    people to judge each one. `is_even` spreads the comparisons over as many HITs, which pay alike.
    """
    groups: defaultdict[str, list[Pack]] = defaultdict(list)
    for comparison in comparisons:
        single = Pack([comparison], {comparison.original}, set(comparison.authors))
        siblings = groups[comparison.original]
        size = min(per_original, per_hit)
        _place(single, siblings, (g for g in siblings if g.has_room(single, size, max_authors)))

    parts = [group for siblings in groups.values() for group in siblings]
    hits = _first_fit(parts, per_hit, max_authors)
    if not is_even:
        return hits
    # The smallest size that needs no more HITs.
    least = math.ceil(sum(len(each.comparisons) for each in parts) / max(len(hits), 1))
    smaller = (_first_fit(parts, size, max_authors) for size in range(least, per_hit))
    return next((each for each in smaller if len(each) == len(hits)), hits)


def _first_fit(groups: Iterable[Pack], size: int, max_authors: int | None) -> list[Pack]:
    hits: list[Pack] = []
    for group in groups:
        fitting = (
            hit
            for hit in hits
            if hit.has_room(group, size, max_authors) and not hit.originals & group.originals
        )
        _place(group, hits, fitting)
    return hits


def _place(new: Pack, packs: list[Pack], fitting: Iterable[Pack]) -> None:
    if not (first := next(iter(fitting), None)):
        packs.append(first := Pack())
    first.add(new)
