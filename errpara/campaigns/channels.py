"""A campaign's dealings with the channels."""

import time
from collections.abc import Iterator
from dataclasses import replace

from django.conf import settings
from django.db.models import QuerySet

from errpara.campaigns.answer_files import read_answers
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.steps.base import Step
from errpara.core.locks import lock
from errpara.formats.text import InputFile
from errpara.formats.workbooks import is_workbook
from hits import leases
from hits.channels import PLATFORMS
from hits.channels.files.answers import Imported, import_results
from hits.channels.files.items import VendorFile
from hits.errors import Busy, ChannelError, Refusal
from hits.listings import publication
from hits.listings.sync import due_listings, sync_listing
from hits.models import Project, StandingOrder
from hits.money.quotes import Quote, get_quote

ROUNDS = 4
SECONDS_BETWEEN_ROUNDS = 1.0


class PublishOrdered(Step[StandingOrder]):
    """Sets newly opened HITs aside for the platform on which a total has been accepted."""

    name = "publish later HITs"

    def due(self) -> QuerySet[StandingOrder]:
        return StandingOrder.objects.filter(project=self.campaign.project_id, channel__in=PLATFORMS)

    def has_work(self) -> bool:
        quote = publication.ordered(self.campaign.project) if super().has_work() else None
        return bool(quote and publication.covered(quote).lines)

    def _do_chunk(self) -> int:
        if not self.due().exists():
            return 0
        leases.expire_overdue()
        if not self.has_work():
            return 0
        study_of(self.campaign).before_quote()
        return publication.publish_ordered(project=self.campaign.project)


def quote_for(
    campaign: Campaign, *, channel: str, kind: str = "", limit: int | None = None
) -> Quote:
    if campaign.state == Campaign.State.RUNNING:
        study_of(campaign).before_quote()
    return get_quote(
        project=campaign.project,
        channel=channel,
        site_url=settings.PUBLIC_URL,
        kind=kind,
        limit=limit,
    )


def part_for(file: VendorFile, quote: Quote, *, limit: int | None = None) -> Quote:
    """The part of `quote` that would be in `file`, with at most `limit` HITs of each kind."""
    hits = set(file.hits({lot.hit: lot.slots for line in quote.lines for lot in line.lots}))
    lines = (
        replace(line, lots=[lot for lot in line.lots if lot.hit in hits][:limit])
        for line in quote.lines
    )
    return replace(quote, lines=[line for line in lines if line.lots], is_whole=not limit)


def warnings(campaign: Campaign, quote: Quote) -> Iterator[str]:
    if quote.channel.caution:
        yield quote.channel.caution
    yield from quote.warnings()
    yield from study_of(campaign).guide.publishing_notes(quote)


def sync_if_due(*, listing_id: int) -> None:
    with lock(f"listing/{listing_id}", wait=False) as held:
        if held and due_listings().filter(pk=listing_id).exists():
            sync_listing(listing_id=listing_id, interval=settings.SYNC_INTERVAL)


def sync_campaign(*, campaign: Campaign, channel: str = "") -> None:
    """Sync each listing now. If some fail the rest still run, and the first failure is raised."""
    listings = campaign.listings().filter(channel=channel) if channel else campaign.listings()
    failures = []
    for listing_id in listings.values_list("pk", flat=True):
        try:
            with lock(f"listing/{listing_id}", wait=True):
                _sync_with_patience(listing_id)
        except ChannelError as error:
            failures.append(error)
    if failures:
        raise failures[0]


def _sync_with_patience(listing_id: int) -> None:
    for rounds_left in reversed(range(ROUNDS)):
        try:
            sync_listing(listing_id=listing_id, interval=settings.SYNC_INTERVAL)
        except ChannelError as error:
            if not rounds_left or (isinstance(error, Refusal) and not isinstance(error, Busy)):
                raise
            time.sleep(SECONDS_BETWEEN_ROUNDS)
        else:
            return


def import_answers(*, project: Project, file: InputFile, worker: str = "") -> Imported:
    """`worker` is for rows that name none. Importing the same answers again changes nothing."""
    rows = list(read_answers(file))
    is_guessed = not is_workbook(file) and file.is_guessed
    return import_results(project=project, rows=rows, worker=worker, is_guessed=is_guessed)
