"""Words that the dictionary lacks, mended in the ways in which people mended others."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import regex

from errpara.improving.rewriting.phrases import Wording
from errpara.improving.rewriting.tally import DOUBT, in_cases
from errpara.improving.rewriting.words import Pair, Words
from evaluation.text.dictionary import Dictionary

MIN_LETTERS = 4
LONG_WORD_LETTERS = 6
MAX_LETTERS = 30
MAX_SQUEEZES = 64
MEMORY_WEIGHT = 1e-5  # one use in a rewrite counts as this share of the dictionary's corpus
MIN_PRECISION = 0.4  # under a half, as a wrong guess only replaces a word that was no word

DOUBLED = "corrected a double letter"
SWAPPED = "swapped two letters"
MISSING = "added a missing letter"
EXTRA = "dropped a stray letter"
WRONG = "corrected a letter"
# There are many ways to add or mistype a letter, so each of them is less likely.
SLIPS = {DOUBLED: 50, SWAPPED: 20, MISSING: 10, EXTRA: 1, WRONG: 1}

_RUN = regex.compile(r"(.)\1*")


class Mending(NamedTuple):
    """A kind of guess, which is made only if the memory bears it out."""

    action: str
    is_long: bool = False


class Speller:
    def __init__(self, pairs: Sequence[Pair], dictionary: Dictionary, who: str) -> None:
        self._dictionary, self._who = dictionary, who
        self._use_weight = MEMORY_WEIGHT * sum(dictionary.counts.values())
        self._uses = Counter(key for pair in pairs for key in pair.new.keys)
        self._tried: Counter[Mending] = Counter()
        self._right: Counter[Mending] = Counter()
        for pair in pairs:
            # A guess is judged as if its own rewrite were not in the memory.
            self._uses.subtract(pair.new.keys)
            for first, stop, new_first, new_stop in pair.links:
                if stop - first == 1 and (guess := self._guess(pair.old, first)):
                    mending, text = guess
                    self._tried[mending] += 1
                    self._right[mending] += text == " ".join(pair.new.keys[new_first:new_stop])
            self._uses.update(pair.new.keys)

    def find(self, words: Words, at: int) -> Wording | None:
        if guess := self._guess(words, at):
            mending, text = guess
            right, tried = self._right[mending], self._tried[mending]
            if right > MIN_PRECISION * (tried + DOUBT):
                why = f"{self._who} {mending.action} {in_cases(right, tried)} like this"
                return Wording(1, text, why)
        return None

    def _guess(self, words: Words, at: int) -> tuple[Mending, str] | None:
        word, key = words.tokens[at].text, words.keys[at]
        if not (MIN_LETTERS <= len(key) <= MAX_LETTERS and key.isalpha()):
            return None
        if self._uses[key]:
            return None
        cuts = [(key[:n], key[n:]) for n in range(len(key) + 1)]
        # An unknown word that ends in s is more often a plural than a possessive.
        text = self._likeliest(f"{head}'{tail}" for head, tail in cuts[1:-1] if tail != "s")
        if text and self._dictionary.is_slip_for(key, text):
            return Mending("added the missing apostrophe"), text
        if not (word.islower() and self._dictionary.lacks(key)):  # a capital may mark a name
            return None
        if text := self._likeliest(_squeezed(key)):
            return Mending("dropped the repeated letters"), text
        slips = [each for each in self._slips(cuts) if each[1] in self._dictionary.counts]
        if slips:
            action, text = max(slips, key=lambda each: SLIPS[each[0]] * self._weight(each[1]))
            return Mending(action, len(key) >= LONG_WORD_LETTERS), text
        halves = max(cuts[1:-1], key=lambda cut: min(map(self._weight, cut)))
        are_words = all(len(half) > 1 and half in self._dictionary.counts for half in halves)
        if are_words and any(map(self._dictionary.is_function_word, halves)):
            return Mending("split the word in two"), " ".join(halves)
        return None

    def _likeliest(self, candidates: Iterator[str]) -> str:
        known = filter(self._dictionary.counts.__contains__, candidates)
        return max(known, key=self._weight, default="")

    def _weight(self, word: str) -> float:
        return self._dictionary.counts.get(word, 0) + self._use_weight * self._uses[word]

    def _slips(self, cuts: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """The words that are one slip away. People seldom get a first letter wrong."""
        letters = self._dictionary.letters.replace("'", "")
        for head, tail in cuts[1:]:
            yield DOUBLED, head + head[-1] + tail
            if tail:
                yield DOUBLED if head[-1] == tail[0] else EXTRA, head + tail[1:]
                yield SWAPPED, head + tail[1:2] + tail[0] + tail[2:]
            for letter in letters:
                yield MISSING, head + letter + tail
                if tail:
                    yield WRONG, head + letter + tail[1:]


def _squeezed(word: str) -> Iterator[str]:
    """Spell a drawn-out word, such as "sooo", with each run of a letter as one or two of it."""
    runs = [match[0] for match in _RUN.finditer(word)]
    if max(map(len, runs)) > 2:
        choices = product(*(dict.fromkeys((run[:1], run[:2])) for run in runs))
        yield from map("".join, islice(choices, MAX_SQUEEZES))
