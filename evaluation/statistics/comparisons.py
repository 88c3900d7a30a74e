"""Ranks systems by raw scores on the segments that they share, as WMT does with ESA and MQM."""

from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evaluation.statistics.rankings import SIGNIFICANCE, Place, Scores, places
from evaluation.statistics.signed_ranks import signed_rank_p

# Whether the first of two systems is the better, given the differences on their shared segments.
Test = Callable[[Sequence[float]], bool]


class Compared(NamedTuple):
    system: str
    mean: float
    level: float  # the mean that it would have on every segment
    segments: int
    place: Place


def differs(differences: Sequence[float]) -> bool:
    """Wilcoxon's test, two-sided, since the scores themselves said which system comes first."""
    untied = [each for each in differences if each]
    return bool(untied) and 2 * signed_rank_p(untied) < SIGNIFICANCE


def compare_systems(scores: Scores, test: Test = differs) -> list[Compared]:
    """Rank the systems, best first. A higher score is better."""
    level = levels(scores)
    order = sorted(scores, key=lambda system: (-round(level[system], 9), system))
    beats = {pair for pair in combinations(order, 2) if test(differences(scores, *pair))}
    return [
        Compared(system, fmean(scores[system].values()), level[system], len(scores[system]), place)
        for system, place in zip(order, places(order, beats), strict=True)
    ]


def differences(scores: Scores, first: str, second: str) -> list[float]:
    other = scores[second]
    # Rounded, or the last digits of two sums of weights would count as a difference.
    return [round(own - other[at], 9) for at, own in scores[first].items() if at in other]


def levels(scores: Scores) -> dict[str, float]:
    """Each system's mean, less the luck of having been rated on easy or hard segments.

    It is the least-squares fit of a score as a system's level plus a segment's ease. Where all
    were rated on the same segments, or on none in common, it is the plain mean.
    """
    if not scores:
        return {}
    segments = sorted({segment for own in scores.values() for segment in own})
    table = np.array([[own.get(at, np.nan) for at in segments] for own in scores.values()])
    is_rated, means = ~np.isnan(table), np.nanmean(table, axis=1)
    residuals = table - means[:, None]
    left = np.nansum(residuals - np.nanmean(residuals, axis=0), axis=1)
    shared = np.einsum("is,js->ij", is_rated / is_rated.sum(axis=0), is_rated)
    shifts = np.linalg.lstsq(np.diag(is_rated.sum(axis=1)) - shared, left, rcond=1e-9)[0]
    shifts += np.nanmean(residuals - shifts[:, None], axis=0).mean()
    return dict(zip(scores, map(float, means + shifts), strict=True))
