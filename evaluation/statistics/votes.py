"""Combining yes-or-no votes, and knowing when there are enough of them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

# Before any evidence, a worker is taken to have given this many right and wrong votes on each
# kind of item. Without it, one who agreed on their only item would count as infallible.
PRIOR_RIGHT, PRIOR_WRONG = 2.0, 1.0
MAX_ITERATIONS = 100
TOLERANCE = 1e-6

# Adaptive redundancy starts with this many votes, and by default stops at this certainty.
FIRST_VOTES = 2
CONFIDENCE = 0.9

# Judged by gold items, a newcomer counts as having given this many right and wrong votes on each
# kind. One Yes of theirs then settles a rewrite that the judge approves, and one No does not.
GOLD_RIGHT, GOLD_WRONG = 3.4, 0.6
GOLD_PRIOR = 0.75

Label = TypeVar("Label", bound=Hashable)


class Vote(NamedTuple):
    item: Hashable
    worker: Hashable
    is_yes: bool


Accuracies = Mapping[Any, Sequence[float]]
"""By worker: how often they are right where the truth is Yes, and where it is No."""


def fit_workers(votes: Sequence[Vote]) -> Accuracies:
    """Each worker's accuracies, as all the votes show them.

    Dawid and Skene's (1979) expectation maximisation, started from the shares of votes. Yes and No
    are equally likely beforehand, or a mostly good corpus would outweigh three new workers' Noes.
    """
    if not votes:
        return {}
    _, item = _numbered(vote.item for vote in votes)
    names, worker = _numbered(vote.worker for vote in votes)
    said_yes = np.array([vote.is_yes for vote in votes])

    def accuracy(belief: np.ndarray, is_right: np.ndarray) -> np.ndarray:
        right = np.bincount(worker, belief[item] * is_right) + PRIOR_RIGHT
        return np.asarray(right / (np.bincount(worker, belief[item]) + PRIOR_RIGHT + PRIOR_WRONG))

    yes = np.bincount(item, said_yes) / np.bincount(item)
    for _ in range(MAX_ITERATIONS):
        accuracies = np.column_stack([accuracy(yes, said_yes), accuracy(1 - yes, ~said_yes)])
        previous, yes = yes, _beliefs(item, said_yes, accuracies[worker])
        if np.abs(yes - previous).max() < TOLERANCE:
            break
    return dict(zip(names, accuracies.tolist(), strict=True))


def gold_accuracies(workers: Iterable[Hashable], gold: Iterable[Vote]) -> Accuracies:
    """These workers' accuracies, from votes whose `item` is whether Yes was right."""
    counts = Counter(gold)

    def accuracy(worker: Hashable, truth: bool) -> float:
        right = counts[Vote(truth, worker, truth)] + GOLD_RIGHT
        return right / (right + counts[Vote(truth, worker, not truth)] + GOLD_WRONG)

    return {worker: [accuracy(worker, True), accuracy(worker, False)] for worker in workers}


def weigh(
    votes: Sequence[Vote], accuracies: Accuracies, *, prior: float = 0.5
) -> dict[Hashable, float]:
    """Each item's probability of Yes. A worker with no accuracies is taken for a newcomer."""
    if not votes:
        return {}
    names, item = _numbered(vote.item for vote in votes)
    said_yes = np.array([vote.is_yes for vote in votes])
    newcomer = [PRIOR_RIGHT / (PRIOR_RIGHT + PRIOR_WRONG)] * 2
    yes = _beliefs(item, said_yes, np.array([accuracies.get(v.worker, newcomer) for v in votes]))
    yes = prior * yes / (prior * yes + (1 - prior) * (1 - yes))
    # Workers who seem worse than chance make a unanimous vote doubtful, but never reverse it.
    shares = np.bincount(item, said_yes) / np.bincount(item)
    yes = np.clip(yes, np.where(shares == 1, 0.51, 0), np.where(shares == 0, 0.49, 1))
    return dict(zip(names, yes.tolist(), strict=True))


def _beliefs(item: np.ndarray, said_yes: np.ndarray, accuracies: np.ndarray) -> np.ndarray:
    """Each item's probability of Yes, from arguments that have a row for each vote."""
    if_yes, if_no = (
        np.bincount(item, np.log(np.where(is_right, accuracy, 1 - accuracy)))
        for is_right, accuracy in zip((said_yes, ~said_yes), accuracies.T, strict=True)
    )
    return np.asarray(np.exp(if_yes - np.logaddexp(if_yes, if_no)))


def is_count_settled(*, yes: int, cast: int, needed: int, most: int) -> bool:
    """Whether the votes still to come, up to `most`, could no longer change the verdict."""
    return yes >= needed or yes + most - cast < needed


def is_probability_settled(probability: float, *, confidence: float) -> bool:
    return max(probability, 1 - probability) >= confidence


def alpha_from_counts(items: Iterable[Counter[Label]]) -> float | None:
    """Krippendorff's alpha from each item's counts of labels, which are read one at a time."""

    def unlike_pairs(counts: Counter[Label]) -> int:
        return counts.total() ** 2 - sum(count**2 for count in counts.values())

    pooled: Counter[Label] = Counter()
    observed = 0.0
    for counts in items:
        if counts.total() > 1:
            pooled += counts
            observed += unlike_pairs(counts) / (counts.total() - 1)
    if len(pooled) < 2:
        return None
    return 1 - observed * (pooled.total() - 1) / unlike_pairs(pooled)


def _numbered(names: Iterable[Hashable]) -> tuple[list[Hashable], np.ndarray]:
    numbers: dict[Hashable, int] = {}
    indices = [numbers.setdefault(name, len(numbers)) for name in names]
    return list(numbers), np.array(indices)
