"""What holds for the sentences of every format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import count
from typing import Any

from errpara.core.spool import Index, Spool
from errpara.corpus.models import (
    MAX_CONTEXT_CHARACTERS,
    MAX_DOCUMENT_CHARACTERS,
    MAX_KEY_CHARACTERS,
    MAX_SYSTEM_CHARACTERS,
    Sentence,
)
from errpara.formats.corpora.base import Document, Segment
from errpara.formats.corpora.spacing import as_stored, one_line
from errpara.formats.corpora.stamps import OWN_NOTE
from errpara.formats.faults import Faults
from errpara.formats.lines import excess_length
from evaluation.errors import UserError

_CONTEXT_READ = 20 * MAX_CONTEXT_CHARACTERS  # much may be repeats, or places in code
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_PLACES_IN_CODE = r"(?:\S+\.[A-Za-z]\w*:\d+,?(?: |$))+"
_NO_CONTEXT = re.compile(f"{_PLACES_IN_CODE}|{OWN_NOTE.pattern}")


class Sentences(Sequence[Sentence]):
    """Unsaved sentences, kept on the disk as their fields."""

    def __init__(self, fields: Iterable[dict[str, Any]], *, are_numbered: bool) -> None:
        self._fields, self._are_numbered = Spool(fields), are_numbered

    def __len__(self) -> int:
        return len(self._fields)

    def __iter__(self) -> Iterator[Sentence]:
        return map(self._sentence, self._fields)

    def __getitem__(self, index: Any) -> Any:
        found = self._fields[index]
        return (
            list(map(self._sentence, found)) if isinstance(index, slice) else self._sentence(found)
        )

    @property
    def referenced_count(self) -> int:
        """The number of sentences that have a reference."""
        return sum(any(fields["references"]) for fields in self._fields)

    @property
    def system_names(self) -> list[str]:
        return sorted({name for fields in self._fields for name in fields["outputs"]})

    def _sentence(self, fields: dict[str, Any]) -> Sentence:
        sentence = Sentence(**fields)
        sentence.is_numbered = self._are_numbered
        return sentence


def to_sentences(
    segments: Sequence[Segment], document: Document, *, are_lines: bool = False
) -> Sentences:
    """Make checked sentences of the segments that are not blank, and count any blank lines."""
    if all(segment.is_blank for segment in segments):
        raise UserError(f"{document.name} has no sentences. Check the file and its format.")
    has_keys = any(segment.key.strip() for segment in segments if not segment.is_blank)
    fields = _fields(segments, document, has_keys)
    return Sentences(
        with_blank_lines(fields) if are_lines else filter(None, fields), are_numbered=not has_keys
    )


def with_blank_lines(lines: Iterable[dict[str, Any] | None]) -> Iterator[dict[str, Any]]:
    """The sentences among `lines`, each with the number of blank ones beside it."""
    last, blanks = None, 0
    for fields in lines:
        if fields:
            yield from filter(None, [last])
            last, blanks = fields | {"blank_lines_before": blanks}, 0
        else:
            blanks += 1
    if last:
        yield last | {"blank_lines_after": blanks}


def _fields(
    segments: Sequence[Segment], document: Document, has_keys: bool
) -> Iterator[dict[str, Any] | None]:
    has_references = any(any(segment.references) for segment in segments)
    keys = full_keys(segments, document) if has_keys else map(str, count(1))
    with Faults() as faults:
        for segment in segments:
            if segment.is_blank:
                yield None
                continue
            key, where = next(keys), f"{document.name}, {segment.place},"
            document.returned += segment.is_stamped
            references = segment.references if has_references else []
            try:
                if not segment.text.strip():
                    raise UserError(
                        f"{where} has a translation but no text. Fill it in, or remove it."
                    )
                yield {
                    "key": check_name(key, where, "an id", MAX_KEY_CHARACTERS),
                    "document": check_name(
                        segment.document, where, "a document name", MAX_DOCUMENT_CHARACTERS
                    ),
                    "text": check_text(segment.text, where, "a text"),
                    "context": _context(segment),
                    "references": [check_text(each, where, "a reference") for each in references],
                    "supplied_translation": check_text(segment.translation, where, "a translation"),
                    "outputs": {
                        system_name(name, where): check_text(text, where, f"an output of {name}")
                        for name, text in segment.outputs.items()
                    },
                }
            except UserError as error:
                faults.add(error)


def _context(segment: Segment) -> str:
    """Join a segment's comments, a line each. They are only a help, so none refuses a file."""
    text = _UNSTORABLE.sub("", "\n".join(segment.comments)[:_CONTEXT_READ])
    lines = dict.fromkeys(" ".join(line.split()) for line in text.splitlines())
    text = "\n".join(line for line in lines if line and not _NO_CONTEXT.fullmatch(line))
    return text if len(text) <= MAX_CONTEXT_CHARACTERS else text[: MAX_CONTEXT_CHARACTERS - 1] + "…"


def full_keys(segments: Sequence[Segment], document: Document) -> Iterator[str]:
    """Give the id of each segment that is not blank.

    Ids that start again in each document get its name first.
    """
    with closing(Index()) as seen:
        is_repeating = not all(seen.add(one_line(s.key), None) for s in segments if not s.is_blank)

    def keys() -> Iterator[str]:
        with closing(Index()) as places, Faults() as faults:
            for segment in (each for each in segments if not each.is_blank):
                key, where = one_line(segment.key), f"{document.name}, {segment.place},"
                if not key:
                    faults.add(f"{where} has no id. Give an id to every sentence, or to none.")
                    continue
                full = (
                    f"{one_line(segment.document)}:{key}"
                    if is_repeating and segment.document
                    else key
                )
                if is_repeating and not places.add(full, segment.place):
                    faults.add(
                        f"{where} has the id {key[:40]!r}, as {places.get(full)} does. "
                        "Give each its own id."
                    )
                yield full

    return iter(Spool(keys()))


def system_name(given: str, where: str) -> str:
    if not (name := check_name(given, where, "a system’s name", MAX_SYSTEM_CHARACTERS)):
        raise UserError(f"{where} has a system with no name. Give it one.")
    return name


def check_name(given: str, where: str, what: str, limit: int) -> str:
    if len(name := one_line(given)) > limit:
        raise UserError(
            f"{where} has {what} of {len(name):,} characters, over the limit of {limit:,}. "
            "Shorten it."
        )
    return check_text(name, where, what)


def check_text(given: str, where: str, what: str) -> str:
    if excess := excess_length(text := as_stored(given)):
        raise UserError(f"{where} has {what} of {excess}. Shorten it.")
    if found := _UNSTORABLE.search(text):
        name = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
        raise UserError(f"{where} has {what} with {name} (U+{ord(found[0]):04X}). Remove it.")
    return text
