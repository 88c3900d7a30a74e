"""The budget cap. Money is committed when a slot is leased or allotted, not when it is paid.

Adding it all up takes longer as a campaign grows, so link workers' leases are counted against the
project's ceiling, which is never below that sum. Any other spending drops the ceiling, and only
the sum itself ever refuses anyone.

A follower spends its lead's budget, so the cap, the ceiling and the lock are the lead's.
"""

from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import BigIntegerField, DecimalField, F, Func, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from hits import sql
from hits.amounts import CENT, ZERO, money
from hits.errors import OverBudget
from hits.models import Allotment, Assignment, Listing, Payment, Project, StandingOrder

PRECISION = Decimal("0.00001")


def committed(project_id: int, channel: str = "") -> Decimal:
    """All that has been spent or promised, with fees. With a `channel`, in its listings alone."""
    amounts = Project.objects.filter(pk=project_id).values_list(_total(channel), flat=True)
    amount: Decimal = amounts.get()
    return amount.quantize(PRECISION)  # SQLite adds in floating point


def left(project: Project) -> Decimal | None:
    """What the cap still covers, after all that a lead and its followers have committed."""
    if (cap := project.cap) is None:
        return None
    rows = list(project.family().values_list("status", _total()))
    # An archive's money was spent elsewhere, so it takes nothing from its followers.
    amounts = [
        amount for status, amount in rows if status != Project.Status.ARCHIVED or len(rows) == 1
    ]
    return cap - sum(amounts, ZERO).quantize(PRECISION)


def _total(channel: str = "") -> Any:
    """An expression for what a project has committed."""
    assignments = Assignment.objects.filter(worker__project=OuterRef("pk"))
    listings = Listing.objects.filter(batch__project=OuterRef("pk"))
    allotments = Allotment.objects.filter(listing__batch__project=OuterRef("pk"))
    bonuses = Payment.objects.standing().filter(
        assignment__worker__project=OuterRef("pk"), kind=Payment.Kind.BONUS
    )
    if channel:
        listings = listings.filter(channel=channel)
        assignments = assignments.filter(listing__channel=channel)
        allotments = allotments.filter(listing__channel=channel)
    # One statement sees one snapshot, in which no slot is halfway between two of these.
    total = (
        sum_of(assignments, F("cost"))
        + sum_of(allotments, F("open_slots") * F("unit_cost"))
        + sum_of(listings, F("open_screen_outs") * F("screen_out_cost"))
    )
    return total if channel else total + sum_of(bonuses, F("amount") + F("fee")) + F("expenses")


def is_overrun(project: Project) -> bool:
    """Whether more is committed than the cap allows, as when it has been lowered."""
    return (left(project) or ZERO) <= -CENT


def left_of_order(project_id: int, channel: str) -> Decimal | None:
    """What is left of the total that was accepted for a channel, if one was."""
    order = StandingOrder.objects.filter(project=project_id, channel=channel).first()
    return order.limit - committed(project_id, channel) if order else None


def left_for(project: Project, channel: str) -> Decimal | None:
    """What both the cap and any total that was accepted for a channel still cover."""
    limits = left(project), left_of_order(project.pk, channel)
    return min((amount for amount in limits if amount is not None), default=None)


@transaction.atomic
def add_expense(project_id: int, amount: Decimal) -> None:
    """Count money that has been spent on something other than workers."""
    Project.objects.filter(pk=project_id).update(expenses=F("expenses") + amount)
    _head_of(project_id).update(ceiling=None)


def lock(project_id: int) -> Project | None:
    """Keep everyone else from spending until this transaction ends, if there is a cap."""
    project = sql.lock_budget(project_id)
    if project and project.ceiling is not None:
        Project.objects.filter(pk=project.pk).update(ceiling=None)
    return project


def hold(project_id: int) -> Decimal | None:
    """Lock the budget, and add up what is left of it."""
    return left(project) if (project := lock(project_id)) else None


def draw(project: Project, amount: Decimal) -> bool:
    """Whether `amount` more surely fits under the cap. If so it is counted; if not, ask `hold`."""
    if not project.may_be_capped and project.ceiling is None:
        return True
    return sql.raise_ceiling(project.head_id, amount)


def set_ceiling(project_id: int, available: Decimal) -> None:
    """Let leases draw half of what is `available`. The caller holds the budget.

    The sum is thus taken again, ever more often, on the way to the cap, and no error can last.
    """
    # A platform can commit money without asking, so a published project has no ceiling.
    head = _head_of(project_id)
    listings = Listing.objects.filter(Q(batch__project__in=head) | Q(batch__project__lead__in=head))
    if available > 0 and not listings.exists():
        head.update(ceiling=F("budget") - available / 2)


def _head_of(project_id: int) -> QuerySet[Project]:
    """Select the project that holds this one's budget."""
    head = Coalesce(F("lead_id"), F("pk"), output_field=BigIntegerField())
    own = Project.objects.filter(pk=project_id)
    return Project.objects.filter(pk=Subquery(own.values_list(head)))


def require(project: Project, amount: Decimal) -> None:
    """Refuse to commit `amount` more than the cap allows. Call it in the committing transaction."""
    available = hold(project.pk)
    if available is not None and amount > max(available, ZERO):
        raise OverBudget(
            f"This costs {money(amount, project.currency)}, but the budget has "
            f"{money(max(available, ZERO), project.currency)} left. Raise it, or ask for less."
        )


def sum_of(rows: QuerySet[Any], value: Any) -> Any:
    """A subquery that adds up `value` over `rows`."""
    amount: DecimalField[Any, Any] = DecimalField(max_digits=20, decimal_places=5)
    total = rows.order_by().values(total=Func(value, function="SUM", output_field=amount))
    return Coalesce(Subquery(total), ZERO, output_field=amount)
