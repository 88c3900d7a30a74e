"""What publishing would cost, and what workers would make by the hour."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, ROUND_UP, Decimal
from statistics import fmean, median
from typing import NamedTuple
from urllib.parse import urlsplit

from django.db.models import Count, F, IntegerField
from django.db.models.functions import Coalesce
from django.template.defaultfilters import pluralize
from django.utils.text import capfirst

from evaluation.errors import UserError
from hits import budget, leases
from hits.amounts import CENT, ZERO, hourly, money
from hits.channels import CHANNELS, Channel, Platform
from hits.channels.base import FAIR_HOURLY_PAY, ScreenOuts
from hits.kinds import KINDS
from hits.models import Assignment, Batch, Project

TIMINGS_NEEDED = 5
LOOPBACK = {"localhost", "127.0.0.1", "::1"}
# A platform's listing has one reward. Pay rises there in steps of this ratio, so listings are few.
PAY_STEP = Decimal("1.25")


class Lot(NamedTuple):
    """The open slots of one HIT, with the pay, fee and guessed time of each."""

    hit: int
    slots: int
    pay: Decimal
    fee: Decimal
    seconds: float

    @property
    def total(self) -> Decimal:
        return self.slots * (self.pay + self.fee)


@dataclass(frozen=True)
class Line:
    """What would go into one listing."""

    batch: Batch
    channel: Channel
    reward: Decimal  # that of the listing. In files, where pay may differ, a full HIT's
    lots: list[Lot]
    pace: float | None  # the time that people took, over the guess
    is_listed: bool

    @property
    def assignments(self) -> int:
        return sum(lot.slots for lot in self.lots)

    @property
    def rewards(self) -> Decimal:
        return sum((lot.slots * lot.pay for lot in self.lots), ZERO)

    @property
    def fees(self) -> Decimal:
        return sum((lot.slots * lot.fee for lot in self.lots), ZERO)

    @property
    def screen_outs(self) -> ScreenOuts:
        return self.screen_outs_for(self.assignments)

    def screen_outs_for(self, places: int) -> ScreenOuts:
        """Work out the screen-outs to set aside, which happens once, when the listing is made."""
        is_new = places and not self.is_listed
        return self.channel.screen_outs(self.batch, places) if is_new else ScreenOuts()

    @property
    def total(self) -> Decimal:
        return self.rewards + self.fees + self.screen_outs.total

    @property
    def pay_range(self) -> str:
        pays, currency = [lot.pay for lot in self.lots], self.batch.project.currency
        return " to ".join(money(pay, currency) for pay in sorted({min(pays), max(pays)}))

    @property
    def is_timed(self) -> bool:
        return self.pace is not None

    @property
    def seconds(self) -> float:
        guesses, weights = [lot.seconds for lot in self.lots], [lot.slots for lot in self.lots]
        return (self.pace or 1) * fmean(guesses, weights)

    @property
    def minutes(self) -> int:
        """The whole minutes for a HIT: a guess rounded up, or the nearest to a measurement."""
        return max(round(self.seconds / 60) if self.is_timed else math.ceil(self.seconds / 60), 1)

    @property
    def duration(self) -> str:
        minutes = round(self._judged_seconds / 60, 1)
        return f"{minutes:g} minute{pluralize(minutes)}"

    @property
    def hourly_pay(self) -> Decimal:
        return hourly(self.rewards / self.assignments, self._judged_seconds)

    def reward_to_reach(self, hourly_pay: Decimal) -> Decimal:
        """What a full HIT would have to pay."""
        enough = hourly_pay * Decimal(self._judged_seconds) / 3600
        if self.rewards and self.batch.reward:
            enough *= self.batch.reward * self.assignments / self.rewards
        return enough.quantize(CENT, ROUND_UP)

    @property
    def _judged_seconds(self) -> float:
        """The time by which pay is judged: on a platform, the whole minutes that it is told."""
        return 60 * self.minutes if isinstance(self.channel, Platform) else self.seconds


@dataclass(frozen=True)
class Quote:
    project: Project
    channel: Channel
    site_url: str
    lines: list[Line]
    balance: Decimal | None = None
    budget_left: Decimal | None = None
    is_whole: bool = False  # not narrowed to a kind or a number of HITs

    @property
    def total(self) -> Decimal:
        return sum((line.total for line in self.lines), ZERO)

    @property
    def total_in_all(self) -> Decimal:
        """The most that may be accepted, for these HITs and later ones: what the cap has left."""
        if not (self.is_whole and self.lines) or self.budget_left is None:
            return self.total
        return max(self.budget_left.quantize(CENT, ROUND_DOWN), self.total)

    @property
    def covers_later_hits(self) -> bool:
        return self.total_in_all > self.total

    @property
    def goes_on_by_itself(self) -> bool:
        return self.covers_later_hits and isinstance(self.channel, Platform)

    @property
    def is_accepted(self) -> bool:
        """Whether it lies within a total that has been accepted before."""
        left = budget.left_of_order(self.project.pk, self.channel.name)
        return left is not None and self.total <= left

    def within(self, amount: Decimal) -> "Quote":
        """The HITs that `amount` covers, oldest first."""
        chosen = [replace(line, lots=[]) for line in self.lines]
        places = [0] * len(chosen)
        for lot, at in sorted((lot, at) for at, line in enumerate(self.lines) for lot in line.lots):
            before, after = map(chosen[at].screen_outs_for, (places[at], places[at] + lot.slots))
            if (cost := lot.total + after.total - before.total) <= amount:
                amount -= cost
                places[at] += lot.slots
                chosen[at].lots.append(lot)
        return replace(self, lines=[line for line in chosen if line.lots])

    def warnings(self) -> Iterator[str]:
        currency = self.project.currency
        floor = FAIR_HOURLY_PAY.get(currency)
        best_paid_first = sorted(self.lines, key=lambda line: -line.hourly_pay)
        for batch, line in {line.batch: line for line in best_paid_first}.items():
            if floor and line.hourly_pay < floor:
                yield (
                    f"{capfirst(batch.title)} HITs would pay "
                    f"{money(line.hourly_pay, currency)} an hour. That is below "
                    f"{money(floor, currency)}, {self.channel.pay_floor}. "
                    f"A reward of {money(line.reward_to_reach(floor), currency)} would reach it."
                )
        if not floor:
            yield f"No minimum is known in {currency}. Check the hourly pay yourself."
        if self.balance is not None and self.balance < self.total:
            yield f"Your account holds only {money(self.balance, currency)}."
        if self.budget_left is not None and self.budget_left < self.total:
            yield f"The budget has only {money(max(self.budget_left, ZERO), currency)} left."
        if isinstance(self.channel, Platform) and not self.site_url.startswith("https:"):
            yield f"{self.channel.title} needs an https address, and ERRPARA_PUBLIC_URL is not one."


def get_quote(
    *, project: Project, channel: str, site_url: str, kind: str = "", limit: int | None = None
) -> Quote:
    """Price the open slots of the oldest `limit` HITs of each kind, or of one. Changes nothing."""
    chosen = CHANNELS[channel]
    leases.expire_overdue()
    lines = open_lines(project, chosen, kind, limit)
    left, is_whole = budget.left(project), not (kind or limit)
    quote = Quote(project, chosen, site_url, lines, budget_left=left, is_whole=is_whole)
    if isinstance(chosen, Platform):
        _check_reachable(chosen, quote)
    balance = chosen.balance(project)
    chosen.check(list(dict.fromkeys(line.batch for line in lines)))
    return replace(quote, balance=balance)


def open_lines(
    project: Project, channel: Channel, kind: str = "", limit: int | None = None
) -> list[Line]:
    """The lines of a quote, worked out from the database alone."""
    batches = project.batches.filter(kind=kind) if kind else project.batches.all()
    if isinstance(channel, Platform):  # a marketplace cannot vouch for an expert
        batches = batches.exclude(level=Batch.Level.EXPERT)
    return [line for batch in batches.order_by("pk") for line in _lines(batch, channel, limit)]


def _check_reachable(platform: Platform, quote: Quote) -> None:
    site_url, cost = quote.site_url, money(quote.total, quote.project.currency)
    site_is_local, platform_is_local = (
        urlsplit(url).hostname in LOOPBACK for url in (site_url, platform.endpoint())
    )
    if not site_url or (site_is_local and not platform_is_local):
        raise UserError(
            f"This would cost {cost}, but workers on {platform.title} must be able to reach this "
            f"site. Set ERRPARA_PUBLIC_URL to its public https address. {platform.caution}".strip()
        )


def _lines(batch: Batch, channel: Channel, limit: int | None) -> list[Line]:
    hits = batch.hits.filter(open_slots__gt=0).order_by("pk").annotate(size=Count("items"))
    usual, is_platform = KINDS[batch.kind].seconds_per_item, isinstance(channel, Platform)
    by_reward = defaultdict(list)
    for pk, slots, seconds, size in hits.values_list("pk", "open_slots", "seconds", "size")[:limit]:
        pay = _pay_on(channel, batch, seconds) if is_platform else batch.pay_for(seconds)
        lot = Lot(pk, slots, pay, channel.fee(pay, slots), seconds or size * usual)
        by_reward[pay if is_platform else batch.reward].append(lot)
    if not by_reward:
        return []
    listings = batch.listings.filter(channel=channel.name, is_withdrawn=False)
    listed, pace = set(listings.values_list("reward", flat=True)), _pace(batch)
    return [
        Line(batch, channel, reward, lots, pace, reward in listed)
        for reward, lots in sorted(by_reward.items(), reverse=True)
    ]


def _pay_on(platform: Channel, batch: Batch, seconds: int | None) -> Decimal:
    """A HIT's pay on a platform: the lowest step, counted from a full HIT's, that is enough.

    That is its own pay, a full HIT's rate for its whole minutes, and more than failing the test.
    """
    least = batch.pay_for(seconds)
    if seconds and batch.seconds:
        least = max(least, batch.reward * math.ceil(seconds / 60) / math.ceil(batch.seconds / 60))
    if for_failing := platform.screen_outs(batch, places=1).reward:
        least = max(least, for_failing + CENT)
    if not (least and (step := batch.reward)):
        return least
    while step < least:
        step *= PAY_STEP
    while step / PAY_STEP >= least:
        step /= PAY_STEP
    return step.quantize(CENT, ROUND_UP)


def _pace(batch: Batch) -> float | None:
    """The median of the time taken over the time guessed, leaving out workers who rush."""
    done = Assignment.objects.earning().filter(
        hit__batch=batch, worker__flags="", seconds__isnull=False
    )
    usual = KINDS[batch.kind].seconds_per_item
    guess = Coalesce("hit__seconds", F("size") * usual, output_field=IntegerField())
    timed = done.annotate(size=Count("answers")).filter(size__gt=0)
    paces = [taken / guessed for taken, guessed in timed.values_list("seconds", guess)]
    return median(paces) if len(paces) >= TIMINGS_NEEDED else None
