"""The pieces of a text that must pass unchanged: placeholders, tags, addresses, code and terms."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import cached_property, lru_cache
from typing import Self

import regex

from evaluation.text.accelerators import find_accelerator, marks
from evaluation.text.ranges import Range, cover, overlap
from evaluation.text.syntax import Piece, covered, element_of, find_syntax
from evaluation.text.tokens import UNSPACED_SCRIPTS

# A program fills these in one after another, so their order is their meaning.
_POSITIONAL = regex.compile(r"%[-+#0]*+\d*(?:\.\d+)?[lz]{0,2}[sdifuxXeEgGcr@]|\{(?:[!:].*)?\}")
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]"


class Glossary:
    """Terms, each with its one translation. A term to keep is its own."""

    def __init__(self, terms: Mapping[str, str] | None = None) -> None:
        given = terms or {}
        # A term may open a sentence.
        opening = {_capital(term): _capital(new) for term, new in given.items() if term != new}
        self.terms = (
            opening | {_capital(t): _capital(t) for t in given if given[t] == t} | dict(given)
        )

    @classmethod
    def keeping(cls, terms: Iterable[str]) -> Self:
        return cls({term: term for term in terms})

    @property
    def signature(self) -> str:
        return hashlib.sha256(json.dumps(self.terms, sort_keys=True).encode()).hexdigest()[:16]

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        """The pattern that finds terms as whole words, the longest first."""
        edge = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
        terms = sorted(self.terms, key=len, reverse=True)
        return regex.compile(f"{edge}(?:{'|'.join(map(regex.escape, terms))}){edge}", regex.V1)

    def find(self, text: str) -> list[Piece]:
        found = self._pattern.finditer(text) if self.terms else ()
        return [Piece(*each.span(), each[0], "term") for each in found]


NO_GLOSSARY = Glossary()


def find_pieces(text: str, glossary: Glossary = NO_GLOSSARY) -> list[Piece]:
    """Find the protected pieces and terms of a text, in order. No two overlap."""
    pieces, terms = _marked_up(text), glossary.find(text)
    fixed = covered(pieces) if terms else set()
    terms = [term for term in terms if fixed.isdisjoint(range(term.start, term.end))]
    return sorted([*pieces, *terms])


def is_piece(text: str) -> bool:
    return [piece.text for piece in find_pieces(text)] == [text]


def has_free_words(text: str, span: Range, pieces: Iterable[Piece]) -> bool:
    fixed = covered(pieces)
    return any(text[at].isalnum() and at not in fixed for at in range(*span))


def find_wholes(text: str, glossary: Glossary = NO_GLOSSARY) -> list[Range]:
    """Find what no change may cut: the pieces, and a word with a keyboard accelerator."""
    pieces, key = find_pieces(text, glossary), find_accelerator(text)
    return [Range(piece.start, piece.end) for piece in pieces] + ([key.word] if key else [])


def fit_spans(text: str, spans: Iterable[Range], glossary: Glossary = NO_GLOSSARY) -> list[Range]:
    """Grow each span to hold any piece or marked word that it cuts. Drop those of pieces alone."""
    if not (wholes := find_wholes(text, glossary)):
        return list(spans)
    pieces = find_pieces(text, glossary)
    fitted: list[Range] = []
    for span in sorted(spans):
        whole = cover([span, *(each for each in wholes if overlap(each, span))])
        if has_free_words(text, span, pieces):
            is_joined = fitted and overlap(fitted[-1], whole)
            fitted.append(cover([fitted.pop(), whole]) if is_joined else whole)
    return fitted


class Breakage(Enum):
    """What a text does to a piece. Workers are told in their own language, by these names."""

    LOST = "loses or alters “{}”"
    ADDED = "adds “{}”"
    REPEATED = "repeats “{}”"
    REORDERED = "has placeholders or tags in an order that breaks them"
    SIGNS = "changes the number of “{}” signs"
    SHORTCUT = "needs one “{}” before a letter, to mark the keyboard shortcut"


Broken = tuple[Breakage, str] | None  # with the piece or sign that it concerns


def broken_piece(source: str, other: str, glossary: Glossary = NO_GLOSSARY) -> str:
    """How a translation or paraphrase loses, alters, adds or repeats a piece, or "" if it does not.

    `glossary` is for a paraphrase, which must keep the terms as they are.
    """
    broken = find_breakage(source, other, glossary)
    return broken[0].value.format(broken[1]) if broken else ""


def find_breakage(source: str, other: str, glossary: Glossary = NO_GLOSSARY) -> Broken:
    pieces = find_pieces(source, glossary)
    ours, theirs = _formal(pieces), _formal(find_pieces(other))
    if "*" not in source or "*" not in other:  # prose may gain or lose both of "*sighs*"
        pieces, ours, theirs = (
            [p for p in each if p.text != "*"] for each in (pieces, ours, theirs)
        )
    folded = other.casefold()
    for piece, count in (_counted(pieces) - _counted(ours)).items():
        # A term may gain or lose its capital as it moves.
        is_alike = piece in other or piece in glossary.terms
        if not is_alike or folded.count(piece.casefold()) < count:
            return Breakage.LOST, piece
    had, has = _counted(ours), _counted(theirs)
    if lost := had - has:
        return Breakage.LOST, next(iter(lost))
    # With none in the source, "%5" is more likely Turkish than a placeholder.
    if added := [each for each in has - had if had or not regex.fullmatch(r"%\w+", each)]:
        return Breakage.ADDED, added[0]
    if ours and (_frame(ours) != _frame(theirs) or (_nests(ours) and not _nests(theirs))):
        return Breakage.REORDERED, ""
    for sign in sorted(set("%{}<").intersection("".join(had))):
        if other.count(sign) != source.count(sign):
            return Breakage.SIGNS, sign
    fault = _repeated_piece(source, other, glossary) if pieces else None
    return fault or _broken_accelerator(source, other)


def _broken_accelerator(source: str, other: str) -> Broken:
    """Say whether a label's marker is lost or repeated. It may go before any letter."""
    if not (key := find_accelerator(source)):
        return None
    in_pieces = sum(len(marks(piece.text, key.sign)) for piece in find_pieces(source))
    count = len(marks(other, key.sign))
    if in_pieces < count <= len(marks(source, key.sign)):
        return None
    return Breakage.SHORTCUT, key.sign


