"""Tells errpara's own lines and tables, which have no stamps, from those that a person edited."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from django.db.models import Q

from errpara.campaigns.models import Translation
from errpara.core.home import home
from errpara.core.saving import is_stream
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.written_back import with_contents
from errpara.formats.lines import split_lines
from errpara.formats.row_export import unguard
from errpara.formats.tables import DELIMITERS, open_table
from evaluation.errors import UserError

_OWN_WORDS = ("", "translation", "fuzzy", "True")


def claim(out: Path, made: Document, file_format: str, translations: Iterable[str]) -> None:
    """Refuse to write `made` over a person's edit, and record it as errpara's own.

    A file that is not on record may be edited, or from an earlier release or another machine. Each
    of its lines or cells must then be in `made`, among `translations`, or an engine's output.
    """
    if is_stream(out):
        return
    contents = b"".join(made.blocks())
    held = out.read_bytes() if out.is_file() else b""
    if held.strip() and not _record(held).exists():
        there = with_contents(made, held)
        there.name, there.named_encoding, there.notes = str(out), "", []
        new = Counter(map(_plain, _cells(made, file_format)))
        lost = set(Counter(map(_plain, _cells(there, file_format))) - new)
        lost.difference_update(_OWN_WORDS, map(_plain, translations))
        old_texts = lost.difference(new) if file_format != "text" else ()  # of a changed source
        cached = Translation.objects.filter(target_language=made.target_language)
        for row in cached.filter(Q(output__in=lost) | Q(text__in=old_texts)):
            lost -= {row.output, row.text} if row.text in old_texts else {row.output}
        if lost:
            raise UserError(
                f"{out} has texts that a person may have edited ({len(lost):,}), such as "
                f"“{min(lost)[:60]}”, which would be lost. Delete it, or give --out another."
            )
    with suppress(OSError):  # the texts will then have to show it
        _record(contents).parent.mkdir(parents=True, exist_ok=True)
        _record(contents).touch()


def _record(contents: bytes) -> Path:
    return home() / "written" / hashlib.sha256(contents).hexdigest()


def _plain(text: str) -> str:
    return " ".join(unguard(text).split())


def _cells(document: Document, file_format: str) -> Iterator[str]:
    if file_format == "text":
        yield from split_lines(document)
    elif file_format == "jsonl":
        from errpara.formats.corpora.jsonl import all_records

        yield from (str(each) for record in all_records(document) for each in record.values())
    else:
        table = open_table(document, lambda _: 0, "\t" if file_format == "tsv" else DELIMITERS)
        yield from (each for row in table.rows() for each in row.cells)
