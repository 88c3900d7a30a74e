"""How a text of a file is stored, and how its translation gets the file's spacing."""

import re

from errpara.formats.text import with_line_feeds
from evaluation.text.parts import parts_of, translated_parts, with_parts
from evaluation.text.protected import find_pieces

_BREAK = re.compile(r"(?<!\s)[^\S\r\n]*+[\r\n]\s*")
_PAUSES = ".:!?;,>。：！？"


def as_stored(text: str) -> str:
    """Drop the space around a text. Its lines end in line feeds, as a browser would have them."""
    return with_line_feeds(text.lstrip("\ufeff").strip())


def one_line(text: str) -> str:
    """Put a text on one line, for a name, a note or a comparison."""
    return _BREAK.sub(" ", text.lstrip("\ufeff").strip())


def is_stored_as(stored: str, given: str) -> bool:
    """Whether these are one text. Earlier releases stored every text on one line."""
    return stored == given or stored == one_line(given)


def spaced_like(original: str, translation: str) -> str:
    """Give a translation the original's outer space and separators, and wrap its parts alike.

    One that is not cut as the original is keeps any lines of its own.
    """
    core, translation = original.strip(), translation.strip()
    before, _, after = original.partition(core)
    if parts := translated_parts(core, translation):
        translation = with_parts(core, list(map(_wrapped_like, parts_of(core), parts)))
    else:
        translation = _wrapped_like(core, translation)
    return before + translation + after


def _wrapped_like(core: str, translation: str) -> str:
    """Break a translation that is on one line about where the original's lines end."""
    if _BREAK.search(translation) or not _BREAK.search(core):
        return translation
    fixed = find_pieces(translation)
    gaps = [
        g
        for g in re.finditer(" +", translation)
        if not any(a < g.start() < b for a, b, *_ in fixed)
    ]
    pieces = {piece.start: piece.text for piece in find_pieces(core)}
    chosen = {}
    for wanted in _BREAK.finditer(core):
        # The nearest gap that is still free, and after the same mark if the break followed one.
        mark, share = core[wanted.start() - 1], wanted.start() / len(core)
        marked = [gap for gap in gaps if mark in _PAUSES and translation[gap.start() - 1] == mark]
        # Or before the same piece, such as an option or a tag, if that began the next line.
        opening = pieces.get(wanted.end(), ())
        marked = [gap for gap in gaps if translation.startswith(opening, gap.end())] or marked
        if gaps:
            gap = min(marked or gaps, key=lambda each: abs(each.start() / len(translation) - share))
            chosen[gap.span()] = wanted[0]
            gaps = gaps[gaps.index(gap) + 1 :]
    for (start, end), line_break in reversed(chosen.items()):
        translation = translation[:start] + line_break + translation[end:]
    return translation
