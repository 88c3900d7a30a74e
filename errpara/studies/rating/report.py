"""The rankings and raters in a report."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from errpara.campaigns.models import Campaign
from errpara.campaigns.reporter import (
    Cell,
    Plot,
    Report,
    Reporter,
    Table,
    estimate_cell,
    number_cell,
    plot_title,
)
from errpara.formats.plots import line_plot
from errpara.studies.models import Judgment
from errpara.studies.models.ratings import Scale
from errpara.studies.rating.raters import check_raters
from errpara.studies.rating.results import Rated, convergence, counted_ratings, rating_figures

NOBODY_COUNTS = (
    "There is no ranking, since every rater is left out. Under Workers, open Raters to count "
    "them anyway, or exclude them so that others rate their HITs."
)
RANKING_NOTE = (
    "z is the mean once each rater’s scores are put on one scale. Wins counts those that it "
    "clearly beats. Each of a cluster beats all those of later clusters."
)


class RatedReporter(Reporter):
    def figures(self, campaign: Campaign) -> Report:
        raters = check_raters(campaign)
        # Segments are resampled in order of their ids, and padding keeps that order on an import.
        rated = [r._replace(segment=r.segment.zfill(20)) for r in counted_ratings(campaign, raters)]
        ratings = rating_figures(campaign, raters, rated)
        return {**self.rated_figures(campaign, rated), "ratings": ratings}

    def rated_figures(self, campaign: Campaign, rated: Sequence[Rated]) -> Report:
        """The study's own figures that need the ratings."""
        return {}

    def contributors(self, workers: Collection[int]) -> set[int]:
        judgments = Judgment.objects.filter(worker__in=workers)
        return set(judgments.values_list("worker", flat=True).distinct())

    def caveats(self, report: Report) -> Iterator[str]:
        yield from raters_left_out(report)
        raters = report["ratings"]["raters"]
        if raters and not any(each["counts"] for each in raters):
            yield NOBODY_COUNTS

    def tables(self, report: Report) -> list[Table]:
        return list(_ranking_tables(report))

    def plots(self, campaign: Campaign, report: Report) -> Iterator[Plot]:
        if not report["ratings"]["raters"]:
            return
        rated = counted_ratings(campaign, check_raters(campaign))
        names = {system for each in rated for system in each.systems}
        for scale in Scale:
            if series := convergence(rated, scale):
                title = plot_title(f"{scale.label} as ratings arrive", report)
                svg = line_plot(
                    series, title=title, x_label="Ratings", y_label="Mean so far", every_name=names
                )
                yield Plot(f"convergence-{scale}.svg", title, svg)


def raters_left_out(report: Report) -> Iterator[str]:
    if left_out := [rater for rater in report["ratings"]["raters"] if not rater["counts"]]:
        yield f"Raters left out of the results: {len(left_out)}. The Raters page says why."


def rank_cell(standing: Mapping[str, Any]) -> Cell:
    return Cell("–".join(map(str, dict.fromkeys([standing["best_rank"], standing["worst_rank"]]))))


def _ranking_tables(report: Report) -> Iterator[Table]:
    for ranking in report["ratings"]["rankings"]:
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
        yield Table(f"{title} ({ranking['ratings']:,})", headings, rows, RANKING_NOTE)
