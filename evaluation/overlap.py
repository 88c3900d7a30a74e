"""chrF and BLEU as per-sentence counts, so that any choice or resample of sentences is a sum.

sacrebleu does the counting. Counts become scores here, with the same digits, so that a report does
not bring sacrebleu, and with it Redis's client and lxml, into the web process.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING

from evaluation.tokens import primary_language

if TYPE_CHECKING:
    from sacrebleu.metrics.base import Metric

# sacrebleu's choice for Japanese and Korean needs MeCab and a dictionary.
BLEU_TOKENIZERS = {"zh": "zh", "ja": "char", "ko": "char"}
BLEU_ORDER = 4
RECALL_WEIGHT = 4  # chrF's beta, squared


class Overlap:
    """One of sacrebleu's metrics, split where sacrebleu itself splits it for resampling."""

    def __init__(self, metric: "Metric | None", settings: str) -> None:
        self._given = metric
        self.signature = f"{settings}|sacrebleu:{version('sacrebleu')}"

    @cached_property
    def _metric(self) -> "Metric":
        assert self._given
        return self._given

    def statistics(self, hypothesis: str, references: Sequence[str]) -> list[float]:
        streams = [[reference] for reference in references]
        return list(self._metric._extract_corpus_statistics([hypothesis], streams)[0])

    def score(self, summed_statistics: Sequence[float]) -> float:
        return float(self._metric._compute_score_from_stats(list(summed_statistics)).score)


class _ChrF(Overlap):
    def __init__(self) -> None:
        super().__init__(None, "chrF2|nc:6|nw:0")

    @cached_property
    def _metric(self) -> "Metric":
        from sacrebleu.metrics import CHRF

        return CHRF()

    def score(self, summed_statistics: Sequence[float]) -> float:
        """From the n-grams made, wanted and matched, for each n."""
        precision = recall = 0.0
        orders = 0
        for start in range(0, len(summed_statistics), 3):
            made, wanted, matched = summed_statistics[start : start + 3]
            if made and wanted:
                precision, recall = precision + matched / made, recall + matched / wanted
                orders += 1
        if not precision:
            return 0.0
        precision, recall = precision / orders, recall / orders
        weighted = (1 + RECALL_WEIGHT) * precision * recall
        return 100 * (weighted / (RECALL_WEIGHT * precision + recall))


class _Bleu(Overlap):
    def __init__(self, tokenizer: str) -> None:
        super().__init__(None, f"BLEU|tok:{tokenizer}|smooth:exp")
        self._tokenizer = tokenizer

    @cached_property
    def _metric(self) -> "Metric":
        from sacrebleu.metrics import BLEU

        return BLEU(tokenize=self._tokenizer, force=True)

    def score(self, summed_statistics: Sequence[float]) -> float:
        """From the two lengths, then the n-grams matched for each n, then those made."""
        length, wanted = map(int, summed_statistics[:2])
        matched, made = summed_statistics[2:-BLEU_ORDER], summed_statistics[-BLEU_ORDER:]
        if not (any(matched) and all(made)):
            return 0.0
        logs, misses = [], 0
        for hits, total in zip(matched, made, strict=True):
            misses += not hits  # each order with no match counts for half as much as the last
            logs.append(math.log(100 * hits / total if hits else 100 / (2**misses * total)))
        brevity = 1.0 if length >= wanted else math.exp(1 - wanted / length) if length else 0.0
        return brevity * math.exp(sum(logs) / BLEU_ORDER)


def chrf() -> Overlap:
    return _ChrF()


def bleu(language: str) -> Overlap:
    return _Bleu(BLEU_TOKENIZERS.get(primary_language(language), "13a"))
