"""TER and TERp as metrics. TERp is imported late, so that numba stays out of the web process."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from evaluation.edit_distance.alignment import percent
from evaluation.edit_distance.phrases import PhraseTable
from evaluation.metrics.base import Metric, Segment
from evaluation.ter import Ter

if TYPE_CHECKING:
    from evaluation.terp import Terp


class TerMetric(Metric):
    name, label = "ter", "TER"
    # A campaign reports the mean of its sentences' TER instead, as the 2010 paper does.
    is_lower_better, is_reported = True, False

    def __init__(self, language: str, *, tokenized: bool = False) -> None:
        super().__init__(language)
        self._ter = Ter(language, tokenized=tokenized)

    @property
    def signature(self) -> str:
        return self._ter.signature

    def statistics(self, hypothesis: str, references: Sequence[str]) -> list[float]:
        return list(self._ter.statistics(hypothesis, references))

    def statistics_of(self, segments: Sequence[Segment]) -> list[list[float]]:
        pairs = ((each.hypothesis, each.references) for each in segments)
        return list(map(list, self._ter.statistics_of(pairs)))

    def score(self, sums: Sequence[float]) -> float:
        return percent(*sums)


class TerpMetric(Metric):
    name, label = "terp", "TERp"
    is_lower_better, is_reported = True, False

    def __init__(
        self, language: str, *, tokenized: bool = False, phrases: PhraseTable | None = None
    ) -> None:
        super().__init__(language)
        self._phrases, self._is_tokenized = phrases, tokenized

    @cached_property
    def _terp(self) -> "Terp":
        from evaluation.terp import Terp

        return Terp(self.language, phrases=self._phrases, tokenized=self._is_tokenized)

    @property
    def signature(self) -> str:
        return self._terp.signature

    def statistics(self, hypothesis: str, references: Sequence[str]) -> list[float]:
        alignments = (self._terp.align(reference, hypothesis) for reference in references)
        closest = min(alignments, key=lambda each: each.score)
        return [closest.cost, closest.reference_length]

    def score(self, sums: Sequence[float]) -> float:
        return min(percent(*sums), 100.0)
