import random

import pytest
from scipy.stats import mannwhitneyu, wilcoxon

from evaluation.statistics.signed_ranks import rank_sum_p, signed_rank_p


def sample(dice, size, tied):
    return [dice.randint(-4, 6) + 0.5 if tied else dice.gauss(0.2, 1) for _ in range(size)]


def test_equal_samples_are_no_evidence():
    assert rank_sum_p([2, 2], [2, 2, 2]) == 1


@pytest.mark.parametrize(
    ("size", "tied"), [(1, False), (7, True), (50, False), (51, False), (51, True), (400, True)]
)
def test_signed_ranks_equal_scipys(size, tied):
    differences = sample(random.Random(size), size, tied)
    expected = wilcoxon(differences, alternative="greater").pvalue
    assert signed_rank_p(differences) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_the_rank_sum_equals_scipys(seed):
    chance = random.Random(seed)
    values = chance.choice([3, 20, 10**9])
    first, second = (
        [chance.randrange(values) for _ in range(chance.choice([1, 2, 5, 8, 9, 40]))] for _ in "ab"
    )
    first[0] = values  # or all could be equal
    expected = mannwhitneyu(first, second, alternative="greater").pvalue
    assert rank_sum_p(first, second) == pytest.approx(expected, rel=1e-9)
