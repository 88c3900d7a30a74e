"""Which column of a table or key of an object plays each role, and the segment that a row gives."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from errpara.core.languages import matching_languages
from errpara.formats.corpora.base import Columns, Document, Fill, Layout, Segment, TableError
from errpara.formats.corpora.headings import (
    FROM,
    ROLES,
    STATUS,
    UNFINISHED,
    context_columns,
    find_column,
    is_common,
    language_in,
    system_in,
    usual_roles,
)
from errpara.formats.corpora.row_languages import ROWS_SAMPLED, Records, language_columns
from errpara.formats.corpora.stamps import UNTOUCHED, Stamped
from errpara.formats.corpora.stand_ins import StandIns
from errpara.formats.row_export import unguard
from evaluation.errors import UserError

SUPPLIED = "supplied"  # the name of the system whose output is the column of translations
SUGGESTIONS = "errpara_suggestion"  # the column for translations that cannot take their place
NOT_READ = "columns not read"
TO_REVIEW = re.compile(r"needs review: ([\w-]+(?:, [\w-]+)*)(.*)", re.DOTALL)
_MACHINES = re.compile(r"machine|supplied|mt|output|hyp", re.IGNORECASE)
_YES = ("true", "yes", "x", "1")


def choose_columns(headings: Sequence[str], document: Document, records: Records) -> Columns:
    """Give each role the columns that the user chose, or else those with its usual names."""
    chosen = {
        role: [named_column(name, headings, document) for name in names]
        for role, names in document.columns.items()
    }
    taken = set(chain(*chosen.values()))
    usual = usual_roles(headings, document) | {"context": context_columns(headings)}
    columns: dict[str, Sequence[str]] = {
        role: chosen.get(role, [each for each in usual[role] if each not in taken])
        for role in ROLES
    }
    if "text" not in chosen and not document.is_companion:
        columns |= _past_keys(headings, columns, records, document)
    if FROM not in chosen:
        columns |= language_columns(headings, columns, records, document)
    has_targets = columns["references"] or columns["translation"]
    if not (columns["text"] or (document.is_companion and has_targets)):
        raise no_text_column(headings, headings, document)
    if columns["context"] and not document.is_companion:
        shown = _listed(columns["context"])
        document.notes.append(f"{document.name}: columns that workers see as context: {shown}.")
    used = set(chain(*columns.values()))
    note_unread([each for each in headings if each not in used], document)
    return columns


def are_keys(cells: Iterable[str], document: Document) -> bool:
    """Whether most of a column's cells are names such as `menu.open` or `MENU_OPEN`."""
    sample = list(filter(None, islice(cells, ROWS_SAMPLED)))
    judge = StandIns(document, "", lambda: ((cell, "") for cell in sample))
    return 2 * sum(map(judge.is_key, sample)) > len(sample)


def _past_keys(
    headings: Sequence[str], columns: Columns, records: Records, document: Document
) -> Columns:
    """Where the usual column of texts holds keys, take the next, or else refuse the table."""

    def has_keys(names: Sequence[str]) -> bool:
        return any(are_keys((cell_of(row, name) for row in records()), document) for name in names)

    if not has_keys(columns["text"]):
        return {}
    keys, taken = columns["text"][0], set(chain(*document.columns.values()))
    text = usual_roles([each for each in headings if each not in {keys, *taken}], document)["text"]
    if not text or has_keys(text):
        if FROM in document.columns:  # as for a stored file, which must still open
            return {}
        raise TableError(
            f"{document.name} has keys, not texts, in its column '{keys}'. Choose the column that "
            f"has the texts, or choose '{keys}' to have it translated all the same.",
            Layout(list(headings), {}),
        )
    document.notes.append(f"{document.name}: '{keys}' holds keys, so the text is '{text[0]}'.")
    return {
        "text": text,
        "id": document.columns.get("id", columns["id"] or [keys]),
        "references": [each for each in columns["references"] if each not in text],
    }


def note_unread(headings: Sequence[str], document: Document) -> None:
    understood = re.compile(f"{STATUS.pattern}|_?{SUGGESTIONS}.*|id|keys?", re.IGNORECASE)
    if told := [each for each in headings if not understood.fullmatch(each)]:
        document.notes.append(f"{document.name}: {NOT_READ}: {_listed(told)}.")


def target_language(columns: Columns, document: Document) -> str:
    if document.target_language:
        return ""
    codes = [language_in(heading) for heading in columns["references"]]
    return document.pick_target([code for code in codes if is_common(code)])


def to_segment(record: dict[str, Any], columns: Columns, place: str, document: Document) -> Segment:
    def text(column: str, value: Any) -> str:
        if type(value) is str:
            return value
        if isinstance(value, bool) or not isinstance(value, str | int | float | None):
            raise UserError(f"{document.name}, {place}, has no text as '{column}'. Give a string.")
        return "" if value is None else f"{value}"

    references, cells = [], []
    for column in columns["references"]:
        for value in _several(column, record.get(column)):
            references.append(text(column, value))
    for role in ("text", "id", "document", "translation"):
        cells.append(text(names[0], record.get(names[0])) if (names := columns[role]) else "")
    segment = Segment(place, cells[0], cells[1], cells[2], references, cells[3])
    for column in columns.get("context", ()):
        values = _several(column, record.get(column))
        segment.comments += [each for each in values if type(each) is str]  # no numbers or objects
    for column in columns.get("systems", ()):
        for name, value in _by_system(column, record).items():
            if name in segment.outputs:
                raise UserError(f"{document.name} has two columns for {name!r}. Rename one.")
            segment.outputs[name] = text(column, value)
    if is_unfinished(record, document.target_language):
        segment.references = [""] * len(references)
    return segment


