"""What a campaign will take or has taken in time and money, and the words that say so."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypedDict

from django.db.models import Count, Q, Sum
from django.template.defaultfilters import pluralize

from errpara.campaigns.batches import foreseen_batch
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from hits.amounts import ZERO, fine_money, to_cents
from hits.kinds import KINDS
from hits.models import Assignment


@dataclass(frozen=True)
class Estimate:
    """People's work, and what it is for. The estimates of a campaign's parts add up."""

    seconds: float = 0
    rewards: Decimal = ZERO  # before a platform's fees
    words: int = 0  # of the source
    changes: int | None = None  # translations that change, in a study that changes any

    def __add__(self, other: "Estimate") -> "Estimate":
        changes = [each.changes for each in (self, other) if each.changes is not None]
        return Estimate(
            self.seconds + other.seconds,
            self.rewards + other.rewards,
            self.words + other.words,
            sum(changes) if changes else None,
        )


def total(parts: Iterable[Estimate]) -> Estimate:
    return sum(parts, Estimate())


def estimate_hits(
    campaign: Campaign,
    kind: str,
    *,
    items: float,
    per_hit: int,
    workers: int = 1,
    seconds_each: float | None = None,
    **needs: Any,
) -> Estimate:
    """For `workers` to answer each of `items`, at the kind's usual pace unless one is given.

    `needs` are those that `get_batch` takes.
    """
    if not (hits := math.ceil(items / per_hit)):
        return Estimate()
    seconds = items * (seconds_each or KINDS[kind].seconds_per_item)
    reward = foreseen_batch(campaign, kind, **needs).pay_for(round(seconds / hits))
    return Estimate(workers * seconds, workers * hits * reward)


class Account(TypedDict):
    """An estimate, a rehearsal or real work, as plain JSON."""

    hours: float
    cost: str
    source_words: int
    changed_translations: int | None
    cost_per_word: str | None
    cost_per_change: str | None
    summary: str


def account(work: Estimate, currency: str, opening: str) -> Account:
    """`opening` begins the summary. Its {time} and {cost} are filled in."""
    cost = work.rewards
    per_word, per_change = (cost / count if count else None for count in (work.words, work.changes))
    summary = opening.format(time=_duration(work.seconds), cost=fine_money(cost, currency))
    units = {"a source word": per_word, "a changed translation": per_change}
    if rates := [f"{fine_money(rate, currency)} {unit}" for unit, rate in units.items() if rate]:
        summary += f" That is {', or '.join(rates)}."
    return {
        "hours": round(work.seconds / 3600, 3),
        "cost": str(to_cents(cost)),
        "source_words": work.words,
        "changed_translations": work.changes,
        "cost_per_word": None if per_word is None else f"{per_word:.6f}",
        "cost_per_change": None if per_change is None else f"{per_change:.6f}",
        "summary": summary,
    }


def work_done(campaign: Campaign, *, spent: Decimal) -> dict[str, Any]:
    """The account of the answers so far, given what was `spent` with fees and tokens.

    Programs are neither timed nor paid, so their work counts as it would for people.
    """
    turns = Assignment.objects.filter(worker__project=campaign.project_id)
    is_simulated = Q(worker__is_simulated=True, status__in=Assignment.HANDED_IN)
    done, is_guessed = turns.earning() | turns.filter(is_simulated), Q(seconds=None)
    totals = done.aggregate(
        answered=Count("pk"),
        timed=Count("seconds"),
        simulated=Count("pk", filter=is_simulated),
        measured=Sum("seconds", default=0),
        guessed=Sum("hit__seconds", filter=is_guessed, default=0),
        unpaid=Sum("reward", filter=is_simulated, default=ZERO),
    )
    # The HITs of earlier releases have no guess of their own.
    unmeasured = done.filter(is_guessed, hit__seconds=None).order_by()
    by_kind = unmeasured.values_list("hit__batch__kind").annotate(Count("answers"))
    seconds = sum(KINDS[kind].seconds_per_item * count for kind, count in by_kind)
    work = Estimate(
        seconds + totals["measured"] + totals["guessed"],
        spent + totals["unpaid"],
        campaign.corpus.count_words(),
        study_of(campaign).guide.changed_translations(),
    )
    answered, timed, simulated = (totals[name] for name in ("answered", "timed", "simulated"))
    opening = _opening(answered, timed, simulated) if answered or spent else "Nothing was spent."
    counts = {"assignments": answered, "timed_assignments": timed, "simulated": bool(simulated)}
    return {**account(work, campaign.currency, opening), **counts}


def _opening(answered: int, timed: int, simulated: int) -> str:
    if simulated:
        return (
            "Simulated, so nobody was paid for it: people would have worked for about {time}, by "
            "the HITs’ guessed times, for {cost} before fees."
        )
    if not answered:
        return "Nobody has worked on it, and the cost is {cost}."
    basis = "as timed" if timed else "by the HITs’ guessed times"
    if 0 < timed < answered:
        basis = f"as timed in {timed:,} of {answered:,} assignments and guessed in the rest"
    return f"People worked for {{time}}, {basis}. The cost is {{cost}} with fees."


def _duration(seconds: float) -> str:
    if (minutes := math.ceil(seconds / 60)) < 90:
        return f"{minutes} minute{pluralize(minutes)}"
    return f"{seconds / 3600:,.{int(minutes < 600)}f} hours"
