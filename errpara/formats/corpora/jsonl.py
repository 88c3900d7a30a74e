"""JSON Lines, or a JSON list of objects."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from errpara.core.spool import Spool
from errpara.formats.corpora.base import Contents, Document, Fill, Layout, Segment
from errpara.formats.corpora.columns import (
    choose_columns,
    target_language,
    to_record,
    to_segment,
)
from errpara.formats.corpora.copied_cells import CopiedCells
from errpara.formats.corpora.headings import language_of
from errpara.formats.corpora.language_columns import LanguageSlot, fill_and_mark, find_slot
from errpara.formats.corpora.row_languages import WantedRows
from errpara.formats.corpora.stand_ins import COPIES_NOTE
from errpara.formats.lines import split_lines
from errpara.formats.row_export import json_line
from errpara.formats.text import check_columns, newline_of
from evaluation.errors import UserError


class _Number(str):
    """A number as it was written, so that the id 1.10 is not 1.1."""

    __slots__ = ()


# pandas writes NaN for none.
_DECODER = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=lambda _: None)
_MEMBER = re.compile(r'\s*[{,](?P<gap>\s*)(?P<key>"(?:[^"\\]|\\.)*+")(?P<colon>\s*:\s*)')


class _Objects:
    """A file's objects, as the rows of a table."""

    def __init__(self, document: Document, layout: Layout) -> None:
        self.document, self.layout = document, layout
        self.wanted = WantedRows(layout.columns, partial(all_records, document), document)
        self.language = self.wanted.target or target_language(layout.columns, document)
        self.copies = CopiedCells(
            layout.columns,
            lambda: filter(self.wanted.__contains__, all_records(document)),
            document,
            document.target_language or self.language,
        )

    def records(self) -> Iterator[dict[str, Any]]:
        found = (self.record(value, place) for place, value in _values(self.document))
        return filter(None, found)

    def record(self, value: Any, place: str) -> dict[str, Any]:
        """An object's values, of which a copy of its text is a gap. None of another language's."""
        record = _flat(value, place, self.document)
        return record | self.copies.of(record) if record in self.wanted else {}

    def segments(self) -> Iterator[Segment]:
        document, others, copies, textless = self.document, 0, 0, 0
        for place, value in _values(document):
            if (record := _flat(value, place, document)) not in self.wanted:
                others += 1
                continue
            copies += bool(gaps := self.copies.of(record))
            yield (segment := to_segment(record | gaps, self.layout.columns, place, document))
            textless += segment.is_blank
        self.wanted.note_others(others, document)
        document.note(COPIES_NOTE, copies)
        document.note_textless(textless)


def find_layout(document: Document) -> Layout | None:
    keys, count = dict[str, Any](), 0
    for row in all_records(document):
        keys |= row
        count += 1
    if not (headings := list(keys)):
        return None
    check_columns(len(headings), name=document.name)
    columns = choose_columns(headings, document, partial(all_records, document))
    document.check_cells(count * sum(map(len, columns.values())))
    return Layout(headings, columns)


def read(document: Document) -> Contents:
    if not (found := find_layout(document)):
        return Contents([])
    objects = _Objects(document, found)
    return Contents(Spool(objects.segments()), objects.language, found)


def write(document: Document, fill: Fill) -> bytes:
    """Fill in translations, and change no other character, in a list or in lines of objects."""
    if not (layout := find_layout(document)):
        return b"".join(document.blocks())
    objects = _Objects(document, layout)
    slot = document.slot or find_slot(layout, document, objects.records())
    nested = next(_values(document))[1].get("translation")
    inner = set(nested) if isinstance(nested, dict) else set()
    is_target = isinstance(slot, LanguageSlot) or slot.column in layout.columns["references"]
    if inner and is_target and language_of(slot.column):
        inner.add(slot.column)  # though the first row lacks it
    if inner and slot.column == "translation":
        slot = slot._replace(column="machine_translation")
    document.slot = slot

    def nest(cells: dict[str, Any]) -> dict[str, Any]:
        within = {key: each for key, each in cells.items() if key in inner}
        outside = {key: each for key, each in cells.items() if key not in inner}
        return outside | ({"translation": within} if within else {})

    def changes(value: dict[str, Any], place: str) -> dict[str, Any]:
        if not (record := objects.record(value, place)):
            return {}
        segment = to_segment(record, layout.columns, place, document)
        cells = fill_and_mark(record, segment, fill, document)
        return nest(cells) if isinstance(value.get("translation"), dict) else cells

    text = document.decode().text
    written, gap, rest = _changed(document, text, changes)
    gap = (
        "," + gap.lstrip().removeprefix("[").removeprefix(",")
        if _is_array(document)
        else newline_of(text)
    )
    for segment in document.added:
        value = nest(objects.wanted.cells | to_record(segment, layout.columns))
        written.append(gap + _updated(_json(value), changes(value, segment.place)))
    return "".join([*written, rest]).encode()  # JSON has no other encoding, and no mark


def write_source(document: Document, revise: Fill) -> bytes:
    """Replace texts, and change no other character."""
    layout = find_layout(document)
    assert layout
    column, objects = layout.columns["text"][0], _Objects(document, layout)

    def changes(value: dict[str, Any], place: str) -> dict[str, Any]:
        record = objects.record(value, place)
        new = record and revise(to_segment(record, layout.columns, place, document))
        is_nested = isinstance(value.get("translation"), dict) and column in value["translation"]
        cells = {column: new} if new else {}
        return {"translation": cells} if is_nested else cells

    written, _, rest = _changed(document, document.decode().text, changes)
    return document.encode("".join([*written, rest]))


def _changed(
    document: Document, text: str, changes: Callable[[dict[str, Any], str], dict[str, Any]]
) -> tuple[list[str], str, str]:
    """The pieces of the text with each object changed, the gap before the last, and the rest."""
    written, end = [], 0
    for place, value in _values(document):
        start = text.index("{", end)
        written.append(gap := text[end:start])
        end = _DECODER.raw_decode(text, start)[1]
        written.append(_updated(text[start:end], changes(value, place)))
    return written, gap, text[end:]


def _updated(spelled: str, changes: dict[str, Any]) -> str:
    """An object's JSON with these values. A new key is spaced as the last one is."""
    for key, value in changes.items():
        span, end, gap, colon = None, 0, "", ""
        while member := _MEMBER.match(spelled, end):
            end = _DECODER.raw_decode(spelled, member.end())[1]
            span = (member.end(), end) if json.loads(member["key"]) == key else span
            gap, colon = member["gap"], member["colon"]
        start, end = span or (end, end)
        is_nested = isinstance(value, dict) and _MEMBER.match(spelled[start:end])
        new = _updated(spelled[start:end], value) if is_nested else _json(value)
        label = "" if span else f",{gap or colon.partition(':')[2]}{_json(key)}{colon}"
        spelled = spelled[:start] + label + new + spelled[end:]
    return spelled


def all_records(document: Document) -> Iterator[dict[str, Any]]:
    return (_flat(value, place, document) for place, value in _values(document))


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
    return json_line(value).rstrip("\n").encode(errors="backslashreplace").decode()


def _parse(text: str, first_line: int, document: Document) -> Any:
    try:
        return _DECODER.decode(text)
    except (json.JSONDecodeError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise UserError(
            f"{document.name}, line {line}, is not JSON by itself. Give one object with a text on "
            "each line, or a list of such objects."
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
