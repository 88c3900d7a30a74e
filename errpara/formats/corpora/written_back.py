"""A corpus file again, with translations filled in."""

from dataclasses import replace
from pathlib import Path

from errpara.formats.corpora import FORMATS
from errpara.formats.corpora.base import Document, Fill, Segment
from errpara.formats.corpora.spacing import one_line, spaced_like
from evaluation.errors import UserError


def write_back(document: Document, file_format: str, lookup: Fill) -> bytes:
    """Each translation that `lookup` gives gets the spaces and breaks of its source."""
    if not (write := FORMATS[file_format].write):
        raise UserError(
            f"{FORMATS[file_format].label} cannot be written back. Leave --out out, or import it "
            "as a corpus and deliver a campaign’s lines."
        )

    FORMATS[file_format].read(document)  # what would be refused on import is refused here

    def fill(segment: Segment) -> str | None:
        translation = lookup(segment)
        return translation and spaced_like(segment.text, one_line(translation))

    return write(document, fill)


def texts_wanted(document: Document, file_format: str) -> list[str]:
    """Those that have a place with no translation by a person."""
    places = _places(document, file_format)
    return list(dict.fromkeys(one_line(each.text) for each in places if each.kept is None))


def check_edits_kept(out: Path, source: Document, file_format: str) -> None:
    """Refuse to write `source` back over a delivery in which people have since worked."""
    if not out.is_file():
        return
    with out.open("rb") as stream:
        earlier = replace(source, stream=stream, named_encoding="", notes=[])
        try:
            places = _places(earlier, file_format)
        except UserError:  # so it is no delivery
            return
    if not (edited := {(each.text, each.kept) for each in places if each.is_stamped and each.kept}):
        return
    places = _places(source, file_format)
    edited -= {(each.text, each.kept) for each in places}
    if lost := {text for text, _ in edited} & {each.text for each in places}:
        raise UserError(
            f"{out} has translations that a person edited or approved ({len(lost):,}), which would "
            "be lost. Give that file to `errpara corpus add` or `errpara improve`, or give --out "
            "another."
        )


def _places(document: Document, file_format: str) -> list[Segment]:
    segments: list[Segment] = []
    write_back(document, file_format, segments.append)
    return segments
