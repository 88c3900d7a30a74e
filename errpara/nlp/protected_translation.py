"""Translates around protected pieces, by showing the engine a stand-in for each.

No one kind of stand-in survives every engine and sentence, so several are tried in turn.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import count, pairwise
from typing import NamedTuple

from errpara.engines.base import Untranslated
from errpara.engines.faults import find_fault
from errpara.engines.markers import marker
from errpara.nlp.parted_translation import Translate, flat, translate_apart
from evaluation.text.parts import unwrapped_parts
from evaluation.text.protected import (
    NO_GLOSSARY,
    Glossary,
    Piece,
    broken_piece,
    find_pieces,
    has_free_words,
    is_ordered,
)
from evaluation.text.ranges import Range
from evaluation.text.tokens import folded_words

StandIn = Callable[[int], str]

_COUNTS = re.compile(r"^#$|^%.*[dif]$|count|num|limit|min|max|size|total|length", re.IGNORECASE)
# What follows a count. An engine would make "23 day" a plural.
_SINGULAR = re.compile(r"(?!(?: \w+)? \w+s\b) \w")
_OWNERS = ("John", "Kevin", "Brian")
_BLOCK_TAG = re.compile(r"</?(br|p|div|li|ul|ol|td|tr|h\d)\b|\{%", re.IGNORECASE)


class Style(NamedTuple):
    word: StandIn
    number: StandIn  # for a placeholder that is probably a count, so that its noun agrees
    tag: StandIn | None  # with none, the text is cut at each tag


def _name(number: int) -> str:
    return f"X{number}"


def _code(number: int) -> str:
    return f"QZ{number}"


def _figure(number: int) -> str:
    return str(17 + 6 * number)


def _one(number: int) -> str:
    return "1" if number == 1 else _name(number)


def _owner(number: int) -> str:
    """A stand-in for the owner in “X1's order”. An engine with rules needs a name that it knows."""
    return _OWNERS[number - 1] if number <= len(_OWNERS) else _name(number)


def styles(keeps_markers_for: Collection[str]) -> list[Style]:
    own = [Style(marker, marker, marker)] if "words" in keeps_markers_for else []
    if not own and "tags" in keeps_markers_for:
        own = [Style(_name, _figure, marker)]
    plain = [Style(_name, _figure, _code), Style(_name, _name, None), Style(_code, _code, None)]
    return [*own, *plain, Style(_figure, _figure, None)]


class Masked:
    """A text as the parts to translate, with stand-ins in them."""

    def __init__(self, text: str, glossary: Glossary, style: Style) -> None:
        self._text, self._glossary = text, glossary
        self._pieces: dict[str, Piece] = {}  # by stand-in
        self._layout: list[tuple[str, bool]] = []  # each stretch, and whether it is translated
        numbers, start, inner = count(1), 0, list[Piece]()
        pieces = find_pieces(text, glossary)
        for piece in pieces:
            if not self._cuts(piece, pieces, style):
                inner.append(piece)
                continue
            self._add(start, piece.start, inner, style, numbers)
            self._layout.append((piece.text, False))
            start, inner = piece.end, []
        self._add(start, len(text), inner, style, numbers)

    @property
    def parts(self) -> list[str]:
        return [part for part, is_translated in self._layout if is_translated]

    @property
    def enclosed(self) -> list[str]:
        """The words between each two tags of which the engine sees one."""
        return [self._text[a.end : b.start].strip() for a, b in self._pairs(self._text)]

    def _pairs(self, text: str) -> list[tuple[Piece, Piece]]:
        shown = {piece.text for piece in self._pieces.values() if piece.kind == "tag"}
        return [
            (a, b)
            for a, b in pairwise(find_pieces(text))
            if b.text.startswith(("</", "[/", "]("))
            and a.kind == "tag"
            and {a.text, b.text} & shown
        ]

    def _has_slipped(self, whole: str, outputs: dict[str, str]) -> bool:
        """Whether what a pair of tags held has been translated outside them."""
        now = {a.text: Range(a.end, b.start) for a, b in self._pairs(whole)}
        for (opening, _), words in zip(self._pairs(self._text), self.enclosed, strict=True):
            if words in outputs and (place := now.get(opening.text)):
                stems = _stems(outputs[words])
                if stems & _stems(whole) and not stems & _stems(whole[place.start : place.end]):
                    return True
        return False

    def restore(self, outputs: dict[str, str]) -> str:
        """The whole translation, or Untranslated with what is wrong with it."""
        stretches = []
        for part, is_translated in self._layout:
            output = outputs[part] if is_translated else part
            if is_translated and (fault := find_fault(part, output)):
                return Untranslated.because(fault)
            if isinstance(restored := self._unmask(part, output), Untranslated):
                return restored
            stretches.append(restored)
        fault = broken_piece(self._text, whole := "".join(stretches))
        if not fault and self._has_slipped(whole, outputs):
            fault = "puts a tag on the wrong words"
        return Untranslated.because(fault) if fault else whole

    def _cuts(self, piece: Piece, pieces: list[Piece], style: Style) -> bool:
        """Whether to cut the text at a piece. A tag outside all the words need not be shown."""
        if piece.kind != "tag":
            return piece.kind == "divider"
        tags = [each for each in pieces if each.kind == "tag"]
        sides = Range(0, piece.start), Range(piece.end, len(self._text))
        is_inner = all(has_free_words(self._text, side, tags) for side in sides)
        return not (style.tag and is_inner) or bool(_BLOCK_TAG.match(piece.text))

    def _add(
        self, start: int, end: int, pieces: list[Piece], style: Style, numbers: Iterator[int]
    ) -> None:
        text, masked, done = self._text, "", start
        for piece in pieces:
            make = self._maker(piece, style)
            stand_in = next(each for each in map(make, numbers) if each.lower() not in text.lower())
            self._pieces[stand_in] = piece
            masked += text[done : piece.start]
            # Stand-ins must not run into each other, nor a tag's into a word.
            is_tag, following = piece.kind == "tag" and make is not marker, text[piece.end :][:1]
            masked += " " * ((is_tag or masked[-1:].isalnum()) and masked[-1:] != " ") + stand_in
            masked += " " * ((is_tag or following.isalnum()) and following != " ")
            done = piece.end
        masked += text[done:end]
        before, core, after = (
            masked.partition(masked.strip()) if masked.strip() else ("", masked, "")
        )
        has_words = has_free_words(text, Range(start, end), pieces)
        self._layout += [(before, False), (core, has_words), (after, False)]

    def _maker(self, piece: Piece, style: Style) -> StandIn:
        if piece.kind == "tag" and style.tag:
            return style.tag
        is_count = piece.kind == "placeholder" and _COUNTS.search(piece.text)
        if not is_count:
            is_owner = piece.kind == "placeholder" and self._text.startswith(
                ("'s ", "’s "), piece.end
            )
            is_first_try = style.word is _name and style.number is _figure
            return _owner if is_owner and is_first_try else style.word
        is_singular = style.number is _figure and _SINGULAR.match(self._text, piece.end)
        return _one if is_singular else style.number

    def _unmask(self, part: str, output: str) -> str:
        places = {}
        for stand_in, piece in self._pieces.items():
            pattern = re.compile(rf"( *)(?<!\d){re.escape(stand_in)}(?!\d)( *)", re.IGNORECASE)
            if pattern.search(part):
                if len(found := list(pattern.finditer(output))) != 1:
                    return Untranslated.because(f"{'repeats' if found else 'loses'} “{piece.text}”")
                places[piece] = Range(found[0].end(1), found[0].start(2))
        ordered = [place for piece, place in places.items() if is_ordered(piece)]
        if ordered != sorted(ordered):
            return Untranslated.because("reorders placeholders that have no names")
        restored, done, glues = "", 0, False
        for piece, (start, end) in sorted(places.items(), key=lambda each: each[1]):
            between = output[done:start].lstrip(" ") if glues else output[done:start]
            glues_left, glues = self._glue(piece)
            restored = (restored + between).rstrip(" ") if glues_left else restored + between
            restored += self._glossary.terms[piece.text] if piece.kind == "term" else piece.text
            done = end
        return restored + (output[done:].lstrip(" ") if glues else output[done:])

    def _glue(self, piece: Piece) -> tuple[bool, bool]:
        """On which sides a piece touched its neighbour, in a way that it must again."""
        before, after = self._text[: piece.start][-1:], self._text[piece.end :][:1]
        if piece.kind == "tag":
            return bool(before.strip()), bool(after.strip())
        if piece.kind == "term":
            return False, False
        return _is_joined(before), _is_joined(after)


