"""Rankings from the ratings of those raters who count."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.studies.models import Candidate
from errpara.studies.rating.raters import Rater, ratings_of
from evaluation.statistics import bootstrap
from evaluation.statistics.rankings import Rating, rank_systems

CONVERGENCE_POINTS = 100


class Rated(NamedTuple):
    """One judgment, in the order given, with every system that it is credited to."""

    scale: str
    pair: str
    rater: str
    segment: str
    systems: list[str]
    value: int


def counted_ratings(campaign: Campaign, raters: Sequence[Rater]) -> list[Rated]:
    """Of texts that stand, by raters who count and had no hand in them. Controls are left out."""
    counting = [rater.worker.pk for rater in raters if rater.counts]
    candidates = Candidate.objects.filter(entry__in=study_of(campaign).entries_with_results())
    by_id = {each.pk: each for each in candidates.defer("source", "text") if each.systems}
    judgments = ratings_of(campaign).filter(worker__in=counting, is_control=False).order_by("pk")
    return [
        Rated(
            text.scale,
            f"{text.source_language}-{text.language}",
            str(worker),
            str(text.entry_id),
            text.systems,
            value,
        )
        for candidate, worker, value in judgments.values_list("candidate", "worker", "value")
        if (text := by_id.get(candidate)) and worker not in text.authors
    ]


def segment_means(rated: Sequence[Rated], scale: str, systems: Sequence[str]) -> list[float]:
    """The mean for each sentence and language pair, of each of these systems."""
    values = defaultdict(list)
    for each in rated:
        if each.scale == scale:
            for system in set(each.systems).intersection(systems):
                values[system, each.pair, each.segment].append(each.value)
    return [fmean(values[key]) for key in sorted(values)]


def rankings(campaign: Campaign, rated: Sequence[Rated]) -> Iterator[dict[str, Any]]:
    groups = defaultdict(list)
    for each in rated:
        groups[each.scale, each.pair].append(each)
    for (scale, pair), group in sorted(groups.items()):
        ratings = [
            Rating(r.rater, system, r.segment, "TGT", r.value)
            for r in group
            for system in r.systems
        ]
        systems = [
            standing._asdict()
            | {
                "mean": bootstrap.mean(
                    segment_means(group, scale, [standing.system]), seed=campaign.seed
                )
            }
            for standing in rank_systems(ratings)
        ]
        yield {"scale": scale, "pair": pair, "ratings": len(group), "systems": systems}


def rating_figures(
    campaign: Campaign, raters: Sequence[Rater], rated: Sequence[Rated]
) -> dict[str, Any]:
    return {"rankings": list(rankings(campaign, rated)), "raters": [r.figures for r in raters]}


def convergence(rated: Sequence[Rated], scale: str) -> dict[str, list[tuple[float, float]]]:
    """Each system's running mean, against the number of ratings collected so far."""
    ratings = [each for each in rated if each.scale == scale]
    stride = max(len(ratings) // CONVERGENCE_POINTS, 1)
    totals: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0])
    series = defaultdict(list)
    for count, each in enumerate(ratings, start=1):
        for system in each.systems:
            totals[system][0] += each.value
            totals[system][1] += 1
        if count % stride == 0 or count == len(ratings):
            for system, (total, number) in totals.items():
                series[system].append((float(count), total / number))
    return dict(series)
