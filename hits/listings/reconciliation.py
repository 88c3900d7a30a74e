"""Compares the platform's record with ours. It follows the platform, and names what it cannot."""

from collections.abc import Iterator
from decimal import Decimal

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from hits import leases, slots
from hits.amounts import ZERO
from hits.channels.base import Remote, Submission
from hits.models import Assignment, Listing, Payment, Worker
from hits.quality.review import enter_reward, leave_out

Status, Decision = Assignment.Status, Assignment.Decision

Pair = tuple[Assignment, Submission | None]


def pair_up(listing: Listing, submissions: list[Submission]) -> list[Pair]:
    """Match by worker as well as by id, since MTurk gives a returned id to the next worker."""
    ours = {
        (each.external_id, each.worker.external_id): each
        for each in listing.assignments.select_related("worker__project", "allotment", "listing")
    }
    erased = [key for key, each in ours.items() if each.worker.erased_at]
    nameless = {id_: ours.pop((id_, blank)) for id_, blank in erased}
    pairs: list[Pair] = []
    for theirs in submissions:
        if theirs.state == Remote.SCREENED_OUT:
            _record_screen_out(listing, theirs)
            theirs = theirs._replace(state=Remote.GONE)
        mine = ours.pop((theirs.id, theirs.worker), None) or nameless.pop(theirs.id, None)
        if mine := mine or _record_stray(listing, theirs):
            pairs.append((mine, theirs))
    return pairs + [(mine, None) for mine in ours.values()]


def follow(mine: Assignment, theirs: Submission) -> Assignment:
    """Take over what the platform knows of one assignment."""
    if _agree(mine, theirs):
        return mine
    with transaction.atomic():
        mine = leases.lock_worker(mine.worker).assignments.get(pk=mine.pk)
        if theirs.state == Remote.GONE:
            _revoke(mine)
        elif theirs.state != Remote.WORKING:
            _confirm(mine, theirs)
            _adopt_decision(mine, theirs.state)
        mine.save()
    return mine


def mismatches(mine: Assignment, theirs: Submission | None) -> Iterator[str]:
    who, state = f"{mine} of {mine.worker}", theirs.state if theirs else None
    if state in (None, Remote.WORKING, Remote.GONE):
        if mine.submitted_at and (state == Remote.GONE or mine.expires_at < timezone.now()):
            there = f"says it is {state}" if state else "has no such submission"
            remedy = " If the work is good, a bonus can pay for it." if state == Remote.GONE else ""
            yield f"{who} has answers here, but the platform {there}.{remedy}"
    elif not mine.submitted_at and state != Remote.REJECTED:
        yield f"{who} is {state} on the platform, but has no answers here."
    if state in (Remote.APPROVED, Remote.REJECTED) and mine.decision != state.value:
        yield f"{who} is {mine.decision} here, but {state} on the platform."
    if state and state != Remote.APPROVED and _reward(mine, Payment.Status.PAID):
        yield f"{who} is paid in the ledger, but {state} on the platform."


def _agree(mine: Assignment, theirs: Submission) -> bool:
    """Whether both records already agree, which spares most assignments a transaction."""
    match theirs.state:
        case Remote.WORKING:
            return True
        case Remote.GONE | Remote.SCREENED_OUT:
            return not mine.cost and mine.status not in (Status.LEASED, Status.SUBMITTED)
        case Remote.SUBMITTED:
            return mine.status in Assignment.HANDED_IN
        case Remote.APPROVED:
            return _reward(mine, Payment.Status.PAID)
        case Remote.REJECTED:
            return mine.decision == Decision.REJECTED and not mine.cost


def _reward(assignment: Assignment, status: Payment.Status) -> bool:
    return assignment.payments.filter(kind=Payment.Kind.REWARD, status=status).exists()


def _record_stray(listing: Listing, theirs: Submission) -> Assignment | None:
    """Record someone who submitted without a HIT, so that they are reviewed and accounted for."""
    if theirs.state not in (Remote.SUBMITTED, Remote.APPROVED):
        return None
    worker, _ = listing.batch.project.workers.get_or_create(
        channel=listing.channel, external_id=theirs.worker
    )
    hit_id = (theirs.allotment or listing.allotments.latest("pk")).hit_id
    known = {"listing": listing, "allotment": theirs.allotment, "external_id": theirs.id}
    return leases.begin(worker, hit_id, listing, status=Status.CLAIMED, **known)


