"""The tables and the plot that compare methods."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from django.utils.text import get_text_list

from errpara.campaigns.models import Campaign
from errpara.campaigns.reporter import Cell, Plot, Report, Table, number_cell, plot_title
from errpara.formats.plots import interval_plot, scatter_plot
from errpara.studies.models import Scale
from errpara.studies.rating.report import raters_in_words
from errpara.studies.rating.sliders.report import Rated, SliderReporter
from errpara.studies.whispers.figures import method_figures
from hits.amounts import money
from hits.money.statements import counted

SCORES = {
    "Adequacy ↑": (Scale.ADEQUACY.value, 1),
    "Fluency ↑": (Scale.FLUENCY.value, 1),
    "Edits ↑": ("edits", 2),
    "BLEU ↓": ("bleu", 1),
    "Translation ↑": (Scale.TRANSLATION_ADEQUACY.value, 1),
}
TIMES = ["min", "p25", "median", "mean", "p75", "max", "stdev"]
FLAGS = ["negation added", "negation lost", "name changed", "number changed"]
DIVERSITY_NOTE = (
    "Edits are token edits from the source, without case, punctuation and stop words. "
    "BLEU is against the source."
)
COLUMN_NOTES = {
    "Adequacy ↑": "Adequacy runs from 0 to 100.",
    "Fluency ↑": "Fluency runs from -50 to 50: below 0, raters found the source more fluent.",
    "Edits ↑": DIVERSITY_NOTE,
    "Translation ↑": "Translation is the adequacy of the translation steps.",
}
ABBREVIATIONS = {
    "HT": "human translation to a pivot language and back",
    "PE": "machine translation to a pivot language and back, post-edited by people each way",
    "NMT": "machine translation to a pivot language and back",
    "GNE": "a grounded non-expert, who rewrites with another method’s paraphrase in view",
}


class MethodReporter(SliderReporter):
    questions = "What was made", "Which is best?"
    funnel_labels = {
        "sentences": "Sentences",
        "sentences_flagged": "… with a flag",
        "sentences_discarded": "… discarded",
        "methods": "Methods",
        "outputs": "Outputs of steps",
        "outputs_failed": "… that failed",
        "credited_paraphrases": "Paraphrases, once for each method",
        "paraphrases": "Distinct paraphrases",
    }

    def own_figures(self, campaign: Campaign, rated: Sequence[Rated]) -> Report:
        return method_figures(campaign, rated)

    def languages(self, campaign: Campaign) -> list[str]:
        return [campaign.source_language, *campaign.chain_steps.values_list("language", flat=True)]

    def caveats(self, report: Report) -> Iterator[str]:
        yield from super().caveats(report)
        unrated = [row["name"] for row in report["methods"] if row["adequacy"] is None]
        if 0 < len(unrated) < len(report["methods"]):
            yield f"Methods with no adequacy rating: {', '.join(unrated)}."

    def account(self, report: Report) -> list[str]:
        funnel = report["funnel"]
        if not funnel["paraphrases"]:
            return ["No paraphrase yet."]
        sentences = counted(funnel["sentences"] - funnel["sentences_discarded"], "sentence")
        paraphrases = counted(funnel["paraphrases"], "different paraphrase")
        return [f"{paraphrases} of {sentences}, by {counted(funnel['methods'], 'method')}."]

    def advice(self, report: Report) -> list[str]:
        if report["ratings"]["raters"] or report["state"] != Campaign.State.FINISHED:
            return []
        return ["To have people rate the paraphrases, name adequacy in the setting `scales`."]

    def headline(self, report: Report) -> list[str]:
        lines = []
        if ranked := _by_adequacy(report):
            first = ranked[0]
            close = [each["system"] for each in ranked[1:] if each["best_rank"] == 1]
            rivals = get_text_list(close, "and")
            doubt = f" The ratings do not tell it apart from {rivals}." if close else ""
            lines.append(
                f"{first['system']} keeps the meaning best, with an adequacy of "
                f"{first['mean']['value']:.1f} of 100 from {raters_in_words(report)}.{doubt}"
            )
        elif report["funnel"]["paraphrases"]:
            lines.append("Which keeps the meaning best is not measured: no rating of that counts.")
        if measured := [row for row in report["methods"] if row["edits"] is not None]:
            most = max(measured, key=lambda row: row["edits"])
            lines.append(
                f"{most['name']} changes the wording most: {most['edits']:.1f} edits a sentence."
            )
        return lines

    def tables(self, report: Report) -> list[Table]:
        rankings, methods = super().tables(report), list(_method_tables(report))
        first, *rest = rankings[:1] + methods + rankings[1:]
        note = " ".join([*_abbreviations(report), first.note])
        return [first._replace(note=note.strip()), *rest]

    def plots(self, campaign: Campaign, report: Report) -> Iterator[Plot]:
        if ranked := _by_adequacy(report):
            title = plot_title("Paraphrase adequacy", report)
            rows = [(each["system"], each["mean"], each["cluster"]) for each in ranked]
            svg = interval_plot(rows, title=title, x_label="Mean rating, out of 100")
            yield Plot("ranking.svg", title, svg, is_small=True)
        yield from super().plots(campaign, report)
        points = {
            f"{row['name']}, {money(Decimal(row['cost']), campaign.currency)}": (
                row["edits"],
                row[Scale.ADEQUACY],
            )
            for row in report["methods"]
            if row[Scale.ADEQUACY] is not None and row["edits"] is not None
        }
        if points:
            title = plot_title("Adequacy against diversity, with the cost of a paraphrase", report)
            svg = scatter_plot(points, title=title, x_label="Token edits", y_label="Adequacy")
            yield Plot("adequacy-and-diversity.svg", title, svg)


def _by_adequacy(report: Report) -> list[dict[str, Any]]:
    rankings = report["ratings"]["rankings"]
    return next((each["systems"] for each in rankings if each["scale"] == Scale.ADEQUACY), [])


def _method_tables(report: Report) -> Iterator[Table]:
    methods = sorted(report["methods"], key=lambda row: -(row[Scale.ADEQUACY] or 0))
    families = _scores("By family", "Family", report["families"])
    notes = (COLUMN_NOTES[heading] for heading in families.headings if heading in COLUMN_NOTES)
    yield families._replace(note=" ".join(notes))
    if report["pivots"]:
        yield _scores("By pivot", "Pivot", report["pivots"])
    each = _scores("By method", "Method", methods)
    currency = report["pay"]["currency"]
    yield each._replace(
        headings=[*each.headings, f"{currency} each"],
        rows=[
            (name, [*cells, Cell(m["cost"])])
            for (name, cells), m in zip(each.rows, methods, strict=True)
        ],
        note="The cost is the rewards for every step of the method, without fees or machine time.",
    )
    if timed := [method for method in methods if method["seconds"]]:
        rows = [(m["name"], [number_cell(m["seconds"][key]) for key in TIMES]) for m in timed]
        note = "Seconds for the last step of a method, capped at 120."
        yield Table("Labelling time", ["Method", *map(str.capitalize, TIMES)], rows, note)
    yield Table(
        "Likely errors",
        ["Method", *map(str.capitalize, FLAGS)],
        [(m["name"], [Cell(str(m["flags"].get(flag, 0))) for flag in FLAGS]) for m in methods],
        "Paraphrases flagged by simple rules. Each sentence’s page shows which.",
    )
    yield _corpus_statistics(report)


def _abbreviations(report: Report) -> Iterator[str]:
    """Explain the abbreviations that this report shows."""
    words = {word for method in report["methods"] for word in re.findall(r"\w+", method["name"])}
    yield from (f"{name} is {meaning}." for name, meaning in ABBREVIATIONS.items() if name in words)
    if "NMT" in words and "apertium" in str(report["signature"]["components"]):
        yield "NMT is the paper’s name: here Apertium, which is not neural, did some or all of it."


def _scores(title: str, heading: str, rows: list[dict[str, Any]]) -> Table:
    shown = {name: how for name, how in SCORES.items() if any(r[how[0]] is not None for r in rows)}
    return Table(
        title,
        [heading, "Texts", *shown],
        [
            (
                row["name"],
                [
                    Cell(f"{row['paraphrases']:,}"),
                    *(number_cell(row[k], p) for k, p in shown.values()),
                ],
            )
            for row in rows
        ],
    )


def _corpus_statistics(report: Report) -> Table:
    names = list(report["sources"])
    rows = [
        (
            side.capitalize(),
            [number_cell(report[side][name], 2 * (name == "mean")) for name in names],
        )
        for side in ("sources", "paraphrases")
    ]
    note = "The last four are tokens a segment. A paraphrase counts for each method that made it."
    return Table("Corpus statistics", ["Texts", *map(str.capitalize, names)], rows, note)
