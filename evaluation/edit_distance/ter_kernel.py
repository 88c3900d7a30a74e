"""TER's greedy search for shifts, compiled.

The limits and every tie-break are sacrebleu's, since each of them changes some scores. The speed
comes from keeping two tables, the cost of reaching each cell and the cost of finishing from it:
to try a shift, only the rows whose words it moves are computed again.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Ints = NDArray[np.int64]

MAX_SHIFT_LENGTH = 10
MAX_SHIFT_DISTANCE = 50
MAX_SHIFTS_TRIED = 1000
BEAM_WIDTH = 25
_UNREACHABLE = 1 << 29

_compiled = njit(cache=True, nogil=True)
_inlined = njit(cache=True, nogil=True, inline="always")


class _Beam(NamedTuple):
    """The cells that the search may visit, and their place in a flat table.

    Row i, for the first i hypothesis words, has the columns from `low[i]` up to `high[i]`, and
    cell (i, j) is at `origin[i] + j`. Each row is padded with unreachable cells as far as its
    neighbours look, so the inner loop needs no tests.
    """

    low: Ints
    high: Ints
    origin: Ints
    size: int


@_compiled
def count_edits(hypothesis: Ints, reference: Ints) -> int:
    """Count shifts, insertions, deletions and substitutions between non-empty arrays of ids."""
    n, m = len(hypothesis), len(reference)
    beam = _beam(n, m)
    # Finishing from a cell is reaching it with both sentences read backwards.
    mirror = _lay_out(m + 1 - beam.high[::-1], m + 1 - beam.low[::-1])
    backwards = reference[::-1].copy()
    reach, trial, finish = _table(beam), _table(beam), _table(mirror)
    words, moved = hypothesis.copy(), hypothesis.copy()
    shifts = tried = 0
    while True:
        _fill(reach, beam, words, reference, 0, n)
        distance: int = reach[beam.origin[n] + m]
        candidates = _candidates(reach, beam, words, reference, MAX_SHIFTS_TRIED - tried)
        tried += len(candidates)
        if not candidates or tried >= MAX_SHIFTS_TRIED:
            return shifts + distance

        _fill(finish, mirror, words[::-1].copy(), backwards, 0, n)
        best = (distance, 0, 0, 0)
        for start, length, target in candidates:
            first, last = _move(words, moved, start, length, target)
            for j in range(beam.low[first], beam.high[first]):
                trial[beam.origin[first] + j] = reach[beam.origin[first] + j]
            _fill(trial, beam, moved, reference, first, last)
            cost = _UNREACHABLE
            for j in range(beam.low[last], beam.high[last]):
                rest = finish[mirror.origin[n - last] + m - j]
                cost = min(cost, trial[beam.origin[last] + j] + rest)
            # The cheapest wins, then the longest, the earliest, and the one moved to the earliest.
            if (cost, -length, start, target) < best:
                best = (cost, -length, start, target)
        if best[0] == distance:
            return shifts + distance

        _move(words, moved, best[2], -best[1], best[3])
        words, moved = moved, words
        shifts += 1


@_compiled
def _beam(n: int, m: int) -> _Beam:
    """A band along the diagonal, widened if it is so steep that its rows would not meet."""
    slope = m / n
    width = math.ceil(slope / 2 + BEAM_WIDTH) if slope / 2 > BEAM_WIDTH else BEAM_WIDTH
    low, high = np.empty(n + 1, np.int64), np.empty(n + 1, np.int64)
    for i in range(n + 1):
        diagonal = math.floor(i * slope)
        low[i], high[i] = max(diagonal - width, 0), min(diagonal + width, m + 1)
    high[0] = high[1]  # the first row is not pruned, but nothing reads further than this
    beam: _Beam = _lay_out(low, high)
    return beam


@_compiled
def _lay_out(low: Ints, high: Ints) -> _Beam:
    origin = np.empty_like(low)
    size = 0
    for i in range(len(low)):
        origin[i] = size + 1 - low[i]
        size = origin[i] + high[min(i + 1, len(low) - 1)]
    return _Beam(low, high, origin, size)


@_compiled
def _table(beam: _Beam) -> Ints:
    table = np.full(beam.size, _UNREACHABLE, np.int64)
    for j in range(beam.high[0]):
        table[beam.origin[0] + j] = j
    return table


@_inlined
def _fill(table: Ints, beam: _Beam, words: Ints, reference: Ints, first: int, last: int) -> None:
    """Compute the edit distances of the rows after `first`, down to and including `last`."""
    for i in range(first + 1, last + 1):
        word, here, above = words[i - 1], beam.origin[i], beam.origin[i - 1]
        cost = _UNREACHABLE
        if beam.low[i] == 0:
            cost = table[here] = table[above] + 1
        for j in range(max(beam.low[i], 1), beam.high[i]):
            # Unsigned indices spare numba its check for negative ones.
            paired = table[np.uint64(above + j - 1)] + (word != reference[np.uint64(j - 1)])
            cost = min(cost + 1, min(paired, table[np.uint64(above + j)] + 1))
            table[np.uint64(here + j)] = cost


@_compiled
def _trace(
    table: Ints, beam: _Beam, words: Ints, reference: Ints
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], Ints]:
    """Walk the cheapest path back.

    Returns which words of the hypothesis and of the reference are matched, and for each prefix of
    the reference how many hypothesis words are used up when its last word is.
    """
    i, j = len(words), len(reference)
    word_matched, reference_matched = np.zeros(i, np.bool_), np.zeros(j, np.bool_)
    used = np.zeros(j + 1, np.int64)
    while i > 0 and j > 0:
        cost, above = table[beam.origin[i] + j], beam.origin[i - 1] + j
        same = words[i - 1] == reference[j - 1]
        used[j] = i
        if cost == table[above - 1] + (not same):
            i, j = i - 1, j - 1
            word_matched[i] = reference_matched[j] = same
        elif cost == table[above] + 1:
            i -= 1
        else:
            j -= 1
    return word_matched, reference_matched, used


@_compiled
def _candidates(
    table: Ints, beam: _Beam, words: Ints, reference: Ints, limit: int
) -> list[tuple[int, int, int]]:
    """Start, length and target of the shifts worth trying, cut short once there are `limit`.

    A block is worth moving if it recurs in the reference and has an error in both places.
    """
    word_matched, reference_matched, used = _trace(table, beam, words, reference)
    n, m = len(words), len(reference)
    found = []
    for start in range(n):
        for goal in range(
            max(start - MAX_SHIFT_DISTANCE, 0), min(start + MAX_SHIFT_DISTANCE + 1, m)
        ):
            fine_here = fine_there = True
            for length in range(1, min(MAX_SHIFT_LENGTH, n - start, m - goal) + 1):
                if words[start + length - 1] != reference[goal + length - 1]:
                    break
                fine_here &= word_matched[start + length - 1]
                fine_there &= reference_matched[goal + length - 1]
                if fine_here or fine_there or start < used[goal + 1] <= start + length:
                    continue
                for j in range(goal, goal + length + 1):
                    if j == goal or used[j] != used[j - 1]:
                        found.append((start, length, used[j]))
                if len(found) >= limit:
                    return found
    return found


@_inlined
def _move(words: Ints, moved: Ints, start: int, length: int, target: int) -> tuple[int, int]:
    """Write `words` to `moved` with a block put before `target`; return the range that changed."""
    # A target inside the block, or at its end, is where the block will start.
    landing = target - length if target > start + length else min(target, len(words) - length)
    for i in range(len(words)):
        moved[i] = words[i]
    for i in range(landing, start):
        moved[i + length] = words[i]
    for i in range(start, landing):
        moved[i] = words[i + length]
    for i in range(length):
        moved[landing + i] = words[start + i]
    return min(start, landing), max(start, landing) + length
