"""A table with a column for each target language.

Such a column may hold people's translations too, so a row's `fuzzy` cell lists the languages that
a machine filled. That keeps them from being read as references.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import langcodes

from errpara.core.languages import matching_languages
from errpara.formats.corpora.base import Document, Fill, Layout, Segment, Slot
from errpara.formats.corpora.columns import SUGGESTIONS, TO_REVIEW, fill_row, is_unfinished
from errpara.formats.corpora.headings import distinct, find_column, language_in, language_of

_FOR_SCORING = re.compile("ref|gold|human", re.IGNORECASE)
_MACHINES = re.compile(r"machine|supplied|output|hyp|(?<![a-z])mt", re.IGNORECASE)
_FLAGS = ("", "true", "false", "yes", "no", "0", "1")


class LanguageSlot(Slot):
    """The place of one language among several: a column, or the code of a TMX file's variants."""

    __slots__ = ()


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
    if machines := list(filter(_MACHINES.search, own)):
        return LanguageSlot(machines[0])
    if peoples := [name for name in own if not _FOR_SCORING.search(name)]:
        return LanguageSlot(peoples[0], is_peoples=True)
    # The codes of Indonesian and Maltese, id and mt, would be read as other columns.
    name = target if language_of(target) == target else langcodes.get(target).display_name()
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
