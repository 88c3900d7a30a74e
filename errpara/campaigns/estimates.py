"""What a campaign will take or has taken in time and money, and the words that say so."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import TypedDict

from django.template.defaultfilters import pluralize

from hits.amounts import ZERO, fine_money, to_cents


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
    """Put `work` in figures and words. The {time} and {cost} of `opening` are filled in."""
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


def foreseen(work: Estimate) -> str:
    """The opening of an account of work that is still to come."""
    if work.seconds:
        return "People will work for about {time}, for {cost} before fees."
    return "It needs no work by people."


def _duration(seconds: float) -> str:
    if (minutes := math.ceil(seconds / 60)) < 90:
        return f"{minutes} minute{pluralize(minutes)}"
    return f"{seconds / 3600:,.{int(minutes < 600)}f} hours"
