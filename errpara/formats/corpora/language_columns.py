"""Where a table takes a language's translations, and how they are marked.

A language's column may hold people's translations too, so a row's `fuzzy` cell lists the
languages that a machine filled. That keeps them from being read as references.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from errpara.core.languages import matching_languages
from errpara.formats.corpora.base import Document, Fill, Layout, Segment, Slot
from errpara.formats.corpora.columns import (
    SUGGESTIONS,
    SUPPLIED,
    TO_REVIEW,
    cell_of,
    fill_row,
    is_fuzzy,
    is_unfinished,
    machine_columns,
)
from errpara.formats.corpora.headings import (
    FOR_SCORING,
    INTO,
    distinct,
    find_column,
    heading_for,
    language_in,
    language_of,
    named_for_languages,
    system_in,
)
from errpara.formats.corpora.stamps import UNTOUCHED
from errpara.formats.row_export import unguard

_MACHINES = re.compile(r"machine|supplied|output|hyp|(?<![a-z])mt", re.IGNORECASE)
_FLAGS = ("", "true", "false", "yes", "no", "0", "1")


class LanguageSlot(Slot):
    """The place of one language among several: a column, or the code of a TMX file's variants."""

    __slots__ = ()


def find_slot(layout: Layout, document: Document, records: Iterable[Mapping[str, Any]]) -> Slot:
    """The column of machine output, or the gaps in a column of targets, or else a new column.

    A column that is only called `translation` may be a person's. One that is called a reference
    is for scoring, so a machine never writes in it.
    """
    columns = layout.columns
    name = "machine_translation" if columns["translation"] else "translation"
    new = distinct([*layout.headings, name])[-1]
    machines = machine_columns(columns, document)
    if document.system:  # whose whole output is delivered, and over no other system's
        own = [name for name in columns.get("systems", ()) if system_in(name) == document.system]
        own += machines if document.system == SUPPLIED else []
        return Slot(next(iter(own), new))
    if machines:
        return Slot(machines[0])
    targets = columns["translation"] or columns["references"]
    if len(targets) == 1 and not FOR_SCORING.search(targets[0]):
        for record in records:
            text, held = cell_of(record, columns["text"][0]), unguard(cell_of(record, targets[0]))
            is_own = is_fuzzy(record) and document.recall(text, held) in UNTOUCHED
            if text and (is_own or not held):
                return Slot(targets[0], is_peoples=True)
    named = named_for_languages(layout)
    if named and document.names_column and (target := document.target_language) and not targets:
        name = heading_for(target, named)
        if not find_column(name, layout.headings):
            return LanguageSlot(name, is_peoples=True)  # marked, or it would be read as references
    return Slot(new)


def own_code(target: str, found: Collection[str], targets: Collection[str]) -> str:
    """A file's code for `target`. `de-DE` may stand for `de`, but never `pt-PT` for `pt-BR`."""
    if target in found:
        return target
    codes = [
        code
        for code in matching_languages(target, set(found))
        if not ("-" in code and "-" in target)
        and matching_languages(code, {target, *targets}) == [target]
    ]
    return codes[0] if len(codes) == 1 else target


def language_slot(layout: Layout, target: str, targets: Collection[str]) -> LanguageSlot:
    """The language's column of machine output, or its gaps, or else a new column.

    A reference is for scoring, so a machine never writes in it.
    """
    others = {*layout.columns["text"], *layout.columns["id"]}
    codes = {name: language_in(name) for name in layout.headings if name not in others}
    code = own_code(target, codes.values(), targets)
    own = [name for name in codes if codes[name] == code]
    if is_by_row := bool(layout.columns.get(INTO)):  # so all languages share a column
        own = own or [*layout.columns["translation"], *layout.columns["references"]]
    if machines := [name for name in own if _MACHINES.search(name) and not language_of(name)]:
        return LanguageSlot(machines[0])
    if peoples := [name for name in own if not FOR_SCORING.search(name)]:
        return LanguageSlot(peoples[0], is_peoples=True)
    if is_by_row:
        return LanguageSlot(distinct([*layout.headings, "translation"])[-1], is_peoples=True)
    name = heading_for(target, [] if own else named_for_languages(layout))
    name = distinct([*layout.headings, f"machine_translation_{name}" if own else name])[-1]
    return LanguageSlot(name, is_peoples=not own)


def fill_and_mark(
    record: Mapping[str, Any],
    segment: Segment,
    fill: Fill,
    document: Document,
    *,
    is_fixed: bool = False,
) -> dict[str, Any]:
    """As `fill_row`, but among several languages its mark and its suggestion say whose they are."""
    mark, target = find_column("fuzzy", list(record)) or "fuzzy", document.target_language
    held = str(record.get(mark) or "")
    listed = TO_REVIEW.fullmatch(held)
    if not (listed or isinstance(document.slot, LanguageSlot)):
        return fill_row(record, segment, fill, document, is_fixed=is_fixed)
    languages: Sequence[str] = listed[1].split(", ") if listed else []
    is_marked = target in languages if listed else is_unfinished({"fuzzy": held})
    cells = fill_row({**record, mark: is_marked}, segment, fill, document, is_fixed=is_fixed)
    if SUGGESTIONS in cells:
        return {f"{SUGGESTIONS}_{target}": cells[SUGGESTIONS]}
    if cells.pop("fuzzy", False) and not is_marked:
        remark = listed[2] if listed else "" if held.lower() in _FLAGS else f"; {held}"
        cells[mark] = f"needs review: {', '.join([*languages, target])}{remark}"
    return cells
