"""A corpus file again, with translations filled in."""

import re
from collections.abc import Collection
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from errpara.formats.corpora import FORMATS, keyed, layout_of, po, po_upkeep
from errpara.formats.corpora.base import Document, Fill, Segment
from errpara.formats.corpora.icu_plurals import (
    COPIED_BRANCHES,
    with_branches,
    without_copies,
)
from errpara.formats.corpora.language_columns import LanguageSlot, language_slot, own_code
from errpara.formats.corpora.spacing import as_stored, one_line
from errpara.formats.corpora.stamps import Recall, review_notes
from errpara.formats.text import open_input
from evaluation.errors import UserError
from evaluation.text.parts import spaced_like


def write_back(
    document: Document, file_format: str, lookup: Fill, *, is_read: bool = False
) -> bytes:
    """Write the file with the translations that `lookup` gives, each spaced like its source.

    What an import would refuse is refused here, unless the file `is_read` already.
    """
    if not (write := FORMATS[file_format].write):
        raise UserError(
            f"{FORMATS[file_format].label} cannot be written back. Leave --out out, or import it "
            "as a corpus and deliver a campaign’s lines."
        )

    if not is_read:
        FORMATS[file_format].read(document)
    language, copied = document.target_language, []

    def fill(segment: Segment) -> str | None:
        segment.translation = without_copies(segment.text, segment.translation)
        if not (translation := lookup(segment)):
            return None
        spaced = spaced_like(segment.text, translation)
        if (whole := with_branches(spaced, language)) != spaced and segment.kept is None:
            copied.append(segment.place)
        return whole

    written = write(document, fill)
    document.notes += review_notes(language, COPIED_BRANCHES, copied)
    return written


def in_own_column(document: Document, file_format: str, targets: Collection[str]) -> Document:
    """A multilingual file, set to take its target language apart from the other `targets`.

    `write_back` then fills the gaps of that language's column, key or variants, or adds them.
    """
    target = document.target_language
    if file_format == "tmx":
        from errpara.formats.corpora import tmx  # with lxml, which is slow to import

        code = own_code(target, tmx.target_languages(document), targets)
        return replace(document, slot=LanguageSlot(code))
    if not (layout := layout_of(document, file_format)):
        return document
    if layout.headings[0] == "1" and layout.columns["text"][0].isdecimal():
        raise UserError(
            f"{document.name} has no header, so it cannot have a column named for each language. "
            "Add a first row that names its columns, such as id and text."
        )
    return replace(document, slot=language_slot(layout, target, targets))


def among_languages(document: Document, file_format: str, targets: Collection[str]) -> Document:
    """As `in_own_column`, but a column that the language already fills stays its own."""
    if isinstance(document.slot, LanguageSlot):
        return document
    layout = layout_of(document, file_format)
    find_places(alone := replace(document), file_format)
    if layout and alone.slot and alone.slot.column in layout.headings:
        return replace(document, slot=LanguageSlot(*alone.slot))
    return in_own_column(document, file_format, targets)


def with_contents(document: Document, written: bytes) -> Document:
    """The file as the last language left it, for the next to be written into."""
    return replace(document, stream=BytesIO(written), suggested=[])


def resumed(out: Path, source: Document, file_format: str) -> Document:
    """The file to fill for `out`: the one that is there, as people may have worked in it.

    A PO file gains the messages that it lacks. Any other must have every text of `source`.
    """
    is_resumed = file_format != "text" and FORMATS[file_format].takes_notes
    if not (is_resumed and (earlier := _held(out, source))):
        return source
    if file_format == "po":
        held = b"".join(earlier.blocks())
        earlier = with_contents(earlier, joined := po_upkeep.join(earlier, source))
        if joined.count(b"#~ msgstr") < held.count(b"#~ msgstr"):
            raise UserError(
                f"{out} has obsolete translations of messages that {source.name} has again. "
                f"Bring them back first, with `msgmerge -U {out} {source.name}`."
            )
    elif lacking := _texts(source, file_format) - _texts(earlier, file_format):
        raise UserError(
            f"{out} may hold people’s work, but lacks texts of {source.name} ({len(lacking):,}). "
            "Add them to it, or delete it, or give --out another."
        )
    return earlier


def onto(out: Path, source: Document, file_format: str, *, may_be_source: bool) -> Document:
    """Set a file of keys to fill the gaps of `out`, if that is there, and to keep the rest."""
    if not ((kind := FORMATS[file_format].store) and (there := _held(out, source))):
        return source
    if may_be_source and keyed.Pair(kind, replace(source, translated=there, notes=[])).is_source:
        raise UserError(f"{out} would lose its source text. Give --out another file.")
    return keyed.continued(source, there, kind, has_named=True)


