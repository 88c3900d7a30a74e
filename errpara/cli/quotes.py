"""Quotes and listings in a terminal."""

from collections.abc import Iterator
from decimal import Decimal

from django.db.models import Count, Q, Sum

from errpara.campaigns import channels
from errpara.campaigns.models import Campaign
from errpara.cli.base import Command, Options
from errpara.cli.display import waiting
from hits.amounts import left_over, money
from hits.channels import CHANNELS, Platform
from hits.money.quotes import Quote
from hits.money.statements import counted


def quote_lines(quote: Quote) -> Iterator[str]:
    currency = quote.project.currency
    for line in quote.lines:
        yield (
            f"{line.batch.title}: {counted(len(line.lots), 'HIT')}, "
            f"{counted(line.assignments, 'assignment')} "
            f"at {line.pay_range}, plus {money(line.fees, currency)} in fees: "
            f"{money(line.total, currency)}"
        )
        yield (
            f"  {line.duration} each ({'measured' if line.is_timed else 'a guess'}), "
            f"which is {money(line.hourly_pay, currency)} an hour"
        )
        if (outs := line.screen_outs).count:
            yield (
                f"  {money(outs.total, currency)} of that is for up to {outs.count:,} who fail the "
                f"test, at {money(outs.reward, currency)}"
            )
    yield f"Total on {quote.channel.title}: {money(quote.total, currency)}"
    if quote.covers_later_hits and not _is_settled(quote):
        yield f"In all, at most: {money(quote.total_in_all, currency)}. {quote.channel.later_hits}"
    if quote.budget_left is not None:
        yield f"Budget: {left_over(quote.budget_left, currency)}"
    if quote.balance is not None:
        yield f"Account balance: {money(quote.balance, currency)}"


def accept(command: Command, quote: Quote, options: Options, question: str) -> Decimal | None:
    """Ask `question` about the total in all, and return it, unless an earlier one covers this."""
    if _is_settled(quote):
        return None
    if not options["yes"]:
        command.confirm(question.format(money(quote.total_in_all, quote.project.currency)))
    return quote.total_in_all


def _is_settled(quote: Quote) -> bool:
    """Whether the quote needs no new consent, as it lies within a total accepted for files.

    Files go out by hand each time, while publishing to a platform again renews its total.
    """
    return not isinstance(quote.channel, Platform) and quote.is_accepted


def listing_lines(campaign: Campaign) -> Iterator[str]:
    listings = campaign.listings().annotate(
        published=Count("allotments__hit", distinct=True, filter=~Q(allotments__external_id="")),
        untaken=Sum("allotments__open_slots"),
    )
    for listing in listings:
        untaken = counted(listing.untaken, "assignment")
        counts = f"{listing.published:,} published, {untaken} not yet taken"
        yield f"{listing}: {listing.get_state_display().lower()}; {counts}"
        yield from (f"  Mismatch: {mismatch}" for mismatch in listing.mismatches)


def sync_with_progress(campaign: Campaign, channel: str = "") -> None:
    with waiting(f"Syncing with {CHANNELS[channel].title if channel else 'the channels'}"):
        channels.sync_campaign(campaign=campaign, channel=channel)
