"""The life of an assignment: leased, then submitted, returned or expired."""

from collections.abc import Iterable, Mapping
from copy import copy
from datetime import timedelta
from decimal import ROUND_DOWN, Decimal
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, Q, QuerySet
from django.utils import timezone

from hits import budget, slots
from hits.amounts import CENT, ZERO
from hits.fit import batches_fit_for, hits_fit_for, share_left, unspoilt
from hits.kinds import KINDS, Value
from hits.models import HIT, Answer, Assignment, Batch, Item, Listing, Project, Worker
from hits.names import selves

Status = Assignment.Status

# Money is drawn before the HIT is known, so for this many full HITs. A longer one waits its turn.
FULL_HITS_DRAWN = 2


def hits_open_to(worker: Worker) -> QuerySet[HIT]:
    """Those that a link worker could take now."""
    return _affordable(worker, budget.left(worker.project))


def count_open_to(worker: Worker) -> int:
    """How many they could do one after another, within their share and the budget."""
    available = budget.left(worker.project)
    hits = _affordable(worker, available).order_by()
    counts = list(hits.values_list("batch", "seconds").annotate(Count("pk")))
    batches = Batch.objects.in_bulk({batch for batch, _, _ in counts})
    shares = {pk: share_left(worker, batch) for pk, batch in batches.items()}
    offers = ((batches[batch].pay_for(seconds), batch, count) for batch, seconds, count in counts)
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
    """The assignment that a link worker holds, or else a lease on the next HIT open to them."""
    with transaction.atomic():
        worker = lock_worker(worker)
        lease = _accept_at_once(worker, _funded_batches(worker))
    return lease or _accept_in_turn(worker)


def accept_listed(
    *, worker: Worker, listing: Listing, external_id: str, finish_url: str
) -> Assignment | None:
    """A lease for someone whom a platform has admitted to any HIT of `listing`."""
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
    """Record a turn, with the minutes of `terms`, and its reward unless `fields` has another."""
    expires_at = timezone.now() + timedelta(minutes=terms.minutes)
    fields.setdefault("reward", terms.reward)
    return Assignment.objects.create(worker=worker, hit_id=hit_id, expires_at=expires_at, **fields)


@transaction.atomic
def submit(*, assignment: Assignment, values: Mapping[Item, Value]) -> Assignment:
    """Store a worker's answers, once. A second submission changes nothing.

    Answers that come after the lease has ended count if a slot and the money for it are free.
    Otherwise they are kept outside the results.
    """
    worker = lock_worker(assignment.worker)
    if stored := _submit_leased(worker, assignment, values):
        slots.fill(stored.hit_id)
        return stored
    # Each change to a worker's assignments takes that lock first, so this stays true.
    assignment = worker.assignments.get(pk=assignment.pk)
    if assignment.submitted_at:
        return assignment
    if _take_late_slot(assignment):
        assignment.status = Status.SUBMITTED
        slots.fill(assignment.hit_id)
    elif assignment.status != Status.SURPLUS:
        assignment.status = Status.UNCONFIRMED if assignment.listing_id else Status.SURPLUS
    if assignment.status == Status.SURPLUS and KINDS[assignment.hit.batch.kind].is_writing:
        # Words that do not count are still their author's, who must not judge them.
        HIT.objects.filter(pk=assignment.hit_id).update(has_news=True)
    _stop_clock(assignment)
    assignment.save()
    _store_answers(assignment, values)
    return assignment


def submit_and_accept(
    *, assignment: Assignment, values: Mapping[Item, Value]
) -> tuple[Assignment, Assignment | None]:
    """What `submit` and then `accept_next` return, in one transaction if nothing is in the way."""
    lease = None
    with transaction.atomic():
        worker = lock_worker(assignment.worker)
        if stored := _submit_leased(worker, assignment, values):
            batches = _funded_batches(worker)  # first, since the project is locked before a HIT
            slots.fill(stored.hit_id)
            lease = _accept_at_once(worker, batches)
    stored = stored or submit(assignment=assignment, values=values)
    return stored, lease or _accept_in_turn(worker)


@transaction.atomic
def give_back(*, assignment: Assignment) -> None:
    """One whose time ran out has no slot to give, but is no longer offered to be finished."""
    end_lease(assignment, Status.RETURNED)
    lapsed = Assignment.objects.filter(pk=assignment.pk, status=Status.EXPIRED)
    lapsed.update(status=Status.RETURNED)


@transaction.atomic
def leave_out_own_words(*, assignment: Assignment) -> None:
    """Give its slot to someone else. It keeps its pay, since the worker did as they were asked."""
    counted = lock_worker(assignment.worker).assignments.filter(status=Status.SUBMITTED)
    if counted.filter(pk=assignment.pk).update(status=Status.OWN_WORDS):
        slots.reopen(assignment)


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
    workers = Worker.objects.select_related("project").select_for_update(no_key=True, of=["self"])
    locked = workers.get(pk=worker.pk)
    locked.project.refuse_if_archive()
    return locked


