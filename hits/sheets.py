"""Reading CSV that has been through a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# An export puts an apostrophe before text that starts so, lest a spreadsheet run it.
# Excel reads the full-width signs as formulas too, in East Asian locales.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


class Record(NamedTuple):
    row: int  # as a spreadsheet counts
    line: int  # as a text editor does
    cells: list[str]


class UnreadableRow(ValueError):
    def __init__(self, cause: str, row: int, line: int) -> None:
        super().__init__(cause)
        self.row, self.line = row, line


def records(text: str, delimiter: str, *, skip_spaces: bool = False) -> Iterator[Record]:
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=skip_spaces)
    row = line = 1
    try:
        for cells in reader:
            yield Record(row, line, cells)
            row, line = row + 1, reader.line_num + 1
    except csv.Error as error:
        raise UnreadableRow(str(error), row, line) from None


def trimmed(cells: Iterable[str]) -> list[str]:
    """Without the space around cells, or the empty cells that spreadsheets pad a row with."""
    row = [cell.lstrip("\ufeff").strip() for cell in cells]
    while row and not row[-1]:
        row.pop()
    return row


def unguard(cell: str) -> str:
    return cell.removeprefix("'") if cell[1:].startswith(FORMULA_STARTS) else cell
