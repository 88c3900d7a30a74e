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
    """Wait for the campaign's other bookkeeping to commit, and return it as it then stands."""
    campaign = Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
    campaign.refuse_if_archive()
    return campaign


@transaction.atomic
def move(campaign: Campaign, origins: list[State], state: State, problem: str = "") -> None:
    """Put the campaign and its project in `state`, if it is in one of `origins`."""
    changes = {"state": state, "problem": problem, "retry_at": None}
    if Campaign.objects.filter(pk=campaign.pk, state__in=origins).update(**changes):
        Project.objects.filter(pk=campaign.project_id).update(status=PROJECT_STATUS[state])
        KeptFigures.objects.filter(campaign=campaign).delete()
        request_sync(campaign.listings().filter(is_withdrawn=False))
    campaign.refresh_from_db(fields=[*changes, "project"])


def pause_campaign(*, campaign: Campaign, problem: str = "") -> None:
    """Stop machine work and new leases. Workers who hold a HIT can still submit it."""
    move(campaign, [State.RUNNING], State.PAUSED, problem)


def reopen(campaign: Campaign) -> None:
    move(campaign, [State.FINISHED], State.RUNNING)


def reopen_for_news() -> None:
    """Run again each finished campaign whose answers have changed, as after an exclusion."""
    finished = Campaign.objects.filter(state=State.FINISHED)
    for campaign in finished.filter(project__batches__hits__has_news=True).distinct():
        reopen(campaign)
