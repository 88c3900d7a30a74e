"""A sentence is stored on one line. Its translation gets the original's spaces and breaks back."""

import re

from evaluation.text.protected import find_pieces

_BREAK = re.compile(r"(?<!\s)[^\S\r\n]*+[\r\n]\s*")
_PAUSES = ".:!?;,>。：！？"


def one_line(text: str) -> str:
    """Put a text on one line, since sentences go to engines and scorers one to a line."""
    return _BREAK.sub(" ", text.lstrip("\ufeff").strip())


def spaced_like(original: str, translation: str) -> str:
    core = original.strip()
    before, _, after = original.partition(core)
    translation, length = translation.strip(), len(core)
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
        mark, share = core[wanted.start() - 1], wanted.start() / length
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
    return before + translation + after
