"""How accurate and how costly each way of combining votes is."""

import csv
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from pathlib import Path
from statistics import fmean
from typing import Literal

from benchmarks.results import print_table
from evaluation.statistics import votes
from evaluation.statistics.votes import Vote

ORDERS = 20

Ballots = dict[Hashable, list[Vote]]
Beliefs = dict[Hashable, float]


def flatten(ballots: Ballots) -> list[Vote]:
    return [vote for cast in ballots.values() for vote in cast]


def shares(ballots: Ballots) -> Beliefs:
    return {item: fmean(vote.is_yes for vote in cast) for item, cast in ballots.items()}


def weighed(ballots: Ballots) -> Beliefs:
    cast = flatten(ballots)
    return votes.weigh(cast, votes.fit_workers(cast))


def credit(belief: float, truth: bool) -> float:
    """Score a belief: 1 if it is right, 0 if it is wrong, and for a tie what a coin would earn."""
    return 0.5 if belief == 0.5 else (belief > 0.5) == truth


def accepted(ballots: Ballots) -> Beliefs:
    """Decide by majority as a campaign does, where a tie is No."""
    return {item: float(share > 0.5) for item, share in shares(ballots).items()}


def replay(
    ballots: Ballots, first: int, is_settled: Callable[[Ballots], dict[Hashable, bool]]
) -> Ballots:
    asked = {item: cast[:first] for item, cast in ballots.items()}
    while True:
        settled = is_settled(asked)
        wanting = [i for i in asked if not settled[i] and len(asked[i]) < len(ballots[i])]
        if not wanting:
            return asked
        for item in wanting:
            asked[item] = ballots[item][: len(asked[item]) + 1]


def voting_rules(
    file: Path,
    *,
    items: Literal["all", "even", "odd"] = "all",
    confidence: float = votes.CONFIDENCE,
    first_votes: int = votes.FIRST_VOTES,
) -> None:
    """Score each way of combining votes, on votes whose right answers are known.

    FILE has tabs, a header, and the columns item, worker, vote and gold, with 1 for Yes. Adaptive
    rules are replayed in rounds, as a campaign asks, with each item's votes in a seeded order.
    """
    ballots: Ballots = defaultdict(list)
    gold: dict[Hashable, bool] = {}
    with file.open(newline="") as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            ballots[row["item"]].append(Vote(row["item"], row["worker"], row["vote"] == "1"))
            gold[row["item"]] = row["gold"] == "1"
    if items != "all":
        ballots = dict(list(ballots.items())[items == "odd" :: 2])

    def by_count(asked: Ballots) -> dict[Hashable, bool]:
        return {
            item: votes.is_count_settled(
                yes=sum(vote.is_yes for vote in cast),
                cast=len(cast),
                needed=len(ballots[item]) // 2 + 1,
                most=len(ballots[item]),
            )
            for item, cast in asked.items()
        }

    def by_probability(asked: Ballots) -> dict[Hashable, bool]:
        return {
            item: votes.is_probability_settled(belief, confidence=confidence)
            for item, belief in weighed(asked).items()
        }

    def figures(
        name: str, runs: list[Ballots], combine: Callable[[Ballots], Beliefs]
    ) -> dict[str, str]:
        accuracies = [
            fmean(credit(belief, gold[item]) for item, belief in combine(run).items())
            for run in runs
        ]
        cost = fmean(len(flatten(run)) / len(run) for run in runs)
        spread = f" ({min(accuracies):.4f} to {max(accuracies):.4f})" if len(runs) > 1 else ""
        return {
            "Rule": name,
            "Accuracy": f"{fmean(accuracies):.4f}{spread}",
            "Votes": f"{cost:.2f}",
        }

    dice = random.Random(1)
    orders = [
        {item: dice.sample(cast, len(cast)) for item, cast in ballots.items()}
        for _ in range(ORDERS)
    ]
    rules = {
        "Majority, a tie by coin": ([ballots], shares),
        "Majority, a tie is No": ([ballots], accepted),
        "Dawid-Skene": ([ballots], weighed),
        "Adaptive majority": ([replay(o, first_votes, by_count) for o in orders], accepted),
        "Adaptive Dawid-Skene": ([replay(o, first_votes, by_probability) for o in orders], weighed),
    }
    print_table(figures(name, *rule) for name, rule in rules.items())
    alpha = votes.alpha_from_counts(Counter(v.is_yes for v in own) for own in ballots.values())
    print(f"Krippendorff's alpha {alpha:.3f}")
