"""Runs a campaign's steps. Any number of processes may do so at once."""

import logging
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from errpara.campaigns.channels import PublishOrdered
from errpara.campaigns.lifecycle import pause_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.steps.base import Step
from errpara.campaigns.steps.finish import Finish
from errpara.campaigns.steps.prepare import Prepare
from errpara.engines.base import EngineError, PairError
from evaluation.errors import UserError

logger = logging.getLogger(__name__)


def steps_of(campaign: Campaign) -> list[type[Step[Any]]]:
    """The steps that the campaign's settings use, in order."""
    unused = set(study_of(campaign).unused_steps())
    return [step for step in every_step_of(campaign) if step not in unused]


def every_step_of(campaign: Campaign) -> list[type[Step[Any]]]:
    return [Prepare, *study_of(campaign).steps, PublishOrdered, Finish]


def runnable_campaigns() -> QuerySet[Campaign]:
    ready = Q(retry_at=None) | Q(retry_at__lte=timezone.now())
    return Campaign.objects.filter(ready, state=Campaign.State.RUNNING).select_related("corpus")


def advance_campaign(*, campaign_id: int) -> bool:
    """Give each step one turn, so that they overlap. Returns whether anything moved.

    An error is raised, and shown on the campaign, which pauses unless waiting may mend it.
    """
    moved = False
    campaign = _if_runnable(campaign_id)
    for step in steps_of(campaign) if campaign else []:
        if not campaign:
            return moved
        if _give_turn(step(campaign)):
            # Read afresh, since a pause or a change of settings must take hold between chunks.
            moved, campaign = True, _if_runnable(campaign_id)
    if runnable_campaigns().filter(pk=campaign_id).exclude(problem="").update(problem=""):
        logger.info("Campaign %s is running again.", campaign_id)
    return moved


def has_work_due(campaign: Campaign) -> bool:
    """Whether machine work is left, which another process may be holding."""
    return any(step(campaign).has_work() for step in steps_of(campaign))


def _if_runnable(campaign_id: int) -> Campaign | None:
    return runnable_campaigns().filter(pk=campaign_id).first()


def _give_turn(step: Step[Any]) -> int:
    campaign = step.campaign
    try:
        return step.advance()
    except UserError as error:
        if isinstance(error, PairError) and (failed := study_of(campaign).give_up_pair(error)):
            return failed
        if isinstance(error, EngineError) and not error.permanent:
            _put_off(campaign.pk, str(error))
        else:
            pause_campaign(campaign=campaign, problem=str(error))
        raise
    except Exception as error:
        _put_off(campaign.pk, f"{step.name}: {type(error).__name__}: {error}")
        raise


def _put_off(campaign_id: int, problem: str) -> None:
    Campaign.objects.filter(pk=campaign_id).update(
        problem=problem, retry_at=timezone.now() + settings.RETRY_AFTER
    )
