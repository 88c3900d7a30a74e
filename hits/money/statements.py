"""Whom an action concerns, and how much: what a researcher is shown before it is done."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import Count, F, Q, QuerySet, Sum
from django.template.defaultfilters import pluralize

from hits.amounts import ZERO, money, to_cents
from hits.channels import CHANNELS
from hits.models import HIT, Allotment, Assignment, Batch, Listing, Payment, Project, Worker
from hits.offers import open_in_files


class Line(NamedTuple):
    who: Worker | str
    what: str = ""
    amount: Decimal | None = None
    currency: str = ""

    def __str__(self) -> str:
        who, flags = str(self.who), ""
        if isinstance(self.who, Worker):
            who = f"{self.who.known_as} {who}".strip()
            flags = self.who.flags and f" (flagged: {self.who.flags})"
        amount = "" if self.amount is None else f"{money(self.amount, self.currency)} for "
        return f"{who}: {amount}{self.what}{flags}"


@dataclass
class Statement:
    lines: list[Line]
    # What must stay the same until it is confirmed, if not all that the lines say.
    subject: object = None

    @property
    def sums(self) -> dict[str, Decimal]:
        """The total in each currency."""
        sums: defaultdict[str, Decimal] = defaultdict(Decimal)
        for line in self.lines:
            if line.amount is not None:
                sums[line.currency] += line.amount
        return dict(sums)

    @property
    def total(self) -> str:
        return " and ".join(money(amount, currency) for currency, amount in self.sums.items())

    @property
    def digest(self) -> str:
        said = [*map(str, self.lines)] if self.subject is None else self.subject
        return hashlib.sha256(repr(said).encode()).hexdigest()


def of_workers(workers: QuerySet[Worker]) -> Statement:
    return Statement([Line(worker) for worker in workers.order_by("pk")])


def of_review(assignments: QuerySet[Assignment]) -> Statement:
    """What approving the undecided ones would owe, and rejecting them would withhold."""
    work = Assignment.objects.undecided().filter(pk__in=assignments)
    unpaid = Payment.objects.unpaid_bonuses().filter(assignment__in=work).order_by()
    bonuses = dict(unpaid.values_list("assignment__worker").annotate(Sum("amount")))
    fees = Sum(F("cost") - F("reward"), filter=Q(cost__gt=F("reward")), default=ZERO)
    lines = []
    for worker, count, rewards, fee in _by_worker(work, "worker", Sum("reward"), fees):
        what, bonus = counted(count, "assignment"), bonuses.get(worker.pk, ZERO)
        if bonus:
            what += f" and {money(bonus, worker.project.currency)} in bonuses"
        lines.append(_line(worker, what, rewards + bonus, fee))
    return Statement(lines)


def of_bonus(assignments: QuerySet[Assignment], amount: Decimal | None) -> Statement:
    """State what a bonus would cost or, until there is an `amount`, only who would get it."""
    work = Assignment.objects.open_to_bonus().filter(pk__in=assignments)
    lines = []
    for worker, count in _by_worker(work, "worker"):
        what = counted(count, "assignment")
        if amount is None:
            lines.append(Line(worker, what))
        else:
            fee = CHANNELS[worker.channel].fee(amount)
            lines.append(_line(worker, what, count * amount, count * fee))
    return Statement(lines)


def of_payments(payments: QuerySet[Payment]) -> Statement:
    sums = _by_worker(payments, "assignment__worker", Sum("amount"), Sum("fee"))
    return Statement([_line(worker, counted(n, "payment"), *rest) for worker, n, *rest in sums])


def of_allotments(allotments: QuerySet[Allotment]) -> Statement:
    """State the allotments' open slots, by whom they are kept for or else by listing.

    These fall as people work, which must not hold a withdrawal up.
    """
    sums = {"slots_left": Sum("open_slots"), "cost": Sum(F("open_slots") * F("unit_cost"))}
    kept = allotments.filter(receiver__isnull=False, open_slots__gt=0)
    lines = [
        _line(worker, f"{counted(slots, 'assignment')} awaited in a file", cost, ZERO)
        for worker, _, slots, cost in _by_worker(kept, "receiver", *sums.values())
    ]
    others = allotments.filter(receiver=None).order_by("listing").values_list("listing")
    for pk, slots, cost in others.annotate(**sums):
        batch = Batch.objects.select_related("project").get(listings=pk)
        what = counted(slots, "open assignment")
        lines.append(Line(f"{batch.title} HITs", what, to_cents(cost), batch.project.currency))
    return Statement(lines, subject=[str(line.who) for line in lines])


def of_withdrawal(project: Project, channel: str) -> Statement:
    listings = Listing.objects.filter(batch__project=project, channel=channel)
    offered = listings.exclude(state=Listing.State.STOPPED, is_withdrawn=True)
    statement = of_allotments(Allotment.objects.filter(listing__in=offered))
    in_hand = Assignment.objects.filter(listing__in=offered, status=Assignment.Status.LEASED)
    for worker, count in _by_worker(in_hand, "worker"):
        statement.lines.append(Line(worker, f"{counted(count, 'assignment')} in hand, to finish"))
    return statement


def of_open_work(project: Project) -> Statement:
    """State all the work that nobody has taken, or sent back in a file."""
    statement = of_allotments(open_in_files(project))
    hits = HIT.objects.filter(batch__project=project)
    if slots := hits.aggregate(sum=Sum("open_slots"))["sum"]:
        statement.lines.append(Line("Worker links", counted(slots, "open assignment")))
    return statement


def _by_worker(rows: QuerySet[Any], path: str, *sums: Any) -> Iterator[tuple[Any, ...]]:
    """Each worker at `path`, their number of rows, and these sums over them."""
    named = {f"sum_{number}": each for number, each in enumerate([Count("pk"), *sums])}
    totals = list(rows.order_by(path).values_list(path).annotate(**named))
    workers = Worker.objects.select_related("project").in_bulk([pk for pk, *_ in totals])
    return ((workers[pk], *rest) for pk, *rest in totals)


def _line(worker: Worker, what: str, amount: Decimal, fees: Decimal) -> Line:
    currency = worker.project.currency
    if to_cents(fees):
        what += f", plus {money(fees, currency)} in fees"
    return Line(worker, what, to_cents(amount), currency)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
