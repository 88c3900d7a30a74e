"""The items that have been published to files, as rows, and who has been sent which."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from copy import copy
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, F, Max, QuerySet, Sum
from django.utils import timezone

from evaluation.errors import UserError
from hits import budget, slots
from hits.amounts import to_cents
from hits.channels.base import wanted_state
from hits.channels.files.answers import MAX_NAME_CHARACTERS
from hits.fit import batches_fit_for, hits_fit_for, share_left
from hits.kinds import KINDS
from hits.models import Allotment, Batch, Item, Listing, Project, Worker
from hits.names import find_worker, named_worker
from hits.offers import open_in_files

LAYOUTS = {
    "items": "A row for each item, with empty answer columns, for a person to fill in",
    "hits": "A row for each HIT, for a platform that gives results in MTurk’s layout",
}


class Sheet(NamedTuple):
    columns: list[str]
    rows: list[dict[str, object]]


class Receiver(NamedTuple):
    """What has gone to one person, or in files with no name."""

    worker: Worker | None
    hits: int
    awaited: int  # assignments whose slots are still kept
    sent_at: datetime

    @property
    def name(self) -> str:
        return (self.worker.external_id or self.worker.pseudonym) if self.worker else ""

    def __str__(self) -> str:
        return self.name or "the file with no name"


class VendorFile:
    """The work for one person, or with no name in the layout `hits`, for a platform.

    A slot of each HIT in it is kept for its receiver. Files with no name are all the same file.
    """

    def __init__(
        self,
        project: Project,
        *,
        layout: str = "items",
        worker: str = "",
        languages: str = "",
        is_blind: bool = False,
        is_expert: bool = False,
    ) -> None:
        self._project, self._layout, self._is_blind = project, layout, is_blind
        self._name = worker.strip()
        if len(self._name) > MAX_NAME_CHARACTERS:
            raise UserError(f"A name can have at most {MAX_NAME_CHARACTERS} characters.")
        self._receiver = find_worker(project, self._name)
        self._reader = reader = copy(self._receiver) or Worker(
            project=project, channel="files", external_id=self._name
        )
        reader.is_expert |= is_expert
        every_language = (code for batch in project.batches.all() for code in batch.languages)
        reader.languages = languages or " ".join(every_language)

    def hits(self, unpublished: Mapping[int, int] | None = None) -> list[int]:
        """The ids of its HITs, if the `unpublished` ones were set aside with so many slots each."""
        own, free = set(self._own().values_list("hit", flat=True)), Counter(unpublished)
        for hit, open_slots in self._unsent().values_list("hit", "open_slots"):
            free[hit] += open_slots
        chosen: dict[Batch, list[int]] = {}
        for batch in batches_fit_for(self._reader) if self._reader.is_welcome else []:
            if batch.is_blind == self._is_blind:
                fit = hits_fit_for(self._reader).filter(batch=batch).order_by("pk")
                ids = [pk for pk in fit.values_list("pk", flat=True) if pk in own or free[pk]]
                if self._name and (share := share_left(self._reader, batch)) is not None:
                    # Emptiest first, or the last HIT would need a fresh set of workers.
                    ids = sorted(sorted(ids, key=lambda pk: (pk not in own, -free[pk]))[:share])
                chosen[batch] = ids
        # A draft to post-edit would give away what is to be translated from scratch.
        fresh = [ids for batch, ids in chosen.items() if KINDS[batch.kind].is_from_scratch]
        return list(chain(*(fresh if self._is_blind and any(fresh) else chosen.values())))

    def send(self) -> Sheet:
        """Record what is in the file, and return it. Sending it again takes no second slot."""
        self._keep_slots(hits := self.hits())
        return self._sheet(hits)

    def export(self) -> Sheet:
        """Send the file or, if it has no name, only show what is open and keep no slot."""
        return self.send() if self._name else self._sheet(self.hits())

    def _sheet(self, hits: list[int]) -> Sheet:
        if not (rows := list(self._rows(hits))):
            raise UserError(self._why_empty())
        columns = sorted(dict.fromkeys(name for row in rows for name in row), key=_is_answer)
        return Sheet(columns, [dict.fromkeys(columns, "") | row for row in rows])

    def _on_offer(self) -> QuerySet[Allotment]:
        listings = Listing.objects.filter(batch__project=self._project, channel="files")
        live = [each for each in listings if wanted_state(each) == Listing.State.LIVE]
        return open_in_files(self._project).filter(listing__in=live)

    def _unsent(self) -> QuerySet[Allotment]:
        return self._on_offer().filter(sent_at=None)

    def _own(self) -> QuerySet[Allotment]:
        """Select the allotments that this file already has.

        Only someone who is known to have had the file gets it again during a pause.
        """
        if self._receiver:
            return self._receiver.allotments.filter(open_slots__gt=0, listing__is_withdrawn=False)
        return Allotment.objects.none() if self._name else self._on_offer().filter(receiver=None)

    @transaction.atomic
    def _keep_slots(self, hits: list[int]) -> None:
        """Mark allotments as sent. One slot of several becomes an allotment of its own."""
        self._project.lock()
        if hits and self._name:
            self._receiver = named_worker(self._project, self._name)
        sent = {"receiver": self._receiver, "sent_at": timezone.now()}
        unsent = self._unsent().filter(hit__in=hits)
        if self._layout == "hits" and not self._name:
            unsent.update(**sent)
            return
        unsent = unsent.exclude(hit__in=self._own().exclude(sent_at=None).values("hit"))
        locked = unsent.select_for_update(no_key=True, of=["self"])
        one_a_hit = dict(locked.values_list("hit", "pk"))
        chosen = Allotment.objects.filter(pk__in=list(one_a_hit.values()))
        chosen.filter(slots=1).update(**sent)
        shared = chosen.filter(sent_at=None)
        shared.update(slots=F("slots") - 1, open_slots=F("open_slots") - 1)
        terms = shared.values("listing_id", "hit_id", "unit_cost", "external_id", "created_at")
        Allotment.objects.bulk_create(
            Allotment(slots=1, open_slots=1, **each, **sent) for each in terms
        )

    def _rows(self, hits: list[int]) -> Iterator[dict[str, object]]:
        own = self._own().filter(hit__in=hits).select_related("listing__batch", "hit")
        by_hit = defaultdict(list)
        for allotment in own.prefetch_related("hit__items"):
            by_hit[allotment.hit_id].append(allotment)
        # Everyone gets a HIT's first code, which a backup from before their file also knows.
        newest_first = Allotment.objects.filter(hit__in=hits).order_by("-pk")
        codes = {(each.hit_id, each.listing_id): each.code for each in newest_first}
        for first, *others in filter(None, map(by_hit.get, hits)):
            code = codes[first.hit_id, first.listing_id]
            if self._layout == "items":
                yield from _item_rows(first, code, self._name)
            else:
                yield _hit_row(first, code, sum(each.open_slots for each in (first, *others)))

    def _why_empty(self) -> str:
        project = self._project
        if project.status != Project.Status.OPEN:
            return f"{project} is not running, so nobody is sent new work."
        if budget.is_overrun(project):
            return "More is committed than the budget allows. Raise it, or withdraw."
        holders = [str(each) for each in receivers(project) if each.awaited]
        if holders and not (self._unsent().exists() or self._own().exists()):
            return (
                f"No slot is left for this file. They are kept for {', '.join(holders)}. If those "
                "answers will not come, take that file back under Hire, or with "
                "`errpara crowd take-back`."
            )
        return (
            "No items are open to files for such a worker. Nobody gets a HIT twice or judges their "
            "own words. Name another, publish more to files, or ask for the work of "
            "experts or of those who translate back only."
        )


def receivers(project: Project) -> list[Receiver]:
    """Who has been sent files, first to last."""
    sent = Allotment.objects.filter(listing__batch__project=project, sent_at__isnull=False)
    totals = sent.values_list("receiver").annotate(
        hits=Count("hit", distinct=True), awaited=Sum("open_slots"), last=Max("sent_at")
    )
    workers = project.workers.filter(channel="files").in_bulk()
    return [Receiver(workers.get(pk), *rest) for pk, *rest in totals.order_by("last")]


def take_back(*, project: Project, worker: str = "") -> int:
    """Free the slots that are kept for a person, or for the file with no name. Returns how many."""
    return slots.close_allotments(kept_for(project, worker))


def kept_for(project: Project, worker: str) -> QuerySet[Allotment]:
    receiver = find_worker(project, worker)
    if worker and not receiver:
        raise UserError(f"Nobody named '{worker}' has been sent a file.")
    return open_in_files(project).filter(receiver=receiver, sent_at__isnull=False)


def people_needed(allotments: QuerySet[Allotment]) -> int:
    """The most open slots that any one HIT has in these."""
    by_hit = allotments.values("hit").annotate(people=Sum("open_slots"))
    return int(by_hit.aggregate(most=Max("people", default=0))["most"])


def _item_rows(allotment: Allotment, code: str, worker: str) -> list[dict[str, object]]:
    kind = KINDS[allotment.listing.batch.kind]
    return [
        {"WorkerId": worker, "Input.hit": code, "Input.item": item.position}
        | {"Input.hit_reward": to_cents(allotment.unit_cost)}
        | {"Input.task": f"[{allotment.listing.batch.needs}] {kind.file_prompt}"}
        | {f"Input.{name}": text for name, text in kind.columns(item.content).items()}
        | {f"Answer.{name}": "" for name in kind.form.typed_fields}
        for item in _items(allotment)
    ]


def _hit_row(allotment: Allotment, code: str, assignments: int) -> dict[str, object]:
    kind = KINDS[allotment.listing.batch.kind]
    return {
        "hit": code,
        "kind": kind.name,
        "needs": allotment.listing.batch.needs,
        "assignments": assignments,
        "reward": to_cents(allotment.unit_cost),
    } | {
        f"{name}_{item.position}": text
        for item in _items(allotment)
        for name, text in kind.columns(item.content).items()
    }


def _items(allotment: Allotment) -> list[Item]:
    return [item for item in allotment.hit.items.all() if not item.is_page_only]


def _is_answer(column: str) -> bool:
    return column.startswith("Answer.")
