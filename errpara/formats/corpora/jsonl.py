import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from errpara.core.spool import Spool
from errpara.formats.corpora.base import Contents, Document, Fill, Layout
from errpara.formats.corpora.columns import (
    choose_columns,
    find_slot,
    target_language,
    to_record,
    to_segment,
)
from errpara.formats.corpora.headings import language_of
from errpara.formats.lines import split_lines
from errpara.formats.row_export import json_line
from evaluation.errors import UserError


class _Number(str):
    """As it was written, so that the id 1.10 is not 1.1."""

    __slots__ = ()


def read(document: Document) -> Contents:
    if not (headings := list(dict.fromkeys(key for _, row in _records(document) for key in row))):
        return Contents([])
    columns = choose_columns(headings, document)
    segments = Spool(to_segment(row, columns, at, document) for at, row in _records(document))
    document.note_textless(sum(segment.is_blank for segment in segments))
    return Contents(segments, target_language(columns, document), Layout(headings, columns))


def write(document: Document, fill: Fill) -> bytes:
    if not (layout := read(document).layout):
        return b"".join(document.blocks())
    slot = find_slot(layout, document, (row for _, row in _records(document)))
    nested = next(_values(document))[1].get("translation")
    inner = set(nested) if isinstance(nested, dict) else set()
    if inner and slot.column in layout.columns["references"] and language_of(slot.column):
        inner.add(slot.column)  # though the first row lacks it
    if inner and slot.column == "translation":
        slot = slot._replace(column="machine_translation")

    def changed(value: dict[str, Any], cells: dict[str, Any]) -> dict[str, Any]:
        within = {key: each for key, each in cells.items() if key in inner}
        value = value | {key: each for key, each in cells.items() if key not in inner}
        return (
            value | {"translation": (value.get("translation") or {}) | within} if within else value
        )

    def filled(value: dict[str, Any], place: str) -> dict[str, Any]:
        record = _flat(value, place, document)
        segment = to_segment(record, layout.columns, place, document)
        cells = slot.changes(record, segment, fill, document)
        return changed(value, cells) if cells else value

    added = ((each.place, changed({}, to_record(each, layout.columns))) for each in document.added)
    if _is_array(document):
        values = chain(_values(document), added)
        items = (f"  {_json(filled(value, place))}" for place, value in values)
        return ("[\n" + ",\n".join(items) + "\n]\n").encode(errors="backslashreplace")
    lines = []
    for number, line in enumerate(document.lines(), start=1):
        value = _parse(text, number, document) if (text := line.lstrip("\ufeff").strip()) else {}
        new = value and filled(value, f"line {number}")
        lines.append(line if new is value else line.replace(text, _json(new)))
    if document.added and not lines[-1].endswith("\n"):
        lines.append("\n")
    lines += (f"{_json(filled(value, place))}\n" for place, value in added)
    return "".join(lines).encode(errors="backslashreplace")


def _records(document: Document) -> Iterator[tuple[str, dict[str, Any]]]:
    return ((place, _flat(value, place, document)) for place, value in _values(document))


def _is_array(document: Document) -> bool:
    return next(filter(None, split_lines(document)), "").startswith("[")


def _values(document: Document) -> Iterator[tuple[str, Any]]:
    if _is_array(document):
        for number, value in enumerate(_parse(document.decode().text, 1, document), start=1):
            yield f"item {number}", value
        return
    for number, line in enumerate(split_lines(document), start=1):
        if line:
            yield f"line {number}", _parse(line, number, document)


def _json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json(key)}: {_json(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_json, value)) + "]"
    return value if isinstance(value, _Number) else json_line(value).rstrip("\n")


def _parse(text: str, first_line: int, document: Document) -> Any:
    try:
        # pandas writes NaN for none.
        return json.loads(
            text, parse_int=_Number, parse_float=_Number, parse_constant=lambda _: None
        )
    except (json.JSONDecodeError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise UserError(
            f"{document.name}, line {line}, is not JSON by itself. Give one object with a text on "
            "each line, or a list of such objects. An object of keys and texts is not read."
        ) from None


def _flat(value: Any, place: str, document: Document) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UserError(f'{document.name}, {place}, is not an object. Give {{"text": "…"}}.')
    # Hugging Face's data sets have {"translation": {"en": …, "de": …}}.
    if isinstance(value.get("translation"), dict):
        value = {key: each for key, each in value.items() if key != "translation"} | value[
            "translation"
        ]
    return {key.encode(errors="replace").decode(): each for key, each in value.items()}
