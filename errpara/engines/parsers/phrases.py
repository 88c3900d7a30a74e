"""The two parsers that need no grammar, and so serve any language."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import regex

from errpara.engines.neural import encoder
from errpara.engines.parsers import tidy
from evaluation.text.ranges import Range, cover
from evaluation.text.tokens import UNSPACED_SCRIPTS, Token, is_word, tokenize, whole_words
from evaluation.text.word_classes import WordClass, classify

VERSION = 1
MOST_WORDS = 5

_UNSPACED_RUN = regex.compile(rf"[{UNSPACED_SCRIPTS}ーｰ]+")

LONGEST_RUN = 20


class Phrases:
    """Finds phrases from punctuation and function words alone."""

    name = "phrases"

    def supports(self, language: str) -> bool:
        return True

    def check(self, language: str) -> str:
        return "ready; needs no model for the language"

    def load(self, language: str) -> str:
        return f"phrases:{VERSION}"

    def parse(self, texts: Sequence[str], language: str) -> list[list[Range]]:
        return [tidy(text, _constituents(text, language)) for text in texts]


def _constituents(text: str, language: str) -> Iterator[Range]:
    """Each word, and each short run of words that does not end in a function word."""
    words = _words(text)
    classes = classify(text, words, language)
    for last, word in enumerate(words):
        yield cover([word])
        first = last
        while classes[last] != WordClass.FUNCTION and first > max(last + 1 - MOST_WORDS, 0):
            if text[words[first - 1].end : words[first].start].strip():
                break
            first -= 1
            yield Range(words[first].start, word.end)


def _words(text: str) -> list[Token]:
    """Split a text into words. In a script without spaces, the encoder's subwords stand in."""
    letters = whole_words(text)
    starts = {
        run.start() + start
        for run in _UNSPACED_RUN.finditer(text)
        for start, _ in encoder.load_encoder().subwords(run[0])
    }
    number, numbers = 0, []
    for letter in letters:
        number += letter.start in starts or not _UNSPACED_RUN.match(letter.text)
        numbers.append(number)
    groups = groupby(zip(numbers, letters, strict=True), key=lambda pair: pair[0])
    places = (cover([letter for _, letter in group]) for _, group in groups)
    return [Token(text[a:b], a, b) for a, b in places if is_word(text[a:b])]


class Words:
    """Offers every run of words, so that a run of errors is its own span."""

    name = "words"

    def supports(self, language: str) -> bool:
        return True

    def check(self, language: str) -> str:
        return "ready; finds no phrases"

    def load(self, language: str) -> str:
        return f"words:{LONGEST_RUN}"

    def parse(self, texts: Sequence[str], language: str) -> list[list[Range]]:
        return [_runs(text) for text in texts]


def _runs(text: str) -> list[Range]:
    tokens = tokenize(text)
    return [
        Range(first.start, last.end)
        for number, first in enumerate(tokens)
        for last in tokens[number : number + LONGEST_RUN]
    ]
