import random

import pytest
from scipy.stats import mannwhitneyu, wilcoxon

from evaluation.rank_sums import rank_sum_p, signed_rank_p


def sample(dice, size, tied):
    return [dice.randint(-4, 6) + 0.5 if tied else dice.gauss(0.2, 1) for _ in range(size)]


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("sizes", [(1, 1), (3, 5), (8, 8), (8, 200), (40, 2), (9, 9), (300, 250)])
def test_rank_sums_equal_scipys(sizes, tied):
    for seed in range(3):
        dice = random.Random(seed)
        first, second = (sample(dice, size, tied) for size in sizes)
        expected = mannwhitneyu(first, second, alternative="greater").pvalue
        assert rank_sum_p(first, second) == pytest.approx(expected, rel=1e-9)


def test_equal_samples_are_no_evidence():
    assert rank_sum_p([2, 2], [2, 2, 2]) == 1


@pytest.mark.parametrize(
    ("size", "tied"), [(1, False), (7, True), (50, False), (51, False), (51, True), (400, True)]
)
def test_signed_ranks_equal_scipys(size, tied):
    differences = sample(random.Random(size), size, tied)
    expected = wilcoxon(differences, alternative="greater").pvalue
    assert signed_rank_p(differences) == pytest.approx(expected, rel=1e-9)
