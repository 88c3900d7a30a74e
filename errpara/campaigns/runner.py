"""Runs a campaign's steps, with those that every study has. Many processes may do so at once."""

import logging
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from errpara.campaigns.collect import Collect
from errpara.campaigns.computation import Computation
from errpara.campaigns.kept_figures import ask_for_figures
from errpara.campaigns.lifecycle import enrol_sentences
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.states import lock_campaign, move, pause_campaign
from errpara.campaigns.steps import Bookkeeping, Step
from errpara.corpus.additions import hold_corpus
from errpara.engines.base import EngineError, PairError
from evaluation.errors import UserError
from hits import leases
from hits.channels import PLATFORMS
from hits.listings import publication
from hits.models import HIT, StandingOrder

logger = logging.getLogger(__name__)


class Prepare(Computation[Campaign]):
    """Loads the engines, fixes the settings that they fill in, and enrols the sentences."""

    name = "load engines"

    def due(self) -> QuerySet[Campaign]:
        return Campaign.objects.filter(pk=self.campaign.pk, is_prepared=False)

    def run(self, rows: list[Campaign]) -> None:
        (campaign,) = rows
        noted, given = campaign.choice_notes.splitlines(), dict(campaign.settings)
        study = study_of(campaign)
        loaded = study.load_engines()
        for note in campaign.choice_notes.splitlines():
            if note not in noted:
                logger.info(note)
        chosen = {name: new for name, new in campaign.settings.items() if new != given.get(name)}
        with hold_corpus(campaign.corpus_id, wait=True):  # or an added sentence would be missed
            enrol_sentences(campaign)
            with transaction.atomic():
                # Other settings may have changed while the engines loaded.
                campaign.settings = lock_campaign(campaign).settings | chosen
                campaign.is_prepared = True
                campaign.save(update_fields=["settings", "choice_notes", "is_prepared"])
                study.prepare(loaded)
                campaign.entries.update(stage=study.first_stage())
                study.link_twins()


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


class Finish(Bookkeeping[Campaign]):
    """Ends the campaign once every sentence has ended and nothing more is awaited.

    It waits for its editions, but not for one that a problem has paused.
    """

    name = "finish"

    def due(self) -> QuerySet[Campaign]:
        campaign, study = self.campaign, study_of(self.campaign)
        under_way = study.entries_under_way()
        editions = campaign.editions.filter(state=Campaign.State.RUNNING)
        if under_way.exists() or study.is_unfinished() or editions.exists():
            return Campaign.objects.none()
        running = Campaign.objects.filter(
            pk=campaign.pk, state=Campaign.State.RUNNING, is_prepared=True
        )
        return running.filter(~Exists(under_way), ~Exists(campaign.unread_hits()))

    def run(self, rows: list[Campaign]) -> int:
        move(self.campaign, [Campaign.State.RUNNING], Campaign.State.FINISHED)
        if study_of(self.campaign).reporter.has_slow_figures:
            ask_for_figures(self.campaign)
        return 1


def steps_of(campaign: Campaign) -> list[type[Step[Any]]]:
    """The steps that the campaign's settings use, in order."""
    unused = set(study_of(campaign).unused_steps())
    return [step for step in every_step_of(campaign) if step not in unused]


def every_step_of(campaign: Campaign) -> list[type[Step[Any]]]:
    return [Prepare, *study_of(campaign).steps, PublishOrdered, Finish]


def runnable_campaigns() -> QuerySet[Campaign]:
    """The running campaigns, less those that are put off and run no other language's crowd."""
    has_editions = Exists(Campaign.objects.filter(edition_of=OuterRef("pk")))
    running = Campaign.objects.filter(_is_ready() | has_editions, state=Campaign.State.RUNNING)
    return running.select_related("corpus")


def _is_ready() -> Q:
    return Q(retry_at=None) | Q(retry_at__lte=timezone.now())


def advance_campaign(*, campaign_id: int) -> bool:
    """Give each step that may have work one turn, so that they overlap. Return whether any moved.

    An error is raised, and shown on the campaign, which pauses unless waiting may mend it.
    """
    moved = False
    campaign, steps = _look_at(campaign_id)
    for step in every_step_of(campaign) if campaign else []:
        if campaign and step in steps and _give_turn(step(campaign)):
            # Look again, since a pause or a change of settings must take hold between chunks.
            moved, (campaign, steps) = True, _look_at(campaign_id)
    had_problem = campaign and campaign.problem
    if had_problem and runnable_campaigns().filter(_is_ready(), pk=campaign_id).update(problem=""):
        logger.info("Campaign %s is running again.", campaign_id)
    return moved


def has_work_due(campaign: Campaign) -> bool:
    """Whether machine work is left, which another process may be holding."""
    looked_at = (_look_at(each.pk) for each in campaign.languages())
    return any(step(each).has_work() for each, steps in looked_at if each for step in steps)


def _look_at(campaign_id: int) -> tuple[Campaign | None, list[type[Step[Any]]]]:
    """The campaign, if it may run, and the steps that may have work."""
    news = HIT.objects.filter(batch__project=OuterRef("project"), has_news=True)
    orders = StandingOrder.objects.filter(project=OuterRef("project"))
    campaigns = runnable_campaigns().annotate(has_news=Exists(news), has_order=Exists(orders))
    if not (campaign := campaigns.filter(pk=campaign_id).first()):
        return None, []
    is_put_off = campaign.retry_at and campaign.retry_at > timezone.now()
    if not (campaign.is_prepared or is_put_off):
        return campaign, [Prepare]
    # While its own engine is put off, a main campaign keeps the books for its other languages.
    idle: list[type] = [Computation if is_put_off else Prepare]
    if campaign.edition_of_id or not campaign.has_news:
        idle.append(Collect)
    if campaign.edition_of_id or not campaign.has_order:
        idle.append(PublishOrdered)
    stages = {
        "",
        *study_of(campaign).entries_under_way().values_list("stage", flat=True).distinct(),
    }
    steps = (step for step in steps_of(campaign) if step.only_at in stages)
    return campaign, [step for step in steps if not issubclass(step, tuple(idle))]


def _give_turn(step: Step[Any]) -> int:
    campaign = step.campaign
    try:
        return step.advance()
    except UserError as error:
        if isinstance(error, PairError) and (failed := study_of(campaign).give_up_pair(error)):
            return failed
        # To pause a main campaign would be to stop the people who work for all its languages.
        if isinstance(error, EngineError) and (not error.permanent or campaign.editions.exists()):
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
