"""Ranks the systems on each slider, by the ratings of those raters who count."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.reporter import (
    Cell,
    Plot,
    Report,
    Table,
    estimate_cell,
    number_cell,
    plot_title,
)
from errpara.formats.plots import line_plot
from errpara.studies.models import RatedText, Rating, Scale
from errpara.studies.rating.raters import CHECKED_FIELDS, Rater, check_raters, ratings_of, scored
from errpara.studies.rating.report import NOBODY_COUNTS, RatedReporter, rank_cell
from errpara.studies.rating.study import rated_study
from evaluation.statistics import bootstrap, rankings

CONVERGENCE_POINTS = 100
RANKING_NOTE = (
    "z is the mean once each rater’s scores are put on one scale. Wins counts those that it "
    "clearly beats. Each of a cluster beats all those of later clusters."
)


class Rated(NamedTuple):
    """One rating that counts, with every system that it is credited to."""

    scale: str
    pair: str
    rater: str
    segment: str
    systems: list[str]
    value: float


class SliderReporter(RatedReporter):
    def slow_figures(self, campaign: Campaign) -> Report:
        raters = check_raters(scored(campaign).only(*CHECKED_FIELDS), weights={})
        rated = counted_ratings(campaign, raters)
        ratings = {
            "rankings": list(_rankings(rated, campaign.seed)),
            "raters": [rater.figures for rater in raters],
        }
        return {**self.own_figures(campaign, rated), "ratings": ratings}

    def own_figures(self, campaign: Campaign, rated: Sequence[Rated]) -> Report:
        """The study's own slow figures, which may use the ratings."""
        return {}

    def caveats(self, report: Report) -> Iterator[str]:
        yield from super().caveats(report)
        raters = report["ratings"]["raters"]
        if raters and not any(each["counts"] for each in raters):
            yield NOBODY_COUNTS

    def tables(self, report: Report) -> list[Table]:
        return [_ranking_table(ranking) for ranking in report["ratings"]["rankings"]]

    def plots(self, campaign: Campaign, report: Report) -> Iterator[Plot]:
        if not report["ratings"]["raters"]:
            return
        rated = counted_ratings(campaign, rated_study(campaign).raters())
        names = {system for each in rated for system in each.systems}
        for scale in Scale:
            if series := _convergence(rated, scale):
                title = plot_title(f"{scale.label} as ratings arrive", report)
                svg = line_plot(
                    series, title=title, x_label="Ratings", y_label="Mean so far", every_name=names
                )
                yield Plot(f"convergence-{scale}.svg", title, svg)


def counted_ratings(campaign: Campaign, raters: Sequence[Rater]) -> list[Rated]:
    """List, oldest first, the ratings of standing texts by raters who count and wrote none."""
    texts = RatedText.objects.filter(entry__in=study_of(campaign).entries_with_results())
    by_id = {each.pk: each for each in texts.defer("source", "text") if each.systems}
    counting = [rater.worker.pk for rater in raters if rater.counts]
    given = ratings_of(campaign).filter(worker__in=counting, role=Rating.Role.RATING).order_by("pk")
    return [
        Rated(
            text.scale,
            f"{text.source_language}-{text.language}",
            str(worker),
            # Segments are resampled in order, and padding keeps that order on a bundle's import.
            f"{text.entry_id:020}",
            text.systems,
            score or 0.0,
        )
        for pk, worker, score in given.values_list("rated_text", "worker", "score")
        if (text := by_id.get(pk)) and worker not in text.authors
    ]


def segment_means(rated: Sequence[Rated], scale: str, systems: Sequence[str]) -> list[float]:
    """The mean for each sentence and language pair, of each of these systems."""
    values = defaultdict(list)
    for each in rated:
        if each.scale == scale:
            for system in set(each.systems).intersection(systems):
                values[system, each.pair, each.segment].append(each.value)
    return [fmean(values[key]) for key in sorted(values)]


def _rankings(rated: Sequence[Rated], seed: int) -> Iterator[dict[str, Any]]:
    groups = defaultdict(list)
    for each in rated:
        groups[each.scale, each.pair].append(each)
    for (scale, pair), group in sorted(groups.items()):
        ratings = [
            rankings.Rating(each.rater, system, each.segment, "TGT", each.value)
            for each in group
            for system in each.systems
        ]
        systems = [
            standing._asdict()
            | {"mean": bootstrap.mean(segment_means(group, scale, [standing.system]), seed=seed)}
            for standing in rankings.rank_systems(ratings)
        ]
        yield {"scale": scale, "pair": pair, "ratings": len(group), "systems": systems}


def _convergence(rated: Sequence[Rated], scale: str) -> dict[str, list[tuple[float, float]]]:
    """Each system's running mean, against the number of ratings collected so far."""
    ratings = [each for each in rated if each.scale == scale]
    stride = max(len(ratings) // CONVERGENCE_POINTS, 1)
    totals: defaultdict[str, list[float]] = defaultdict(lambda: [0, 0])
    series = defaultdict(list)
    for count, each in enumerate(ratings, start=1):
        for system in each.systems:
            totals[system][0] += each.value
            totals[system][1] += 1
        if count % stride == 0 or count == len(ratings):
            for system, (total, number) in totals.items():
                series[system].append((float(count), total / number))
    return dict(series)


def _ranking_table(ranking: dict[str, Any]) -> Table:
    title = Scale(ranking["scale"]).label
    if ranking["scale"] == Scale.TRANSLATION_ADEQUACY:
        title += f", {ranking['pair']}"
    rows = [
        (
            each["system"],
            [
                estimate_cell(each["mean"]),
                number_cell(each["z"], 3),
                Cell(str(each["wins"])),
                rank_cell(each),
                Cell(str(each["cluster"])),
            ],
        )
        for each in ranking["systems"]
    ]
    headings = ["System", "Mean", "z", "Wins", "Rank", "Cluster"]
    return Table(f"{title} ({ranking['ratings']:,})", headings, rows, RANKING_NOTE)
