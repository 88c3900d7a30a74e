"""What holds for the sentences of every format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import count
from typing import Any

from errpara.core.spool import Index, Spool, has_repeats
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
_DEFAULTS = {each.attname: each.get_default() for each in Sentence._meta.concrete_fields}
_NO_CONTEXT = re.compile(f"{_PLACES_IN_CODE}|{OWN_NOTE.pattern}")


class Sentences(Sequence[Sentence]):
    """Unsaved sentences, kept on the disk as their `fields`. An empty one may be left out."""

    def __init__(self, fields: Iterable[dict[str, Any]], *, are_numbered: bool) -> None:
        self.referenced_count, systems = 0, set[str]()

        def counted(row: dict[str, Any]) -> dict[str, Any]:
            self.referenced_count += any(row.get("references", ()))
            systems.update(row.get("outputs", ()))
            return row

        self.fields, self.are_numbered = Spool(map(counted, fields)), are_numbered
        self.system_names = sorted(systems)

    def __len__(self) -> int:
        return len(self.fields)

    def __iter__(self) -> Iterator[Sentence]:
        return map(self._sentence, self.fields)

    def __getitem__(self, index: Any) -> Any:
        found = self.fields[index]
        return (
            list(map(self._sentence, found)) if isinstance(index, slice) else self._sentence(found)
        )

    def _sentence(self, fields: dict[str, Any]) -> Sentence:
        blank: dict[str, Any] = _DEFAULTS | {"references": [], "outputs": {}, "known_errors": {}}
        values: Any = (blank | fields).values()
        sentence = Sentence(*values)  # by keyword takes three times as long
        sentence.is_numbered = self.are_numbered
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
            key = next(keys)
            document.returned += segment.is_stamped
            try:
                yield _checked(segment, key, f"{document.name}, {segment.place},", has_references)
            except UserError as error:
                faults.add(error)


def _checked(segment: Segment, key: str, where: str, has_references: bool) -> dict[str, Any]:
    if not segment.text.strip():
        raise UserError(f"{where} has a translation but no text. Fill it in, or remove it.")
    fields: dict[str, Any] = {"key": check_name(key, where, "an id", MAX_KEY_CHARACTERS)}
    if name := segment.document:
        fields["document"] = check_name(name, where, "a document name", MAX_DOCUMENT_CHARACTERS)
    fields["text"] = check_text(segment.text, where, "a text")
    if segment.comments:
        fields["context"] = _context(segment)
    if has_references:
        fields["references"] = [check_text(t, where, "a reference") for t in segment.references]
    if segment.translation:
        fields["supplied_translation"] = check_text(segment.translation, where, "a translation")
    if segment.outputs:
        fields["outputs"] = {
            system_name(name, where): check_text(text, where, f"an output of {name}")
            for name, text in segment.outputs.items()
        }
    return fields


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
    ids = Spool((one_line(s.key), s.document, s.place) for s in segments if not s.is_blank)
    is_repeating = has_repeats(key for key, _, _ in ids)

    def keys() -> Iterator[str]:
        with closing(Index()) as places, Faults() as faults:
            for key, name, place in ids:
                full = f"{one_line(name)}:{key}" if is_repeating and name else key
                if not key:
                    fault = "no id. Give an id to every sentence, or to none."
                elif is_repeating and not places.add(full, place):
                    earlier = places.get(full)
                    fault = f"the id {key[:40]!r}, as {earlier} does. Give each its own id."
                else:
                    yield full
                    continue
                faults.add(f"{document.name}, {place}, has {fault}")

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
    if ("\0" in text or not text.isascii()) and (found := _UNSTORABLE.search(text)):
        name = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
        raise UserError(f"{where} has {what} with {name} (U+{ord(found[0]):04X}). Remove it.")
    return text
