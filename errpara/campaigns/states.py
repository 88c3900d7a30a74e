"""Locks a campaign and moves it from state to state. Nothing here asks its study."""

from django.db import transaction

from errpara.campaigns.models import Campaign, KeptFigures
from hits.models import Project
from hits.quality.review import request_sync

State = Campaign.State


PROJECT_STATUS = {
    State.RUNNING: Project.Status.OPEN,
    State.PAUSED: Project.Status.PAUSED,
    State.FINISHED: Project.Status.FINISHED,
}


def lock_campaign(campaign: Campaign) -> Campaign:
    """Wait for the campaign's other bookkeeping to commit, and return it as it then stands.

    An edition's main campaign is locked first, since its people's answers change every language.
    """
    locked = Campaign.objects.select_for_update(no_key=True)
    main = locked.get(pk=campaign.edition_of_id) if campaign.edition_of_id else None
    campaign = locked.get(pk=campaign.pk)
    campaign.edition_of = main
    campaign.refuse_if_archive()
    return campaign


@transaction.atomic
def move(campaign: Campaign, origins: list[State], state: State, problem: str = "") -> None:
    """Put the campaign in `state`, if it is in one of `origins`. A main one takes its project."""
    changes = {"state": state, "problem": problem, "retry_at": None}
    if Campaign.objects.filter(pk=campaign.pk, state__in=origins).update(**changes):
        forget_figures(campaign)
        if not campaign.edition_of_id:
            Project.objects.filter(pk=campaign.project_id).update(status=PROJECT_STATUS[state])
            request_sync(campaign.listings().filter(is_withdrawn=False))
    campaign.refresh_from_db(fields=[*changes, "project"])


def forget_figures(campaign: Campaign) -> None:
    """Drop its kept figures, and those of its main campaign, which have a row for it."""
    KeptFigures.objects.filter(campaign__in=[campaign.pk, campaign.edition_of_id]).delete()


@transaction.atomic
def pause_campaign(*, campaign: Campaign, problem: str = "") -> None:
    """Stop machine work and new leases. Workers who hold a HIT can still submit it.

    A problem stops only the language that has it.
    """
    for each in [campaign] if problem else campaign.languages():
        move(each, [State.RUNNING], State.PAUSED, problem)


def reopen(campaign: Campaign) -> None:
    """Run a finished campaign again. A language waits if the researcher has paused the whole."""
    move(main := campaign.main, [State.FINISHED], State.RUNNING)
    if campaign.edition_of_id:
        is_paused = main.state == State.PAUSED and not main.problem
        move(campaign, [State.FINISHED], State.PAUSED if is_paused else State.RUNNING)


def reopen_for_news() -> None:
    """Run again each finished campaign whose answers have changed, as after an exclusion."""
    finished = Campaign.objects.filter(state=State.FINISHED)
    for campaign in finished.filter(project__batches__hits__has_news=True).distinct():
        reopen(campaign)