def _repeated_piece(source: str, other: str, glossary: Glossary) -> Broken:
    """Say which piece is repeated. Entities, escapes and bars vary, so do not count."""
    found, folded = _counted(find_pieces(other, glossary)), source.casefold()
    for piece in _counted(find_pieces(source, glossary)) + found:
        # Two that touch are read as one longer piece.
        is_doubled = 2 * piece in other and other.count(piece) > source.count(piece)
        is_extra = 0 < folded.count(piece.casefold()) < found[piece]
        if (is_doubled or is_extra) and piece[0] not in "&\\|":
            return Breakage.REPEATED, piece
    return None


def _counted(pieces: Iterable[Piece]) -> Counter[str]:
    return Counter(piece.text for piece in pieces)


@lru_cache(maxsize=4096)
def _marked_up(text: str) -> tuple[Piece, ...]:
    pieces, key = find_syntax(text), find_accelerator(text)
    return tuple(piece for piece in pieces if not (key and overlap(piece, key)))


def _formal(pieces: Iterable[Piece]) -> list[Piece]:
    """The pieces that a program reads, of which one more is as bad as one fewer."""
    return [p for p in pieces if p.kind in ("tag", "placeholder", "divider") and p.text != "|"]


def is_ordered(piece: Piece) -> bool:
    """Whether a piece must keep its place among others of its sort."""
    is_logic = piece.kind == "divider" or piece.text.startswith("{%")
    is_in = _POSITIONAL.search if piece.text.startswith("<xliff:g") else _POSITIONAL.fullmatch
    return is_logic or bool(is_in(piece.text))


def _frame(pieces: list[Piece]) -> list[str]:
    return [piece.text for piece in pieces if is_ordered(piece)]


def _nests(pieces: list[Piece]) -> bool:
    tags = [(piece.closes, name) for piece in pieces if (name := element_of(piece))]
    paired, opened = {name for closes, name in tags if closes}, list[str]()
    for closes, name in (tag for tag in tags if tag[1] in paired):
        if not closes:
            opened.append(name)
        elif not opened or opened.pop() != name:
            return False
    return True


def _capital(term: str) -> str:
    return term[:1].upper() + term[1:]
