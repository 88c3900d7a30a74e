"""What every report says of its raters."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from errpara.campaigns.guide import Advice
from errpara.campaigns.models import Campaign
from errpara.campaigns.reporter import Cell, Report, Reporter
from errpara.studies.models import Rating
from errpara.studies.rating.raters import digest, ratings_of
from errpara.studies.rating.study import rated_study
from hits.money.statements import counted

NOBODY_COUNTS = (
    "There is no ranking, since every rater is left out. Under Workers, open Raters to count "
    "them anyway, or exclude them so that others rate their HITs."
)
# Up to this many, a page computes a ranking itself if none is kept.
FEW_RATINGS = 10_000


class RatedReporter(Reporter):
    """Its slow figures include those from the ratings, with the `raters` under `ratings`."""

    has_slow_figures = True

    def basis(self, campaign: Campaign) -> str:
        raters = rated_study(campaign).raters()
        return digest([(each.worker.pk, each.test.basis, each.counts) for each in raters])

    def is_large(self, campaign: Campaign) -> bool:
        return super().is_large(campaign) or ratings_of(campaign)[FEW_RATINGS:].exists()

    def contributors(self, workers: Collection[int]) -> set[int]:
        given = Rating.objects.filter(worker__in=workers)
        return set(given.values_list("worker", flat=True).distinct())

    def caveats(self, report: Report) -> Iterator[str]:
        if left_out := [rater for rater in report["ratings"]["raters"] if not rater["counts"]]:
            yield f"Raters left out of the results: {len(left_out)}. The Raters page says why."


def why_no_ranking(campaign: Campaign) -> Advice | None:
    raters = rated_study(campaign).raters()
    is_hopeless = raters and not any(each.counts for each in raters)
    return Advice(NOBODY_COUNTS, "raters") if is_hopeless else None


def raters_in_words(report: Report) -> str:
    count = sum(each["counts"] for each in report["ratings"]["raters"])
    is_rehearsal = report["simulated"] and not report["workers"]["people"]
    return counted(count, "simulated rater" if is_rehearsal else "rater")


def rank_cell(standing: Mapping[str, Any]) -> Cell:
    return Cell("–".join(map(str, dict.fromkeys([standing["best_rank"], standing["worst_rank"]]))))
