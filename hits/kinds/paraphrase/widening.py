"""A worker may replace more than the span, by whole words on either side of it."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext

from evaluation.text.parts import find_parts
from evaluation.text.protected import find_pieces
from evaluation.text.ranges import Range, overlap
from evaluation.text.tokens import Token, folded_tokens, is_word, tokenize, whole_words

MAX_WORDS = 10  # on each side


class Parts(NamedTuple):
    """A sentence, cut around the words to replace."""

    before: str
    span: str
    after: str

    def widened(self, left: int, right: int) -> "Parts":
        """Widen the span by this many characters on each side."""
        cut = len(self.before) - left
        span = self.before[cut:] + self.span + self.after[:right]
        return Parts(self.before[:cut], span, self.after[right:])


def steps(parts: Parts) -> tuple[list[str], list[str]]:
    """What the span can take in on its left and on its right, from nothing up to the limit.

    Each step adds a word or a punctuation mark. None crosses a hard line break or a tab.
    """
    text, start, end = "".join(parts), len(parts.before), len(parts.before + parts.span)
    pieces = [Token(text=each.text, start=each.start, end=each.end) for each in find_pieces(text)]
    words = pieces + [
        word for word in whole_words(text) if not any(overlap(word, p) for p in pieces)
    ]
    covered = {at for word in words for at in range(word.start, word.end)}
    marks = [token for token in tokenize(text) if token.start not in covered]
    own = [part for part in find_parts(text) if overlap(part, Range(start, end))]
    inside = (unit for unit in (*words, *marks) if any(overlap(unit, part) for part in own))
    units = sorted(inside, key=lambda token: token.start)
    left = _within_limit(unit for unit in reversed(units) if unit.start < start)
    right = _within_limit(unit for unit in units if unit.end > end)
    return (
        ["", *(text[unit.start : start] for unit in left)],
        ["", *(text[end : unit.end] for unit in right)],
    )


def _within_limit(units: Iterable[Token]) -> Iterator[Token]:
    words = 0
    for unit in islice(units, 3 * MAX_WORDS):
        if (words := words + is_word(unit.text)) > MAX_WORDS:
            return
        yield unit


def find_widening(parts: Parts, quote: str) -> tuple[int, int]:
    """The characters that `quote` adds on each side. The span may stand in [[brackets]] in it."""
    lefts, rights = (
        {tuple(folded_tokens(each)): len(each) for each in reversed(side)} for side in steps(parts)
    )
    head, bracketed, tail = quote.partition(f"[[{parts.span}]]")
    if bracketed:
        splits = [(folded_tokens(head), folded_tokens(tail))]
    else:
        words, own = folded_tokens(quote), folded_tokens(parts.span)
        places = (at for at in range(len(words)) if words[at : at + len(own)] == own)
        splits = [(words[:at], words[at + len(own) :]) for at in places]
    for left, right in splits:
        if tuple(left) in lefts and tuple(right) in rights:
            return lefts[tuple(left)], rights[tuple(right)]
    raise ValidationError(
        gettext(
            "To replace more, copy “{words}” from the sentence with up to {most} whole "
            "words on either side, and correct none of them."
        ).format(words=parts.span, most=MAX_WORDS)
    )
