"""The step that reads workers' answers into a study's results."""

from abc import abstractmethod
from typing import ClassVar

from django.db.models import QuerySet

from errpara.campaigns.registry import study_of
from errpara.campaigns.steps import Bookkeeping
from hits import fit, leases
from hits.models import HIT, Assignment
from hits.quality import signals
from hits.slots import lock_hits


class Collect(Bookkeeping[HIT]):
    """Brings the results into line with the answers of each HIT that has news."""

    kinds: ClassVar[list[str]]
    chunk_size = 25

    def due(self) -> QuerySet[HIT]:
        return self.campaign.unread_hits().filter(batch__kind__in=self.kinds).order_by("pk")

    def _do_chunk(self) -> int:
        self._read: list[int] = []
        self._spoilt: list[Assignment] = []
        count = super()._do_chunk()
        # After the commit: this writes to workers, who may hold their row and want a locked HIT.
        for turn in self._spoilt:
            leases.leave_out_own_words(assignment=turn)
        signals.assess(self._read)
        # A rater's check reads all their work, so it waits for the last of it.
        awaited = Assignment.objects.filter(hit__in=self.due()).values("worker")
        signals.check_raters(
            Assignment.objects.filter(hit__in=self._read).exclude(worker__in=awaited)
        )
        return count

    def run(self, rows: list[HIT]) -> int:
        # Ids, not nested queries: on tables that have just filled, PostgreSQL plans those badly.
        # Locked, so that a submission either is read below or sets the flag again.
        locked = lock_hits([hit.pk for hit in rows])
        # These HITs keep their news, and are read once those turns have been left out.
        self._spoilt = self.spoilt(locked)
        self._read = hits = sorted(set(locked) - {turn.hit_id for turn in self._spoilt})
        HIT.objects.filter(pk__in=hits).update(has_news=False)
        changed = self.campaign.entries.filter(pk__in=self.read(hits))
        study_of(self.campaign).answers_changed(changed)
        return len(rows)

    def spoilt(self, hits: list[int]) -> list[Assignment]:
        """The turns that someone else must do again, as they showed their worker's own words."""
        return fit.on_own_words(hits)

    @abstractmethod
    def read(self, hits: list[int]) -> set[int]:
        """Read the answers to these HITs, and return the ids of the entries that they affect."""
