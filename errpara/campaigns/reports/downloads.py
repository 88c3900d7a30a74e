"""A report, its tables and its plots as files."""

import re
from collections.abc import Iterator
from decimal import Decimal

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.reporter import SIMULATED, Report, Table
from errpara.campaigns.reports import tables
from errpara.formats.corpora.headings import distinct
from errpara.formats.row_export import csv_lines

CONTENT_TYPES = {
    "csv": "text/csv",
    "md": "text/markdown",
    "svg": "image/svg+xml",
    "tex": "application/x-tex",
}
MARKUP = re.compile(r"[\\`*_\[\]<>|&~#]")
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
    return {plot.name: plot.svg for plot in plots} | _text_files(report)


def report_file(campaign: Campaign, report: Report, name: str) -> str | None:
    """The text of one file. Plots are slow, so none is drawn unless one is asked for."""
    if not name.endswith(".svg"):
        return _text_files(report).get(name)
    plots = study_of(campaign).reporter.plots(campaign, report)
    return next((plot.svg for plot in plots if plot.name == name), None)


def _text_files(report: Report) -> dict[str, str]:
    caveat, files = f"{SIMULATED}." if report["simulated"] else "", {}
    shown = tables.language_tables(report) + tables.score_tables(report)
    parts = [f"# {markdown_text(report['campaign'])}", markdown_opening(report), "## The figures"]
    parts.append(markdown_text(tables.introduction(report)))
    for table in (*shown, *tables.detail_tables(report)):
        if table.rows:
            files[f"{table.slug}.csv"] = "".join(as_csv(table, caveat))
            files[f"{table.slug}.tex"] = "".join(as_latex(table, caveat))
            parts += f"### {markdown_text(table.title)}", as_markdown(table)
    return files | {"report.md": "\n\n".join(filter(None, parts)) + "\n"}


def markdown_opening(report: Report, *, advises: bool = True) -> str:
    parts = [f"> **{markdown_text(each)}**" for each in tables.warnings(report)]
    for question, lines in tables.opening(report, advises=advises).items():
        parts += f"## {question}", *map(_with_code, lines)
    return "\n\n".join([*parts, *(f"> {_with_code(each)}" for each in tables.caveats(report))])


def _with_code(text: str) -> str:
    """Escape `text`, but for any of errpara's commands and settings between backticks."""
    parts = re.split(r"(`(?:errpara [^`]*|\w+)`)", " ".join(text.split()))
    return "".join(p if at % 2 else MARKUP.sub(r"\\\g<0>", p) for at, p in enumerate(parts))


def as_markdown(table: Table) -> str:
    rows = [
        table.headings,
        ["---"] * len(table.headings),
        *([label, *(" ".join(cell) for cell in cells)] for label, cells in table.rows),
    ]
    lines = "\n".join(f"| {' | '.join(map(markdown_text, row))} |" for row in rows)
    return f"{lines}\n\n{markdown_text(table.note)}".strip()


def markdown_text(text: str) -> str:
    """Escape `text` as one line that Markdown shows as it is."""
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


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
