"""Translates around protected pieces, by showing the engine a stand-in for each.

No one kind of stand-in survives every engine and sentence, so several are tried in turn.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import count, pairwise
from typing import NamedTuple

from errpara.engines.base import Untranslated
from errpara.engines.faults import find_fault
from errpara.engines.markers import marker
from errpara.nlp.parted_translation import Translate, flat, translate_apart
from evaluation.text.accelerators import find_accelerator
from evaluation.text.parts import find_breaks, find_parts, unwrapped_parts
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
from evaluation.text.syntax import covered
from evaluation.text.tokens import folded_words

StandIn = Callable[[int], str]

_COUNTS = re.compile(
    r"^#$|^%.*[dif]$|^%L?n$|#@|[%$]d<|count|num|limit|min|max|size|total|length", re.IGNORECASE
)
# What follows a count. An engine would make "23 day" a plural.
_SINGULAR = re.compile(r"(?!(?: \w+)? \w+s\b) \w")
_BARE_TAG, _SURE = re.compile(r"\[[\w-]+\]"), "=⟧]"
# An apostrophe within words, and how ICU and Java escape one.
_APOSTROPHE, _DOUBLED = (re.compile(rf"(?<=[\w}}]){each}(?=[\w{{])") for each in ("'", "''"))
_OWNERS = ("John", "Kevin", "Brian")
_BLOCK = re.compile(
    r"[<[]/?(br|p|div|li|ul|ol|td|tr|h\d|style|script|v)\b|\{%|<!-- /?wp:|```|~~~|\[\*]",
    re.IGNORECASE,
)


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
        self._folded = text.lower()
        self._pieces: dict[str, dict[str, Piece]] = {}  # by part, then by stand-in
        self._layout: list[tuple[str, bool]] = []  # each stretch, and whether it is translated
        numbers, start, inner = count(1), 0, list[Piece]()
        pieces = find_pieces(text, glossary)
        tags = covered(piece for piece in pieces if piece.kind == "tag")
        free = [at for at, each in enumerate(text) if each.isalnum() and at not in tags] or [0]
        for piece in pieces:
            if not _cuts(piece, Range(free[0], free[-1]), style):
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
        pieces = (piece for some in self._pieces.values() for piece in some.values())
        shown = {piece.text for piece in pieces if piece.kind == "tag"}
        return [
            (a, b)
            for a, b in pairwise(find_pieces(text))
            if b.closes and a.kind == "tag" and not a.closes and {a.text, b.text} & shown
        ]

    def _has_slipped(self, whole: str, outputs: dict[str, str]) -> bool:
        """Whether what a pair of tags held has been translated outside them."""
        inside, anywhere = defaultdict[tuple[str, str], set[str]](set), _stems(whole)
        for a, b in self._pairs(whole):
            inside[a.text, b.text] |= _stems(whole[a.end : b.start])
        for (a, b), words in zip(self._pairs(self._text), self.enclosed, strict=True):
            if words in outputs and (a.text, b.text) in inside:
                stems = _stems(outputs[words])
                if stems & anywhere and not stems & inside[a.text, b.text]:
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

    def _add(
        self, start: int, end: int, pieces: list[Piece], style: Style, numbers: Iterator[int]
    ) -> None:
        text, masked, done, shown = self._text, "", start, dict[str, Piece]()
        for piece in pieces:
            make = self._maker(piece, style)
            stand_in = next(each for each in map(make, numbers) if each.lower() not in self._folded)
            shown[stand_in] = piece
            masked += text[done : piece.start]
            # Stand-ins must not run into each other, nor a tag's into a word.
            is_tag = piece.kind == "tag" and make is not marker
            following = text[piece.end : piece.end + 1]
            masked += " " * ((is_tag or masked[-1:].isalnum()) and masked[-1:] != " ") + stand_in
            masked += " " * ((is_tag or following.isalnum()) and following != " ")
            done = piece.end
        masked += text[done:end]
        before, core, after = (
            masked.partition(masked.strip()) if masked.strip() else ("", masked, "")
        )
        self._pieces[core] = shown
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
        for stand_in, piece in self._pieces.get(part, {}).items():
            name = re.escape(stand_in)
            pattern = re.compile(rf"{name}(?<!\d{name})(?!\d)", re.IGNORECASE)
            if len(found := list(pattern.finditer(output))) != 1:
                return Untranslated.because(f"{'repeats' if found else 'loses'} “{piece.text}”")
            places[piece] = Range(*found[0].span())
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


def _cuts(piece: Piece, words: Range, style: Style) -> bool:
    """Whether to cut the text at a piece. A tag outside all the words need not be shown."""
    if piece.kind == "divider" or _BLOCK.match(piece.text):
        return True
    return piece.kind == "tag" and not (style.tag and words.start < piece.start < words.end)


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

    outputs = translate_apart(list(map(_prepared, texts)), around_pieces)
    return list(map(_finished, texts, outputs))


def _prepared(text: str) -> str:
    """Take out a marker and escapes, and write "[note]" so that its part alone shows a tag."""
    key = find_accelerator(text)
    text = key.removed_from(text) if key else text
    text = _DOUBLED.sub("'", text)
    tags = {piece.text for piece in find_pieces(text)} if find_breaks(text) else ()
    return _BARE_TAG.sub(lambda tag: f"{tag[0][:-1]}{_SURE}" if tag[0] in tags else tag[0], text)


def _finished(text: str, output: str) -> str:
    """Undo `_prepared` in a translation. The marker goes into the part that had it."""
    if not output.strip():
        return output
    output = output.replace(_SURE, "]")
    if _DOUBLED.search(text):
        output = _APOSTROPHE.sub("''", output)
    elif "'{" not in text:  # to ICU, the apostrophe of “l'{name}” would begin a quotation
        output = re.sub(r"(?<=\w)'(?=\{)", "’", output)
    if not (key := find_accelerator(text)):
        return output
    number = sum(part.end < key.start for part in find_parts(text))
    start, end = find_parts(output, at_wraps=True)[: number + 1][-1]
    return output[:start] + key.added_to(output[start:end]) + output[end:]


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
        for part in unwrapped_parts(_prepared(text))
        for sent in (Masked(part, NO_GLOSSARY, style).parts if find_pieces(part) else [part])
    ]
