"""The ledger: what has been spent, and the sheets from which you pay workers yourself."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, Max, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from evaluation.errors import UserError
from hits import budget
from hits.amounts import ZERO, hourly, money, to_cents
from hits.channels import PLATFORMS
from hits.models import Assignment, Listing, Payment, Project, Worker
from hits.models.ledger import PaymentQuerySet
from hits.quality.review import request_sync

Status, Decision = Payment.Status, Assignment.Decision

SHEET_COLUMNS = ["worker", "name", "channel", "rewards", "bonuses", "total", "currency"]


class Pay(NamedTuple):
    """Rewards and bonuses, without fees. Each is in one of these sums."""

    waiting: Decimal  # for review
    owed: Decimal
    paid: Decimal

    @property
    def earned(self) -> Decimal:
        return self.waiting + self.owed + self.paid


class Spending(NamedTuple):
    earned: Decimal
    committed: Decimal
    paid: Decimal
    owed: Decimal
    waiting: Decimal
    hourly_pay: Decimal | None


def ledger(project: Project) -> PaymentQuerySet:
    return Payment.objects.filter(assignment__worker__project=project)


def pay_of(**whose: Any) -> Pay:
    """Add up the pay of the assignments that match `whose`. A bonus waits for its work's review."""
    work = Assignment.objects.filter(**whose)
    unreviewed = work.earning().undecided().aggregate(sum=Sum("reward", default=ZERO))["sum"]
    is_unpaid = Q(status__in=Payment.OUTSTANDING)
    is_waiting = Q(
        assignment__decision=Decision.PENDING, assignment__status__in=Assignment.HANDED_IN
    )
    sums = Payment.objects.filter(assignment__in=work).aggregate(
        waiting=Sum("amount", filter=is_unpaid & is_waiting, default=ZERO) + unreviewed,
        owed=Sum("amount", filter=is_unpaid & ~is_waiting, default=ZERO),
        paid=Sum("amount", filter=Q(status=Status.PAID), default=ZERO),
    )
    return Pay(**{name: to_cents(amount) for name, amount in sums.items()})


def spending(project: Project) -> Spending:
    """Add up a project's money. `committed` and `paid` include fees, and the rest do not."""
    pay = pay_of(worker__project=project)
    fees = ledger(project).filter(status=Status.PAID).aggregate(sum=Sum("fee", default=ZERO))["sum"]
    return Spending(
        earned=pay.earned,
        committed=to_cents(budget.committed(project.pk)),
        paid=to_cents(pay.paid + fees),
        owed=pay.owed,
        waiting=pay.waiting,
        hourly_pay=hourly_pay(Assignment.objects.earning().filter(worker__project=project)),
    )


def hourly_pay(work: QuerySet[Assignment]) -> Decimal | None:
    """Rewards and bonuses over the time from opening each HIT to submitting it."""
    timed = work.filter(seconds__isnull=False)
    totals = timed.aggregate(rewards=Sum("reward"), spent=Sum("seconds"))
    bonuses = _bonuses(timed).aggregate(sum=Sum("amount", default=ZERO))["sum"]
    return hourly(totals["rewards"] + bonuses, totals["spent"]) if totals["spent"] else None


def with_hourly_pay(workers: QuerySet[Worker]) -> QuerySet[Worker]:
    """Annotate each worker with the two sides of `hourly_pay`: timed_pay and timed_seconds."""
    timed = Assignment.objects.earning().filter(seconds__isnull=False)
    own = timed.filter(worker=OuterRef("pk"))
    bonuses = _bonuses(timed).filter(assignment__worker=OuterRef("pk"))
    return workers.annotate(
        timed_pay=budget.sum_of(own, F("reward")) + budget.sum_of(bonuses, F("amount")),
        timed_seconds=budget.sum_of(own, F("seconds")),
    )


def unsheeted(project: Project) -> QuerySet[Payment]:
    """Select the direct payments that are due and on no sheet.

    A bonus waits for its work's review, or a rejection would change a sheet that is printed.
    """
    due = ledger(project).filter(status=Status.DUE)
    due = due.exclude(assignment__decision=Decision.PENDING)
    return due.exclude(assignment__worker__channel__in=PLATFORMS)


def held(project: Project) -> QuerySet[Payment]:
    """Direct payments that a restore has put in doubt. They wait for `decide_held`."""
    return ledger(project).filter(status=Status.HELD)


def hold_outstanding(*, project: Project) -> int:
    direct = ledger(project).exclude(assignment__worker__channel__in=PLATFORMS)
    return direct.filter(status__in=Payment.OUTSTANDING).update(status=Status.HELD)


def decide_held(*, payments: QuerySet[Payment], were_paid: bool) -> int:
    """Record held payments as paid, or else as due, for a sheet that has only what is owed."""
    chosen = payments.filter(status=Status.HELD)
    live = chosen.exclude(assignment__worker__project__status=Project.Status.ARCHIVED)
    if were_paid:
        return live.update(status=Status.PAID, paid_at=timezone.now())
    return _owe_again(live, status=Status.DUE, sheet=None)


