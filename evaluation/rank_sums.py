"""One-sided rank tests with SciPy's p-values. The web process cannot spare 50 MB for SciPy."""

import math
from collections import Counter
from collections.abc import Sequence

MAX_EXACT_PAIRS = 50
MAX_EXACT_SAMPLE = 8


def signed_rank_p(differences: Sequence[float]) -> float:
    """Wilcoxon's test that the differences, none of which is zero, tend to be positive."""
    ranks = _doubled_ranks([abs(each) for each in differences])
    observed = sum(rank for rank, each in zip(ranks, differences, strict=True) if each > 0)
    if len(ranks) > MAX_EXACT_PAIRS:
        return _upper_tail(observed - sum(ranks) / 2, sum(rank**2 for rank in ranks) / 4)
    ways = Counter({0: 1})
    for rank in ranks:
        ways.update({total + rank: count for total, count in ways.items()})
    return sum(count for total, count in ways.items() if total >= observed) / ways.total()


def rank_sum_p(first: Sequence[float], second: Sequence[float]) -> float:
    """Mann and Whitney's test that the first sample tends to be the greater."""
    m, n, ranks = len(first), len(second), _doubled_ranks([*first, *second])
    wins = (sum(ranks[:m]) - m * (m + 1)) / 2
    if min(m, n) <= MAX_EXACT_SAMPLE and len(set(ranks)) == m + n:
        return sum(_ways_to_win(min(m, n), max(m, n))[int(wins) :]) / math.comb(m + n, m)
    ties = sum(count**3 - count for count in Counter(ranks).values())
    variance = m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1)))
    return _upper_tail(wins - m * n / 2 - 0.5, variance) if len(set(ranks)) > 1 else 1.0


def _doubled_ranks(values: Sequence[float]) -> list[int]:
    """Tied values share their mean rank, which doubling makes whole."""
    rank_of, below = {}, 0
    for value, count in sorted(Counter(values).items()):
        rank_of[value] = 2 * below + count + 1
        below += count
    return [rank_of[value] for value in values]


def _ways_to_win(m: int, n: int) -> list[int]:
    """How many orders of the samples give each number of wins: a Gaussian binomial's terms."""
    ways = [1] + [0] * (m * n)
    for step in range(1, m + 1):
        for wins in reversed(range(n + step, len(ways))):
            ways[wins] -= ways[wins - n - step]
        for wins in range(step, len(ways)):
            ways[wins] += ways[wins - step]
    return ways


def _upper_tail(excess: float, variance: float) -> float:
    return math.erfc(excess / math.sqrt(2 * variance)) / 2
