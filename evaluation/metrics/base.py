from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple


class Segment(NamedTuple):
    source: str
    hypothesis: str
    references: Sequence[str]


class Metric(ABC):
    """Scores translations into one language against their references.

    Each sentence gives a few numbers, and a score is worked out from their sums. So any choice or
    resample of the sentences can be scored without reading them again.
    """

    name: ClassVar[str]
    label: ClassVar[str]
    is_lower_better: ClassVar[bool] = False
    is_reported: ClassVar[bool] = True  # campaigns score every variant with it
    needs_source: ClassVar[bool] = False
    needs_references: ClassVar[bool] = True

    def __init__(self, language: str) -> None:
        self.language = language

    @property
    def signature(self) -> str:
        """Everything that a score depends on, apart from the texts."""
        return self.name

    @abstractmethod
    def statistics(self, hypothesis: str, references: Sequence[str]) -> list[float]:
        """One sentence's numbers. Every sentence gives equally many."""

    def statistics_of(self, segments: Sequence[Segment]) -> list[list[float]]:
        """The numbers of many sentences at once. A metric that reads the source overrides this."""
        return [self.statistics(each.hypothesis, each.references) for each in segments]

    def load(self) -> None:
        """Raise UserError now if it could not score."""
        return

    @abstractmethod
    def score(self, sums: Sequence[float]) -> float: ...

    def corpus_score(self, statistics: Iterable[Sequence[float]]) -> float:
        return self.score([sum(column) for column in zip(*statistics, strict=True)])

    def cost(self, statistics: Sequence[float]) -> float:
        """A sentence's score, turned so that lower is better."""
        return self.score(statistics) if self.is_lower_better else 100 - self.score(statistics)
