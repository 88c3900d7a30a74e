"""A researcher's decisions on work and workers. Nothing else ever rejects or blocks."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from evaluation.errors import UserError
from hits import budget, leases, slots
from hits.amounts import ZERO
from hits.channels import CHANNELS, PLATFORMS
from hits.errors import OverBudget
from hits.models import Assignment, Listing, Payment, Project, Worker
from hits.models.people import new_token
from hits.quality import signals

Status, Decision, Standing = Assignment.Status, Assignment.Decision, Worker.Standing

APPROVALS_AT_ONCE = 2000


def approve(*, assignments: QuerySet[Assignment]) -> int:
    """Enter a reward in the ledger for each undecided assignment. Returns how many there were."""
    # A worker's turns go together. Late work goes singly, oldest first, as the budget may end.
    groups: defaultdict[tuple[Worker, int, int], list[int]] = defaultdict(list)
    for place, turn in enumerate(_undecided(assignments)):
        groups[turn.worker, place // APPROVALS_AT_ONCE, turn.pk * _is_late(turn)].append(turn.pk)
    count, unaffordable = 0, list[str]()
    for (worker, _, _), ids in groups.items():
        try:
            count += _approve(worker, ids)
        except OverBudget:
            unaffordable += map(str, ids)
    if unaffordable:
        raise OverBudget(
            f"Approved {count}. The budget does not cover the late assignments "
            f"{', '.join(unaffordable[:20])}, which had no slot. Raise it, or reject them."
        )
    return count


def unsuspicious(project: Project) -> QuerySet[Assignment]:
    """The waiting work that needs no closer look: it had a slot, and its worker has no flag."""
    waiting = Assignment.objects.undecided().filter(worker__project=project)
    signals.assess(set(waiting.values_list("hit", flat=True)))
    signals.check_raters(waiting)
    return waiting.filter(
        status__in=[Status.SUBMITTED, Status.OWN_WORDS],
        worker__flags="",
        worker__standing=Standing.ACTIVE,
    )


def reject(*, assignments: QuerySet[Assignment], feedback: str) -> int:
    """Refuse to pay for undecided work, take it out of the results and reopen its slot.

    Its bonuses are cancelled, as far as they are unpaid.
    """
    chosen, feedback = _undecided(assignments), feedback.strip()
    for channel in {CHANNELS[assignment.worker.channel] for assignment in chosen}:
        if len(feedback) not in (lengths := channel.feedback_lengths):
            raise UserError(
                f"{channel.title}: a rejection needs a message of {lengths[0]} to {lengths[-1]:,} "
                f"characters, and this one has {len(feedback)}."
            )
    return sum(_reject(assignment, feedback) for assignment in chosen)


@transaction.atomic
def give_bonus(
    *, assignments: QuerySet[Assignment], amount: Decimal, reason: str, order: str
) -> int:
    """Enter a bonus for each assignment, or none. Repeating an `order` adds nothing."""
    if amount <= 0 or not reason.strip():
        raise UserError("A bonus needs an amount above zero, and a reason.")
    chosen = Assignment.objects.open_to_bonus().filter(pk__in=assignments)
    # Or their work could be rejected between the choice and the bonus.
    workers = Worker.objects.filter(pk__in=chosen.values("worker")).order_by("pk")
    by_id = workers.select_for_update(no_key=True, of=["self"]).select_related("project").in_bulk()
    if erased := next((each for each in by_id.values() if each.erased_at), None):
        raise UserError(f"{erased} has been erased, so there is nobody to pay.")
    terms = {"kind": Payment.Kind.BONUS, "order": order}
    unpaid = chosen.exclude(pk__in=Payment.objects.filter(**terms).values("assignment"))
    bonuses, costs = [], defaultdict[Project, Decimal](Decimal)
    for pk, worker_id in unpaid.order_by("pk").values_list("pk", "worker"):
        worker = by_id[worker_id]
        fee, currency = CHANNELS[worker.channel].fee(amount), worker.project.currency
        costs[worker.project] += amount + fee
        own = {"amount": amount, "fee": fee, "currency": currency, "reason": reason.strip()}
        bonuses.append(Payment(assignment_id=pk, **terms, **own))
    for project in sorted(costs, key=lambda each: each.pk):
        budget.require(project, costs[project])
    request_sync(Listing.objects.filter(assignments__in=chosen))
    return len(Payment.objects.bulk_create(bonuses, batch_size=1000))


def set_standing(*, workers: Iterable[Worker], standing: Worker.Standing) -> None:
    """Block, exclude or readmit. Exclusion leaves pay alone: only a rejection withholds it."""
    for worker in workers:
        _set_standing(worker, standing)


@transaction.atomic
def erase(*, worker: Worker) -> None:
    """Forget who a worker is. Their answers and payments stay, under their pseudonym."""
    worker = leases.lock_worker(worker)
    unpaid = Payment.objects.filter(assignment__worker=worker, status__in=Payment.OUTSTANDING)
    undelivered = worker.assignments.filter(decision=Decision.REJECTED, cost__gt=0)
    if worker.assignments.undecided().filter(reward__gt=0) or unpaid or undelivered:
        raise UserError(f"{worker} may still be owed money. Review and pay their work first.")
    _end_leases(worker)
    worker.assignments.update(feedback="")
    Payment.objects.filter(assignment__worker=worker).update(reason="")
    worker.external_id = worker.note = worker.origin = ""
    worker.token, worker.erased_at = new_token(), timezone.now()
    worker.save()
    same_person = Q(carried_from=worker) | Q(pk=worker.carried_from_id)
    for other in Worker.objects.filter(same_person, erased_at=None):
        erase(worker=other)


def enter_reward(assignment: Assignment) -> Payment:
    """Enter an assignment's reward in the ledger, once, and return its line."""
    terms = _reward_terms(assignment)
    return assignment.payments.get_or_create(kind=Payment.Kind.REWARD, defaults=terms)[0]


