"""One-sided tests. SciPy has no quick exact form of the paired ones where scores tie."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np

MAX_EXACT_PAIRS, MAX_EXACT_SAMPLE = 50, 8
# Fewer all fall on one side, by chance alone, more than one time in twenty.
LEAST_PAIRS = 6
TOP_POINTS = 100  # whole points make an exact test quick


def signed_rank_p(differences: Sequence[float]) -> float:
    """Wilcoxon's test that the differences, none of which is zero, tend to be positive."""
    ranks = _doubled_ranks([abs(each) for each in differences])
    observed = sum(rank for rank, each in zip(ranks, differences, strict=True) if each > 0)
    return _chance_of_sum(observed, [(0, rank) for rank in ranks])


def first_highest_p(groups: Sequence[Sequence[float]]) -> float:
    """A permutation test that the first of each group tends to be its greatest.

    A score counts as the square of its place between the lowest and the highest. So little
    rests on a group that is low throughout, as are a hopeless translation and its copies.
    """
    low, high = min(map(min, groups)), max(map(max, groups))
    if low == high:
        return 1.0
    points = [[round(TOP_POINTS * ((x - low) / (high - low)) ** 2) for x in g] for g in groups]
    varied = [each for each in points if min(each) < max(each)]
    return _chance_of_sum(sum(each[0] for each in varied), varied)


def rank_sum_p(first: Sequence[float], second: Sequence[float]) -> float:
    """Mann and Whitney's test that the first sample tends to be the greater.

    It equals SciPy's, which would add 70 MB to the web process and half a second to `rank`.
    """
    m, n, both = len(first), len(second), [*first, *second]
    if len(ties := Counter(both).values()) == 1:
        return 1.0
    wins = (sum(_doubled_ranks(both)[:m]) - m * (m + 1)) / 2
    if min(m, n) <= MAX_EXACT_SAMPLE and len(ties) == m + n:
        return sum(_orders_by_wins(*sorted((m, n)))[int(wins) :]) / math.comb(m + n, m)
    tied = sum(count**3 - count for count in ties) / ((m + n) * (m + n - 1))
    variance = m * n * (m + n + 1 - tied) / 12
    return math.erfc((wins - 0.5 - m * n / 2) / math.sqrt(2 * variance)) / 2


def _orders_by_wins(m: int, n: int) -> list[int]:
    """How many orders of two samples give one 0, 1, 2… wins: a Gaussian binomial's coefficients."""
    ways = [1] + [0] * (m * n)
    for i in range(1, m + 1):
        for wins in range(m * n, n + i - 1, -1):
            ways[wins] -= ways[wins - n - i]
        for wins in range(i, m * n + 1):
            ways[wins] += ways[wins - i]
    return ways


def _doubled_ranks(values: Sequence[float]) -> list[int]:
    """Twice the rank of each value. Ties share their mean rank, which doubling makes whole."""
    rank_of, below = {}, 0
    for value, count in sorted(Counter(values).items()):
        rank_of[value] = 2 * below + count + 1
        below += count
    return [rank_of[value] for value in values]


def _chance_of_sum(least: int, choices: Sequence[Sequence[int]]) -> float:
    """The chance that one number, drawn from each of the `choices`, adds up to `least` or more."""
    if len(choices) > MAX_EXACT_PAIRS:
        means = [fmean(each) for each in choices]
        squares = sum(sum(number**2 for number in each) / len(each) for each in choices)
        variance = squares - sum(mean**2 for mean in means)
        return math.erfc((least - sum(means)) / math.sqrt(2 * variance)) / 2
    ways = np.ones(1)  # of reaching each total
    for numbers in choices:
        ways = np.convolve(ways, np.bincount(numbers))
    return float(ways[least:].sum() / ways.sum())