def to_record(segment: Segment, columns: Columns) -> dict[str, str]:
    """The cells of a row that is added. Its translation is filled in like any other's."""
    roles = {
        "id": [segment.key],
        "document": [segment.document],
        "text": [segment.text],
        "references": segment.references,
        "context": segment.comments,
    }
    pairs = (zip(columns.get(role, ()), texts, strict=False) for role, texts in roles.items())
    return {column: text for column, text in chain(*pairs) if text}


def cell_of(record: Mapping[str, Any], column: str) -> str:
    return str(record.get(column) or "").strip()


def is_unfinished(record: Mapping[str, Any], language: str = "") -> bool:
    """Whether a column such as `fuzzy` marks a row unfinished. In `status`, yes or 1 does not.

    A mark that lists languages says nothing of any other `language`.
    """
    for name in status_columns(*record):
        mark = str(record[name])
        listed = TO_REVIEW.fullmatch(mark)
        codes = listed[1].split(", ") if listed and language and not listed[2] else []
        if (
            UNFINISHED.fullmatch(mark)
            and (not codes or matching_languages(language, codes))
            and (name.lower().endswith("fuzzy") or mark.lower() not in _YES)
        ):
            return True
    return False


@lru_cache(maxsize=64)  # it is asked for every row
def status_columns(*headings: str) -> list[str]:
    return [each for each in headings if STATUS.fullmatch(each)]


def fill_row(
    record: Mapping[str, Any],
    segment: Segment,
    fill: Fill,
    document: Document,
    *,
    is_fixed: bool = False,
) -> dict[str, Any]:
    """The row's new cells, by heading. A cell that `is_fixed` takes no translation."""
    assert document.slot
    column, is_peoples = document.slot
    held = cell_of(record, column)
    stamped = document.recall(segment.text, unguard(held)) if held else Stamped.NO
    is_own = stamped in UNTOUCHED and (is_fuzzy(record) or not is_peoples)
    is_persons = not is_own and (is_peoples or stamped is not Stamped.NO)
    segment = replace(
        segment,
        translation="" if is_persons else held,
        is_stamped=stamped is not Stamped.NO,
        kept=held if is_fixed or (held and is_persons) else None,
    )
    if not (translation := segment.text.strip() and fill(segment)):
        return {}
    if segment.kept is not None:
        return {SUGGESTIONS: document.suggest(segment, translation)}
    return {column: translation} | ({"fuzzy": True} if is_peoples else {})


def is_fuzzy(record: Mapping[str, Any]) -> bool:
    return is_unfinished({"fuzzy": record.get(find_column("fuzzy", list(record)) or "")})


def machine_columns(columns: Columns, document: Document) -> list[str]:
    is_chosen = document.columns.get("translation")
    return [name for name in columns["translation"] if is_chosen or _MACHINES.search(name)]


def _several(column: str, value: Any) -> list[Any]:
    """A cell's values. A column named in the plural may hold a list, as JSON in an export."""
    if column.lower() in ("references", "refs"):
        if not value:
            return []
        if isinstance(value, str) and value.startswith(('["', "[]", "[{", '{"', "{}")):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        if isinstance(value, dict):  # by name, as in WMT25's {"refA": {"ref": …}}
            value = [value[name] for name in sorted(value)]
        if isinstance(value, list):
            return [_text_in(each) for each in value]
    return value if isinstance(value, list) else [value]


def _text_in(reference: Any) -> Any:
    names = ("ref", "reference", "text") if isinstance(reference, dict) else ()
    return next((reference[name] for name in names if name in reference), reference)


def _by_system(column: str, record: Mapping[str, Any]) -> Mapping[str, Any]:
    """A cell's outputs by system. It may hold an object of them all, as JSON in an export."""
    value = record.get(column)
    if column.lower() not in ("outputs", "systems"):
        return {system_in(column): value}
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {column: value} if value else {}


def named_column(name: str, headings: Sequence[str], document: Document) -> str:
    numbers = {str(number): heading for number, heading in enumerate(headings, start=1)}
    if found := find_column(name, headings) or numbers.get(name):
        return found
    raise TableError(
        f"{document.name} has no column '{name}'. Choose from {_listed(headings)}.",
        Layout(list(headings), {}),
    )


def no_text_column(cells: Sequence[str], offered: Sequence[str], document: Document) -> UserError:
    return TableError(
        f"{document.name} has no column named text, source or {document.source_language} among "
        f"{_listed(cells)}. Add such a header, or choose the text column by name or number.",
        Layout(list(offered), {}),
    )


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:30]) for name in names[:12]) + ", …" * (len(names) > 12)
