"""The one reader of tables: CSV, TSV and xlsx, as spreadsheets and scripts write them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, islice, starmap
from typing import Any, NamedTuple, Self

from errpara.formats.text import HEADER_WITHIN_ROWS, MAX_COLUMNS, InputFile, check_columns
from errpara.formats.workbooks import is_workbook, open_workbook, sheet_rows
from evaluation.errors import UserError

DELIMITERS = ",;\t|"
ROWS_NOTED = 3
_QUOTING_SAMPLE_LINES = 2000
_REREAD_LINES = 200_000  # after quotation marks that turn out to be text
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w\r\n"])"?[,;\t]*[\r\n]+', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"(?<![^\t\r\n]")((?:[^"]++|"")*+)"(?![^\t\r\n])')

# How surely these cells are a header or a row of the wanted kind of table. 0 is not at all.
Fitness = Callable[[list[str]], int]


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: list[str]  # without the space around them, or the empty ones that pad the row
    raw: list[str]
    text: str = ""  # as it stands in the file, with its line ending


@dataclass
class TextTable:
    file: InputFile
    delimiter: str
    is_quoted: bool = True
    preamble: str = ""  # Excel's `sep=;`, which is no row

    def rows(self, *, noting: bool = False) -> Iterator[Row]:
        lines = self.file.lines(lone_returns_end=self.is_quoted)
        source = _Lines(islice(lines, bool(self.preamble), None), self.delimiter)
        doubts, reread = list[str](), 0
        for number, first in enumerate(source.first_lines(), start=1):
            if not self.is_quoted or '"' not in first:
                yield _row(number, self._split(first), first)
                continue
            cells, taken = self._quoted_row(first, source, number)
            if cells is not None and not (taken[1:] and self._are_rows(taken, len(cells))):
                if taken[1:]:
                    doubts.append(f"row {number} has a quoted cell of several lines")
                yield _row(number, cells, "".join(taken))
            else:
                doubts += [f"row {number} opens a quotation that was taken for text"] * bool(cells)
                source.put_back(taken[1:])
                if (reread := reread + len(taken) - 1) > _REREAD_LINES + 10 * number:
                    raise UserError(
                        f"{self.file.name} opens quotations that it never closes, as in row "
                        f"{number}. Check its quotation marks, or save it from a spreadsheet."
                    )
                yield _row(number, self._split(first), first)
        if noting and doubts:
            more = f", and {len(doubts) - ROWS_NOTED:,} more" * (len(doubts) > ROWS_NOTED)
            self.file.notes.append(f"{self.file.name}: {', '.join(doubts[:ROWS_NOTED])}{more}.")

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self.delimiter)

    def _quoted_row(
        self, first: str, rest: "_Lines", number: int
    ) -> tuple[list[str] | None, list[str]]:
        """The cells and the lines that they took. None if its quotation marks are plain text."""
        try:
            return rest.cells_from(first), rest.taken
        except csv.Error as error:
            if "field limit" in str(error):
                raise UserError(
                    f"{self.file.name}, row {number}, has a cell of over "
                    f"{csv.field_size_limit():,} characters. Put one sentence in a cell, and check "
                    "its quotation marks."
                ) from None
            return None, rest.taken

    def _are_rows(self, lines: list[str], width: int) -> bool:
        """Whether a quotation has swallowed whole rows. In prose, a space follows a comma."""
        between_cells = re.escape(self.delimiter) + ("" if self.delimiter == "\t" else "(?! )")
        counts = [len(re.findall(between_cells, line)) for line in lines if line.strip()]
        return len(counts) > 1 and min(counts) >= width - 1 > 0


@dataclass
class Sheet:
    file: InputFile
    worksheet: Any

    def rows(self, *, noting: bool = False) -> Iterator[Row]:
        """The rows that hold something."""
        return starmap(_row, sheet_rows(self.worksheet, self.file))


def open_table(
    file: InputFile, fitness: Fitness, delimiters: str = DELIMITERS
) -> TextTable | Sheet:
    """Open a table with the delimiter, or on the sheet, that fits best.

    The first of the `delimiters` is the usual one.
    """
    if is_workbook(file):
        best: TextTable | Sheet = _best_sheet(file, fitness)
    elif declared := _SEPARATOR_LINE.fullmatch(next(file.lines(lone_returns_end=True), "")):
        best = _text_table(file, declared[1], declared[0])
    else:
        tables = [_text_table(file, delimiter) for delimiter in delimiters]
        best = max(tables, key=lambda table: _fit(table, fitness, delimiters[0]))
    check_columns(max((len(row.cells) for row in top_rows(best)), default=0), name=file.name)
    return best


def top_rows(table: TextTable | Sheet) -> list[Row]:
    """The first rows that are not empty, among which a header may be."""
    rows: list[Row] = []
    with suppress(UserError):  # reading it all will say so
        rows.extend(islice((row for row in table.rows() if row.cells), HEADER_WITHIN_ROWS))
    return rows


def _text_table(file: InputFile, delimiter: str, preamble: str = "") -> TextTable:
    if delimiter != "\t":
        return TextTable(file, delimiter, True, preamble)
    lines = file.lines(lone_returns_end=True)
    top = list(islice(lines, _QUOTING_SAMPLE_LINES))
    if not any('"' in line for line in top):
        top = list(islice(dropwhile(lambda line: '"' not in line, lines), _QUOTING_SAMPLE_LINES))
    return TextTable(file, delimiter, _has_quoted_cells("".join(top)), preamble)


def _fit(table: TextTable, fitness: Fitness, usual: str) -> tuple[float, ...]:
    """Rate a delimiter by the header, or else by even rows. Prose would mislead `csv.Sniffer`."""
    rows = [row.cells for row in top_rows(table)]
    fits = [(fitness(cells[:MAX_COLUMNS]), len(cells)) for cells in rows]
    best, width = max(fits, default=(0, 0))
    if best:
        return best, sum(each == best for each, _ in fits), width
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    evenness = max(widths.values(), default=0) / (len(rows) or 1)
    is_possible = table.delimiter == usual or (usual != "\t" and evenness > 0.5)
    return 0, is_possible, evenness, table.delimiter == "\t"


def _best_sheet(file: InputFile, fitness: Fitness) -> Sheet:
    """The first visible sheet that has a header."""
    worksheets = open_workbook(file).worksheets
    visible = [Sheet(file, each) for each in worksheets if each.sheet_state == "visible"]
    filled = [(sheet, top) for sheet in visible if (top := top_rows(sheet))]
    headed = (sheet for sheet, top in filled if any(fitness(row.cells) for row in top))
    best = next(headed, filled[0][0] if filled else Sheet(file, worksheets[0]))
    if len(filled) > 1:
        file.notes.append(f"{file.name}: only the sheet '{best.worksheet.title}' was read.")
    return best


def _row(number: int, raw: list[str], text: str = "") -> Row:
    # Joining files with `cat` leaves byte order marks at the start of lines.
    cells = [cell.lstrip("\ufeff").strip() for cell in raw]
    while cells and not cells[-1]:
        cells.pop()
    return Row(number, cells, raw, text)


class _Lines:
    """Lines that can be read as CSV from any of them on, and be put back."""

    def __init__(self, lines: Iterator[str], delimiter: str) -> None:
        self._lines, self._returned, self.taken = lines, deque[str](), list[str]()
        self._reader = csv.reader(self, delimiter=delimiter, skipinitialspace=True, strict=True)

    def __iter__(self) -> Self:
        return self

    def first_lines(self) -> Iterator[str]:
        """The line with which each row begins."""
        while line := self._returned.popleft() if self._returned else next(self._lines, ""):
            yield line

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._lines)
        self.taken.append(line)
        return line

    def cells_from(self, line: str) -> list[str]:
        """Read the row that begins with the line just given. Its lines are then `taken`."""
        self._returned.appendleft(line)
        self.taken = []
        return next(self._reader)

    def put_back(self, lines: Sequence[str]) -> None:
        self._returned.extendleft(reversed(lines))


def _has_quoted_cells(text: str) -> bool:
    """Whether TSV was quoted by a spreadsheet. In most TSV, a quotation mark is plain text."""
    if not (cells := _QUOTED_CELL.findall(text)) or '"' in (rest := _QUOTED_CELL.sub("", text)):
        return False
    if any('""' in cell for cell in cells):
        return True
    if any("\t" in cell for cell in cells):  # two lone marks, with other cells between them
        return False
    quotes_all_text = not re.search(r"[^\W\d]", rest)
    # Excel quotes every cell with a comma or a line break, and no other.
    quotes_as_excel = all("\n" in cell or ("," in cell and "," not in rest) for cell in cells)
    return quotes_all_text or quotes_as_excel
