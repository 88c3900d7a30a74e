"""One round with a platform: offer what is wanted, read what happened, and deliver decisions.

Every part can be cut short and run again. The caller lets one round of a listing run at a time.
"""

import logging
import time
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from hits import slots
from hits.channels import CHANNELS, Platform
from hits.channels.base import Reading, Remote, Submission, wanted_state
from hits.errors import Busy, ChannelError, Refusal
from hits.listings import publication, reconciliation
from hits.models import Assignment, Listing, Payment

logger = logging.getLogger(__name__)

Decision = Assignment.Decision

BUSY_INTERVAL, SETTLED_INTERVAL = timedelta(minutes=1), timedelta(days=1)
WATCH_SETTLED_FOR = timedelta(days=30)
# A long round, over thousands of HITs, is followed by a pause this many times as long.
REST_FACTOR = 5


def due_listings() -> QuerySet[Listing]:
    return Listing.objects.filter(sync_due_at__lte=timezone.now())


def sync_listing(*, listing_id: int, interval: timedelta = BUSY_INTERVAL) -> None:
    """Run a round. What goes wrong is raised, and shown on the listing."""
    listings = Listing.objects.filter(pk=listing_id)
    # Set before anything is read, so that a decision made meanwhile asks for another round.
    retry_at = timezone.now() + interval
    listings.update(sync_due_at=retry_at)
    listing, started = listings.select_related("batch__project").get(), time.monotonic()

    try:
        # Whatever the platform refuses, what is already out there must be read and paid.
        refusal = _try_offer(listing)
        reading = CHANNELS[listing.channel].read(listing)
        mismatches = [*reading.mismatches, *_reconcile(listing, reading)]
        # What has just been read may let it hire again.
        listing.refresh_from_db(fields=["open_screen_outs"])
        has_more = listing.is_out_of_screen_outs and publication.add_screen_outs(listing=listing)
        if has_more or listing.state == Listing.State.FULL:
            refusal = _try_offer(listing)
    except ChannelError as error:
        listings.update(problem=str(error))
        raise
    if listing.is_out_of_screen_outs and not listing.is_withdrawn:
        mismatches.append(
            "As many have failed the test as money was set aside for, so the study is paused. "
            "Check the test, then withdraw and publish again."
        )
    listings.update(mismatches=mismatches, synced_at=timezone.now(), problem=str(refusal or ""))
    rest = max(interval, timedelta(seconds=REST_FACTOR * (time.monotonic() - started)))
    listings.filter(sync_due_at=retry_at).update(sync_due_at=_next_round(listing, reading, rest))
    if refusal:
        raise refusal


def _try_offer(listing: Listing) -> Refusal | None:
    try:
        _offer(listing, wanted_state(listing))
    except Busy:
        raise
    except Refusal as refusal:
        # A listing that never got off the ground gives back its slots and its money.
        if not listing.allotments.exclude(external_id="").exists():
            _offer(listing, Listing.State.STOPPED)
        return refusal
    return None


def _offer(listing: Listing, wanted: Listing.State) -> None:
    if wanted == Listing.State.STOPPED and not listing.is_withdrawn:
        listing.withdraw()
    if wanted == Listing.State.LIVE and listing.state == Listing.State.PAUSED:
        # If resuming is cut short, a part is live, and the next pause must reach it.
        listing.note_state(Listing.State.PENDING)
    listing.note_state(CHANNELS[listing.channel].offer(listing, wanted))


def _reconcile(listing: Listing, reading: Reading) -> Iterator[str]:
    channel = CHANNELS[listing.channel]
    if isinstance(channel, Platform):
        for mine, theirs in reconciliation.pair_up(listing, reading.submissions):
            if theirs:
                mine, was = reconciliation.follow(mine, theirs), theirs.state
                try:
                    theirs = _deliver_decision(channel, mine, theirs)
                except Refusal as refusal:
                    yield f"{mine} of {mine.worker} could not be {mine.decision}. {refusal}"
                mine = reconciliation.follow(mine, theirs)
                if was != theirs.state == Remote.REJECTED and listing.state != Listing.State.LIVE:
                    _try_offer(listing)  # at once, since a rejection reopens a full study
            yield from reconciliation.mismatches(mine, theirs)
        for bonus in _outstanding(listing).filter(kind=Payment.Kind.BONUS):
            if trouble := _deliver_bonus(channel, bonus):
                yield f"{bonus} for {bonus.assignment.worker} {trouble}"
    slots.close_allotments(listing.allotments.filter(pk__in=reading.spent, is_closed=False))
    over = Listing.objects.filter(pk=listing.pk, state=Listing.State.STOPPED)
    over.exclude(allotments__is_closed=False).update(open_screen_outs=0)


def _deliver_decision(platform: Platform, mine: Assignment, theirs: Submission) -> Submission:
    if theirs.state != Remote.SUBMITTED or mine.decision == Decision.PENDING:
        return theirs
    if mine.decision == Decision.APPROVED:
        platform.approve(mine)
        return theirs._replace(state=Remote.APPROVED)
    platform.reject(mine)
    return theirs._replace(state=Remote.REJECTED)


def _deliver_bonus(platform: Platform, bonus: Payment) -> str:
    """Pay a bonus, and return what is amiss. It is marked as sent before the call that pays it."""
    row = Payment.objects.filter(pk=bonus.pk)
    is_unsure = bonus.status == Payment.Status.SENT
    if is_unsure and platform.is_bonus_paid(bonus):
        logger.info("%s was sent with no reply, and the platform now shows it as paid.", bonus)
    else:
        if is_unsure and not (platform.may_resend_bonus or bonus.may_resend):
            return (
                "was sent with no reply, and the platform does not show it yet. It will not be "
                "sent again unless you ask for that in the ledger."
            )
        try:
            pay = platform.prepare_bonus(bonus)
            if not row.filter(status=bonus.status).update(
                status=Payment.Status.SENT, may_resend=False
            ):
                return ""  # cancelled just now
            pay()
        except Refusal as refusal:
            row.filter(status=Payment.Status.SENT).update(status=Payment.Status.DUE)
            return f"is not paid. {refusal}"
    row.update(status=Payment.Status.PAID, paid_at=timezone.now())
    return ""


def _outstanding(listing: Listing) -> QuerySet[Payment]:
    payments = Payment.objects.filter(assignment__listing=listing, status__in=Payment.OUTSTANDING)
    return payments.select_related("assignment__worker", "assignment__listing").order_by("pk")


def _next_round(listing: Listing, reading: Reading, rest: timedelta) -> datetime | None:
    now = timezone.now()
    if not isinstance(CHANNELS[listing.channel], Platform):
        return None
    is_busy = (
        listing.state != Listing.State.STOPPED
        or reading.may_reopen
        or listing.allotments.filter(is_closed=False).exists()
        or listing.assignments.undecided().exists()
        or _outstanding(listing).exists()
    )
    if is_busy:
        return now + rest
    is_recent = listing.assignments.filter(accepted_at__gt=now - WATCH_SETTLED_FOR).exists()
    return now + SETTLED_INTERVAL if is_recent else None