def _stems(text: str) -> set[str]:
    return {word[:3] for word in folded_words(text) if len(word) > 3}


def _is_joined(neighbour: str) -> bool:
    """Whether a neighbour is joined to a piece, as in "%dpx". Unspaced scripts do not count."""
    return bool(re.fullmatch(r"[A-Za-z0-9%{}]", neighbour))


def translate_protected(
    texts: Sequence[str],
    translate: Translate,
    *,
    glossary: Glossary = NO_GLOSSARY,
    keeps_markers_for: Collection[str] = (),
) -> list[str]:
    """Translate each part around its pieces. A text in which one breaks is Untranslated."""

    def around_pieces(parts: Sequence[str]) -> list[str]:
        # The branches of an ICU message may have parts of their own.
        inner = partial(translate_apart, translate=lambda some: list(map(flat, translate(some))))
        return _around_pieces(parts, inner, glossary, keeps_markers_for)

    return translate_apart(texts, around_pieces)


def _around_pieces(
    texts: Sequence[str],
    translate: Translate,
    glossary: Glossary,
    keeps_markers_for: Collection[str],
) -> list[str]:
    waiting = [text for text in dict.fromkeys(texts) if find_pieces(text, glossary)]
    plain = list(dict.fromkeys(text for text in texts if not find_pieces(text, glossary)))
    made = dict(zip(plain, translate(plain), strict=True)) if plain else {}
    outputs: dict[str, str] = {}
    for style in styles(keeps_markers_for):
        masked = {text: Masked(text, glossary, style) for text in waiting}
        parts = dict.fromkeys(part for each in masked.values() for part in each.parts)
        if "words" not in keeps_markers_for:  # such an engine knows to move tags with their words
            parts |= {words: None for each in masked.values() for words in each.enclosed if words}
        if new := [part for part in parts if part not in outputs]:
            outputs.update(zip(new, translate(new), strict=True))
        made |= {text: each.restore(outputs) for text, each in masked.items()}
        waiting = [text for text in waiting if isinstance(made[text], Untranslated)]
    return [made[text] for text in texts]


def first_parts(text: str, keeps_markers_for: Collection[str]) -> list[str]:
    """What an engine is sent for this text, if the first try holds."""
    style = styles(keeps_markers_for)[0]
    return [
        sent
        for part in unwrapped_parts(text)
        for sent in (Masked(part, NO_GLOSSARY, style).parts if find_pieces(part) else [part])
    ]
