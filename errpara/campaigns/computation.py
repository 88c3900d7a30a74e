"""Steps that do slow work outside any transaction, and how they outlast a bad row or a kill."""

import logging
import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import Model, QuerySet
from django.utils.text import slugify

from errpara.campaigns.meter import CampaignMeter
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.registry import study_of
from errpara.campaigns.steps import Row, Step
from errpara.core.bulk import save_all
from errpara.core.locks import lock
from errpara.core.watchdog import watchdog
from errpara.engines.base import HARMLESS_TEXT, EngineError, summarise
from errpara.engines.hosted.meter import metered_by
from errpara.engines.hosted.translator import HostedTranslator
from errpara.engines.registry import get_translator
from evaluation.errors import UserError

logger = logging.getLogger(__name__)

# Faults of the set-up, for which no sentence is to blame.
NOT_A_ROWS_FAULT = (UserError, InterfaceError, OperationalError, MemoryError, OSError, ImportError)

# At most this many processes share one step of one campaign.
LANES = 64

# Before a row is blamed. Once may be the engine's hiccup, or a machine's restart.
TRIES_ALONE = 3
MOST_DEATHS = 4
PIECES = 20


class Computation(Step[Row]):
    """Slow work, outside any transaction. Each process locks its own block of ids."""

    @abstractmethod
    def run(self, rows: list[Row]) -> None:
        """Move every one of `rows` on."""

    def _do_chunk(self) -> int:
        due, size = self.due().order_by("pk"), self.chunk_size
        start = 0
        while first := due.filter(pk__gte=start).values_list("pk", flat=True).first():
            block = first // size
            start = (block + 1) * size
            with lock(f"{self.campaign.pk}/{self.name}/{block % LANES}", wait=False) as held:
                if held and (rows := list(due.filter(pk__gte=block * size, pk__lt=start))):
                    with metered_by(CampaignMeter(self.campaign)):
                        self._work_on(rows, block)
                    return len(rows)
        return 0

    def _work_on(self, rows: list[Row], block: int) -> None:
        attempts = Attempts(self.campaign, self.name, block)
        deaths = attempts.deaths()
        if any(deaths[row.pk] for row in rows):
            logger.warning(
                "%s of %s was cut short by a hang or a kill. Taking up its %s rows in pieces.",
                *(self.name, self.campaign, len(rows)),
            )
            probes = Attempts(self.campaign, f"{self.name} probe", block)
            _probe_after_death(self.campaign, rows, probes)
            # Hundreds of calls for one row each would take far longer than the chunk did.
            suspects = [[row] for row in rows if deaths[row.pk] > 1]
            others, size = [row for row in rows if deaths[row.pk] <= 1], len(rows) // PIECES or 1
            chunks = [others[at : at + size] for at in range(0, len(others), size)] + suspects
        else:
            chunks = [rows]
        for chunk in chunks:
            if deaths[chunk[0].pk] >= MOST_DEATHS:
                attempts.forget()  # so that a retry starts afresh
                self._give_up(chunk[0], f"hung or killed its process {MOST_DEATHS} times")
                continue
            # A step on a whole campaign fetches models, or learns from every sentence.
            is_long = isinstance(chunk[0], Campaign)
            with attempts.at(chunk), watchdog.patient() if is_long else nullcontext():
                self._attempt(chunk)
        attempts.forget()

    def _attempt(self, rows: list[Row]) -> None:
        self.run(rows)

    def _give_up(self, row: Row, cause: str, error: Exception | None = None) -> None:
        raise UserError(
            f"The step '{self.name}' {cause} on '{row}'. "
            "Read the worker’s log, then start the campaign again."
        )


class Isolating(Computation[Row]):
    """A computation that halves a failing chunk to find the row at fault, and gives that up."""

    def _attempt(self, rows: list[Row]) -> None:
        for _ in range(TRIES_ALONE if len(rows) == 1 else 1):
            try:
                return self.run(rows)
            except NOT_A_ROWS_FAULT:
                raise
            except Exception as error:
                failure = error
            _probe_engines(self.campaign, rows)
        if len(rows) == 1:
            return self._give_up(rows[0], f"{type(failure).__name__}: {failure}", failure)
        self._attempt(rows[: len(rows) // 2])
        return self._attempt(rows[len(rows) // 2 :])


class RowComputation(Isolating[Row]):
    """Marks the row at fault as failed. Rows need a `stage`, a `failure` and a `fail` method."""

    def _give_up(self, row: Any, cause: str, error: Exception | None = None) -> None:
        logger.error(
            "%s failed on row %s of %s: %s", self.name, row.pk, self.campaign, cause, exc_info=error
        )
        row.fail(f"{self.name}: {cause}")
        save_all([row], ["stage", "failure"])


class EntryStep(RowComputation[Entry]):
    """Works on the sentences at its stage, `only_at`."""

    def due(self) -> QuerySet[Entry]:
        return self.campaign.entries.filter(stage=self.only_at).select_related("sentence")


class Attempts:
    """Notes each attempt at a block of rows until it ends, to show which ones a kill cut short.

    The notes are in a file, which can be struck out even while the database is away. Losing it
    costs only a few more attempts.
    """

    def __init__(self, campaign: Campaign, step: str, block: int) -> None:
        # The time tells apart the campaigns of two databases that share a home.
        name = slugify(f"{campaign.pk} {campaign.created_at.timestamp()} {step} {block}")
        self._path = settings.HOME / "attempts" / name
        self._path.parent.mkdir(exist_ok=True)

    def deaths(self) -> Counter[int]:
        """For each row's id, the attempts that never ended."""
        try:
            # It may hold NULs: after the database restarts, two processes can have one block.
            return Counter(map(int, re.findall(rb"\d+", self._path.read_bytes())))
        except FileNotFoundError:
            return Counter()

    @contextmanager
    def at(self, rows: Iterable[Model]) -> Iterator[None]:
        with self._path.open("a") as file:
            earlier = file.tell()
            print(*(row.pk for row in rows), file=file, flush=True)
            try:
                yield
            finally:
                file.truncate(earlier)

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)


def _probe_engines(campaign: Campaign, rows: Sequence[Model]) -> None:
    """Raise unless the engines behind `rows` translate a harmless text, bypassing the cache."""
    for name, source, target in dict.fromkeys(study_of(campaign).engines_behind(rows)):
        try:
            engine = get_translator(name)
            if isinstance(engine, HostedTranslator):
                continue  # it bills for each text, and reports its own outages
            with watchdog.patient():
                engine.load(source, target)
            engine.translate([HARMLESS_TEXT], source, target)
        except UserError:
            raise
        except Exception as error:
            raise EngineError(
                f"The engine {name} fails even on '{HARMLESS_TEXT}' ({type(error).__name__}: "
                f"{summarise(error)}). Check it; the work will be tried again.",
                permanent=False,
            ) from error


def _probe_after_death(campaign: Campaign, rows: Sequence[Model], probes: Attempts) -> None:
    """Probe the engines after a kill, or report that the last probe itself ended its process."""
    has_hung = probes.deaths()
    probes.forget()
    if has_hung:
        raise EngineError(
            f"The engine hung, or its process was killed, even on '{HARMLESS_TEXT}'. "
            "Check it, and read the worker’s log.",
            permanent=False,
        )
    with probes.at([campaign]):
        _probe_engines(campaign, rows)
    probes.forget()
