"""A table of a report, and the forms in which it leaves."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from django.utils.text import slugify

from errpara.formats.corpora.headings import distinct
from errpara.formats.row_export import csv_lines
from evaluation.statistics.bootstrap import Estimate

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


class Cell(NamedTuple):
    value: str
    interval: str = ""


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[tuple[str, list[Cell]]]
    note: str = ""

    @property
    def slug(self) -> str:
        return slugify(re.sub(r" \([\d,]+\)$", "", self.title))


def estimate_cell(estimate: Estimate, sign: str = "", unit: str = "", *, places: int = 1) -> Cell:
    spec = f"{sign}z.{places}f"
    value, low, high = estimate["value"], estimate["low"], estimate["high"]
    return Cell(f"{value:{spec}}{unit}", f"[{low:{spec}}, {high:{spec}}]")


def number_cell(value: float | None, places: int = 1) -> Cell:
    return Cell("–" if value is None else f"{value:z.{places}f}")


def as_csv(table: Table, caveat: str = "") -> Iterator[str]:
    """Numbers stay numbers, and an interval gets a column of its own.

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
    """Needs the booktabs package."""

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
