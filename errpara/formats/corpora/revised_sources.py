"""A corpus file again, with other source texts and all else as it was."""

import re
from dataclasses import replace
from itertools import chain
from pathlib import Path

from errpara.core.languages import matching_languages, named_language
from errpara.formats.corpora import FORMATS, po
from errpara.formats.corpora.base import Document, Fill, Segment
from errpara.formats.corpora.headings import FROM, INTO, language_in
from errpara.formats.corpora.key_xml import Qt
from errpara.formats.corpora.markup import parse_xml
from errpara.formats.corpora.spacing import as_stored, one_line
from errpara.formats.corpora.written_back import with_contents
from errpara.formats.row_export import unguard
from errpara.formats.xml_text import XML_LANG
from evaluation.errors import UserError
from evaluation.text.matching import Matcher
from evaluation.text.parts import has_same_breaks, spaced_like
from evaluation.text.protected import broken_piece

_HARD = re.compile(r"[\r\n\t]")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")


def write_source(document: Document, file_format: str, lookup: Fill) -> bytes:
    """Write the file with the texts that `lookup` gives.

    A segment that cannot take its text safely keeps its own, and joins `document.suggested`.
    """
    offered: list[Segment] = []

    def revise(segment: Segment) -> str | None:
        if not (new := segment.text.strip() and lookup(segment)):
            return None
        offered.append(segment)
        whole = _with_breaks_back(segment.text.strip(), new.strip())
        if not whole or broken_piece(as_stored(segment.text), new):
            document.suggested.append(segment)
            return None
        return spaced_like(segment.text, whole)

    write = FORMATS[file_format].write_source
    assert write
    written = write(document, revise)
    if file_format in ("po", "qt"):  # which are given the texts as translations
        return written
    if len(offered) == len(document.suggested):
        return b"".join(document.blocks())
    return written if file_format == "xlsx" else _encoded_as_before(written, document)


def _with_breaks_back(core: str, new: str) -> str:
    """Give a rewrite the breaks and tabs that it has lost. Blank if one has no sure place.

    A break follows the word before it, or precedes the word after it, if that is still there.
    """
    if has_same_breaks(core, new):
        return new
    old, pieces = re.split(r"(\s+)", core), re.split(r"(\s+)", new)
    pieces[1::2] = [" " if _HARD.search(gap) else gap for gap in pieces[1::2]]
    mates = {
        start + at: new_start + at
        for operation, start, end, new_start, _ in Matcher(old[::2], pieces[::2]).get_opcodes()
        if operation == "equal"
        for at in range(end - start)
    }
    for word, gap in enumerate(old[1::2]):
        if not _HARD.search(gap):
            continue
        places = {2 * mates[word + side] + 1 - 2 * side for side in (0, 1) if word + side in mates}
        place = places.pop() if len(places) == 1 else 0
        if not 0 < place < len(pieces) or _HARD.search(pieces[place]):
            return ""
        pieces[place] = gap
    return "".join(pieces)


def _encoded_as_before(written: bytes, document: Document) -> bytes:
    """Put UTF-8 back into the file's legacy encoding, unless that lacks a letter."""
    if document.encoding.startswith("utf"):
        return written
    text, declared = written.decode(), _DECLARATION.match(document.decode().text)
    if declared:
        text = _DECLARATION.sub(lambda _: declared[0], text)
    try:
        return text.encode(document.encoding, "xmlcharrefreplace" if declared else "strict")
    except UnicodeEncodeError:
        return written.decode().encode("utf-8-sig")


def check_nothing_lost(out: Path, written: Document, file_format: str, known: set[str]) -> None:
    """Refuse to write over a file with a translation that `written` lacks, or an unknown text."""
    if not (out.is_file() and out.stat().st_size):
        return
    written = replace(written, translated=None)
    there = replace(with_contents(written, out.read_bytes()), name=str(out))
    safe = {"", *_translations(written, file_format), *(known if file_format == "qt" else ())}
    if lost := _translations(there, file_format) - safe:
        raise UserError(
            f"{out} has translations that would be lost ({len(lost):,}). Give --out another file."
        )
    if file_format == "po":  # its translations are in the source language
        there.target_language = ""
    texts = {one_line(each.text) for each in FORMATS[file_format].read(there).segments}
    known = set(map(one_line, known))
    if strange := {text for text in texts if text and known.isdisjoint([text, unguard(text)])}:
        raise UserError(
            f"{out} has texts that are not the corpus’s ({len(strange):,}), which would be lost. "
            "Delete it, or give --out another."
        )


def _translations(document: Document, file_format: str) -> set[str]:
    """What the file holds in any target language, however finished."""

    def is_source(label: str) -> bool:
        return bool(matching_languages(document.source_language, [named_language(label)]))

    if file_format == "po":
        return po.translations(document)
    if file_format == "xliff":
        return {"".join(each.itertext()) for each in parse_xml(document, "xliff").iter("{*}target")}
    if file_format == "qt":
        return {each.value for each in Qt(document).entries.values()}
    if file_format == "tmx":
        variants = parse_xml(document, "tmx").iter("{*}tuv")
        targets = (v for v in variants if not is_source(v.get(XML_LANG) or v.get("lang", "")))
        return {"".join(seg.itertext()) for each in targets for seg in each.iterfind("{*}seg")}
    text_alone = {"text": document.columns["text"]} if document.columns.get("text") else {}
    text_alone |= {FROM: [], INTO: []}  # rows of other languages hold people's work too
    if not (layout := FORMATS[file_format].read(replace(document, columns=text_alone)).layout):
        return set()
    roles = ("references", "translation", "systems")
    own = {name for each in (layout, document) for r in roles for name in each.columns.get(r, ())}
    headings = [
        name
        for name in layout.headings
        if name not in layout.columns["text"]
        and (name in own or language_in(name) or "translation" in name)
    ]
    # Read as context, cells are given even in rows that are marked fuzzy.
    columns = text_alone | {"text": layout.columns["text"], "context": headings}
    segments = FORMATS[file_format].read(replace(document, columns=columns)).segments
    return set(chain.from_iterable(each.comments for each in segments))
