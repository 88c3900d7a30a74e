"""The database says what is due. These messages only wake a worker, so losing one costs time."""

import logging
import time

from django.conf import settings

from errpara.campaigns.hiring import sync_if_due
from errpara.campaigns.lifecycle import reopen_for_news
from errpara.campaigns.running import advance_campaign, runnable_campaigns
from errpara.celery import app
from errpara.errors import UserError
from hits.errors import ChannelError
from hits.syncing import due_listings

logger = logging.getLogger(__name__)

TURN_SECONDS = 20


@app.task
def sweep() -> None:
    reopen_for_news()
    # Messages expire so that they never pile up; a random order gives each campaign its turns.
    for campaign_id in runnable_campaigns().order_by("?").values_list("pk", flat=True):
        advance.apply_async((campaign_id,), expires=2 * settings.SWEEP_SECONDS)
    for listing_id in due_listings().values_list("pk", flat=True):
        # These outlast a campaign's turn, or a busy worker would never reach them.
        sync.apply_async((listing_id,), expires=3 * TURN_SECONDS)


@app.task
def sync(listing_id: int) -> None:
    try:
        sync_if_due(listing_id=listing_id)
    except ChannelError as error:
        logger.warning("Listing %s could not be synced: %s", listing_id, error)


@app.task
def advance(campaign_id: int) -> None:
    deadline = time.monotonic() + TURN_SECONDS
    try:
        while advance_campaign(campaign_id=campaign_id) and time.monotonic() < deadline:
            pass
    except UserError as error:
        logger.warning("Campaign %s has stopped: %s", campaign_id, error)
