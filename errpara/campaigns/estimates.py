"""What a campaign takes in time and money, and the words in which its researcher is told."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from errpara.campaigns.batches import reward_for
from errpara.campaigns.models import Campaign
from hits.amounts import ZERO, money
from hits.kinds import KINDS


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
    campaign: Campaign, kind: str, *, items: float, per_hit: int, workers: int = 1, **needs: Any
) -> Estimate:
    """For `workers` to answer each of `items`. `needs` are those that `get_batch` takes."""
    seconds = items * KINDS[kind].seconds_per_item
    rewards = math.ceil(items / per_hit) * reward_for(campaign, kind, **needs)
    return Estimate(workers * seconds, workers * rewards)


def describe(estimate: Estimate, currency: str) -> str:
    minutes = math.ceil(estimate.seconds / 60)
    time = f"{minutes:,} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
    return f"That is about {time} of work, for {money(estimate.rewards, currency)} before fees."
