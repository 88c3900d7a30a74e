"""A user's table of paraphrases, for TERp's phrase substitutions."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from evaluation.errors import UserError
from evaluation.text.tokens import folded_tokens

MAX_PHRASE_TOKENS = 50


class PhrasePair(NamedTuple):
    line: int
    phrase: str
    paraphrase: str
    probability: float | None


class PhraseMatch(NamedTuple):
    """Token positions in two sentences that the table calls paraphrases."""

    reference: range
    hypothesis: range
    probability: float | None


class PhraseTable:
    """Pairs of phrases that may stand for each other, in either direction."""

    def __init__(self, pairs: Iterable[PhrasePair]) -> None:
        listed: dict[tuple[str, str], float | None] = {}
        for pair in pairs:
            key = _key(pair.phrase), _key(pair.paraphrase)
            if not all(0 < len(side.split()) <= MAX_PHRASE_TOKENS for side in key):
                raise UserError(
                    f"Line {pair.line} of the phrase table: "
                    f"give each phrase between 1 and {MAX_PHRASE_TOKENS} tokens."
                )
            listed[key] = max(pair.probability, listed.get(key, 0.0), key=_certainty)

        self._paraphrases: dict[str, dict[str, float | None]] = defaultdict(dict)
        for (phrase, paraphrase), probability in listed.items():
            self._paraphrases[phrase][paraphrase] = probability
            self._paraphrases[paraphrase].setdefault(phrase, probability)
        self._longest = max((len(phrase.split()) for phrase in self._paraphrases), default=0)

    @cached_property
    def digest(self) -> str:
        """A digest of the content, whatever the file's format, order or letter case."""
        content = json.dumps(self._paraphrases, sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    def matches(self, reference: Sequence[str], hypothesis: Sequence[str]) -> Iterator[PhraseMatch]:
        """Every pair of the table that occurs across two lists of tokens."""
        in_hypothesis = self._find(hypothesis)
        for phrase, places in self._find(reference).items():
            for paraphrase, probability in self._paraphrases[phrase].items():
                for there in in_hypothesis.get(paraphrase, ()):
                    for here in places:
                        yield PhraseMatch(here, there, probability)

    def _find(self, tokens: Sequence[str]) -> dict[str, list[range]]:
        keys = [_key(token) for token in tokens]
        places = defaultdict(list)
        for start in range(len(keys)):
            for stop in range(start + 1, min(start + self._longest, len(keys)) + 1):
                if (phrase := " ".join(keys[start:stop])) in self._paraphrases:
                    places[phrase].append(range(start, stop))
        return places


def _key(phrase: str) -> str:
    return " ".join(folded_tokens(phrase))


def _certainty(probability: float | None) -> float:
    """The key that orders repeats of a pair. One without a probability is beyond doubt."""
    return float("inf") if probability is None else probability
