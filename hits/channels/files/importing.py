"""Turns rows of results into assignments. Each is stored whole or not at all, and only once."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, field

from django.db import transaction

from hits import fit, leases, slots
from hits.channels.files.results import Row, read_rows
from hits.errors import CrowdError
from hits.kinds import KINDS, Value
from hits.models import Allotment, Answer, Assignment, Item, Project, Worker

MAX_NAME_CHARACTERS = 100


@dataclass
class Imported:
    stored: int = 0
    repeated: int = 0
    surplus: int = 0
    rejected: int = 0
    errors: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        parts = {
            "stored": self.stored,
            "already here": self.repeated,
            "kept outside the results, for want of a slot": self.surplus,
            "skipped as rejected": self.rejected,
            "refused": len(self.errors),
        }
        counts = [f"{count} {what}" for what, count in parts.items() if count or what == "stored"]
        return f"Assignments: {', '.join(counts)}."


def import_results(*, project: Project, text: str, worker: str = "") -> Imported:
    """`worker` is for rows that name none. Rows with no answer are work not yet done."""
    turns: defaultdict[tuple[str, str, bool], list[Row]] = defaultdict(list)
    for row in read_rows(text):
        row = row._replace(worker=row.worker or worker.strip())
        turns[row.hit, row.worker.casefold(), row.is_rejected].append(row)
    if not turns:
        raise CrowdError("No row has an answer. Fill in the Answer columns.")

    result = Imported()
    for rows in turns.values():
        try:
            _import_turn(project, rows, result)
        except CrowdError as error:
            result.errors.append(str(error))
    return result


@transaction.atomic
def _import_turn(project: Project, rows: list[Row], result: Imported) -> None:
    first = rows[0]
    if first.is_rejected:
        result.rejected += 1
        return
    where = f"Row {first.number}"
    allotments = Allotment.objects.filter(listing__batch__project=project, listing__channel="files")
    if not (allotment := allotments.filter(code=first.hit).first()):
        raise CrowdError(f"{where}: Input.hit is not one that this campaign exported.")
    if not 0 < len(first.worker) <= MAX_NAME_CHARACTERS:
        raise CrowdError(f"{where}: WorkerId must name the worker, in at most 100 characters.")
    values = _values(allotment, rows)

    # This outlives the erasure of the worker's name, so even then a file imports only once.
    key = hashlib.sha256(f"{first.hit}{first.worker.casefold()}".encode()).hexdigest()
    earlier = allotment.assignments.filter(external_id=key)
    worker = None if earlier.exists() else leases.lock_worker(_worker(project, first.worker))
    if not worker or earlier.exists():
        stored = Answer.objects.filter(assignment__in=earlier).select_related("item")
        if {answer.item: answer.value for answer in stored} != values:
            raise CrowdError(f"{where}: this worker’s answers are already here, and differ.")
        result.repeated += 1
        return
    fit.vouch_for(worker=worker, batch=allotment.listing.batch)
    if not fit.hits_fit_for(worker).filter(pk=allotment.hit_id).exists():
        raise CrowdError(f"{where}: this worker {fit.WHY_NOT}.")

    has_slot = worker.is_welcome and slots.take_allotted(allotment.pk)
    turn = leases.begin(
        worker,
        allotment.hit_id,
        allotment.listing,
        listing=allotment.listing,
        allotment=allotment,
        external_id=key,
        status=Assignment.Status.LEASED if has_slot else Assignment.Status.SURPLUS,
        cost=allotment.unit_cost * has_slot,
    )
    leases.submit(assignment=turn, values=values)
    Assignment.objects.filter(pk=turn.pk).update(seconds=_seconds(rows))
    result.stored += has_slot
    result.surplus += not has_slot


def _worker(project: Project, name: str) -> Worker:
    return project.workers.get_or_create(
        channel="files", external_id__iexact=name, defaults={"external_id": name}
    )[0]


def _values(allotment: Allotment, rows: list[Row]) -> dict[Item, Value]:
    """The answers, checked by the same forms as on the page."""
    items = list(allotment.hit.items.all())
    data: dict[str, str] = {}
    row_of: dict[int, int] = {}
    for row in rows:
        for (item, name), cell in row.answers.items():
            position = _whole_number(item)
            if not position or position > len(items):
                raise CrowdError(f"Row {row.number}: this HIT has items 1 to {len(items)} only.")
            if data.setdefault(f"{position}-{name}", cell) != cell:
                raise CrowdError(f"Row {row.number}: item {position} already has another answer.")
            row_of[position] = row.number

    forms = KINDS[allotment.listing.batch.kind].forms(items, data)
    faults = [
        f"Row {row_of[form.item.position]}, item {form.prefix}: {message}"
        if form.item.position in row_of
        else f"Row {rows[0].number}: item {form.prefix} of this HIT has no answer."
        for form in forms
        for messages in form.errors.values()
        for message in messages
    ]
    if faults:
        raise CrowdError(" ".join(faults))
    return {form.item: form.cleaned_data for form in forms}


def _whole_number(text: str) -> int | None:
    """Spreadsheets and data frames write 3 as 3.0."""
    found = re.fullmatch(r"(\d{1,9})([.,]\d+)?", text, re.ASCII)
    return int(found[1]) if found else None


def _seconds(rows: list[Row]) -> int | None:
    return sum(_whole_number(row.seconds) or 0 for row in rows) or None
