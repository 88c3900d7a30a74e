"""A step asks the database what is due, and does a chunk of it. Doing it twice changes nothing."""

import gc
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar, Generic, TypeVar

from django.db import transaction
from django.db.models import F, Model, QuerySet

from errpara.campaigns.models import Campaign, Component, StepTime
from errpara.campaigns.states import lock_campaign

Row = TypeVar("Row", bound=Model)

# New objects, beyond which the garbage collector runs even within a chunk.
CHUNK_OBJECTS = 200_000


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Collect garbage seldom, since a chunk's many objects are freed when it ends anyway."""
    usual = gc.get_threshold()
    gc.set_threshold(CHUNK_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class Step(ABC, Generic[Row]):
    name: ClassVar[str]
    chunk_size: int = 400
    only_at: ClassVar[str] = ""  # it gets no turn unless some sentence is at this stage

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign

    @abstractmethod
    def due(self) -> QuerySet[Row]:
        """The rows that wait for this step."""

    @abstractmethod
    def _do_chunk(self) -> int: ...

    def has_work(self) -> bool:
        return self.due().exists()

    @_collecting_seldom()
    def advance(self) -> int:
        """Do one chunk, and return how many rows moved on."""
        started = time.perf_counter()
        if rows := self._do_chunk():
            total, _ = StepTime.objects.get_or_create(campaign=self.campaign, step=self.name)
            total.rows = F("rows") + rows
            total.seconds = F("seconds") + (time.perf_counter() - started)
            total.save()
        return rows


class Bookkeeping(Step[Row]):
    """Quick work on the database alone. A campaign does one such chunk at a time."""

    @abstractmethod
    def run(self, rows: list[Row]) -> int:
        """Handle what can be handled of `rows`, and return how many that was."""

    def _do_chunk(self) -> int:
        if not self.has_work():
            return 0
        with transaction.atomic():
            self.campaign = lock_campaign(self.campaign)
            rows = list(self.due()[: self.chunk_size])
            return self.run(rows) if rows else 0


class FillHITs(Bookkeeping[Row]):
    """Posts rows only in full HITs until no more can come, so that workers open fewer pages."""

    @property
    @abstractmethod
    def hit_size(self) -> int: ...

    @abstractmethod
    def is_more_coming(self) -> bool: ...

    def has_work(self) -> bool:
        return bool(self._postable(self._count_due()))

    def _count_due(self) -> int:
        """Count the due rows, but stop at one more than a chunk."""
        return self.due().values("pk")[: self.chunk_size + 1].count()

    def _postable(self, count: int) -> int:
        if not count:
            return 0
        is_last = not self.is_more_coming() and count == self._count_due()
        return count if is_last else count - count % self.hit_size


def note_components(campaign: Campaign, **signatures: str) -> None:
    """Note, by role, what is about to produce results."""
    for role, signature in signatures.items():
        Component.objects.get_or_create(campaign=campaign, role=role, signature=signature)
