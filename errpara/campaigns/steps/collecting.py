from abc import abstractmethod
from typing import ClassVar

from django.db.models import QuerySet

from errpara.campaigns.lifecycle import rebuild_variants
from errpara.campaigns.steps.base import Bookkeeping
from hits import quality
from hits.models import HIT


class Collect(Bookkeeping[HIT]):
    """Brings the results into line with the answers of each HIT that has news."""

    kinds: ClassVar[list[str]]
    chunk_size = 25

    def due(self) -> QuerySet[HIT]:
        return self.campaign.unread_hits().filter(batch__kind__in=self.kinds).order_by("pk")

    def run(self, rows: list[HIT]) -> int:
        # Ids, not nested queries: on tables that have just filled, PostgreSQL plans those badly.
        hits = [hit.pk for hit in rows]
        # This locks them too, so a submission either is read below or sets the flag again.
        HIT.objects.filter(pk__in=hits).update(has_news=False)
        quality.assess(hits)
        changed = self.campaign.entries.filter(pk__in=self.read(hits))
        rebuild_variants(self.campaign, changed)
        return len(rows)

    @abstractmethod
    def read(self, hits: list[int]) -> set[int]:
        """Returns the ids of the entries whose variants may no longer be right."""
