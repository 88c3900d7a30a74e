"""Words that no dictionary has, mended in the ways in which people mended others."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product

import regex

from evaluation.rewriting.dictionary import Dictionary
from evaluation.rewriting.phrases import Wording
from evaluation.rewriting.tally import DOUBT, in_cases
from evaluation.rewriting.words import Pair

MIN_LETTERS = 4
MAX_LETTERS = 30
MAX_SQUEEZES = 64
MEMORY_WEIGHT = 1e-5  # one use in a rewrite counts as this share of the dictionary's corpus

_RUN = regex.compile(r"(.)\1*")


class Speller:
    def __init__(self, pairs: Sequence[Pair], dictionary: Dictionary) -> None:
        self._dictionary = dictionary
        self._use_weight = MEMORY_WEIGHT * sum(dictionary.counts.values())
        self._uses = Counter(key for pair in pairs for key in pair.new.keys)
        self._tried: Counter[tuple[str, bool]] = Counter()
        self._right: Counter[tuple[str, bool]] = Counter()
        for pair in pairs:
            # A guess is judged as if its own rewrite were not in the memory.
            self._uses.subtract(pair.new.keys)
            for first, stop, new_first, new_stop in pair.links:
                if stop - first == 1 and (
                    guess := self._guess(pair.old.tokens[first].text, pair.old.keys[first])
                ):
                    kind, text = guess
                    self._tried[kind] += 1
                    self._right[kind] += text == " ".join(pair.new.keys[new_first:new_stop])
            self._uses.update(pair.new.keys)

    def find(self, word: str, key: str) -> Wording | None:
        if self._right.total() and (guess := self._guess(word, key)):
            kind, text = guess
            right, tried = self._right[kind], self._tried[kind]
            if right > MIN_RIGHT * (tried + DOUBT):
                why = f"people {kind[0]} {in_cases(right, tried)} like “{word}”"
                return Wording(1, text, why)
        return None

    def _guess(self, word: str, key: str) -> tuple[tuple[str, bool], str] | None:
        """The kind of mending, which is judged apart for what may be a name, and its result."""
        is_unknown = self._dictionary.lacks(key) and not self._uses[key]
        if not is_unknown or not MIN_LETTERS <= len(key) <= MAX_LETTERS or "'" in key:
            return None
        cuts = [(key[:at], key[at:]) for at in range(len(key) + 1)]
        for mending, candidates in [
            (
                "added the apostrophe",
                (f"{head}'{tail}" for head, tail in cuts[1:-2] + cuts[-2:-1] * (key[-1] != "s")),
            ),
            ("dropped the repeated letters", _squeezed(key)),
            ("corrected the spelling", self._one_slip_away(cuts)),
        ]:
            if known := [each for each in candidates if self._weight(each)]:
                return (mending, word.islower()), max(known, key=self._weight)
        halves = max(cuts[2:-2], key=lambda cut: min(map(self._weight, cut)))
        if all(self._uses[half] for half in halves):
            return ("split the word", word.islower()), " ".join(halves)
        return None

    def _weight(self, word: str) -> float:
        count = self._dictionary.counts.get(word, 0)
        return count and count + self._use_weight * self._uses[word]

    def _one_slip_away(self, cuts: Sequence[tuple[str, str]]) -> Iterator[str]:
        for head, tail in cuts:
            yield head + tail[1:]
            yield head + tail[1:2] + tail[:1] + tail[2:]
            for letter in self._dictionary.letters.replace("'", ""):
                yield head + letter + tail
                yield head + letter + tail[1:]


MIN_RIGHT = 0.4


def _squeezed(word: str) -> Iterator[str]:
    """Each run of a letter as one or two of it, if the word is drawn out as in "sooo"."""
    runs = [match[0] for match in _RUN.finditer(word)]
    if max(map(len, runs)) > 2:
        choices = product(*(dict.fromkeys((run[:1], run[:2])) for run in runs))
        yield from map("".join, islice(choices, MAX_SQUEEZES))
