"""TER-Plus (Snover et al., 2009): TER with weights, stems, synonyms and phrase substitutions."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from evaluation.edit_distance.alignment import Column, percent
from evaluation.edit_distance.lexicon import Lexicon
from evaluation.edit_distance.phrases import PhraseTable
from evaluation.edit_distance.terp_search import Phrase, Search
from evaluation.text.ranges import Range
from evaluation.text.tokens import Token, fold, split_at_spaces, tokenize

# Only a degenerate sentence, one phrase over and over, has more.
_MAX_PHRASE_MATCHES = 10_000


@dataclass(frozen=True)
class Alignment:
    columns: list[Column]
    cost: float
    shifts: int
    reference_length: int

    @property
    def score(self) -> float:
        """Cost per reference token, in percent and at most 100."""
        return min(percent(self.cost, self.reference_length), 100.0)


class Terp:
    """TERp-A for one language. With `tokenized`, text is split only at spaces."""

    def __init__(
        self, language: str, *, phrases: PhraseTable | None = None, tokenized: bool = False
    ) -> None:
        self._lexicon = Lexicon(language)
        self._phrases = phrases
        self._tokenize = split_at_spaces if tokenized else tokenize
        self.signature = (
            f"terp|costs:terp-a|case:lc|tok:{'no' if tokenized else 'punct'}"
            f"|{self._lexicon.signature}|phrases:{phrases.digest if phrases else 'no'}"
        )

    def align(self, reference: str, hypothesis: str) -> Alignment:
        """The cheapest edits that the search finds, as columns that hold every token once."""
        upper, lower = self._tokenize(reference), self._tokenize(hypothesis)
        words = tuple(fold(each.text) for each in upper), tuple(fold(each.text) for each in lower)
        search = Search(*words, self._lexicon, list(self._substitutions(*words)))
        columns = []
        for step in search.steps:
            taken = [search.order[i] for i in step.hypothesis]
            shifted = not search.moved.isdisjoint(taken)
            columns.append(
                Column(step.edit, _extent(upper, step.reference), _extent(lower, taken), shifted)
            )
        return Alignment(columns, search.cost, search.shifts, len(upper))

    def _substitutions(
        self, reference: tuple[str, ...], hypothesis: tuple[str, ...]
    ) -> Iterator[Phrase]:
        if self._phrases is None:
            return

        @cache
        def word_by_word(phrase: tuple[str, ...], paraphrase: tuple[str, ...]) -> float:
            return Search(phrase, paraphrase, self._lexicon).cost

        matches = self._phrases.matches(reference, hypothesis)
        for there, here, probability in islice(matches, _MAX_PHRASE_MATCHES):
            cost = 0.0
            if probability is not None:
                pair = reference[there.start : there.stop], hypothesis[here.start : here.stop]
                cost = _phrase_cost(probability, word_by_word(*pair))
            yield Phrase(here.start, len(here), there.start, len(there), cost)


def _phrase_cost(probability: float, word_by_word: float) -> float:
    """TERp-A's price for a phrase substitution: a share of what it would cost word by word."""
    share = 0.177086 - 0.146947 * math.log10(probability) - 0.078437 * probability
    return max(share * word_by_word - 0.230658, 0.0)


def _extent(tokens: Sequence[Token], positions: Sequence[int]) -> Range | None:
    return Range(tokens[positions[0]].start, tokens[positions[-1]].end) if positions else None
