"""The parts of a text: what its hard line breaks and its tabs separate.

Words must not pass from one part to another, so each is translated, scored and judged alone.
A line that was only wrapped, inside a sentence, ends no part.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from evaluation.text.dictionary import ENGLISH_STOP_WORDS
from evaluation.text.protected import find_pieces
from evaluation.text.ranges import Range, overlap
from evaluation.text.syntax import covered

FULL_LINE = 50  # characters. A shorter line was seldom ended for want of room

_GAP = regex.compile(r"(?<=\S)[^\S\r\n\t]*+[\r\n\t]\s*+(?=\S)")
_ONE_NEWLINE = regex.compile(r"[^\S\r\n\t]?(?:\r\n?|\n)[^\S\r\n]*")
_LINE_BEFORE, _LINE_AFTER = regex.compile(r"(?r)[^\r\n]*"), regex.compile(r"[^\r\n]*")
_CLOSED = regex.compile(r"""(?:[\p{Sentence_Terminal}…:：]["'”’»)\]]*|[>|{}](?<!\w}))$""")
_BREAK = re.compile(r"(?<!\s)[^\S\r\n]*+[\r\n]\s*")
_NEWLINE = re.compile(r"\r\n?|\n")
_PAUSES = ".:!?;,>。：！？"
_OPEN = ("the", "a", "an", "and", "or", "of")
_GREETING = regex.compile(r"(?:Dear|Hello|Hey|Hi)\b[^,.!]*,?$|\S+ \S+,$")
_FRESH = regex.compile(
    r"""[-–—•*+\#|>] | \[- | \(?\w{1,2}[.)]\s  # an item, a heading or an option
    | </?(?!/|[abiu]\b|em\b|strong\b)         # a tag, unless it is one for a few words
    | [\w-]+\ ?[:=]\s | \S*[\w\]>]\ \         # a name, and then its value
    | [%{]\S*$                                 # a placeholder alone
    """,
    regex.VERBOSE,
)


class Break(NamedTuple):
    start: int
    end: int
    is_hard: bool


def find_breaks(text: str) -> Sequence[Break]:
    """Find the spaces between words that hold a line break or a tab.

    Those inside a protected piece or an ICU message are its own.
    """
    return _breaks(text) if "\n" in text or "\t" in text or "\r" in text else ()


def find_parts(text: str, *, at_wraps: bool = False) -> list[Range]:
    """Find the parts. A translation has no wraps, so it is cut `at_wraps` too."""
    cuts = [each for each in find_breaks(text) if each.is_hard or at_wraps]
    starts, ends = [0, *(each.end for each in cuts)], [*(each.start for each in cuts), len(text)]
    return list(map(Range, starts, ends))


def parts_of(text: str) -> list[str]:
    return [text[start:end] for start, end in find_parts(text)]


def translated_parts(text: str, translation: str) -> list[str]:
    """The translation of each part of the text. Empty if the two are not cut alike."""
    found = [translation[start:end] for start, end in find_parts(translation, at_wraps=True)]
    return found if len(found) == len(find_parts(text)) else []


def with_parts(text: str, parts: Sequence[str]) -> str:
    """Put other parts between the text's separators."""
    separators = [text[each.start : each.end] for each in find_breaks(text) if each.is_hard]
    return "".join(part + after for part, after in zip(parts, [*separators, ""], strict=True))


def unwrapped_parts(text: str) -> list[str]:
    """The parts as an engine should read them, with a space for each wrap."""
    parts, done = [""], 0
    for start, end, is_hard in find_breaks(text):
        parts[-1] += text[done:start] if is_hard else f"{text[done:start]} "
        parts += [""] if is_hard else []
        done = end
    parts[-1] += text[done:]
    return parts


def _gaps(text: str) -> list[str]:
    return [text[start:end] for start, end, _ in find_breaks(text)]


def _with_breaks(text: str, gaps: Sequence[str]) -> str:
    """Put other spaces in place of the text's breaks."""
    for (start, end, _), gap in reversed(list(zip(find_breaks(text), gaps, strict=True))):
        text = text[:start] + gap + text[end:]
    return text


def shaped_like(original: str, rewrite: str) -> str:
    """Spell the breaks of a rewrite that has kept them all, so that they mean what they did.

    Other words may make a hard break look like a wrap, so it gets two spaces, as in Markdown. A
    wrap that now looks hard becomes a space, unless a sentence ends there.
    """
    if len(old := find_breaks(original)) != len(find_breaks(rewrite)):
        return rewrite
    rewrite = _with_breaks(rewrite, gaps := _gaps(original))
    new = find_breaks(rewrite)
    is_wrapped = [
        not was.is_hard and not _CLOSED.search(rewrite[max(now.start - 9, 0) : now.start])
        for was, now in zip(old, new, strict=False)
    ]
    if len(new) != len(old) or is_wrapped == [not each.is_hard for each in new]:
        return rewrite
    sure = (f"  {gap}" if _ONE_NEWLINE.fullmatch(gap) else gap for gap in gaps)
    return _with_breaks(
        rewrite, [" " if w else gap for w, gap in zip(is_wrapped, sure, strict=True)]
    )


def has_same_breaks(text: str, other: str) -> bool:
    """Whether two texts have the same line breaks and tabs, however their lines end."""
    ours, theirs = (re.findall("[\n\t]", _NEWLINE.sub("\n", each)) for each in (text, other))
    return ours == theirs and len(find_breaks(text)) == len(find_breaks(other))


def spaced_like(original: str, translation: str) -> str:
    """Give a new text the original's outer space and separators, and wrap its parts alike.

    One that is not cut as the original is keeps any lines of its own.
    """
    core, translation = original.strip(), translation.strip()
    before, _, after = original.partition(core)
    if has_same_breaks(core, translation):
        newline = found[0] if (found := _NEWLINE.search(core)) else "\n"
        translation = _with_breaks(_NEWLINE.sub(newline, translation), _gaps(core))
    elif parts := translated_parts(core, translation):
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
        for g in regex.finditer(" +", translation)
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


def within_parts(text: str, spans: Iterable[Range]) -> list[Range]:
    """Cut each span where a part ends, since its paraphrase would join the two."""
    parts = find_parts(text)
    return [
        Range(max(span.start, part.start), min(span.end, part.end))
        for span in spans
        for part in parts
        if overlap(span, part)
    ]


def broken_shape(original: str, rewrite: str) -> str:
    """How a rewrite joins or cuts the original's parts, or "". A wrap may go, or end a sentence."""
    if len(find_parts(rewrite)) < len(find_parts(original)):
        return "joins lines that must stay apart"
    return "adds a line break" if len(find_breaks(rewrite)) > len(find_breaks(original)) else ""


@lru_cache(maxsize=256)
def _breaks(text: str) -> tuple[Break, ...]:
    pieces = find_pieces(text)
    frame = [each for each in pieces if each.kind == "divider" and each.text != "|"]
    fixed = covered(pieces)
    fixed.update(range(frame[0].start, frame[-1].end) if frame else ())
    gaps = [gap for gap in _GAP.finditer(text) if gap.start() not in fixed]
    signs = list(_signs_of_wraps(text, gaps))
    is_wrapped = any(is_sure for is_sure, _ in signs)
    return tuple(
        Break(*gap.span(), is_hard=not (is_sure or (is_full and is_wrapped)))
        for gap, (is_sure, is_full) in zip(gaps, signs, strict=True)
    )


def _signs_of_wraps(text: str, gaps: list[regex.Match[str]]) -> Iterator[tuple[bool, bool]]:
    """Say of each gap whether a sentence goes on over it, and whether its line is full.

    A full line before a capital may be a heading, so it counts only in a text that is wrapped.
    """
    for gap in gaps:
        if not _ONE_NEWLINE.fullmatch(gap[0]):
            yield False, False
            continue
        line = _LINE_BEFORE.match(text, 0, gap.start())[0].strip()  # type: ignore[index]
        after = _LINE_AFTER.match(text, gap.end())[0].strip()  # type: ignore[index]
        is_apart = _CLOSED.search(line) or _FRESH.match(after) or "\t" in line + after
        if is_apart or not (line and after):
            yield False, False
            continue
        yield _goes_on(line, after), len(line) >= FULL_LINE


def _goes_on(line: str, after: str) -> bool:
    words, is_small, ends_sentence = line.split(), after[0].islower(), _CLOSED.search(after)
    if len(line) >= FULL_LINE:
        return line.endswith(",") or words[-1] in ENGLISH_STOP_WORDS or not after[0].isupper()
    if words[-1] in _OPEN and (is_small or len(words) > 2):
        return True
    if not is_small or _GREETING.match(line):
        return False
    # Each item of a list in small letters is a line of its own.
    return len(words) > 1 if ends_sentence else len(words) > 2 and not line[0].islower()
