"""A report's tables and plots as files."""

import re
from collections.abc import Iterator
from decimal import Decimal

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.reporter import SIMULATED, Report, Table
from errpara.campaigns.reports import tables
from errpara.formats.corpora.headings import distinct
from errpara.formats.row_export import csv_lines

CONTENT_TYPES = {"csv": "text/csv", "tex": "application/x-tex", "svg": "image/svg+xml"}


LATEX = {
    **{character: rf"\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "…": r"\ldots{}",
    "–": "--",
    "’": "'",
}


def report_files(campaign: Campaign, report: Report) -> dict[str, str]:
    """The text of each file, by its name."""
    plots = study_of(campaign).reporter.plots(campaign, report)
    return {plot.name: plot.svg for plot in plots} | _table_files(report)


def report_file(campaign: Campaign, report: Report, name: str) -> str | None:
    """The text of one file. Plots are slow, so none is drawn unless one is asked for."""
    if not name.endswith(".svg"):
        return _table_files(report).get(name)
    plots = study_of(campaign).reporter.plots(campaign, report)
    return next((plot.svg for plot in plots if plot.name == name), None)


def _table_files(report: Report) -> dict[str, str]:
    caveat, files = f"{SIMULATED}." if report["simulated"] else "", {}
    shown = tables.opening_tables(report) + tables.score_tables(report)
    for table in (*shown, *tables.detail_tables(report)):
        if table.rows:
            files[f"{table.slug}.csv"] = "".join(as_csv(table, caveat))
            files[f"{table.slug}.tex"] = "".join(as_latex(table, caveat))
    return files


def as_csv(table: Table, caveat: str = "") -> Iterator[str]:
    """Write a table as CSV. Numbers stay numbers, and an interval gets a column of its own.

    Columns go by place, since a system may have the name of another column.
    """
    columns: list[tuple[str, list[object]]] = [(table.headings[0], [row[0] for row in table.rows])]
    for place, heading in enumerate(table.headings[1:]):
        cells = [cells[place] for _, cells in table.rows]
        columns.append((heading, [_as_number(cell.value) for cell in cells]))
        if any(cell.interval for cell in cells):
            columns.append((f"{heading} interval", [cell.interval for cell in cells]))
    if caveat:
        columns.append(("Note", [caveat] * len(table.rows)))
    headings, values = zip(*columns, strict=True)
    names = distinct(headings)
    rows = (dict(zip(names, row, strict=True)) for row in zip(*values, strict=True))
    return csv_lines(names, rows)


def _as_number(text: str) -> Decimal | str:
    return Decimal(text.replace(",", "")) if re.fullmatch(r"[+-]?\d[\d,]*\.?\d*", text) else text


def as_latex(table: Table, caveat: str = "") -> Iterator[str]:
    """Write a table as LaTeX, for the booktabs package."""

    def line(cells: list[str]) -> str:
        return " & ".join(map(_escape, cells)) + " \\\\\n"

    yield "\\begin{table}\n\\centering\n"
    yield f"\\begin{{tabular}}{{l{'r' * (len(table.headings) - 1)}}}\n\\toprule\n"
    yield line(table.headings) + "\\midrule\n"
    for label, cells in table.rows:
        yield line([label, *(" ".join(cell).strip() for cell in cells)])
    caption = _escape(f"{table.title}. {table.note} {caveat}".strip())
    yield f"\\bottomrule\n\\end{{tabular}}\n\\caption{{{caption}}}\n\\end{{table}}\n"


def _escape(text: str) -> str:
    return text.translate(str.maketrans(LATEX))
