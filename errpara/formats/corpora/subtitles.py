"""SubRip and WebVTT subtitles. The words of each cue are replaced where they stand."""

import io
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from errpara.formats.corpora.base import Contents, Document, Fill, Segment
from evaluation.errors import UserError
from evaluation.text.protected import find_pieces
from evaluation.text.ranges import Range
from evaluation.text.syntax import covered

_ARROW = "-->"
_DASH = re.compile(r"(?:[-–—](?!\d)|>>|&gt;&gt;)\s*")
# A line that another speaker begins, after any tags.
_TURN = re.compile(rf"(?:<[^<>]*>|\{{[^{{}}]*\}})*(?:{_DASH.pattern}|<v[ .]|[A-Z][A-Z .]+:)")


def read(document: Document) -> Contents:
    return Contents([segment for segment, _, _ in _texts(document)])


def write(document: Document, fill: Fill) -> bytes:
    """Put each translation in place of its text, on as many lines. A text that has none stays."""
    text, written, done = document.decode().text, [], 0
    for segment, place, breaks in _texts(document):
        if (new := (fill(segment) or "").strip()) and new != segment.text:
            new = re.sub(r"(?<!-)--+>", "→", " ".join(new.splitlines()))
            if _is_webvtt(text):
                new = re.sub(r"<(?![\w/][^<>]*>)", "&lt;", re.sub(r"&(?!#?\w+;)", "&amp;", new))
            written += [text[done : place.start], _wrapped(new, breaks)]
            done = place.end
    return document.encode("".join(written) + text[done:])


write_source = write


def _texts(document: Document) -> Iterator[tuple[Segment, Range, list[str]]]:
    """What each speaker says in each cue, with its place in the file and the breaks in it."""
    lines = list(io.StringIO(source := document.decode().text, newline=""))
    starts = [0, *accumulate(map(len, lines))]
    times = [number for number, line in enumerate(lines) if _ARROW in line]
    cues = _cues(document.name, "\n".join(line.rstrip("\r\n") for line in lines))
    is_stray = any(_ARROW in line for cue in cues for line in cue)
    if is_stray or len(cues) != len(times) or (source.strip() and not cues):
        raise UserError(
            f"{document.name} has a cue whose times cannot be read. Each needs a line such as "
            f"00:00:01,000 {_ARROW} 00:00:02,500, and no other line may have times or that arrow."
        )
    for time, cue in zip(times, cues, strict=True):
        turns, at = list[list[Range]](), starts[time + 1]
        for words in filter(None, map(str.strip, cue)):
            at = (start := source.index(words, at)) + len(words)
            if not turns or _TURN.match(words):
                turns.append([])
            turns[-1].append(Range(start + (dash.end() if (dash := _DASH.match(words)) else 0), at))
        for turn in turns:
            if text := " ".join(source[start:end] for start, end in turn).strip():
                breaks = [source[one.end : other.start] for one, other in pairwise(turn)]
                yield Segment(f"line {time + 2}", text), Range(turn[0].start, turn[-1].end), breaks


def _cues(name: str, text: str) -> list[list[str]]:
    """The lines of each cue, as written. Each library keeps the markup of one format only."""
    import pysubs2  # slow to import, and seldom needed
    import webvtt

    if not _is_webvtt(text):
        events = pysubs2.SSAFile.from_string(text, "srt", keep_html_tags=True)
        return [event.text.split(r"\N") for event in events]
    # To its parser, a line of spaces before a cue is no blank line.
    captions = webvtt.from_string(re.sub(r"(?m)^[ \t]+\n(?=(?:.*\n)?.*-->)", "\n", text.lstrip()))
    for issue in captions.parse_issues:
        raise UserError(f"{name}, line {issue.line}, is not a WebVTT cue, note or style. Mend it.")
    return [list(caption.lines) for caption in captions.captions]


def _is_webvtt(text: str) -> bool:
    return bool(re.match(r"\s*WEBVTT", text))


def _wrapped(text: str, breaks: list[str]) -> str:
    """Put the breaks at the spaces that give the most even lines, but never inside a tag."""
    fixed = covered(find_pieces(text))
    gaps = [gap for gap in re.finditer(" +", text) if gap.start() not in fixed]
    written, done = "", 0
    for left, line_break in zip(range(len(breaks) + 1, 1, -1), breaks, strict=True):
        even = done + (len(text) - done) / left
        if later := [(abs(gap.start() - even), *gap.span()) for gap in gaps if gap.start() > done]:
            _, start, end = min(later)
            written, done = written + text[done:start] + line_break, end
    return written + text[done:]