def _funded_batches(worker: Worker) -> list[Batch]:
    """The batches that suit `worker`, if the budget surely covers a usual HIT of any of them."""
    batches = batches_fit_for(worker) if _is_admitted(worker) else []
    return batches if batches and budget.draw(worker.project, _drawn(worker, batches)) else []


def _drawn(worker: Worker, batches: list[Batch]) -> Decimal:
    return _link_cost(worker, FULL_HITS_DRAWN * max(batch.reward for batch in batches))


def _accept_at_once(worker: Worker, batches: list[Batch]) -> Assignment | None:
    """The usual case: the worker holds nothing, no lease is overdue, and a HIT is unlocked."""
    if not batches:
        return None
    is_in_the_way = Q(worker=worker) | Q(expires_at__lte=timezone.now())
    is_clear = ~Exists(Assignment.objects.filter(is_in_the_way, status=Status.LEASED))
    if not (hit := slots.lock_first(hits_fit_for(worker, batches).filter(is_clear))):
        return None
    hit.batch = next(batch for batch in batches if batch.pk == hit.batch_id)
    is_capped = worker.project.budget is not None
    if is_capped and _link_cost(worker, hit.reward) > _drawn(worker, batches):
        return None
    return _lease_by_link(worker, hit)


def _lease_by_link(worker: Worker, hit: HIT) -> Assignment | None:
    if not slots.take_open(hit.pk):
        return None
    return begin(worker, hit.pk, hit.batch, reward=hit.reward, cost=_link_cost(worker, hit.reward))


def _accept_in_turn(worker: Worker) -> Assignment | None:
    """Every other case: free what is overdue, add up the budget, and wait for locked HITs."""
    expire_overdue()
    with transaction.atomic():
        worker = lock_worker(worker)
        if held := worker.assignments.filter(status=Status.LEASED).first():
            return held
        available = budget.hold(worker.project_id)
        hits, lease = _affordable(worker, available).select_related("batch"), None
        while not lease and (hit := hits.first()):
            lease = _lease_by_link(worker, hit)
        if available is not None:
            budget.set_ceiling(worker.project_id, available - (lease.cost if lease else ZERO))
        return lease


def _submit_leased(
    worker: Worker, assignment: Assignment, values: Mapping[Item, Value]
) -> Assignment | None:
    """Store the answers if the lease still stands. The caller fills its slot."""
    stored = copy(assignment)
    stored.worker, stored.status = worker, Status.SUBMITTED
    _stop_clock(stored)
    leased = Assignment.objects.filter(pk=stored.pk, status=Status.LEASED, submitted_at=None)
    times = {"submitted_at": stored.submitted_at, "seconds": stored.seconds}
    if not leased.update(status=Status.SUBMITTED, **times):
        return None
    _store_answers(stored, values)
    return stored


def _stop_clock(assignment: Assignment) -> None:
    assignment.submitted_at = timezone.now()
    assignment.seconds = (assignment.submitted_at - assignment.accepted_at).total_seconds()


def _store_answers(assignment: Assignment, values: Mapping[Item, Value]) -> None:
    Answer.objects.bulk_create(
        Answer(assignment=assignment, item=item, value=value) for item, value in values.items()
    )


def _is_admitted(worker: Worker) -> bool:
    return worker.project.status == Project.Status.OPEN and worker.may_work


def _affordable(worker: Worker, available: Decimal | None) -> QuerySet[HIT]:
    if not _is_admitted(worker):
        return HIT.objects.none()
    batches = batches_fit_for(worker)
    hits = hits_fit_for(worker, batches).filter(open_slots__gt=0)
    if available is None or worker.is_simulated:
        return hits
    return hits.filter(paying_at_most(available, batches))


def paying_at_most(amount: Decimal, batches: Iterable[Batch]) -> Q:
    """Select the HITs that `amount` covers, by their seconds, since SQLite rounds money."""
    amount, covered = max(amount, ZERO).quantize(CENT, ROUND_DOWN), Q(pk__in=[])
    for batch in batches:
        if batch.reward and batch.seconds:
            covered |= Q(batch=batch, seconds__lte=int(amount * batch.seconds / batch.reward))
            if batch.reward <= amount:
                covered |= Q(batch=batch, seconds=None)
        elif batch.reward <= amount:
            covered |= Q(batch=batch)
    return covered


def _link_cost(worker: Worker, reward: Decimal) -> Decimal:
    return ZERO if worker.is_simulated else reward


def _take_late_slot(assignment: Assignment) -> bool:
    """A platform's worker gets theirs when the platform confirms the submission."""
    worker = assignment.worker
    if assignment.listing_id or not worker.is_welcome:
        return False
    if not unspoilt(HIT.objects.filter(pk=assignment.hit_id), selves(worker)).exists():
        return False
    cost, available = _link_cost(worker, assignment.reward), budget.hold(worker.project_id)
    if (available is None or cost <= available) and slots.take_open(assignment.hit_id):
        assignment.cost = cost
        return True
    return False
