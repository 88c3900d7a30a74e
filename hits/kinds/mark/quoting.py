"""Finds the words of a text that someone with only a spreadsheet cell points at."""

import re

from django.core.exceptions import ValidationError
from django.utils.translation import gettext

from evaluation.text.ranges import Range
from evaluation.text.tokens import Token, fold, is_word, tokenize

BRACKETED = re.compile(r"\[\[(.+?)\]\](?!\])", re.DOTALL)
# The comma of 3,5 separates nothing.
SEPARATOR = re.compile(r"(?<!\d),|,(?!\d)|[;\n，；、،؛]")
QUOTES = ' "“”„«»「」'


def find_quoted(cell: str, text: str, otherwise: str) -> list[Range]:
    """Find the tokens of `text` that `cell` points at.

    `cell` lists words or phrases, or copies some or all of `text` with [[brackets]] in it.
    `otherwise` is the advice for someone whose words are not there, who may have found no error.
    """
    if not cell:
        return []
    if "[[" in text and "[[" in cell:
        raise ValidationError(
            gettext("This text has brackets of its own. List the wrong words instead.")
        )
    if cell.count("[[") != cell.count("]]"):
        raise ValidationError(
            gettext("A bracket has no partner. Put [[ before the words and ]] after.")
        )
    tokens = tokenize(text)
    if BRACKETED.search(cell):
        if places := _places(cell, tokens):
            return _only_place(cell, places)
    elif sum(is_word(token.text) for token in tokens) > 1 and _folded(cell) == _folded(text):
        raise ValidationError(
            gettext("This is the whole text. Put [[brackets]] around the wrong words.")
        )

    phrases = [part.strip(QUOTES) for part in SEPARATOR.split(cell) if part.strip(QUOTES)]
    if BRACKETED.search(cell) and not all(map(BRACKETED.search, phrases)):
        # A faulty copy, whose other clauses are no list of wrong words.
        raise _not_found(cell, otherwise)
    found = []
    for phrase in phrases or [cell]:
        is_whole = BRACKETED.search(phrase) or _places(phrase, tokens)
        for quote in [phrase] if is_whole else phrase.split():
            if not (places := _places(quote, tokens)):
                raise _not_found(quote, otherwise)
            found += _only_place(quote, places)
    return found


def _only_place(quote: str, places: list[list[Range]]) -> list[Range]:
    if len(places) > 1:
        raise ValidationError(
            gettext(
                "“{words}” is in the text {count} times. "
                "Copy the text, and put [[brackets]] around the ones you mean."
            ).format(words=quote, count=len(places))
        )
    return places[0]


def _not_found(quote: str, otherwise: str) -> ValidationError:
    message = gettext("“{words}” is not in the text. Copy its words without correcting them.")
    return ValidationError(f"{message.format(words=quote)} {otherwise}")


def _places(quote: str, tokens: list[Token]) -> list[list[Range]]:
    """List each place where `quote` stands, as its tokens in brackets, or all if it has none."""
    parts = BRACKETED.split(quote)
    is_meant = [len(parts) == 1 or at % 2 == 1 for at, part in enumerate(parts) for _ in part]
    quoted = tokenize("".join(parts))
    wanted, words = [fold(token.text) for token in quoted], [fold(token.text) for token in tokens]
    return [
        [
            Range(token.start, token.end)
            for token, copy in zip(tokens[at:], quoted, strict=False)
            if any(is_meant[copy.start : copy.end])
        ]
        for at in range(len(words))
        if wanted and words[at : at + len(wanted)] == wanted
    ]


def _folded(text: str) -> list[str]:
    return [fold(token.text) for token in tokenize(text) if is_word(token.text)]
