"""The database says what is due. These messages only wake a worker, so losing one costs time."""

import logging
import time

from django.conf import settings

from errpara.campaigns.running import advance_campaign, runnable_campaigns
from errpara.celery import app
from errpara.errors import UserError

logger = logging.getLogger(__name__)

TURN_SECONDS = 20


@app.task
def sweep() -> None:
    # Messages expire so that they never pile up; a random order gives each campaign its turns.
    for campaign_id in runnable_campaigns().order_by("?").values_list("pk", flat=True):
        advance.apply_async((campaign_id,), expires=2 * settings.SWEEP_SECONDS)


@app.task
def advance(campaign_id: int) -> None:
    deadline = time.monotonic() + TURN_SECONDS
    try:
        while advance_campaign(campaign_id=campaign_id) and time.monotonic() < deadline:
            pass
    except UserError as error:
        logger.warning("Campaign %s has stopped: %s", campaign_id, error)
