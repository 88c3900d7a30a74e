"""A text as words and the gaps between them, and which of them became which in a rewrite."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import regex

from evaluation.text.matching import Matcher
from evaluation.text.tokens import JOINT, Token, fold, is_word, tokenize

MAX_PHRASE_WORDS = 8
MAX_LABEL_WORDS = 5
MIN_LIKENESS = 0.5

# Addresses, handles, code, options, placeholders and initials are one word each, never changed.
_VERBATIM = regex.compile(
    r"(?<!\S)[^\s@]+@[\w.-]*\w|(?:\bhttps?://|\bwww\.)\S*[\w/]|[@#%]\w+|&#?\w+;|\b[ru]/\w+"
    r"|`[^`]{1,200}`|\{[^\s{}]{1,40}\}|</?\w[^<>]{0,200}>"
    r"|\b\w++(?:\.[a-z]++){0,3}?\.(?:com|org|net|gov|edu|io|co\.uk|txt|exe|pdf|jpg|png)\b"
    r"|\b[^\W_]++_\w+|\b\p{L}(?:\.\p{L}\b)+|(?<![^\s(\[])--?\p{L}[\w-]*"
)
_JOINER = regex.compile(JOINT)
_ABBREVIATION = regex.compile(r"\w(?:\.\w)*|\p{Lu}\p{Ll}{1,2}")
_SENTENCE_END = regex.compile(r"(?<!\.)[.!?]\s")


class Words:
    """A text as words and gaps. Gap `n` stands before word `n`, and one more ends the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        verbatim = [Token(match[0], *match.span()) for match in _VERBATIM.finditer(text)]
        found = verbatim + [token for token in tokenize(text) if is_word(token.text)]
        self.tokens: list[Token] = []
        for token in sorted(found, key=lambda each: (each.start, -each.end)):
            last = self.tokens[-1] if self.tokens else None
            if last and token.start == last.end + 1 and _JOINER.match(text, last.end):
                self.tokens[-1] = Token(text[last.start : token.end], last.start, token.end)
            elif not last or token.start >= last.end:
                self.tokens.append(token)
        ends = {token.end for token in verbatim}
        starts = {token.start for token in verbatim}
        self.verbatim = {t for t in self.tokens if t.start in starts or t.end in ends}
        self.keys = [fold(token.text) for token in self.tokens]

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def gaps(self) -> list[Token]:
        starts = [0, *(token.end for token in self.tokens)]
        ends = [*(token.start for token in self.tokens), len(self.text)]
        return [Token(self.text[a:b], a, b) for a, b in zip(starts, ends, strict=True)]

    @property
    def is_tidy(self) -> bool:
        return not self.tokens[0].text.islower() and bool(self.gaps[-1].text.strip(", "))

    def opens_sentence(self, at: int, gap: str) -> bool:
        """Whether a word would open a sentence after `gap`. In "U.S. troops" it does not."""
        if at == 0:
            return True
        is_abbreviation = gap.startswith(".") and _ABBREVIATION.fullmatch(self.tokens[at - 1].text)
        return not is_abbreviation and _SENTENCE_END.search(gap) is not None

    def is_shouted(self, at: int) -> bool:
        """Whether a word and one beside it are in capitals, or a whole sentence is."""
        if len(self) > MAX_LABEL_WORDS and self.text.isupper():
            return True
        neighbours = self.tokens[max(at - 1, 0) : at] + self.tokens[at + 1 : at + 2]
        return self.tokens[at].text.isupper() and any(
            each.text.isupper() and len(each.text) > 1 for each in neighbours
        )

    def phrase(self, first: int, stop: int) -> Token:
        start, end = self.tokens[first].start, self.tokens[stop - 1].end
        return Token(self.text[start:end], start, end)


class Link(NamedTuple):
    """Words `first` up to `stop` of a text became `new_first` up to `new_stop` of its rewrite."""

    first: int
    stop: int
    new_first: int
    new_stop: int


class Pair:
    """A text and one rewrite of it.

    `edits` are the stretches whose words differ by more than case. `links` cover both texts, and
    go word by word wherever a word stayed or was only respelled.
    """

    def __init__(self, old: Words, new: Words) -> None:
        self.old, self.new = old, new
        self.edits: list[Link] = []
        self.links: list[Link] = []
        for operation, i, stop, j, new_stop in Matcher(old.keys, new.keys).get_opcodes():
            if operation == "equal":
                self.links += [Link(i + n, i + n + 1, j + n, j + n + 1) for n in range(stop - i)]
            else:
                self.edits.append(Link(i, stop, j, new_stop))
                self.links += self._split(self.edits[-1])

    def _split(self, edit: Link) -> Iterator[Link]:
        """Cut around the likeliest respelling, so that "u shud" teaches each of its words."""
        first, stop, new_first, new_stop = edit
        if first == stop and new_first == new_stop:
            return
        best, most = None, MIN_LIKENESS
        if 0 < stop - first <= MAX_PHRASE_WORDS and new_stop - new_first <= 2 * MAX_PHRASE_WORDS:
            for i in range(first, stop):
                for j in range(new_first, new_stop):
                    for end in range(j + 1, min(j + len(self.old.keys[i]), j + 5, new_stop) + 1):
                        score = likeness(self.old.keys[i], self.new.keys[j:end])
                        if score > most or (best is None and score == most):
                            best, most = Link(i, i + 1, j, end), score
        # A lone word keeps all that replaced it, unless it is the initials of a part.
        if best is None or (stop - first == 1 and most < 1):
            yield edit
        else:
            yield from self._split(Link(first, best.first, new_first, best.new_first))
            yield best
            yield from self._split(Link(best.stop, stop, best.new_stop, new_stop))


def likeness(word: str, others: list[str]) -> float:
    """From 0 to 1, how much `word` looks like a spelling of `others`, or is their initials."""
    if len(others) > 1 and word == "".join(other[:1] for other in others):
        return 1.0
    return Matcher(word[:30], "".join(others)[:30]).ratio()
