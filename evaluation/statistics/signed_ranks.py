"""One-sided rank tests. SciPy has no quick exact form of Wilcoxon's where scores tie."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

MAX_EXACT_PAIRS = 50
# Fewer all fall on one side, by chance alone, more than one time in twenty.
LEAST_PAIRS = 6


def signed_rank_p(differences: Sequence[float]) -> float:
    """Wilcoxon's test that the differences, none of which is zero, tend to be positive."""
    ranks = _doubled_ranks([abs(each) for each in differences])
    observed = sum(rank for rank, each in zip(ranks, differences, strict=True) if each > 0)
    return _chance_of_sum(observed, [(0, rank) for rank in ranks])


def first_highest_p(groups: Sequence[Sequence[float]]) -> float:
    """Quade's test that the first of each group tends to be its greatest. On pairs, Wilcoxon's."""
    varied = [group for group in groups if min(group) < max(group)]
    weights = _doubled_ranks([max(group) - min(group) for group in varied])
    points = [
        [weight * rank for rank in _doubled_ranks(group)]
        for weight, group in zip(weights, varied, strict=True)
    ]
    return _chance_of_sum(sum(each[0] for each in points), points)


def rank_sum_p(first: Sequence[float], second: Sequence[float]) -> float:
    """Mann and Whitney's test that the first sample tends to be the greater."""
    from scipy.stats import mannwhitneyu  # slow to import

    if len({*first, *second}) == 1:
        return 1.0
    return float(mannwhitneyu(first, second, alternative="greater").pvalue)


def _doubled_ranks(values: Sequence[float]) -> list[int]:
    """Tied values share their mean rank, which doubling makes whole."""
    rank_of, below = {}, 0
    for value, count in sorted(Counter(values).items()):
        rank_of[value] = 2 * below + count + 1
        below += count
    return [rank_of[value] for value in values]


def _chance_of_sum(least: int, choices: Sequence[Sequence[int]]) -> float:
    """That one number, drawn at random from each of the `choices`, adds up to `least` or more."""
    if len(choices) > MAX_EXACT_PAIRS:
        means = [fmean(each) for each in choices]
        squares = sum(sum(number**2 for number in each) / len(each) for each in choices)
        variance = squares - sum(mean**2 for mean in means)
        return math.erfc((least - sum(means)) / math.sqrt(2 * variance)) / 2
    ways = Counter({0: 1})
    for numbers in choices:
        before, ways = ways, Counter()
        for number in numbers:
            ways.update({total + number: count for total, count in before.items()})
    return sum(count for total, count in ways.items() if total >= least) / ways.total()
