"""chrF and BLEU, equal to sacrebleu's, with each sentence's counts kept for resampling."""

from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from itertools import repeat
from typing import Any

from evaluation.metrics.base import Metric
from evaluation.text.tokens import primary_language

CHARACTER_ORDER, BETA = 6, 2
WORD_ORDER = 4
# sacrebleu's choice for Japanese and Korean needs MeCab and a dictionary.
BLEU_TOKENIZERS = dict.fromkeys(("zh", "cmn", "yue"), "zh") | dict.fromkeys(
    ("ja", "ko", "th", "lo", "km", "my"), "char"
)


class Chrf(Metric):
    """The F-score of character n-grams. sacrebleu shows no counts for it, so they are made here."""

    name, label = "chrf", "chrF"

    @property
    def signature(self) -> str:
        return f"chrF{BETA}|nc:{CHARACTER_ORDER}|nw:0|sacrebleu:{version('sacrebleu')}"

    def statistics(self, hypothesis: str, references: Sequence[str]) -> list[float]:
        """Count each order's n-grams in the hypothesis, in the closest reference, and in both."""
        ours = _character_ngrams(hypothesis)
        return max((_matches(ours, _character_ngrams(each)) for each in references), key=self.score)

    def score(self, sums: Sequence[float]) -> float:
        precision = recall = orders = 0.0
        for at in range(0, len(sums), 3):
            ours, theirs, shared = sums[at : at + 3]
            if ours and theirs:
                precision += shared / ours
                recall += shared / theirs
                orders += 1
        if not precision:
            return 0.0
        precision, recall = precision / orders, recall / orders
        return 100 * ((1 + BETA**2) * precision * recall / (BETA**2 * precision + recall))


class Bleu(Metric):
    name, label = "bleu", "BLEU"

    def __init__(self, language: str) -> None:
        from sacrebleu import BLEU  # slow to import, and most commands score nothing

        super().__init__(language)
        self._tokenizer = BLEU_TOKENIZERS.get(primary_language(language), "13a")
        self._bleu = BLEU(tokenize=self._tokenizer, force=True)

    @property
    def signature(self) -> str:
        return f"BLEU|tok:{self._tokenizer}|smooth:exp|sacrebleu:{version('sacrebleu')}"

    def statistics(self, hypothesis: str, references: Sequence[str]) -> list[float]:
        """Give both lengths, then each order's matched n-grams, then all of its n-grams."""
        found = self._bleu.corpus_score([hypothesis], [[each] for each in references])
        return [found.sys_len, found.ref_len, *found.counts, *found.totals]

    def score(self, sums: Sequence[float]) -> float:
        counts: list[Any] = list(sums[2:])  # the mean of several variants' counts is not whole
        return self._bleu.compute_bleu(
            counts[:WORD_ORDER], counts[WORD_ORDER:], int(sums[0]), int(sums[1]), "exp"
        ).score


def _character_ngrams(text: str) -> list[Counter[str]]:
    letters, orders = "".join(text.split()), range(1, CHARACTER_ORDER + 1)
    return [Counter([letters[at : at + n] for at in range(len(letters) - n + 1)]) for n in orders]


def _matches(hypothesis: list[Counter[str]], reference: list[Counter[str]]) -> list[float]:
    counts: list[float] = []
    for ours, theirs in zip(hypothesis, reference, strict=True):
        pairs = zip(ours.values(), map(theirs.get, ours, repeat(0)), strict=True)
        shared = sum(a if a < b else b for a, b in pairs)  # min() would be slower
        # An order that is too long for the reference does not count against the hypothesis.
        counts += [ours.total() if theirs else 0, theirs.total(), shared]
    return counts
