"""Marked errors as the page sends them, and as a person types them in a spreadsheet."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext

from evaluation.error_marks import Mark
from hits.kinds.mark.quoting import find_quoted

MAX_MARKS = 100
MISSING, NONE = "[missing]", "none"
_NEXT_ERROR = r"[;\n]\s*(?=(?:{})\b)"


def to_json(marks: Iterable[Mark]) -> str:
    return json.dumps([mark[:4] for mark in marks], ensure_ascii=False)


def from_json(text: str) -> list[Mark]:
    return [Mark(*each) for each in json.loads(text or "[]")]


def read_sent(sent: str, text: str) -> list[Mark]:
    try:
        rows: Any = json.loads(sent or "[]")
        marks = [Mark(start, end, severity, category) for start, end, severity, category in rows]
    except (ValueError, TypeError, RecursionError):
        raise ValidationError(gettext("Mark the errors again.")) from None
    for start, end, *_ in marks:
        is_placed = type(start) is int and type(end) is int and 0 <= start < end <= len(text)
        if not (is_placed or start is end is None):
            raise ValidationError(gettext("Mark the errors again."))
    return marks


def read_typed(
    cell: str, text: str, severities: Sequence[str], categories: Sequence[str]
) -> Iterator[Mark]:
    """Read marks such as `major Accuracy/Addition: some words; minor: [missing]`, or `none`."""
    if cell.casefold() == NONE:
        return
    otherwise = gettext("Write none if there is no error.")
    any_severity = "|".join(map(re.escape, severities))
    for part in re.split(_NEXT_ERROR.format(any_severity), cell, flags=re.IGNORECASE):
        if not (found := re.fullmatch(rf"({any_severity})\b([^:]*):(.+)", part, re.I | re.DOTALL)):
            form = gettext("Write each error as “{severity}: its words”, with semicolons between.")
            raise ValidationError(f"{form.format(severity=severities[0])} {otherwise}")
        severity, words = found[1].lower(), found[3].strip().removesuffix(";")
        category = _category(found[2].strip(), categories)
        if _is_omission(words.casefold(), text):
            yield Mark(None, None, severity, category)
        elif not (places := _places(words, text, otherwise)):
            message = gettext("Give the words of the {severity} error, or [missing].")
            raise ValidationError(message.format(severity=severity))
        else:
            yield from (Mark(start, end, severity, category) for start, end in places)


def as_typed(marks: Iterable[Mark], text: str) -> str:
    def words(mark: Mark) -> str:
        if mark.start is None:
            return MISSING
        own = text[mark.start : mark.end]
        return own if text.count(own) == 1 else f"{text[: mark.start]}[[{own}]]{text[mark.end :]}"

    return "; ".join(f"{f'{m.severity} {m.category}'.strip()}: {words(m)}" for m in marks)


def _is_omission(words: str, text: str) -> bool:
    """Whether these words mean an omission. Brackets are needed only if the text has them too."""
    is_bare = f"[{words}]" == MISSING
    return words == MISSING or (is_bare and not re.search(rf"\b{words}\b", text, re.IGNORECASE))


def _category(typed: str, categories: Sequence[str]) -> str:
    """Find the category that was typed. Its last part is enough, as in Grammar."""
    for category in categories:
        if typed.casefold() in (category.casefold(), category.rpartition("/")[2].casefold()):
            return category
    return typed


def _places(words: str, text: str, otherwise: str) -> list[tuple[int, int]]:
    if text.count(words) == 1 and re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text):
        return [(text.index(words), text.index(words) + len(words))]
    places: list[tuple[int, int]] = []
    for start, end in sorted(find_quoted(words, text, otherwise)):
        is_adjacent = places and not text[places[-1][1] : start].strip()
        places.append((places.pop()[0] if is_adjacent else start, end))
    return places
