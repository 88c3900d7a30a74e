"""The life of an assignment: leased, then submitted, returned or expired."""

from collections.abc import Iterable, Mapping
from copy import copy
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Func, QuerySet
from django.utils import timezone

from hits import budget, slots, sql
from hits.amounts import ZERO
from hits.fit import batches_fit_for, fills_evenly, fit_for, hits_fit_for, share_left, unspoilt
from hits.kinds import KINDS, Value
from hits.models import HIT, Assignment, Batch, Item, Listing, Project, Worker
from hits.names import selves

Status = Assignment.Status

# Money is drawn before the HIT is known, so for this many full HITs. For more, it is added up.
FULL_HITS_DRAWN = 2


class Funds(NamedTuple):
    """The batches open to a link worker, and the money that is surely there for their next HIT."""

    batches: list[Batch]
    drawn: Decimal | None  # None if there is no cap


def count_open_to(worker: Worker) -> int:
    """Count the HITs that a link worker could do in a row, within their share and the budget."""
    available, batches = budget.left(worker.project), _batches_open_to(worker)
    hits = hits_fit_for(worker, batches).filter(open_slots__gt=0).order_by()
    if available is not None and not worker.is_simulated:
        hits = hits.filter(paying_at_most(available, batches))
    counts = list(hits.values_list("batch", "seconds").annotate(Count("pk")))
    by_id = {batch.pk: batch for batch in batches}
    shares = {pk: share_left(worker, by_id[pk]) for pk in {batch for batch, _, _ in counts}}
    offers = ((by_id[batch].pay_for(seconds), batch, count) for batch, seconds, count in counts)
    total = 0
    for reward, batch, count in sorted(offers):
        if available is not None and reward:
            count = min(count, int(max(available, ZERO) / reward))
        if (share := shares[batch]) is not None:
            count = min(count, share)
            shares[batch] = share - count
        if available is not None:
            available -= count * reward
        total += count
    return total


def accept_next(*, worker: Worker) -> Assignment | None:
    """Return the lease that a link worker holds, or else lease them the next HIT open to them."""
    expire_overdue()
    with transaction.atomic():
        worker = lock_worker(worker)
        if held := worker.assignments.filter(status=Status.LEASED).first():
            return held
        funds = _draw_funds(worker)
        return funds and _lease_next(worker, funds, may_wait=True)


def accept_listed(
    *, worker: Worker, listing: Listing, external_id: str, finish_url: str
) -> Assignment | None:
    """Lease a HIT of `listing` to someone whom its platform has admitted."""
    expire_overdue()
    with transaction.atomic():
        worker = lock_worker(worker)
        if held := worker.assignments.filter(listing=listing, external_id=external_id).first():
            return held
        budget.lock(worker.project_id)
        fit = hits_fit_for(worker).filter(batch=listing.batch_id)
        known = {"listing": listing, "external_id": external_id, "finish_url": finish_url}
        order = ["-open_slots", "pk"] if listing.batch.hits_per_worker else ["pk"]
        while (
            lot := listing.allotments.filter(hit__in=fit, open_slots__gt=0).order_by(*order).first()
        ):
            if slots.take_allotted(lot.pk):
                return begin(
                    worker, lot.hit_id, listing, cost=lot.unit_cost, allotment=lot, **known
                )
        spare, cost = spare_hits(listing, fit), listing.allotments.latest("pk").unit_cost
        while hit := spare.first():
            if slots.take_open(hit.pk):
                return begin(worker, hit.pk, listing, cost=cost, **known)
    return None


def spare_hits(listing: Listing, among: QuerySet[HIT]) -> QuerySet[HIT]:
    """The open HITs that a place of `listing` could go to, if the money covers one more.

    A rejection reopens a place on the platform, while its slot goes back to everyone.
    """
    available = budget.left_for(listing.batch.project, listing.channel)
    if available is not None and available < listing.allotments.latest("pk").unit_cost:
        return among.none()
    return among.filter(paying_at_most(listing.reward, [listing.batch]), open_slots__gt=0)


def begin(worker: Worker, hit_id: int, terms: Batch | Listing, **fields: Any) -> Assignment:
    """Record a turn, with the minutes and the reward of `terms` unless `fields` has others."""
    expires_at = timezone.now() + timedelta(minutes=fields.pop("minutes", terms.minutes))
    fields.setdefault("reward", terms.reward)
    return sql.add_turn(Assignment(worker=worker, hit_id=hit_id, expires_at=expires_at, **fields))


@transaction.atomic
def submit(
    *, assignment: Assignment, values: Mapping[Item, Value], lease_next: bool = False
) -> Assignment:
    """Store a worker's answers, once. A second submission changes nothing.

    Answers that come after the lease has ended count if a slot and the money for it are free.
    Otherwise they are kept outside the results.

    With `lease_next`, the same transaction sets the result's `next_lease` if nothing is in the way.
    """
    worker, now = lock_worker(assignment.worker), timezone.now()
    seconds = (now - assignment.accepted_at).total_seconds()
    if sql.hand_in(assignment, now, seconds):
        stored = copy(assignment)
        stored.worker, stored.status = worker, Status.SUBMITTED
        stored.submitted_at, stored.seconds = now, seconds
    else:
        row = worker.assignments.filter(pk=assignment.pk, submitted_at=None)
        is_first = row.update(submitted_at=now, seconds=seconds)
        # Each change to a worker's assignments takes that lock first, so this stays true.
        stored = worker.assignments.get(pk=assignment.pk)
        if not is_first:
            return stored
        _place_late(stored)
    sql.add_answers(stored, values)
    if stored.status == Status.SUBMITTED:
        funds = _draw_funds(worker) if lease_next else None  # the project is locked before a HIT
        slots.fill(stored.hit_id)
        stored.next_lease = funds and _lease_next(worker, funds, may_wait=False)
    return stored


