"""Spends ratings on the systems that may still be the best, and says when to stop.

Looking after every round would fool an ordinary test. The one here holds however often it is
asked and whichever systems are rated next: if two systems are alike, their `evidence` is a
supermartingale (de la Peña 1999), so it reaches 1/p with a chance of at most p.
"""

import math
from collections.abc import Collection, Iterator, Sequence

from evaluation.statistics.comparisons import Test, compare_systems, differences, differs
from evaluation.statistics.rankings import SIGNIFICANCE, Scores

FIRST_ROUND, LATER_ROUND = 0.2, 0.1  # shares of the text
LEAST_SEGMENTS = 15  # so that the first round can have the shortest passage


def evidence(gaps: Sequence[float], usual_gap: float) -> float:
    """The logarithm of the evidence against two systems being alike.

    `usual_gap` is about how far two outputs of a segment score apart. A poor guess costs power,
    but never raises the rate of errors.
    """
    prior = (2 * usual_gap) ** 2
    spread = prior + sum(gap**2 for gap in gaps)
    return (sum(gaps) ** 2 / spread + math.log(prior / spread)) / 2


def sequential_test(*, systems: int, usual_gap: float) -> Test:
    """Make a test that errs, over all pairs and rounds, with a chance of at most SIGNIFICANCE."""
    enough = math.log(max(math.comb(systems, 2), 1) / SIGNIFICANCE)
    return lambda gaps: sum(gaps) > 0 and evidence(gaps, usual_gap) >= enough


def contenders(scores: Scores, systems: Collection[str], test: Test) -> list[str]:
    """The systems to rate in the next round. There are none once the leader has beaten all.

    Those that an ordinary test puts behind the leader wait, and return if the leader falls back.
    """
    if set(systems) - scores.keys():
        return sorted(systems)
    leader, *others = (each.system for each in compare_systems(scores, test))
    unbeaten = [each for each in others if not test(differences(scores, leader, each))]
    close = [each for each in unbeaten if not differs(differences(scores, leader, each))]
    return [leader, *(close or unbeaten)] if unbeaten else []


def next_round(sizes: Sequence[int], *, done: int, systems: int, left: int) -> int:
    """How many passages follow the first `done`, for `systems` systems, within `left` ratings."""
    wanted = sum(sizes) * (LATER_ROUND if done else FIRST_ROUND)
    count = segments = 0
    for size in sizes[done:]:
        if segments >= wanted or (segments + size) * systems > left:
            break
        count, segments = count + 1, segments + size
    return count if done or not sizes else max(count, 1)  # or nothing would ever be rated


def dearest_rounds(sizes: Sequence[int], *, systems: int, allowed: int) -> Iterator[range]:
    """The passages of each round, if no system ever falls behind."""
    done = 0
    while count := next_round(
        sizes, done=done, systems=systems, left=allowed - systems * sum(sizes[:done])
    ):
        yield range(done, done := done + count)
