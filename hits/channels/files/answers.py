"""Turns rows of results into assignments. Each is stored whole or not at all, and only once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evaluation.errors import UserError
from hits import budget, corrections, fit, leases, slots, sql
from hits.amounts import ZERO, to_cents
from hits.kinds import KINDS, Value
from hits.models import HIT, Allotment, Answer, Assignment, Item, Project, Worker
from hits.names import find_worker, is_misreading, mends, name_key, named_worker

Status, Decision = Assignment.Status, Assignment.Decision

MAX_NAME_CHARACTERS = 100
ERRORS_SHOWN = 10
KEPT_FOR_OTHERS = (
    "Their slots are kept for those who were sent the HITs. To count these answers in their place, "
    "take that file back and import this one again."
)


class AnswerRow(NamedTuple):
    """One row of a file of results."""

    number: int  # as a spreadsheet counts
    hit: str
    worker: str
    is_rejected: bool
    seconds: str
    answers: dict[tuple[str, str], str]  # by item and field; blanks are left out


@dataclass
class Imported:
    stored: int = 0
    repeated: int = 0
    mended: int = 0
    surplus: int = 0
    rejected: int = 0
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def first_errors(self) -> list[str]:
        more = len(self.errors) - ERRORS_SHOWN
        return [*self.errors[:ERRORS_SHOWN], *[f"{more:,} more were refused."] * (more > 0)]

    def __str__(self) -> str:
        parts = {
            "stored": self.stored,
            "already here": self.repeated,
            "mended after a wrong encoding": self.mended,
            "kept outside the results, for want of a slot or from a blocked worker": self.surplus,
            "skipped as rejected": self.rejected,
            "refused": len(self.errors),
        }
        counts = [f"{count} {what}" for what, count in parts.items() if count or what == "stored"]
        return " ".join([f"Assignments: {', '.join(counts)}.", *self.notes])


def import_results(
    *, project: Project, rows: Iterable[AnswerRow], worker: str = "", is_guessed: bool = False
) -> Imported:
    """Store each assignment in `rows`. `worker` is for the rows that name none.

    What an earlier import read in another encoding is mended, unless this one's `is_guessed`.
    """
    turns: defaultdict[tuple[str, str, bool], list[AnswerRow]] = defaultdict(list)
    for row in rows:
        row = row._replace(worker=row.worker or worker.strip())
        turns[row.hit, name_key(row.worker), row.is_rejected].append(row)
    if not turns:
        raise UserError("No row has an answer. Fill in the Answer columns.")

    exported = Allotment.objects.filter(listing__batch__project=project, listing__channel="files")
    codes = {code for code, _, _ in turns}
    by_code = exported.select_related("listing", "hit__batch").in_bulk(codes, field_name="code")
    result, named = Imported(), dict[str, Worker | None]()
    for turn in turns.values():
        try:
            if not (allotment := by_code.get(turn[0].hit)):
                raise UserError(
                    f"Row {turn[0].number}: Input.hit is not one that this campaign exported."
                )
            name = turn[0].worker
            named[name] = named.get(name) or find_worker(project, name)
            _import_turn(project, allotment, turn, named[name], result, may_mend=not is_guessed)
        except UserError as error:
            result.errors.append(str(error))
    return result


@transaction.atomic
def _import_turn(
    project: Project,
    allotment: Allotment,
    rows: list[AnswerRow],
    named: Worker | None,
    result: Imported,
    *,
    may_mend: bool,
) -> None:
    first = rows[0]
    where = f"Row {first.number}"
    if not 0 < len(first.worker) <= MAX_NAME_CHARACTERS:
        raise UserError(f"{where}: WorkerId must name the worker, in at most 100 characters.")
    # This outlives the erasure of the worker's name, so even then a file imports only once.
    key = salted_hmac("files", f"{allotment.hit_id} {name_key(first.worker)}").hexdigest()
    turns = Assignment.objects.filter(hit=allotment.hit_id, status__in=Assignment.HANDED_IN)
    keyed = turns.filter(external_id=key).first()
    known = keyed.worker if keyed else named
    if first.is_rejected:
        decisions = set(turns.filter(worker=known).values_list("decision", flat=True))
        if decisions and Decision.REJECTED not in decisions:
            raise UserError(f"{where}: this was imported before it was rejected. Reject it here.")
        result.rejected += 1
        return

    values = _values(allotment, rows)
    known = known or _misread_worker(turns, first.worker, values)
    known = known or _misread_receiver(allotment, first.worker)
    worker = leases.lock_worker(known or named_worker(project, first.worker))
    if may_mend and mends(first.worker, worker.external_id):
        project.workers.filter(pk=worker.pk).update(external_id=first.worker)
    earlier = {turn: corrections.differences(turn, values) for turn in turns.filter(worker=worker)}
    if turn := next((each for each in earlier if _is_reread(each, earlier[each])), None):
        changed = earlier[turn].items()
        better = {old: new for old, new in changed if mends(new["text"], old.value["text"])}
        if better and may_mend:
            corrections.replace(turn, better)
            result.mended += 1
        elif turn.status == Status.SURPLUS and _count(turn, result):
            result.stored += 1
        else:
            result.repeated += 1
        return
    if any(turn.decision != Decision.REJECTED for turn in earlier):
        raise UserError(
            f"{where}: the answers of {first.worker} are already here, and differ. If these are "
            "someone else’s, correct WorkerId. To have them redone, reject them first."
        )
    fit.vouch_for(worker=worker, batch=allotment.hit.batch)
    if not fit.may_hand_in(worker, allotment.hit):
        raise UserError(f"{where}: this worker {fit.WHY_NOT}.")
    listing = allotment.listing
    key += f" {len(earlier)}" if earlier else ""
    terms = {"listing": listing, "reward": to_cents(allotment.unit_cost)}  # files have no fee
    now = timezone.now()
    times = {"accepted_at": now, "submitted_at": now, "seconds": _seconds(rows)}
    turn = leases.begin(
        worker, allotment.hit_id, listing, external_id=key, status=Status.SURPLUS, **terms, **times
    )
    sql.add_answers(turn, values)
    if _count(turn, result):
        result.stored += 1
    else:
        result.surplus += 1
        leases.announce_surplus(allotment.hit)
        if worker.is_welcome and any(each.open_slots for each in _allotments(turn)):
            result.notes = [KEPT_FOR_OTHERS]


def _misread_worker(
    turns: QuerySet[Assignment], name: str, values: dict[Item, Value]
) -> Worker | None:
    """Find whoever gave these same answers under `name` in another encoding.

    Agnė and Agnë are the same bytes too, so the answers must also be the same.
    """
    for turn in turns.filter(worker__channel="files").select_related("worker"):
        if is_misreading(turn.worker.external_id, name) and _is_reread(
            turn, corrections.differences(turn, values)
        ):
            return turn.worker
    return None


def _misread_receiver(allotment: Allotment, name: str) -> Worker | None:
    """Find whoever was sent this HIT, if their name has come back in another encoding."""
    awaited = Worker.objects.filter(allotments__hit=allotment.hit_id, allotments__open_slots__gt=0)
    return next((each for each in awaited if is_misreading(each.external_id, name)), None)


def _is_reread(turn: Assignment, changed: Mapping[Answer, Value]) -> bool:
    """Whether these are the same answers, at most read in another encoding."""
    if turn.decision == Decision.REJECTED:
        return not changed  # it may have been rejected for its encoding
    return all(
        "text" in new
        and is_misreading(old.value["text"], new["text"])
        and old.value | {"text": new["text"]} == new
        for old, new in changed.items()
    )


def _allotments(turn: Assignment) -> list[Allotment]:
    return list(Allotment.objects.filter(hit=turn.hit_id, listing__channel="files"))


def _count(turn: Assignment, result: Imported) -> bool:
    """Give answers a slot of their HIT's allotments, or an open one that the budget covers.

    A file may come back under another name, which then stands in for its receiver. If that person
    answers too, they get any other slot, and failing that the place of a stand-in.
    """
    worker = turn.worker
    if not worker.is_welcome or turn.decision == Decision.REJECTED:
        return False
    project = budget.lock(worker.project_id)
    allotments = _allotments(turn)
    own = [each for each in allotments if each.receiver_id == worker.pk]
    is_displaced = any(
        not each.is_closed and each.assignments.filter(status=Status.SUBMITTED).exists()
        for each in own
    )
    usable = _usable(allotments, worker, may_stand_in=is_displaced or not own)
    turn.allotment = next((each for each in usable if slots.take_allotted(each.pk)), None)
    if turn.allotment or _take_open(turn, project):
        slots.fill(turn.hit_id)
    elif is_displaced and _replace_stand_in(turn):
        result.surplus += 1
    else:
        return False
    turn.status, turn.cost = Status.SUBMITTED, turn.reward
    turn.save(update_fields=["status", "cost", "allotment"])
    return True


def _usable(allotments: list[Allotment], worker: Worker, *, may_stand_in: bool) -> list[Allotment]:
    """List the worker's allotments, then those of a file they must have had, then the rest."""
    sent = [each for each in allotments if each.sent_at]
    own = [each for each in sent if each.receiver_id == worker.pk]
    # They may instead have had the file with no name, or one that has been taken back.
    if may_stand_in and all(each.receiver_id and not each.is_closed for each in sent):
        own += sent
    unnamed = [each for each in allotments if not each.receiver_id]
    return [*own, *sorted(unnamed, key=lambda each: (not each.sent_at, each.sent_at))]