@transaction.atomic
def _owe_again(payments: QuerySet[Payment], **changes: Any) -> int:
    """Make payments unpaid again, but cancel the bonuses of work that has been rejected."""
    chosen = Payment.objects.filter(pk__in=list(payments.values_list("pk", flat=True)))
    count = chosen.update(**changes)
    return count - chosen.filter(assignment__decision=Decision.REJECTED).cancel_bonuses()


@transaction.atomic
def open_sheet(*, project: Project, expected: Decimal | None = None) -> int:
    """Put all that you owe directly on a new sheet, if it is `expected`. No payment is on two."""
    project.refuse_if_archive()
    project.lock()
    number: int = ledger(project).aggregate(last=Max("sheet", default=0))["last"] + 1
    if not unsheeted(project).update(status=Status.SENT, sheet=number):
        remedy = f"The last was sheet {number - 1}." if number > 1 else "Approve some work first."
        raise UserError(
            f"Nothing is waiting for a new payout sheet. {held_note(project) or remedy}"
        )
    if expected not in (None, total := sheet_total(project, number)):
        raise UserError(
            f"The total is now {money(total, project.currency)}, so nothing was done. Check it."
        )
    return number


def sheet_total(project: Project, number: int) -> Decimal:
    return to_cents(_on_sheet(project, number).aggregate(sum=Sum("amount", default=ZERO))["sum"])


def is_settled(project: Project, number: int) -> bool:
    return set(_on_sheet(project, number).values_list("status", flat=True)) == {Status.PAID}


def held_note(project: Project) -> str:
    if not (count := held(project).count()):
        return ""
    return f"Payments held since a restore: {count:,}. Say under Money whether you had paid them."


def sheet_rows(project: Project, number: int) -> Iterator[dict[str, Any]]:
    """A row for each worker. It names them, since you must know whom to pay."""
    payments = _on_sheet(project, number)
    if payments.filter(status=Status.HELD).exists():
        raise UserError(f"Sheet {number} may have been paid already. {held_note(project)}")
    return _rows(payments, project.currency)


def held_rows(project: Project) -> Iterator[dict[str, Any]]:
    """Give the held payments as a sheet's rows, to be compared with the sheets that were paid."""
    return _rows(held(project), project.currency)


def _rows(payments: QuerySet[Payment], currency: str) -> Iterator[dict[str, Any]]:
    worker = "assignment__worker__"
    totals = (
        payments.values_list(
            *(worker + name for name in ("pseudonym", "note", "external_id", "channel"))
        )
        .annotate(
            rewards=Sum("amount", filter=Q(kind=Payment.Kind.REWARD), default=ZERO),
            bonuses=Sum("amount", filter=Q(kind=Payment.Kind.BONUS), default=ZERO),
        )
        .order_by(worker + "pseudonym")
    )
    for pseudonym, note, external_id, channel, rewards, bonuses in totals:
        amounts = map(to_cents, (rewards, bonuses, rewards + bonuses))
        cells = [pseudonym, note or external_id, channel, *amounts, currency]
        yield dict(zip(SHEET_COLUMNS, cells, strict=True))


def on_sheet(project: Project, number: int, *, are_paid: bool) -> QuerySet[Payment]:
    statuses = [Status.PAID] if are_paid else [Status.SENT, Status.HELD]
    return _on_sheet(project, number).filter(status__in=statuses)


def settle_sheet(*, project: Project, number: int) -> int:
    """Record that you have paid everyone on a sheet."""
    unpaid = on_sheet(project, number, are_paid=False)
    return unpaid.update(status=Status.PAID, paid_at=timezone.now())


def unsettle_sheet(*, project: Project, number: int) -> int:
    """Take back `settle_sheet`."""
    return _owe_again(on_sheet(project, number, are_paid=True), status=Status.SENT, paid_at=None)


def cancel_bonuses(*, payments: QuerySet[Payment]) -> int:
    live = payments.exclude(assignment__worker__project__status=Project.Status.ARCHIVED)
    return Payment.objects.filter(pk__in=live).cancel_bonuses()


def unconfirmed_bonuses(payments: QuerySet[Payment]) -> QuerySet[Payment]:
    return payments.filter(kind=Payment.Kind.BONUS, status=Status.SENT, sheet=None)


def resend_bonuses(*, payments: QuerySet[Payment]) -> int:
    """Have unconfirmed bonuses sent again, once you have checked that they were not paid."""
    unsure = unconfirmed_bonuses(payments)
    request_sync(Listing.objects.filter(assignments__payments__in=unsure))
    return unsure.update(may_resend=True)


def _on_sheet(project: Project, number: int) -> QuerySet[Payment]:
    project.refuse_if_archive()
    payments = ledger(project).filter(sheet=number)
    if not payments.exists():
        raise UserError(f"{project} has no payout sheet {number}.")
    return payments.standing()


def _bonuses(work: QuerySet[Assignment]) -> QuerySet[Payment]:
    return Payment.objects.standing().filter(assignment__in=work, kind=Payment.Kind.BONUS)
