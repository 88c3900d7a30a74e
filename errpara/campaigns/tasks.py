"""Celery's tasks. They only wake a worker to ask what is due, so a lost one costs only time."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from django.conf import settings
from django.db import InterfaceError, OperationalError

from errpara.campaigns.channels import sync_if_due
from errpara.campaigns.kept_figures import compute_if_wanted, wanted_figures
from errpara.campaigns.runner import advance_campaign, runnable_campaigns
from errpara.campaigns.samples import make_if_wanted, wanted_samples
from errpara.campaigns.states import reopen_for_news
from errpara.celery import app
from errpara.core.watchdog import watchdog
from errpara.engines.base import summarise
from evaluation.errors import UserError
from hits.errors import ChannelError
from hits.listings.sync import due_listings

logger = logging.getLogger(__name__)

TURN_SECONDS = 20

_database_is_away = Event()


@contextmanager
def _guarded() -> Iterator[None]:
    """Watch for a hang, and log an outage of the database once, not at every sweep."""
    try:
        with watchdog.watching():
            yield
    except (InterfaceError, OperationalError) as error:
        if not _database_is_away.is_set():
            logger.warning("The database failed (%s). Work waits for it.", summarise(error))
        _database_is_away.set()
    else:
        if _database_is_away.is_set():
            logger.info("The database answers again.")
        _database_is_away.clear()


@app.task
@_guarded()
def sweep() -> None:
    reopen_for_news()
    # Messages expire so that they never pile up; a random order gives each campaign its turns.
    for campaign_id in runnable_campaigns().order_by("?").values_list("pk", flat=True):
        advance.apply_async((campaign_id,), expires=2 * settings.SWEEP_SECONDS)
    for listing_id in due_listings().values_list("pk", flat=True):
        # These outlast a campaign's turn, or a busy worker would never reach them.
        sync.apply_async((listing_id,), expires=3 * TURN_SECONDS)
    for campaign_id in wanted_figures().values_list("campaign", flat=True):
        compute_figures.apply_async((campaign_id,), expires=3 * TURN_SECONDS)
    for campaign_id in wanted_samples().values_list("campaign", flat=True):
        make_sample.apply_async((campaign_id,), expires=3 * TURN_SECONDS)


@app.task
@_guarded()
def make_sample(campaign_id: int) -> None:
    make_if_wanted(campaign_id=campaign_id)


@app.task
@_guarded()
def compute_figures(campaign_id: int) -> None:
    compute_if_wanted(campaign_id=campaign_id)


@app.task
@_guarded()
def sync(listing_id: int) -> None:
    try:
        sync_if_due(listing_id=listing_id)
    except ChannelError as error:
        logger.warning("Listing %s could not be synced: %s", listing_id, error)


@app.task
@_guarded()
def advance(campaign_id: int) -> None:
    deadline = time.monotonic() + TURN_SECONDS
    try:
        while advance_campaign(campaign_id=campaign_id) and time.monotonic() < deadline:
            pass
    except UserError as error:
        logger.warning("Campaign %s has stopped: %s", campaign_id, error)