def _take_open(turn: Assignment, project: Project | None) -> bool:
    available = budget.left(project) if project else None
    is_affordable = available is None or turn.reward <= available + turn.cost
    return is_affordable and slots.take_open(turn.hit_id)


def _replace_stand_in(turn: Assignment) -> bool:
    """Give `turn` the slot of unreviewed answers from someone who was not sent the HIT."""
    stand_ins = turn.hit.assignments.filter(
        status=Status.SUBMITTED, decision=Decision.PENDING, allotment__receiver__isnull=False
    ).exclude(worker__allotments__hit=turn.hit_id)
    # The project is already locked, so waiting for a worker could deadlock.
    unlocked = stand_ins.select_for_update(no_key=True, of=["self", "worker"], skip_locked=True)
    if stand_in := unlocked.select_related("worker").last():
        turn.allotment = stand_in.allotment
        Assignment.objects.filter(pk=stand_in.pk).update(status=Status.SURPLUS, cost=ZERO)
        HIT.objects.filter(pk=turn.hit_id).update(has_news=True)
    return bool(stand_in)


def _values(allotment: Allotment, rows: list[AnswerRow]) -> dict[Item, Value]:
    """Read the answers, and check them by the same forms as on the page."""
    items, kind = sql.items_of(allotment.hit), KINDS[allotment.hit.batch.kind]
    data: dict[str, str] = {}
    row_of: dict[int, int] = {}
    for row in rows:
        for (item, name), cell in row.answers.items():
            if name not in kind.form.typed_fields:
                continue  # such as a column for comments
            position = _whole_number(item)
            if not position or position > len(items):
                raise UserError(f"Row {row.number}: this HIT has items 1 to {len(items)} only.")
            if data.setdefault(f"{position}-{name}", cell) != cell:
                raise UserError(f"Row {row.number}: item {position} already has another answer.")
            row_of[position] = row.number

    forms = kind.forms([i for i in items if not i.is_page_only or i.position in row_of], data)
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
        raise UserError(" ".join(faults))
    return {form.item: form.cleaned_data for form in forms}


def _whole_number(text: str) -> int | None:
    """Read 3 or 3.0, as spreadsheets write it, but not 1,250, whose meaning cannot be known."""
    found = re.fullmatch(r"(\d{1,9})([.,]\d{1,2}|\.\d{4,})?", text, re.ASCII)
    return int(found[1]) if found else None


def _seconds(rows: list[AnswerRow]) -> int | None:
    return sum(_whole_number(row.seconds) or 0 for row in rows) or None
