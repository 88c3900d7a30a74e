import random
from collections import Counter
from itertools import product

import pytest

from evaluation.statistics.votes import (
    Vote,
    alpha_from_counts,
    fit_workers,
    is_count_settled,
    weigh,
)


def dawid_skene(votes):
    return weigh(votes, fit_workers(votes))


def test_alpha_by_hand():
    # Six values, three of each. One item in three splits: 1 - (2/6) / (18/30).
    labels = ["yy", "nn", "yn", "y"]
    assert alpha_from_counts(map(Counter, labels)) == pytest.approx(4 / 9)


@pytest.mark.parametrize(
    ("labels", "alpha"),
    [([], None), (["yy"], None), (["yy", "nn"], 1)],
)
def test_alpha_at_the_edges(labels, alpha):
    assert alpha_from_counts(map(Counter, labels)) == alpha


def test_dawid_skene_beats_the_majority_among_guessers():
    dice = random.Random(1)
    truth = [dice.random() < 0.5 for _ in range(400)]
    skills = [0.95, 0.9, 0.9, 0.5, 0.5, 0.5, 0.5]
    votes = [
        Vote(item, worker, answer == (dice.random() < skill))
        for (item, answer), (worker, skill) in product(enumerate(truth), enumerate(skills))
    ]
    yeses = [sum(vote.is_yes for vote in votes if vote.item == item) for item in range(400)]
    by_majority = sum((yes > 3) == answer for yes, answer in zip(yeses, truth, strict=True))
    by_weight = sum((p > 0.5) == truth[item] for item, p in dawid_skene(votes).items())
    assert by_weight > 385 > 365 > by_majority


@pytest.mark.parametrize("says", [True, False])
def test_dawid_skene_follows_unanimous_votes(says):
    votes = [Vote(item, worker, says) for item, worker in product(range(3), range(3))]
    assert {p > 0.5 for p in dawid_skene(votes).values()} == {says}
    assert dawid_skene([]) == {}


@pytest.mark.parametrize("needed", range(6))
def test_a_count_is_settled_exactly_when_no_later_vote_could_matter(needed):
    for cast in range(6):
        for yes in range(cast + 1):
            verdicts = {yes + more >= needed for more in range(5 - cast + 1)}
            assert is_count_settled(yes=yes, cast=cast, needed=needed, most=5) == (
                len(verdicts) == 1
            )


def test_a_mostly_good_corpus_does_not_outweigh_new_workers_noes():
    votes = [Vote(item, worker, True) for item, worker in product(range(18), "abc")]
    votes += [Vote(item, worker, False) for item, worker in product(range(18, 21), "xyz")]
    assert [p > 0.5 for p in dawid_skene(votes).values()] == [True] * 18 + [False] * 3