def check_document_kept(
    out: Path, source: Document, file_format: str, written: Collection[str] = ()
) -> None:
    """Refuse to write over a document that has any text but those of `source` and those `written`.

    It has no keys by which a person's translations could be kept.
    """
    if not FORMATS[file_format].is_document:
        return
    if {out.suffix.lower(), Path(source.name).suffix.lower()} == {".srt", ".vtt"}:
        raise UserError(f"Subtitles stay in the format of {source.name}. Give --out its extension.")
    if not (there := _held(out, source)):
        return

    def words(text: str) -> str:
        """Leave out the anchors that a Markdown heading is given."""
        return " ".join(re.sub(r'^(?:<a id="[^"]*"></a>)+', "", text).split())

    known = set(map(words, (*_texts(source, file_format), *written)))
    if lost := set(map(words, _texts(there, file_format))) - known:
        raise UserError(
            f"{out} has texts that a person may have translated or edited ({len(lost):,}), which "
            "would be lost. Delete it, or give --out another."
        )


def _held(out: Path, source: Document) -> Document | None:
    """What stands at `out`, to be read as `source` is. None if that is nothing, or only space."""
    if not out.is_file():
        return None
    with open_input(out) as file:
        held = b"".join(file.blocks())
    there = replace(with_contents(source, held), name=str(out), translated=None, added=())
    return there if held.strip() else None


def _texts(document: Document, file_format: str) -> set[str]:
    if FORMATS[file_format].is_multilingual:
        document = in_own_column(document, file_format, ())
    return {one_line(each.text) for each in FORMATS[file_format].read(document).segments} - {""}


def texts_wanted(document: Document, file_format: str) -> list[str]:
    """The texts that have a place with no translation by a person."""
    places = find_places(document, file_format)
    return list(dict.fromkeys(as_stored(each.text) for each in places if each.kept is None))


def check_edits_kept(out: Path, source: Document, file_format: str, recall: Recall) -> None:
    """Refuse to write `source` back over a delivery in which people have since worked.

    `recall` is asked about the translations in `out` that have no stamp.
    """
    if not (FORMATS[file_format].takes_notes and out.is_file()):
        return
    places = find_places(source, file_format)
    with out.open("rb") as stream:
        earlier = replace(source, stream=stream, named_encoding="", notes=[], recall=recall)
        try:
            found = find_places(earlier, file_format)
        except UserError:  # so it is no delivery
            return
    edited = {(each.text, each.kept) for each in found if each.is_stamped and each.kept}
    edited -= {(each.text, each.kept or each.translation) for each in places}
    # Where people fill the table itself, a cell that differs in `out` is only an older one.
    texts = {
        each.text for each in places if each.kept is None or each.is_stamped or not source.slot
    }
    if lost := {text for text, _ in edited} & texts:
        raise UserError(
            f"{out} has translations that a person may have edited or approved ({len(lost):,}), "
            "which would be lost. Give that file to `errpara corpus add` or `errpara improve`, or "
            "delete it, or give --out another."
        )


def check_catalogue_kept(
    out: Path, source: Document, file_format: str, recall: Recall, recorded: Collection[str]
) -> None:
    """Refuse to write over a catalogue that has any person's translation which `source` lacks.

    Where a project keeps its catalogues, translators also fill gaps that errpara never has. That
    of a message which is gone may be elsewhere in `source`, or among those `recorded`.
    """
    if not (FORMATS[file_format].is_catalogue and out.is_file() and out.stat().st_size):
        return

    def held(document: Document) -> set[tuple[str, str, str]]:
        places = find_places(document, file_format)
        return {(each.document, each.text, each.kept or "") for each in places}

    with out.open("rb") as stream:
        there = held(replace(source, name=str(out), stream=stream, notes=[], recall=recall))
    ours = held(source)
    messages = {message[:2] for message in ours}
    elsewhere = po.translations(source) if file_format == "po" else (kept for *_, kept in ours)
    safe = set(map(one_line, [*recorded, *elsewhere]))
    if lost := [
        kept
        for name, text, kept in there - ours
        if kept and ((name, text) in messages or one_line(kept) not in safe)
    ]:
        raise UserError(
            f"{out} has translations by people that the corpus lacks ({len(lost):,}), which would "
            "be lost. Give that file to `errpara corpus add`, or delete it, or give --out another."
        )


def find_places(document: Document, file_format: str, *, is_read: bool = False) -> list[Segment]:
    """A file's segments as its writer sees them. It also learns its `slot`."""
    segments, trial = list[Segment](), replace(document, is_trial=True)
    write_back(trial, file_format, segments.append, is_read=is_read)
    document.slot = trial.slot
    return segments
