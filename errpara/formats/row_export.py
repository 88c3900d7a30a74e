"""Rows as JSON Lines, which is exact, or as CSV that is safe to open in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Row = Mapping[str, Any]

# A spreadsheet would run text that starts so. Excel reads the full-width signs as formulas too.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")

# JSON allows these raw, but many readers of JSON Lines take them for the end of a line.
_LINE_SEPARATOR = re.compile("[\x85\u2028\u2029]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)


def json_line(value: Any) -> str:
    """Write a value as a line of JSON. Money and times become strings, with every digit."""
    return _LINE_SEPARATOR.sub(lambda m: f"\\u{ord(m[0]):04x}", _ENCODER.encode(value)) + "\n"


def jsonl_lines(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    return map(json_line, rows)


def csv_lines(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    yield csv_line([_cell(column) for column in columns])
    for row in rows:
        yield csv_line([_cell(row[column]) for column in columns])


def spreadsheet_lines(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    """CSV for a person to open. Without the byte order mark, Excel garbles all but ASCII."""
    yield "\ufeff"
    yield from csv_lines(columns, rows)


def csv_line(cells: Sequence[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False)
    return guard(value) if isinstance(value, str) else value


def guard(text: str) -> str:
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def unguard(cell: str) -> str:
    return cell.removeprefix("'") if cell[1:].startswith(FORMULA_STARTS) else cell


class Format(NamedTuple):
    content_type: str
    lines: Callable[[Sequence[str], Iterable[Row]], Iterator[str]]


FORMATS = {
    "jsonl": Format("application/jsonl; charset=utf-8", jsonl_lines),
    "csv": Format("text/csv; charset=utf-8", csv_lines),
}
