from abc import abstractmethod

from errpara.campaigns.steps.base import Bookkeeping, Row


class FillHITs(Bookkeeping[Row]):
    """Rows wait for a full HIT, until no more can come, so that workers open fewer pages."""

    @property
    @abstractmethod
    def hit_size(self) -> int: ...

    @abstractmethod
    def is_more_coming(self) -> bool: ...

    def has_work(self) -> bool:
        return bool(self._postable(self._count_due()))

    def _count_due(self) -> int:
        """It is enough to know that there is more than a chunk."""
        return self.due().values("pk")[: self.chunk_size + 1].count()

    def _postable(self, count: int) -> int:
        if not count:
            return 0
        is_last = not self.is_more_coming() and count == self._count_due()
        return count if is_last else count - count % self.hit_size
