"""Whether adaptive spending finds the best system with fewer ratings than even spending."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from errpara.formats.mqm import MqmRating
from errpara.formats.rating_files import read_any_ratings
from errpara.formats.text import InputFile
from errpara.functions.rankings import counted_ratings
from evaluation.statistics import adaptive
from evaluation.statistics.comparisons import Test, compare_systems
from evaluation.statistics.passages import cut
from evaluation.statistics.rankings import CANDIDATE_TYPES, Scores, segment_scores

RATINGS_PER_HIT = 40
Passages = Sequence[Sequence[str]]


def passages_of(full: Scores, seed: int) -> Passages:
    """Cut the documents into passages and shuffle them, as a campaign does."""
    documents = defaultdict(list)
    for segment in next(iter(full.values())):
        documents[segment.rpartition(",")[0]].append(segment)
    passages = [
        passage
        for document in documents.values()
        for passage in cut(
            sorted(document, key=lambda each: (len(each), each)),
            systems=len(full),
            ratings_per_hit=RATINGS_PER_HIT,
        )
    ]
    random.Random(seed).shuffle(passages)
    return passages


def spend_adaptively(full: Scores, passages: Passages, budget: int, test: Test) -> Scores:
    bought: Scores = {}
    done, sizes = 0, [len(passage) for passage in passages]
    while systems := adaptive.contenders(bought, full, test):
        left = budget - count(bought)
        if not (more := adaptive.next_round(sizes, done=done, systems=len(systems), left=left)):
            break
        buy(bought, full, systems, passages[done : done + more])
        done += more
    return bought


def spend_evenly(full: Scores, passages: Passages, budget: int) -> Scores:
    bought: Scores = {}
    for passage in passages:
        if count(bought) + len(passage) * len(full) <= budget:
            buy(bought, full, list(full), [passage])
    return bought


def buy(bought: Scores, full: Scores, systems: Sequence[str], passages: Passages) -> None:
    for system in systems:
        own = {at: full[system][at] for passage in passages for at in passage}
        bought.setdefault(system, {}).update(own)


def count(scores: Scores) -> int:
    return sum(map(len, scores.values()))


def shuffled(full: Scores, dice: random.Random) -> Scores:
    """Deal each segment's scores to the systems at random, which makes them all alike."""
    alike: Scores = {system: {} for system in full}
    for at in next(iter(full.values())):
        for system, giver in zip(full, dice.sample(list(full), len(full)), strict=True):
            alike[system][at] = full[giver][at]
    return alike


def spending(ratings: Path, *, percent: int = 50, runs: int = 10, shuffles: int = 200) -> None:
    """Replay public ratings under adaptive and under even spending, with --percent of them at most.

    Even spending gets as many ratings as adaptive spending used. --shuffles more runs make the
    systems equal, and count the differences that are declared all the same.
    """
    with ratings.open("rb") as stream:
        rows = read_any_ratings(InputFile(ratings.name, stream))
    full = segment_scores(r for _, r in counted_ratings(rows) if r.item_type in CANDIDATE_TYPES)
    usual_gap = 5 if isinstance(rows[0], MqmRating) else 25
    test = adaptive.sequential_test(systems=len(full), usual_gap=usual_gap)
    budget, truth = count(full) * percent // 100, compare_systems(full)
    goals = {
        "the top cluster": {each.system for each in truth if each.place.cluster == 1},
        "those that no system beats": {each.system for each in truth if each.place.best_rank == 1},
        "the first": {truth[0].system},
    }

    picks, spent = defaultdict(list), []
    for seed in range(1, runs + 1):
        passages = passages_of(full, seed)
        bought = spend_adaptively(full, passages, budget, test)
        spent.append(count(bought) / count(full))
        picks["adaptive"].append(compare_systems(bought, test)[0].system)
        even = spend_evenly(full, passages, count(bought))
        picks["even"].append(compare_systems(even, test)[0].system)
    print(f"{len(full)} systems. Spent {min(spent):.0%} to {max(spent):.0%} of the ratings.")
    for goal, systems in goals.items():
        hits = (f"{way} {sum(p in systems for p in own)}" for way, own in picks.items())
        print(f"Picks among {goal} ({len(systems)}), in {runs} runs: {', '.join(hits)}")

    false = 0
    for seed in range(1, shuffles + 1):
        alike = shuffled(full, random.Random(seed))
        bought = spend_adaptively(alike, passages_of(alike, seed), budget, test)
        false += any(each.place.wins for each in compare_systems(bought, test))
    print(f"Equal systems were declared different in {false} of {shuffles} runs.")
