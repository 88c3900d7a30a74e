"""Turns rows of results into assignments. Each is stored whole or not at all, and only once."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from hits import budget, fit, leases, slots
from hits.channels.files.results import Row, read_rows
from hits.errors import CrowdError
from hits.kinds import KINDS, Value
from hits.models import Allotment, Assignment, Item, Project, Worker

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
    where = f"Row {first.number}"
    allotments = Allotment.objects.filter(listing__batch__project=project, listing__channel="files")
    if not (allotment := allotments.filter(code=first.hit).first()):
        raise CrowdError(f"{where}: Input.hit is not one that this campaign exported.")
    if not 0 < len(first.worker) <= MAX_NAME_CHARACTERS:
        raise CrowdError(f"{where}: WorkerId must name the worker, in at most 100 characters.")
    # This outlives the erasure of the worker's name, so even then a file imports only once.
    key = salted_hmac("files", f"{allotment.hit_id} {first.worker.casefold()}").hexdigest()
    earlier = Assignment.objects.filter(hit=allotment.hit_id, external_id=key)
    if first.is_rejected:
        if earlier.exclude(decision=Assignment.Decision.REJECTED).exists():
            raise CrowdError(f"{where}: this was imported before it was rejected. Reject it here.")
        result.rejected += 1
        return

    values = _values(allotment, rows)
    known = earlier.first()
    worker = leases.lock_worker(known.worker if known else named_worker(project, first.worker))
    if turn := earlier.first():
        if {answer.item: answer.value for answer in turn.answers.select_related("item")} != values:
            raise CrowdError(f"{where}: this worker’s answers are already here, and differ.")
        if turn.status != Assignment.Status.SURPLUS or not _count(turn, allotments):
            result.repeated += 1
            return
    else:
        fit.vouch_for(worker=worker, batch=allotment.listing.batch)
        if not fit.hits_fit_for(worker).filter(pk=allotment.hit_id).exists():
            raise CrowdError(f"{where}: this worker {fit.WHY_NOT}.")
        listing, uncounted = allotment.listing, Assignment.Status.SURPLUS
        turn = leases.begin(
            worker, allotment.hit_id, listing, listing=listing, external_id=key, status=uncounted
        )
        turn = leases.submit(assignment=turn, values=values)
        turn.seconds = _seconds(rows)
        turn.save()
        if not _count(turn, allotments):
            result.surplus += 1
            return
    result.stored += 1


def _count(turn: Assignment, allotments: QuerySet[Allotment]) -> bool:
    """Give answers a slot: one published to files, or else an open one that the budget covers."""
    if not turn.worker.is_welcome or turn.decision == Assignment.Decision.REJECTED:
        return False
    available = budget.hold(turn.worker.project_id)
    turn.allotment = allotments.filter(hit=turn.hit_id, open_slots__gt=0).first()
    if not (turn.allotment and slots.take_allotted(turn.allotment.pk)):
        is_affordable = available is None or turn.reward <= available + turn.cost
        if not (is_affordable and slots.take_open(turn.hit_id)):
            return False
    turn.status, turn.cost = Assignment.Status.SUBMITTED, turn.reward
    turn.save()
    slots.fill(turn.hit_id)
    return True


def named_worker(project: Project, name: str, *, is_simulated: bool = False) -> Worker:
    """The worker whom files call `name`, in any letter case, made if need be."""
    return project.workers.get_or_create(
        channel="files",
        external_id__iexact=name,
        defaults={"external_id": name, "is_simulated": is_simulated},
    )[0]


def _values(allotment: Allotment, rows: list[Row]) -> dict[Item, Value]:
    """The answers, checked by the same forms as on the page."""
    items, kind = list(allotment.hit.items.all()), KINDS[allotment.listing.batch.kind]
    data: dict[str, str] = {}
    row_of: dict[int, int] = {}
    for row in rows:
        for (item, name), cell in row.answers.items():
            if name not in kind.form.typed_fields:
                continue  # such as a column for comments
            position = _whole_number(item)
            if not position or position > len(items):
                raise CrowdError(f"Row {row.number}: this HIT has items 1 to {len(items)} only.")
            if data.setdefault(f"{position}-{name}", cell) != cell:
                raise CrowdError(f"Row {row.number}: item {position} already has another answer.")
            row_of[position] = row.number

    forms = kind.forms(items, data)
    for form in forms:
        if form.is_valid() and form.cleaned_data.get(kind.skip_field) and form.cleaned_data["text"]:
            form.add_error(None, "It has a text, and is also marked unable. Clear one of them.")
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
    """Spreadsheets and data frames write 3 as 3.0. What 1,250 means cannot be known."""
    found = re.fullmatch(r"(\d{1,9})([.,]\d{1,2}|\.\d{4,})?", text, re.ASCII)
    return int(found[1]) if found else None


def _seconds(rows: list[Row]) -> int | None:
    return sum(_whole_number(row.seconds) or 0 for row in rows) or None
