"""Accuracy and cost of each way of combining votes, on votes whose right answers are known.

    python -m benchmarks.votes VOTES.tsv [--half even|odd] [--confidence P] [--first-votes N]

The file has a header, and the columns item, worker, vote and gold, with 1 for Yes. Adaptive rules
are replayed in rounds, as a campaign asks, with each item's votes in a seeded random order.
"""

import argparse
import csv
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from pathlib import Path
from statistics import fmean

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
    """A tie earns what a coin would."""
    return 0.5 if belief == 0.5 else (belief > 0.5) == truth


def accepted(ballots: Ballots) -> Beliefs:
    """As a campaign decides by majority: a tie is No."""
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--half", choices=["even", "odd"], help="use every other item")
    parser.add_argument("--confidence", type=float, default=votes.CONFIDENCE)
    parser.add_argument("--first-votes", type=int, default=votes.FIRST_VOTES)
    options = parser.parse_args()

    ballots: Ballots = defaultdict(list)
    gold: dict[Hashable, bool] = {}
    with options.file.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            ballots[row["item"]].append(Vote(row["item"], row["worker"], row["vote"] == "1"))
            gold[row["item"]] = row["gold"] == "1"
    if options.half:
        ballots = dict(list(ballots.items())[options.half == "odd" :: 2])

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
            item: votes.is_probability_settled(belief, confidence=options.confidence)
            for item, belief in weighed(asked).items()
        }

    def show(name: str, runs: list[Ballots], combine: Callable[[Ballots], Beliefs]) -> None:
        accuracies = [
            fmean(credit(belief, gold[item]) for item, belief in combine(run).items())
            for run in runs
        ]
        cost = fmean(len(flatten(run)) / len(run) for run in runs)
        spread = f" ({min(accuracies):.4f} to {max(accuracies):.4f})" if len(runs) > 1 else ""
        print(f"{name:22} accuracy {fmean(accuracies):.4f}{spread}, {cost:.2f} votes an item")

    dice = random.Random(1)
    orders = [
        {item: dice.sample(cast, len(cast)) for item, cast in ballots.items()}
        for _ in range(ORDERS)
    ]
    first = options.first_votes
    show("majority, tie by coin", [ballots], shares)
    show("majority, tie is No", [ballots], accepted)
    show("Dawid-Skene", [ballots], weighed)
    show("adaptive majority", [replay(order, first, by_count) for order in orders], accepted)
    show("adaptive Dawid-Skene", [replay(each, first, by_probability) for each in orders], weighed)
    alpha = votes.alpha_from_counts(Counter(v.is_yes for v in own) for own in ballots.values())
    print(f"Krippendorff's alpha {alpha:.3f}")


if __name__ == "__main__":
    main()
