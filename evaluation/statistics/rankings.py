"""Ranks systems by direct assessment, as the WMT shared tasks do."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from statistics import fmean, stdev
from typing import NamedTuple

from evaluation.statistics.signed_ranks import rank_sum_p

SIGNIFICANCE = 0.05
# On fewer shared segments a test would find no difference, however great it is.
MIN_SHARED = 10
# Real outputs, and their repeats. Degraded copies and references only check the rater.
CANDIDATE_TYPES = {"TGT", "CHK"}

Scores = dict[str, dict[str, float]]  # by system, then by segment: the mean of its ratings


class Rating(NamedTuple):
    rater: str
    system: str
    segment: str
    item_type: str
    score: float


class Place(NamedTuple):
    wins: int
    best_rank: int
    worst_rank: int
    cluster: int


class Standing(NamedTuple):
    system: str
    mean: float
    z: float
    wins: int
    best_rank: int
    worst_rank: int
    cluster: int


def rank_systems(
    ratings: Sequence[Rating], *, controls_set_scale: bool = False, shared_segments: bool = True
) -> list[Standing]:
    """Rank the systems of one language pair, best first.

    With `controls_set_scale`, a rater's mean and deviation come from all their ratings. With
    `shared_segments`, two systems are compared only on the segments that both were rated on,
    if there are enough.
    """
    candidates = [rating for rating in ratings if rating.item_type in CANDIDATE_TYPES]
    raw = segment_scores(candidates)
    z = standardised_scores(candidates, ratings if controls_set_scale else candidates)
    order = sorted(z, key=lambda system: (-fmean(z[system].values()), system))
    beats = {
        (upper, lower)
        for upper, lower in combinations(order, 2)
        if _is_better(z[upper], z[lower], shared_segments)
    }

    return [
        Standing(system, fmean(raw[system].values()), fmean(z[system].values()), *place)
        for system, place in zip(order, places(order, beats), strict=True)
    ]


def places(order: Sequence[str], beats: Collection[tuple[str, str]]) -> Iterator[Place]:
    """Each system's place. A cluster ends where every system so far beats all that follow."""
    cluster = 1
    for count, system in enumerate(order, start=1):
        wins = sum(upper == system for upper, _ in beats)
        losses = sum(lower == system for _, lower in beats)
        yield Place(wins, losses + 1, len(order) - wins, cluster)
        cluster += all(
            (upper, lower) in beats for upper in order[:count] for lower in order[count:]
        )


def segment_scores(ratings: Iterable[Rating]) -> Scores:
    return _segment_means((rating, rating.score) for rating in ratings)


def standardised_scores(ratings: Iterable[Rating], setting_scale: Iterable[Rating]) -> Scores:
    scales = _scales(setting_scale)

    def standardise(rating: Rating) -> float:
        mean, deviation = scales[rating.rater]
        return (rating.score - mean) / deviation if deviation else 0.0

    return _segment_means((rating, standardise(rating)) for rating in ratings)


def _scales(ratings: Iterable[Rating]) -> dict[str, tuple[float, float]]:
    scores = defaultdict(list)
    for rating in ratings:
        scores[rating.rater].append(rating.score)
    return {
        rater: (fmean(given), stdev(given) if len(given) > 1 else 0.0)
        for rater, given in scores.items()
    }


def _segment_means(values: Iterable[tuple[Rating, float]]) -> Scores:
    grouped: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for rating, value in values:
        grouped[rating.system][rating.segment].append(value)
    return {
        system: {segment: fmean(given) for segment, given in segments.items()}
        for system, segments in grouped.items()
    }


def _is_better(upper: Mapping[str, float], lower: Mapping[str, float], shared: bool) -> bool:
    common = upper.keys() & lower.keys()
    is_enough = len(common) >= min(MIN_SHARED, len(upper), len(lower))
    first, second = (
        [mean for segment, mean in own.items() if segment in common or not (shared and is_enough)]
        for own in (upper, lower)
    )
    return rank_sum_p(first, second) < SIGNIFICANCE