def leave_out(assignment: Assignment) -> None:
    """Take counted answers out of the results. The caller holds the worker, and saves."""
    if assignment.status == Status.SUBMITTED:
        assignment.status = Status.EXCLUDED
        slots.reopen(assignment)


def request_sync(listings: QuerySet[Listing]) -> None:
    Listing.objects.filter(pk__in=listings).update(sync_due_at=timezone.now())


def _reward_terms(assignment: Assignment) -> dict[str, object]:
    return {
        "amount": assignment.reward,
        "fee": max(assignment.cost - assignment.reward, ZERO),
        "currency": assignment.worker.project.currency,
        "status": Payment.Status.HELD if _may_have_been_paid(assignment) else Payment.Status.DUE,
    }


def _may_have_been_paid(assignment: Assignment) -> bool:
    """Whether a restore may have forgotten its payment. A platform keeps a record of its own."""
    worker = assignment.worker
    if not (restored_at := worker.project.restored_at) or worker.channel in PLATFORMS:
        return False
    # A file of results may have been imported and paid in the time that was forgotten.
    offer = assignment.allotment or assignment.listing
    return (offer.created_at if offer else assignment.accepted_at) < restored_at


def _undecided(assignments: QuerySet[Assignment]) -> list[Assignment]:
    undecided = Assignment.objects.undecided().filter(pk__in=assignments)
    return list(undecided.select_related("worker").order_by("pk"))


def _still_undecided(worker: Worker, ids: list[int]) -> QuerySet[Assignment]:
    return leases.lock_worker(worker).assignments.undecided().filter(pk__in=ids).order_by("pk")


def _is_late(assignment: Assignment) -> bool:
    """Whether it came too late for any money to be set aside."""
    return bool(assignment.reward and not assignment.cost)


@transaction.atomic
def _approve(worker: Worker, ids: list[int]) -> int:
    turns = list(_still_undecided(worker, ids).select_related("allotment", "listing"))
    for turn in filter(_is_late, turns):
        turn.cost = turn.reward
        budget.require(turn.worker.project, turn.cost)
        turn.save(update_fields=["cost"])
    approved = Assignment.objects.filter(pk__in=[turn.pk for turn in turns])
    approved.update(decision=Decision.APPROVED)
    entered = set(approved.filter(payments__kind=Payment.Kind.REWARD).values_list("pk", flat=True))
    Payment.objects.bulk_create(
        Payment(assignment=turn, kind=Payment.Kind.REWARD, **_reward_terms(turn))
        for turn in turns
        if (turn.reward or turn.listing_id) and turn.pk not in entered
    )
    request_sync(Listing.objects.filter(pk__in={turn.listing_id for turn in turns}))
    return len(turns)


@transaction.atomic
def _reject(stale: Assignment, feedback: str) -> bool:
    if not (assignment := _still_undecided(stale.worker, [stale.pk]).first()):
        return False
    assignment.decision, assignment.feedback = Decision.REJECTED, feedback
    # A platform pays by itself unless it hears in time, so its money stays committed until then.
    if assignment.worker.channel not in PLATFORMS:
        assignment.cost = ZERO
    leave_out(assignment)
    assignment.save()
    assignment.payments.cancel_bonuses()
    request_sync(Listing.objects.filter(assignments=assignment))
    return True


@transaction.atomic
def _set_standing(worker: Worker, standing: Worker.Standing) -> None:
    worker = leases.lock_worker(worker)
    if (worker.standing, standing) == (Standing.EXCLUDED, Standing.BLOCKED):
        return  # exclusion is a block too
    worker.standing = standing
    if standing == Standing.ACTIVE and not worker.is_welcome:
        worker.test_percent = None  # readmission is another try at the test
    worker.save()
    if standing != Standing.ACTIVE:
        _end_leases(worker)
    turns = worker.assignments.exclude(decision=Decision.REJECTED)
    if standing == Standing.EXCLUDED:
        counted = turns.filter(status=Status.SUBMITTED)
        slots.reopen_each(list(counted.values_list("hit", flat=True)))
        counted.update(status=Status.EXCLUDED)
    else:
        left_out = turns.filter(status=Status.EXCLUDED)
        slots.fill_each_again(list(left_out.values_list("hit", flat=True)))
        left_out.update(status=Status.SUBMITTED)
    request_sync(Listing.objects.filter(batch__project=worker.project_id, is_withdrawn=False))


def _end_leases(worker: Worker) -> None:
    for held in worker.assignments.filter(status=Status.LEASED):
        leases.give_back(assignment=held)
    slots.close_allotments(worker.allotments.filter(open_slots__gt=0))
