"""The cells of an xlsx workbook, as its author sees them."""

import csv
import posixpath
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from itertools import islice
from typing import Any
from zipfile import ZipFile

from errpara.formats.text import MAX_COLUMNS, WORKBOOKS, InputFile, check_columns, check_size
from errpara.formats.xml_text import safe_parser
from evaluation.errors import UserError

MAX_ROWS, LAST_COLUMN = 1_048_576, 16_384  # Excel's own limits
MAX_SHEETS = 200
ROWS_SEARCHED_WHOLE = 50
FREE_BYTES, MAX_COMPRESSION = 5_000_000, 100


def is_workbook(file: InputFile) -> bool:
    return file.name.lower().endswith(WORKBOOKS) or next(file.blocks(), b"")[:4] == b"PK\x03\x04"


def open_workbook(file: InputFile) -> Any:
    """Open a workbook for streaming, with each formula as its saved value."""
    from openpyxl import load_workbook  # slow to import, and seldom needed

    with explained(file):
        package = ZipFile(file.stream)
        unpacked = sum(member.file_size for member in package.infolist())
        check_size(unpacked, name=f"{file.name}, once unpacked,")
        if unpacked > FREE_BYTES + MAX_COMPRESSION * file.size:
            raise UserError(
                f"{file.name} unpacks to over {MAX_COMPRESSION} times its size, which is the "
                "limit. Save the sheet as CSV."
            )
        if len(read_part(package, main_part(package)).findall("{*}sheets/*")) > MAX_SHEETS:
            raise UserError(
                f"{file.name} is over the limit of {MAX_SHEETS} sheets. Save one by itself."
            )
        return load_workbook(file.stream, read_only=True, data_only=True, keep_links=False)


def sheet_rows(sheet: Any, file: InputFile) -> Iterator[tuple[int, list[str]]]:
    """The number of each row that holds something, and its cells up to the last that does."""
    sheet.reset_dimensions()  # some programs state too few rows
    rows = enumerate(islice(sheet.iter_rows(), MAX_ROWS), start=1)
    shown = ((number, _shown_cells(_searched(row, number))) for number, row in rows if row)
    while True:
        with explained(file):
            some = list(islice(shown, 50))
        if not some:
            return
        for number, cells in (each for each in some if each[1]):
            yield number, cells
            check_columns(len(cells), name=file.name)  # after it, so that the sheet is still chosen


def _searched(row: tuple[Any, ...], number: int) -> tuple[Any, ...]:
    """The cells of a row that are worth reading, since a border can stretch every row to XFD.

    Beyond the limit of columns, most rows show only their last cell.
    """
    is_whole = number <= ROWS_SEARCHED_WHOLE or len(row) <= MAX_COLUMNS
    return row if is_whole else (*row[:MAX_COLUMNS], row[-1])


def main_part(package: ZipFile) -> str:
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"
    return related_part(package, "", f"[@Type='{kind}']")


def related_part(package: ZipFile, owner: str, condition: str) -> str:
    """The name of the part that another links to."""
    folder, name = posixpath.split(owner)
    link = read_part(package, posixpath.join(folder, "_rels", f"{name}.rels")).find(f"*{condition}")
    return posixpath.normpath(posixpath.join(folder, str(link.get("Target")))).lstrip("/")


def read_part(package: ZipFile, name: str) -> Any:
    (parser := safe_parser()).feed(package.read(name))
    return parser.close()


@contextmanager
def explained(file: InputFile) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and charts
            yield
    except UserError:
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file
        raise UserError(
            f"{file.name} cannot be read as an xlsx workbook. "
            "Save it as .xlsx with no password, or as CSV."
        ) from None


def _shown_cells(row: Sequence[Any]) -> list[str]:
    """A row's texts without the padding, which reaches any cell with a colour or a border."""
    texts = {cell.column: text for cell in row if cell.value is not None and (text := _shown(cell))}
    return [texts.get(column, "") for column in range(1, max(texts, default=0) + 1)]


def _shown(cell: Any) -> str:
    """A cell as its author sees it."""
    match cell.value:
        case str(value) if len(value) > csv.field_size_limit():
            raise ValueError  # four times what Excel allows, and any number of cells may share it
        case bool(value):
            return str(value).upper()
        case int(value) if re.fullmatch("0+", cell.number_format or ""):
            return str(value).zfill(len(cell.number_format))
        case float(value):
            return f"{value:.15g}"
        case datetime() as value if value.time() == time.min:
            return value.date().isoformat()
    return str(cell.value).replace("_x000D_", "\r")
