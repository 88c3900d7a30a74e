from abc import abstractmethod
from collections.abc import Sequence

from errpara.campaigns.steps.base import Bookkeeping, Row
from hits.kinds import Content
from hits.models import Batch, Item
from hits.posting import post_hit


def post_in_hits(
    *,
    batch: Batch,
    contents: Sequence[Content],
    size: int,
    slots: int,
    subjects: Sequence[int] = (),
) -> list[Item]:
    """Post `size` to a HIT, and return an item for each of `contents`."""
    parts = (slice(start, start + size) for start in range(0, len(contents), size))
    return [
        item
        for part in parts
        for item in post_hit(
            batch=batch, contents=contents[part], subjects=subjects[part], slots=slots
        )
    ]


class FillHITs(Bookkeeping[Row]):
    """A part-filled HIT costs as much as a full one, so only the very last may be one."""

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
