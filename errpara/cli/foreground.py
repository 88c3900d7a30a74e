"""Runs a campaign in the foreground."""

import logging
import time
from collections.abc import Callable

from errpara.campaigns.lifecycle import start_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.runner import advance_campaign, has_work_due
from errpara.campaigns.states import reopen_for_news
from errpara.cli.display import progress_bars
from evaluation.errors import UserError

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5


def drive(
    campaign: Campaign, *, on_workers: bool = False, crowd: Callable[[], bool] | None = None
) -> None:
    """Return when no machine work is due and `crowd`, which takes a turn, has nothing to do.

    Of several languages, one that fails lets the others end before its problem is raised.
    """
    if campaign.state == Campaign.State.PAUSED and not campaign.problem:
        raise UserError(f"{campaign} is paused. Resume it with `errpara campaign start`.")
    reopen_for_news()
    start_campaign(campaign=campaign)
    if on_workers:
        logger.info(
            "Leaving the work to `errpara serve`, or to `errpara worker` and `errpara beat`."
        )
    with progress_bars() as show:
        while campaign.state == Campaign.State.RUNNING:
            show(*study_of(campaign).guide.bars())
            moved = not on_workers and _advance(campaign)
            is_due = moved or has_work_due(campaign)
            answered = bool(crowd and crowd())
            campaign.refresh_from_db()
            if campaign.problem and not campaign.has_languages:
                raise UserError(campaign.problem)
            if not (is_due or answered or has_work_due(campaign)):
                break
            if not (moved or answered):
                time.sleep(POLL_SECONDS)
        show(*study_of(campaign).guide.bars())
    campaign.refresh_from_db()
    if campaign.has_languages and (stopped := [e for e in campaign.languages() if e.problem]):
        raise UserError(" ".join(f"For {e.target_language}: {e.problem}" for e in stopped))


def _advance(campaign: Campaign) -> bool:
    """Give each language a turn. Its problem is kept on it, and the others go on."""
    moved, languages = False, campaign.languages()
    for each in languages:
        try:
            moved |= advance_campaign(campaign_id=each.pk)
        except UserError as error:
            if len(languages) == 1:
                raise
            logger.warning("%s has stopped: %s", each.target_language, error)
            moved = True
    return moved
