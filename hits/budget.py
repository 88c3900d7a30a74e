"""The budget cap. Money is committed when a slot is leased or allotted, not when it is paid.

Adding it all up takes longer as a campaign grows, so link workers' leases are counted against the
project's ceiling, which is never below that sum. Any other spending drops the ceiling, and only
the sum itself ever refuses anyone.
"""

from decimal import Decimal
from typing import Any

from django.db.models import DecimalField, F, Func, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from hits.amounts import CENT, ZERO, money
from hits.errors import OverBudget
from hits.models import Allotment, Assignment, Listing, Payment, Project, StandingOrder

PRECISION = Decimal("0.00001")


def committed(project_id: int, channel: str = "") -> Decimal:
    """All that has been spent or promised, with fees. With a `channel`, in its listings alone."""
    assignments = Assignment.objects.filter(worker__project=project_id)
    listings = Listing.objects.filter(batch__project=project_id)
    bonuses = Payment.objects.standing().filter(
        assignment__worker__project=project_id, kind=Payment.Kind.BONUS
    )
    if channel:
        listings = listings.filter(channel=channel)
        assignments = assignments.filter(listing__in=listings)
    # One statement sees one snapshot, in which no slot is halfway between two of these.
    total = (
        sum_of(assignments, F("cost"))
        + sum_of(Allotment.objects.filter(listing__in=listings), F("open_slots") * F("unit_cost"))
        + sum_of(listings, F("open_screen_outs") * F("screen_out_cost"))
    )
    if not channel:
        total += sum_of(bonuses, F("amount") + F("fee")) + F("expenses")
    amount: Decimal = Project.objects.filter(pk=project_id).values_list(total, flat=True).get()
    return amount.quantize(PRECISION)  # SQLite adds in floating point


def left(project: Project) -> Decimal | None:
    return None if project.budget is None else project.budget - committed(project.pk)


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


def add_expense(project_id: int, amount: Decimal) -> None:
    """Count money that has been spent on something other than workers."""
    Project.objects.filter(pk=project_id).update(expenses=F("expenses") + amount, ceiling=None)


def lock(project_id: int) -> Project | None:
    """Keep everyone else from spending until this transaction ends, if there is a cap."""
    capped = Project.objects.filter(Q(budget__isnull=False) | Q(ceiling__isnull=False))
    project = capped.filter(pk=project_id).select_for_update(no_key=True).first()
    if project and project.ceiling is not None:
        Project.objects.filter(pk=project_id).update(ceiling=None)
    return project


def hold(project_id: int) -> Decimal | None:
    """Lock the budget, and add up what is left of it."""
    return left(project) if (project := lock(project_id)) else None


def draw(project: Project, amount: Decimal) -> bool:
    """Whether `amount` more surely fits under the cap. If so it is counted; if not, ask `hold`."""
    if project.budget is None and project.ceiling is None:
        return True
    roomy = Project.objects.filter(pk=project.pk, ceiling__lte=F("budget") - amount)
    return bool(roomy.update(ceiling=F("ceiling") + amount))


def set_ceiling(project_id: int, available: Decimal) -> None:
    """Let leases draw half of what is `available`. The caller holds the budget.

    The sum is thus taken again, ever more often, on the way to the cap, and no error can last.
    """
    # A platform can commit money without asking, so a published project has no ceiling.
    if available > 0 and not Listing.objects.filter(batch__project=project_id).exists():
        Project.objects.filter(pk=project_id).update(ceiling=F("budget") - available / 2)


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
