"""The study's report, which also shows its rounds, and compares people with machines."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from errpara.campaigns.models import Campaign
from errpara.campaigns.reporter import Cell, Report, Table
from errpara.studies.error_driven.authors import author_figures, author_table, is_compared
from errpara.studies.error_driven.models import Buying
from errpara.studies.models import EditRequest, Paraphrase
from errpara.studies.variants.report import TranslationReporter

Status = Paraphrase.Status

NOTHING_TO_EDIT = (
    "Nobody was asked to edit, since no sentence has a span that is worth it. If a translation is "
    "wrong, add a span or try a rewrite on its sentence’s page."
)
COLUMNS = {
    "sentences": "Sentences",
    "rewritten": "Rewritten",
    "promising": "Better translated",
    "standing": "Not refused",
}


def round_results(campaign: Campaign) -> QuerySet[Any, Any]:
    """Count each round's sentences, and those whose rewrite reached each of the `COLUMNS`."""

    def with_rewrite(*conditions: Q) -> Count:
        rewrites = Paraphrase.objects.rewrites().filter(*conditions, entry=OuterRef("entry"))
        return Count("entry", distinct=True, filter=Q(Exists(rewrites)))

    standing = Q(status__in=[Status.ACCEPTED, *Paraphrase.UNDECIDED])
    return (
        EditRequest.objects.of(campaign)
        .values("round")
        .annotate(
            sentences=Count("entry", distinct=True),
            rewritten=with_rewrite(),
            promising=with_rewrite(standing | Q(votes__gt=0) | Q(status=Status.TOO_FEW_VOTES)),
            standing=with_rewrite(standing),
        )
        .order_by("round")
    )


class SpanReporter(TranslationReporter):
    def slow_figures(self, campaign: Campaign) -> Report:
        figures = super().slow_figures(campaign)
        if buying := Buying.objects.filter(campaign=campaign.main).first():
            figures |= {"rounds": list(round_results(campaign.main)), "rounds_ended_by": buying.end}
        if is_compared(campaign):
            figures["authors"] = author_figures(campaign)
        return figures

    def advice(self, report: Report) -> list[str]:
        lines, end = super().advice(report), report.get("rounds_ended_by")
        if end == Buying.End.SPANS and not report["rounds"]:
            return [*lines, NOTHING_TO_EDIT]
        return [*lines, f"No further round opens, since {Buying.End(end).label}."] if end else lines

    def score_tables(self, report: Report) -> Iterator[Table]:
        yield from super().score_tables(report)
        if "authors" in report:
            yield author_table(report)
        if report.get("rounds"):
            yield _round_table(report["rounds"])


def _round_table(rounds: list[dict[str, int]]) -> Table:
    rows = [
        (str(each["round"] or "Your own choice"), [Cell(f"{each[name]:,}") for name in COLUMNS])
        for each in rounds
    ]
    note = "The judge says which are better translated. Only those go to the voters."
    return Table("Rounds of editing", ["Round", *COLUMNS.values()], rows, note)
