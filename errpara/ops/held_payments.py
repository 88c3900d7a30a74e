"""An older state does not know what has been paid since. Nothing in it may be paid unchecked."""

from collections.abc import Iterator

from django.utils import timezone

from errpara.campaigns.models import Campaign
from errpara.campaigns.states import pause_campaign
from hits.channels import PLATFORMS
from hits.models import Assignment, Payment, Project, StandingOrder
from hits.money import payouts


def hold_what_may_be_paid(*, since: str) -> Iterator[str]:
    """Pause the campaigns and hold their debts. Yields what the researcher must check."""
    yield f"All that happened after {since} is forgotten, including payments."
    problem = f"Restored to {since}. Check what was paid and published since, then resume."
    for campaign in Campaign.objects.filter(state=Campaign.State.RUNNING):
        pause_campaign(campaign=campaign, problem=problem)
        yield f"{campaign} is paused. Check what was paid and published since, then start it."
    StandingOrder.objects.all().delete()  # their totals may have been spent since
    Project.objects.update(restored_at=timezone.now())
    for project in Project.objects.exclude(status=Project.Status.ARCHIVED):
        yield from _hold_debts(project)


def _hold_debts(project: Project) -> Iterator[str]:
    # Marked as sent, a bonus is looked for on its platform before anything else is done with it.
    bonuses = payouts.ledger(project).filter(
        kind=Payment.Kind.BONUS,
        status__in=Payment.OUTSTANDING,
        assignment__worker__channel__in=PLATFORMS,
    )
    if count := bonuses.update(status=Payment.Status.SENT, may_resend=False):
        yield f"{project}: bonuses held until they are checked against the platform: {count}."
    sheet = payouts.open_sheet(project=project) if payouts.unsheeted(project).exists() else None
    if count := payouts.hold_outstanding(project=project):
        yield f"{project}: direct payments held until you say under Money if you paid: {count}."
    if sheet:
        yield f"{project}: those that were on no sheet are on payout sheet {sheet}."
    waiting = Assignment.objects.undecided().filter(worker__project=project, reward__gt=0)
    if count := waiting.exclude(worker__channel__in=PLATFORMS).count():
        yield f"{project}: assignments whose pay will be held, as you may have paid it: {count}."
