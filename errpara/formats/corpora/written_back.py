"""A corpus file again, with translations filled in."""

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
    segments: list[Segment] = []
    write_back(document, file_format, segments.append)
    return list(dict.fromkeys(one_line(each.text) for each in segments if each.kept is None))
