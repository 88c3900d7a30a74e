"""What a worker has done, and what has become of their pay."""

from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import gettext_noop

from hits.kinds import KINDS
from hits.models import Assignment, Payment, Worker
from hits.money.payouts import Pay, pay_of

TURNS_SHOWN = 50
Decision = Assignment.Decision


class Turn:
    def __init__(self, assignment: Assignment) -> None:
        self.title = KINDS[assignment.hit.batch.kind].title
        self.submitted_at, self.feedback = assignment.submitted_at, assignment.feedback
        self.reward = assignment.reward
        payments = [p for p in assignment.payments.all() if p.status != Payment.Status.CANCELLED]
        self.bonuses = [each for each in payments if each.kind == Payment.Kind.BONUS]
        self.standing = _standing(assignment, [p for p in payments if p not in self.bonuses])


class Record(NamedTuple):
    pay: Pay
    turns: list[Turn]


def record_of(worker: Worker) -> Record:
    """The latest turns, and any earlier ones that were rejected or got a bonus."""
    turns = worker.assignments.reviewable().order_by("-submitted_at", "-pk")
    latest = list(turns.values_list("pk", flat=True)[:TURNS_SHOWN])
    is_shown = (
        Q(pk__in=latest) | Q(decision=Decision.REJECTED) | Q(payments__kind=Payment.Kind.BONUS)
    )
    shown = turns.filter(is_shown).distinct().select_related("hit__batch")
    turns_shown = [Turn(each) for each in shown.prefetch_related("payments")]
    return Record(pay_of(worker=worker), turns_shown)


def _standing(assignment: Assignment, rewards: list[Payment]) -> str:
    if assignment.decision == Decision.REJECTED:
        return gettext_noop("Rejected")
    if any(each.status == Payment.Status.PAID for each in rewards):
        return gettext_noop("Paid")
    if assignment.decision == Decision.APPROVED:
        return gettext_noop("Approved")
    if assignment.status == Assignment.Status.SURPLUS and not assignment.cost:
        return gettext_noop("Too late, so it may not be paid")
    return gettext_noop("Waiting for review")
