"""Words and punctuation, with offsets into the untouched text.

Searches pass `concurrent=False`. Otherwise `regex` lets other threads run at every match, and a
busy server spends more time on changing threads than on its pages.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from evaluation.text.ranges import Placed

# Scripts written without spaces. Line_Break=SA is Thai, Lao, Khmer, Burmese and their kin.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}"
_UNSPACED = rf"[{UNSPACED_SCRIPTS}ーｰ]"
# Unicode files one of its apostrophes, U+02BC, under letters.
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--\u02bc]"
# Soft hyphens, joiners and direction marks do not end a word, but a zero-width space does.
_WORD = rf"{_LETTER}(?:{_LETTER}|\p{{M}}|[\p{{Cf}}--\u200b]++(?={_LETTER}))*"
_GRAPHEME = r"(?![\s\p{Cc}\p{Cf}])\X"

_TOKEN = regex.compile(rf"{_WORD}|\.\.\.|{_GRAPHEME}", regex.V1)
# Inside "can't" and "3.5".
JOINT = r"(?:['’\u02bc]|(?<=\d)[.,:](?=\d))"
# Without the skip, a long word would be read again from each of its letters.
_COMPOUND = regex.compile(rf"(?>{_WORD})(*SKIP)(?:{JOINT}{_WORD})+", regex.V1)
_PLAIN_GAP = regex.compile(r"[ \x1c-\x1f[\s--\p{Zs}]]+", regex.V1)
_UNBROKEN = regex.compile(r"\S+")
# From the first letter between two spaces to the last, with the signs that belong to a word.
# A dash or an ellipsis parts two words as a space does.
_IN_WORD = rf"(?!\.\.|--)[^\s—…\u200b{UNSPACED_SCRIPTS}ーｰ]"
_WHOLE_WORD = regex.compile(
    rf"(?={_UNSPACED})\X|(?:\p{{L}}\.){{2,}}(?!-?{_LETTER})|(?:Mrs?|Ms|Dr|St|Prof)\.(?!{_LETTER})"
    rf"|[\p{{Sc}}#@]?{_LETTER}(?:(?:{_IN_WORD})*[{_LETTER}\p{{M}}])?%?",
    regex.V1,
)
_ALPHANUMERIC = regex.compile(r"[[\p{L}\p{N}]--\u02bc]", regex.V1)
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚‛‹›ʼ´", "'") | dict.fromkeys("“”„‟«»", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)


class Token(NamedTuple):
    """A word or a sign, at characters `start` up to `end` of the text that it came from."""

    text: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    """Split into runs of letters and digits. Any other visible character is a token by itself."""
    return _find(_TOKEN, text)


def split_at_spaces(text: str) -> list[Token]:
    """The tokens of a text that is tokenised already."""
    return _find(_UNBROKEN, text)


def single_spaced(text: str) -> str:
    """Put a text on one line, with single spaces. No-break, thin and wide spaces stay."""
    return _PLAIN_GAP.sub(" ", text, concurrent=False).strip()


def compounds(text: str) -> list[Token]:
    """What `tokenize` splits but a reader takes for one word, such as `can't` and `3.5`."""
    return _find(_COMPOUND, text)


def whole_words(text: str) -> list[Token]:
    """Find words that must not be cut, as `U.N.` and `$3.50`. Unspaced scripts go by character."""
    return _find(_WHOLE_WORD, text)


def touched(tokens: Sequence[Token], span: Placed) -> slice:
    """The tokens that share a character with a span."""
    first = bisect_right(tokens, span.start, key=lambda token: token.end)
    return slice(first, bisect_left(tokens, span.end, key=lambda token: token.start))


def fold(token: str) -> str:
    """The form in which tokens are compared: without case or typographic differences."""
    if token.isascii():
        return token.lower()
    plain = _INVISIBLE.sub("", token, concurrent=False).translate(_PLAIN_PUNCTUATION)
    return unicodedata.normalize("NFKC", plain).casefold()


def folded_tokens(text: str) -> list[str]:
    return [fold(token) for token in _TOKEN.findall(text, concurrent=False)]


def folded_words(text: str) -> list[str]:
    """The words of a text, folded for comparison, without punctuation."""
    return list(_folded_words(text))


@lru_cache(maxsize=256)  # each check of a rewrite reads the same few texts
def _folded_words(text: str) -> tuple[str, ...]:
    return tuple(fold(token) for token in _TOKEN.findall(text, concurrent=False) if is_word(token))


def is_word(token: str) -> bool:
    """Whether a token has a letter or a digit, unlike punctuation, symbols and emoji."""
    return _ALPHANUMERIC.search(token, concurrent=False) is not None


def primary_language(tag: str) -> str:
    """The language alone of a tag: `zh` for `zh-Hant` or `ZH_cn`."""
    return tag.replace("_", "-").partition("-")[0].lower()


def _find(pattern: regex.Pattern[str], text: str) -> list[Token]:
    return [Token(match[0], *match.span()) for match in pattern.finditer(text, concurrent=False)]
