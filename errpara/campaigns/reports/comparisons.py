"""The tables that compare methods, and those of the ratings."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from errpara.campaigns.models.judgments import Scale
from errpara.campaigns.reports.layout import Cell, Table, estimate_cell, number_cell

Report = Mapping[str, Any]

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
    "NMT": "neural machine translation to a pivot language and back",
    "GNE": "a grounded non-expert, who rewrites with another method’s paraphrase in view",
}


def method_tables(report: Report) -> Iterator[Table]:
    methods = sorted(report["methods"], key=lambda row: -(row[Scale.ADEQUACY] or 0))
    families = _scores("By family", "Family", report["families"])
    yield families._replace(note=" ".join(_legend(families.headings, methods)))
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


def ranking_tables(report: Report) -> Iterator[Table]:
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
                    Cell(
                        "–".join(map(str, dict.fromkeys([each["best_rank"], each["worst_rank"]])))
                    ),
                    Cell(str(each["cluster"])),
                ],
            )
            for each in ranking["systems"]
        ]
        headings = ["System", "Mean", "z", "Wins", "Rank", "Cluster"]
        yield Table(f"{title} ({ranking['ratings']:,})", headings, rows)


def _legend(headings: list[str], methods: list[dict[str, Any]]) -> Iterator[str]:
    """Only what this report shows."""
    words = {word for method in methods for word in re.findall(r"\w+", method["name"])}
    yield from (f"{name} is {meaning}." for name, meaning in ABBREVIATIONS.items() if name in words)
    yield from (COLUMN_NOTES[heading] for heading in headings if heading in COLUMN_NOTES)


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
