"""Plain text, with one sentence a line."""

from collections.abc import Iterable

from errpara.core.spool import Spool
from errpara.formats.corpora.base import Contents, Document, Fill, Segment
from errpara.formats.lines import segments_of, split_lines
from errpara.formats.text import newline_of


def read(document: Document) -> Contents:
    lines = enumerate(segments_of(document), start=1)
    return Contents(Spool(Segment(f"line {number}", text) for number, text in lines))


def write(document: Document, fill: Fill) -> bytes:
    """Replace each line with its translation. A line that has no sound one is left blank."""
    segments = read(document).segments
    return laid_out(document, ((each.text and fill(each)) or "" for each in segments))


def write_source(document: Document, revise: Fill) -> bytes:
    return write(document, lambda segment: revise(segment) or segment.text)


def laid_out(document: Document, texts: Iterable[str]) -> bytes:
    """Put each text in place of the file's next line, with its indent and its ending.

    Texts beyond the file's end get lines of their own.
    """
    written, rest = [], iter(texts)
    for line, old, new in zip(document.lines(), split_lines(document), rest, strict=False):
        written.append(line.replace(old, new, 1) if old else new + line)
    newline = newline_of(text := "".join(written))
    if more := "".join(each + newline for each in rest):
        text += more if text.endswith(("\n", "\r")) else newline + more
    elif written[-1:] == [""]:
        text += newline  # or an untranslated last line would not be one
    return document.encode(text)
