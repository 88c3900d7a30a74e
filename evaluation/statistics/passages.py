"""Cuts documents into passages, which one rater rates for every system, and fills HITs."""

import heapq
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

Part = TypeVar("Part")

# With many systems a HIT grows instead, since fewer segments would not read as a text.
SHORTEST_PASSAGE = 3
LEEWAY = 1.25


def cut(document: Sequence[Part], *, systems: int, ratings_per_hit: int) -> list[Sequence[Part]]:
    """Cut a document into the fewest equal passages that each fit a HIT."""
    longest = max(ratings_per_hit // systems, SHORTEST_PASSAGE)
    return split(document, math.ceil(len(document) / longest))


def split(parts: Sequence[Part], count: int) -> list[Sequence[Part]]:
    """Split into `count` runs whose lengths differ by one at most."""
    ends = [-(-len(parts) * number // count) for number in range(1, count + 1)]
    return [parts[start:end] for start, end in pairwise([0, *ends])]


def fill_evenly(sizes: Sequence[int], ratings_per_hit: int) -> list[list[int]]:
    """Deal passages, by their places in `sizes`, into few HITs, since each has controls."""
    if not sizes:
        return []
    longest = max(LEEWAY * ratings_per_hit, *sizes)
    fewest = min(math.ceil(sum(sizes) / longest), len(sizes))
    counts = {min(math.ceil(fewest * (1 + step / 20)), len(sizes)) for step in range(21)}
    dealt = (_deal(sizes, count) for count in sorted({*counts, len(sizes)}))
    return next(hits for most, hits in dealt if most <= longest)


def _deal(sizes: Sequence[int], count: int) -> tuple[int, list[list[int]]]:
    """Deal the largest first, each to the emptiest HIT. Also give the size of the fullest."""
    hits: list[list[int]] = [[] for _ in range(count)]
    loads = [(0, number) for number in range(count)]
    for place in sorted(range(len(sizes)), key=lambda place: -sizes[place]):
        load, number = loads[0]
        hits[number].append(place)
        heapq.heapreplace(loads, (load + sizes[place], number))
    return max(loads)[0], sorted(map(sorted, hits))