@transaction.atomic
def _record_screen_out(listing: Listing, theirs: Submission) -> None:
    """Enter in the ledger what the platform has paid someone for failing the test."""
    key = f"{theirs.id} screened out"
    if not listing.screen_out_code or listing.assignments.filter(external_id=key).exists():
        return
    worker, _ = listing.batch.project.workers.get_or_create(
        channel=listing.channel, external_id=theirs.worker
    )
    turn = listing.assignments.create(
        worker=worker,
        hit_id=listing.allotments.latest("pk").hit_id,
        status=Status.SCREENED_OUT,
        decision=Decision.APPROVED,
        external_id=key,
        reward=listing.screen_out_reward,
        cost=listing.screen_out_cost,
        expires_at=timezone.now(),
    )
    enter_reward(turn)
    turn.payments.update(status=Payment.Status.PAID, paid_at=timezone.now())
    unused = Listing.objects.filter(pk=listing.pk, open_screen_outs__gt=0)
    unused.update(open_screen_outs=F("open_screen_outs") - 1)


def _unit_cost(mine: Assignment) -> Decimal:
    assert mine.listing
    return (mine.allotment or mine.listing.allotments.latest("pk")).unit_cost


def _revoke(mine: Assignment) -> None:
    """Free the slot and the money of a turn whose place the platform has given to someone else."""
    if mine.status == Status.LEASED:
        slots.put_back(mine.hit_id, mine.allotment_id)
    elif mine.status == Status.SUBMITTED:
        slots.reopen(mine, mine.allotment_id)
    mine.status = Status.UNCONFIRMED if mine.submitted_at else Status.RETURNED
    mine.cost = ZERO
    mine.payments.filter(kind=Payment.Kind.REWARD, status=Payment.Status.DUE).update(
        status=Payment.Status.CANCELLED
    )


def _confirm(mine: Assignment, theirs: Submission) -> None:
    """Take in a submission that the platform holds. It is paid for even if it does not count."""
    if mine.status in Assignment.HANDED_IN:
        return
    worker, mine.cost = mine.worker, _unit_cost(mine)
    has_slot = (
        mine.status == Status.LEASED
        or (mine.allotment_id and slots.take_allotted(mine.allotment_id))
        or slots.take_open(mine.hit_id)
    )
    other_turns = worker.assignments.filter(hit=mine.hit_id).exclude(pk=mine.pk)
    is_sound = (
        mine.submitted_at
        and not other_turns.filter(status__in=[Status.LEASED, *Assignment.HANDED_IN]).exists()
        and not worker.barred_hits.filter(pk=mine.hit_id).exists()
    )
    if has_slot and is_sound:
        mine.status = Status.SUBMITTED
        slots.fill(mine.hit_id)
        if worker.standing == Worker.Standing.EXCLUDED or mine.decision == Decision.REJECTED:
            leave_out(mine)
        return
    mine.status = Status.SURPLUS
    if has_slot:
        slots.put_back(mine.hit_id)


def _adopt_decision(mine: Assignment, state: Remote) -> None:
    """Adopt the platform's own decision, such as approval after a delay, where we have none."""
    if state == Remote.APPROVED:
        # With no cost, our rejection did get through, and has since been overturned there.
        if mine.decision == Decision.PENDING or not mine.cost:
            mine.decision = Decision.APPROVED
        mine.cost = mine.cost or _unit_cost(mine)
        unpaid = Payment.objects.exclude(status=Payment.Status.PAID)
        unpaid.filter(pk=enter_reward(mine).pk).update(
            status=Payment.Status.PAID, paid_at=timezone.now()
        )
    elif state == Remote.REJECTED and mine.decision != Decision.APPROVED:
        mine.decision, mine.cost = Decision.REJECTED, ZERO
        leave_out(mine)
        mine.payments.cancel_bonuses()
    elif state == Remote.REJECTED:
        mine.payments.filter(kind=Payment.Kind.REWARD, status=Payment.Status.DUE).update(
            status=Payment.Status.CANCELLED
        )
