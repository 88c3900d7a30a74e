"""Sets slots and money aside for a channel. The next round of syncing tells the platform."""

from decimal import Decimal

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from evaluation.errors import UserError
from hits import budget, slots
from hits.amounts import ZERO
from hits.channels import CHANNELS, PLATFORMS
from hits.channels.base import ScreenOuts, wanted_state
from hits.models import Allotment, Assignment, Listing, Project, StandingOrder
from hits.models.listings import new_code
from hits.money.quotes import Line, Quote, open_lines

State = Listing.State

MOST_FAILURES_A_PASS = 10


@transaction.atomic
def publish(*, quote: Quote, accepted: Decimal | None = None) -> list[Listing]:
    """Allot what was quoted, less any HIT whose slots have been taken since.

    What is `accepted` beyond that, up to the quote's total in all, stands for later HITs.
    """
    project = quote.project.lock()
    if project.status != Project.Status.OPEN:
        raise UserError(f"{project} is not running. Start it before you publish.")
    budget.require(project, quote.total)
    in_all = min(accepted or ZERO, quote.total_in_all)
    before = budget.committed(project.pk, quote.channel.name)
    listings = [listing for line in quote.lines if (listing := _allot(quote, line))]
    if listings and in_all > quote.total:  # with none, this is a form that was sent twice
        _place_order(quote, before + in_all)
    return listings


def ordered(project: Project) -> Quote | None:
    """All that is open to the platform on which a total has been accepted, if there is one."""
    if not (order := project.orders.filter(channel__in=PLATFORMS).first()):
        return None
    channel = CHANNELS[order.channel]
    return Quote(project, channel, order.site_url, open_lines(project, channel))


def covered(quote: Quote) -> Quote:
    """The part of `quote` that both the accepted total and the cap still cover."""
    if not quote.lines:
        return quote
    return quote.within(_left_unasked(quote.project, quote.channel.name))


@transaction.atomic
def publish_ordered(*, project: Project) -> int:
    """Publish the open HITs that the accepted total covers. Returns how many listings grew."""
    project = project.lock()
    quote = ordered(project) if project.status == Project.Status.OPEN else None
    return len(publish(quote=covered(quote))) if quote else 0


@transaction.atomic
def add_screen_outs(*, listing: Listing) -> bool:
    """Set more aside for those who fail the test, once the last are used. Returns whether it did.

    The money comes from the accepted total, and only while enough people pass.
    """
    project = listing.batch.project.lock()
    places = listing.allotments.aggregate(n=Sum("open_slots", default=0))["n"]
    if not places or wanted_state(listing) != State.LIVE:
        return False
    passed = listing.assignments.reviewable().values("worker").distinct().count()
    failed = listing.assignments.filter(status=Assignment.Status.SCREENED_OUT).count()
    count = min(
        CHANNELS[listing.channel].screen_outs(listing.batch, places).count,
        MOST_FAILURES_A_PASS * (passed + 1) - failed,
        int(_left_unasked(project, listing.channel) / listing.screen_out_cost),
    )
    if count > 0:
        listing.open_screen_outs, listing.state = count, State.PENDING
        listing.save(update_fields=["open_screen_outs", "state"])
    return count > 0


@transaction.atomic
def withdraw(*, project: Project, channel: str) -> int:
    """Take a channel's listings down. Slots come free once nobody there can still fill them."""
    project.lock().orders.filter(channel=channel).delete()
    listings = Listing.objects.filter(batch__project=project, channel=channel)
    listings.update(sync_due_at=timezone.now())
    return listings.filter(is_withdrawn=False).update(is_withdrawn=True)


def _left_unasked(project: Project, channel: str) -> Decimal:
    """What may be spent on a channel with no new decision."""
    is_ordered = project.orders.filter(channel=channel).exists()
    return (budget.left_for(project, channel) or ZERO) if is_ordered else ZERO


def _place_order(quote: Quote, limit: Decimal) -> None:
    """Record the accepted total for a channel.

    It takes the place of any on the same channel, and later HITs go to one platform only.
    """
    project, channel = quote.project, quote.channel.name
    project.orders.filter(channel__in=PLATFORMS if channel in PLATFORMS else [channel]).delete()
    StandingOrder.objects.create(
        project=project, channel=channel, site_url=quote.site_url, limit=limit
    )


def _screening(outs: ScreenOuts) -> dict[str, object]:
    return {
        "screen_out_code": new_code() if outs.count else "",
        "screen_out_reward": outs.reward,
        "screen_out_cost": outs.reward + outs.fee,
        "open_screen_outs": outs.count,
    }


def _allot(quote: Quote, line: Line) -> Listing | None:
    hits = slots.take_open_of_each({lot.hit: lot.slots for lot in line.lots})
    if not (taken := [lot for lot in line.lots if lot.hit in hits]):
        return None
    listing, _ = line.batch.listings.update_or_create(
        channel=quote.channel.name,
        reward=line.reward,
        is_withdrawn=False,
        defaults={"sync_due_at": timezone.now()},
        create_defaults={
            "site_url": quote.site_url,
            "minutes": line.batch.minutes_for(line.seconds),
            "expected_minutes": line.minutes,
            **_screening(line.screen_outs),
        },
    )
    # Whatever went wrong with an earlier try is past.
    ended = {"channel": listing.channel, "state": State.STOPPED, "sync_due_at": None}
    line.batch.listings.filter(**ended).update(problem="")
    Allotment.objects.bulk_create(
        Allotment(
            listing=listing,
            hit_id=lot.hit,
            slots=lot.slots,
            open_slots=lot.slots,
            unit_cost=lot.pay + lot.fee,
        )
        for lot in taken
    )
    return listing
