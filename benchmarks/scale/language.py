"""A made-up language pair, with an engine for it that costs next to nothing.

The engine spells each word backwards, and loses every hard word. Hard words come in pairs, so each
pair is a span, and a paraphrase mends the translation as far as it guesses the plain words.
"""

import random
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, islice, product

import numpy as np

from errpara.engines.base import BaseTranslator
from errpara.engines.neural.encoder import Reading
from evaluation.text.tokens import tokenize

HARD = "q"
SYLLABLES = [first + vowel for first in "bdfgklmnprstv" for vowel in "aeiou"]
WORDS = ["".join(parts) for parts in islice(product(SYLLABLES, repeat=3), 0, 260_000, 13)]
ZIPF = list(accumulate(1 / (rank + 5) for rank in range(len(WORDS))))
# Of every 100 sentences, how many have no span, one span and so on. The few with many give the
# paper's 11 variants a sentence from its 3.6 paraphrases.
SPANS = [count for count, share in enumerate([45, 22, 12, 11, 10]) for _ in range(share)]
LENGTH, SPAN_EVERY = 20, 5
# The share of a reference's words that no translation will match.
FREEDOM = 0.3


class Backwards(BaseTranslator):
    def translate(self, texts: Sequence[str], source: str, target: str) -> list[str]:
        return [" ".join(map(_translate, text.split())) for text in texts]


class Encoder:
    """The judge's encoder. A word is like itself, spelled either way, and like little else."""

    signature = "backwards"

    @contextmanager
    def reading(self, groups: Sequence[Sequence[str]]) -> Iterator[Iterator[list[Reading]]]:
        yield (list(map(self._read, texts)) for texts in groups)

    def _read(self, text: str) -> Reading:
        tokens = tokenize(text)
        places = [zlib.crc32(min(each.text, each.text[::-1]).encode()) % 256 for each in tokens]
        states = np.zeros((len(tokens), 256), np.float32)
        states[range(len(tokens)), places] = 1
        return Reading(tokens, states, np.ones(len(tokens), np.float32))


def sentence(number: int) -> tuple[str, str]:
    """The text and the reference of the sentence with that number."""
    dice = random.Random(number)
    words = _words(dice, LENGTH)
    reference = [_words(dice, 1)[0] if dice.random() < FREEDOM else word for word in words]
    for span in range(SPANS[number * 37 % len(SPANS)]):
        for place in (span * SPAN_EVERY + 1, span * SPAN_EVERY + 2):
            words[place] = HARD + words[place]
    return " ".join(words), " ".join(map(_translate, reference))


def paraphrase(span: str, dice: random.Random) -> str:
    plain = [word.removeprefix(HARD) for word in span.split()]
    plain[dice.randrange(len(plain))] = _words(dice, 1)[0]
    return " ".join(plain)


def _words(dice: random.Random, count: int) -> list[str]:
    return dice.choices(WORDS, cum_weights=ZIPF, k=count)


def _translate(word: str) -> str:
    return f"x{word[:2:-1]}x" if word.startswith(HARD) else word[::-1]
