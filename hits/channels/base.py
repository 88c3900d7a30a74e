"""What every channel does. The defaults are those of a channel with no platform behind it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import ClassVar, NamedTuple

from django.utils.translation import gettext

from hits import budget
from hits.amounts import ZERO
from hits.errors import TurnedAway
from hits.models import Allotment, Assignment, Batch, Listing, Payment, Project

# Prolific's floor for an hour's work, which also serves as the yardstick elsewhere.
FAIR_HOURLY_PAY = {"USD": Decimal(8), "GBP": Decimal(6)}
# A platform judges pay by the time that people really take, which may be longer than our guess.
PAY_MARGIN = Decimal("1.5")


def generous_hourly_pay(currency: str) -> Decimal:
    return PAY_MARGIN * FAIR_HOURLY_PAY.get(currency, FAIR_HOURLY_PAY["USD"])


def wanted_state(listing: Listing) -> Listing.State:
    """The state that a listing is to be brought to. Unless that is live, it hands out no work."""
    project = listing.batch.project
    if listing.is_withdrawn or project.status == Project.Status.FINISHED:
        return Listing.State.STOPPED
    is_hiring = project.status == Project.Status.OPEN and not budget.is_overrun(project)
    return Listing.State.LIVE if is_hiring else Listing.State.PAUSED


def require_live(listing: Listing) -> None:
    """Turn away someone whom a platform has sent before it heard of a pause or a withdrawal."""
    if wanted_state(listing) != Listing.State.LIVE:
        raise TurnedAway(gettext("This study is not open right now. Please come back later."))


# What a platform's id looks like. Nothing else from an address goes into a request to its API.
ID = re.compile(r"[\w-]{1,64}", re.ASCII)


class Remote(StrEnum):
    """An assignment as its platform sees it."""

    WORKING = "in progress"
    GONE = "returned or timed out"
    SCREENED_OUT = "screened out"
    SUBMITTED = "awaiting review"
    APPROVED = "approved"
    REJECTED = "rejected"


class Submission(NamedTuple):
    id: str
    worker: str
    state: Remote
    allotment: Allotment | None = None  # where the platform itself knows the HIT


class Reading(NamedTuple):
    submissions: list[Submission]
    spent: list[int]  # the allotments through which nothing more can come
    mismatches: Sequence[str] = ()
    may_reopen: bool = False  # the platform could start hiring again by itself


class ScreenOuts(NamedTuple):
    """What is set aside for those who fail the test."""

    count: int = 0  # type: ignore[assignment]
    reward: Decimal = ZERO
    fee: Decimal = ZERO

    @property
    def total(self) -> Decimal:
        return self.count * (self.reward + self.fee)


class Channel:
    name: ClassVar[str]
    title: ClassVar[str]
    notice: ClassVar[str] = ""
    caution: ClassVar[str] = ""  # said wherever the channel is offered
    pay_floor: ClassVar[str] = "the least that Prolific would allow"
    feedback_lengths: ClassVar[range] = range(1, 5001)
    later_hits: ClassVar[str] = "Later files within this total need no new decision."

    def fee(self, pay: Decimal, slots: int = 1) -> Decimal:
        """What the platform adds to a reward or bonus, in a HIT of this many slots."""
        return ZERO

    def balance(self, project: Project) -> Decimal | None:
        """The funds on the platform. Raises if it cannot be used for `project`."""
        return None

    def check(self, batches: Sequence[Batch]) -> None:
        """Raise if the platform cannot find workers for these batches as asked."""

    def screen_outs(self, batch: Batch, places: int) -> ScreenOuts:
        """What a listing needs for so many places."""
        return ScreenOuts()

    def offer(self, listing: Listing, wanted: Listing.State) -> Listing.State:
        """Bring the platform to `wanted`, with every allotment on it once. Safe to repeat.

        Returns the state that it is then in.
        """
        listing.allotments.filter(external_id="").update(external_id=self.name)
        return wanted

    def read(self, listing: Listing) -> Reading:
        allotments = listing.allotments.values_list("pk", flat=True)
        return Reading([], list(allotments) if listing.state == Listing.State.STOPPED else [])


class Platform(Channel, ABC):
    """A channel whose platform takes decisions and moves the money."""

    later_hits = "HITs that open later go out by themselves within this total, until you withdraw."
    may_resend_bonus: ClassVar[bool]  # whether the platform itself refuses to pay it twice

    @abstractmethod
    def endpoint(self) -> str: ...

    @abstractmethod
    def approve(self, assignment: Assignment) -> None: ...

    @abstractmethod
    def reject(self, assignment: Assignment) -> None: ...

    @abstractmethod
    def prepare_bonus(self, payment: Payment) -> Callable[[], None]:
        """Do all that moves no money, and return the one call that does."""

    @abstractmethod
    def is_bonus_paid(self, payment: Payment) -> bool: ...


class Link(Channel):
    """Your own annotators, who come by a link and whom you pay from a payout sheet."""

    name, title = "link", "Links"