@transaction.atomic
def give_back(*, assignment: Assignment) -> None:
    """Return a HIT. If its time ran out it has no slot, and only stops being offered to finish."""
    end_lease(assignment, Status.RETURNED)
    lapsed = Assignment.objects.filter(pk=assignment.pk, status=Status.EXPIRED)
    lapsed.update(status=Status.RETURNED)


@transaction.atomic
def leave_out_own_words(*, assignment: Assignment) -> None:
    """Give its slot to someone else. It keeps its pay, since the worker did as they were asked."""
    counted = lock_worker(assignment.worker).assignments.filter(status=Status.SUBMITTED)
    if counted.filter(pk=assignment.pk).update(status=Status.OWN_WORDS):
        slots.reopen(assignment)


def announce_surplus(hit: HIT) -> None:
    """Have the study read words that do not count, since their author must not judge them."""
    if KINDS[hit.batch.kind].is_writing:
        HIT.objects.filter(pk=hit.pk).update(has_news=True)


def expire_overdue() -> None:
    """Free the slots of those who walked away. Whoever looks for work does this first."""
    overdue = Assignment.objects.filter(status=Status.LEASED, expires_at__lte=timezone.now())
    for assignment in overdue.select_related("worker"):
        end_lease(assignment, Status.EXPIRED)


@transaction.atomic
def end_lease(assignment: Assignment, status: Status) -> None:
    leased = lock_worker(assignment.worker).assignments.filter(status=Status.LEASED)
    if leased.filter(pk=assignment.pk).update(status=status, cost=ZERO):
        slots.put_back(assignment.hit_id, assignment.allotment_id)


def lock_worker(worker: Worker) -> Worker:
    """Wait for whatever else is being done to this worker, and return them as they then are."""
    locked = sql.lock_worker(worker.pk)
    locked.project.refuse_if_archive()
    return locked


def _batches_open_to(worker: Worker) -> list[Batch]:
    is_admitted = worker.project.status == Project.Status.OPEN and worker.may_work
    return batches_fit_for(worker) if is_admitted else []


def _draw_funds(worker: Worker) -> Funds | None:
    """Count a usual HIT against the budget's ceiling, if it fits. This locks a capped project."""
    if not (batches := _batches_open_to(worker)):
        return None
    usual = _link_cost(worker, FULL_HITS_DRAWN * max(batch.reward for batch in batches))
    if budget.draw(worker.project, usual):
        return Funds(batches, usual if worker.project.may_be_capped else None)
    return Funds(batches, ZERO if budget.lock(worker.project_id) else None)


def _lease_next(worker: Worker, funds: Funds, *, may_wait: bool) -> Assignment | None:
    """Lease the first HIT that suits `worker` and that the budget covers.

    A caller that holds a HIT may not wait for another, since that could deadlock. It also gets
    nothing while the worker holds a lease or any is overdue, which only `accept_next` deals with.
    """
    batches = {batch.pk: batch for batch in funds.batches}

    def lock_first(condition: str, *, wait: bool) -> HIT | None:
        busy, evenly = 0 if may_wait else worker.pk, fills_evenly(funds.batches)
        if hit := sql.lock_first(condition, evenly=evenly, wait=wait, unless_busy=busy):
            hit.batch = batches[hit.batch_id]
        return hit

    fit = fit_for(worker, funds.batches)
    if not (hit := lock_first(fit, wait=False) or (may_wait and lock_first(fit, wait=True))):
        return None
    if funds.drawn is not None and _link_cost(worker, hit.reward) > funds.drawn:
        available = budget.hold(worker.project_id)
        if available is not None:
            covered = sql.paying_at_most(available, funds.batches)
            if not (hit := lock_first(f"{fit} AND {covered}", wait=False)):
                return None
            budget.set_ceiling(worker.project_id, available - hit.reward)
    if not slots.take_open(hit.pk):
        return None
    minutes, cost = hit.batch.minutes_for(hit.seconds), _link_cost(worker, hit.reward)
    return begin(worker, hit.pk, hit.batch, minutes=minutes, reward=hit.reward, cost=cost)


def paying_at_most(amount: Decimal, batches: Iterable[Batch]) -> Func:
    """Make a filter for the HITs that `amount` covers."""
    return sql.matching(sql.paying_at_most(amount, batches))


def _link_cost(worker: Worker, reward: Decimal) -> Decimal:
    return ZERO if worker.is_simulated else reward


def _place_late(assignment: Assignment) -> None:
    """Save the status of answers that came with no lease. The caller fills any slot."""
    if _take_late_slot(assignment):
        assignment.status = Status.SUBMITTED
    elif assignment.status != Status.SURPLUS:
        assignment.status = Status.UNCONFIRMED if assignment.listing_id else Status.SURPLUS
    if assignment.status == Status.SURPLUS:
        announce_surplus(assignment.hit)
    assignment.save(update_fields=["status", "cost"])


def _take_late_slot(assignment: Assignment) -> bool:
    """Take an open slot if the budget covers it. A platform's worker gets theirs once confirmed."""
    worker = assignment.worker
    if assignment.listing_id or not worker.is_welcome:
        return False
    if not sql.meets(assignment.hit_id, unspoilt([assignment.hit.batch], selves(worker))):
        return False
    cost, available = _link_cost(worker, assignment.reward), budget.hold(worker.project_id)
    if (available is None or cost <= available) and slots.take_open(assignment.hit_id):
        assignment.cost = cost
        return True
    return False
