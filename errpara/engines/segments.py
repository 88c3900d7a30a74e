"""Cutting a text into the segments that an engine can take, and putting it back together."""

from collections.abc import Callable, Iterable, Iterator, Sized
from functools import cache
from typing import TypeVar

import regex
from langcodes import Language

from evaluation.text.ranges import Range

Item = TypeVar("Item", bound=Sized)

PORTION_CHARACTERS = 300_000  # about 2,000 sentences of news

_LINE = regex.compile(r"[^\s\p{Cc}\uffff](?:[^\p{Cc}\u2028\u2029\uffff]|\t)*(?<!\s)")
_STOP = regex.compile(
    r"""
    (?P<stop>[.!?…؟।]++) ["'”’“»)\]]*+ (?P<gap>\s++) (?=["'“‘„«(\[¿¡]*+[\p{Lu}\p{Lo}\d])
    | (?P<stop>[。！？]++) [”’」』）]*+ (?P<gap>\s*+) (?=\S)
    """,
    regex.VERBOSE,
)
_LAST_WORD = regex.compile(r"(?r)[\w.]*")
_INITIALS = regex.compile(r"\p{Lu}|(?:\p{L}{1,2}\.)+\p{L}")
# German writes ordinals with a full stop and nouns with a capital: `am 5. Mai`.
_GERMAN_OPENER = regex.compile(r"(?:Ich|Du|Er|Sie|Es|Wir|Ihr|Der|Die|Das|Eine?|Dann|Aber|Und)\b")
_CLAUSE_GAP = regex.compile(r"(?<=[,;:])\s+|(?<=[，；：、])(?=\S)")
_WORD_GAP = regex.compile(r"\s+")


def lines(text: str) -> list[Range]:
    """The ranges between line breaks and other control characters, without outer spaces."""
    return [Range(*match.span()) for match in _LINE.finditer(text)]


def sentences(text: str, language: str) -> Iterator[Range]:
    for start, end in lines(text):
        for stop in _STOP.finditer(text, start, end):
            if stop["stop"] != "." or _ends_sentence(stop, Language.get(language).language or ""):
                yield Range(start, stop.start("gap"))
                start = stop.end()
        yield Range(start, end)


def shortened(text: str, segment: Range, fits: Callable[[str], bool]) -> Iterator[Range]:
    """Halve a segment until each part fits: at a clause if possible, else at a word."""
    start, end = segment
    if end - start < 2 or fits(text[start:end]):
        yield segment
        return
    middle = (start + end) // 2
    gaps = [*_CLAUSE_GAP.finditer(text, start, end)] or [*_WORD_GAP.finditer(text, start, end)]
    left_end, right_start = min(
        (gap.span() for gap in gaps if gap.start() > start),
        key=lambda span: abs(span[0] - middle),
        default=(middle, middle),
    )
    yield from shortened(text, Range(start, left_end), fits)
    yield from shortened(text, Range(right_start, end), fits)


def packed(text: str, language: str, fits: Callable[[str], bool]) -> list[Range]:
    """Cut a text into the longest runs of sentences that fit. Only an overlong sentence is cut."""
    runs: list[Range] = []
    for sentence in sentences(text, language):
        for part in shortened(text, sentence, fits):
            if runs and fits(text[runs[-1].start : part.end]):
                runs[-1] = Range(runs[-1].start, part.end)
            else:
                runs.append(part)
    return runs


def portions(
    items: Iterable[Item], size_of: Callable[[Item], int] = len, most: int = PORTION_CHARACTERS
) -> Iterator[list[Item]]:
    """Group texts into runs of bounded size, lest long ones pass for a hang or fill the memory."""
    portion: list[Item] = []
    size = 0
    for item in items:
        if portion and size + size_of(item) > most:
            yield portion
            portion, size = [], 0
        portion.append(item)
        size += size_of(item)
    if portion:
        yield portion


def substitute(text: str, replacements: Iterable[tuple[Range, str]]) -> str:
    """The text with each segment replaced, and all that lies between them kept."""
    parts, position = [], 0
    for (start, end), replacement in replacements:
        parts += [text[position:start], replacement]
        position = end
    return "".join([*parts, text[position:]])


def _ends_sentence(stop: regex.Match[str], language: str) -> bool:
    """Whether a full stop is more than the end of an abbreviation or an ordinal."""
    before = _LAST_WORD.match(stop.string, 0, stop.start())
    word = before[0] if before else ""
    if stop.string[stop.end()].isdigit() and len(word) <= 4:  # No. 5, Sept. 30
        return False
    if language == "de" and word.isdigit() and len(word) <= 3:
        return bool(_GERMAN_OPENER.match(stop.string, stop.end()))
    return not (_INITIALS.fullmatch(word) or word in _abbreviations(language))


@cache
def _abbreviations(language: str) -> frozenset[str]:
    from sacremoses.corpus import NonbreakingPrefixes

    # English titles travel with names into every language.
    prefixes = NonbreakingPrefixes()
    return frozenset([*prefixes.words(language), *prefixes.words("en")])
