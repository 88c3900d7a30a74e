"""Tries a draft on a few sentences. It needs the models, so a worker does it."""

from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns.caps import set_cap
from errpara.campaigns.meter import CampaignMeter
from errpara.campaigns.models import Campaign, Sample
from errpara.campaigns.registry import study_of
from errpara.campaigns.states import lock_campaign
from errpara.core.locks import lock
from errpara.core.watchdog import watchdog
from errpara.engines.hosted.meter import metered_by
from evaluation.errors import UserError

CUT_SHORT = "The sample could not be made. The worker’s log may say why."


@transaction.atomic
def ask_for_sample(campaign: Campaign) -> None:
    lock_campaign(campaign)
    Sample.objects.filter(campaign=campaign).delete()
    Sample.objects.create(campaign=campaign)


def wanted_samples() -> QuerySet[Sample]:
    return Sample.objects.filter(
        found__isnull=True, problem="", campaign__state=Campaign.State.DRAFT
    )


def make_if_wanted(*, campaign_id: int) -> None:
    with lock(f"sample/{campaign_id}", wait=False) as held:
        if not (held and (sample := wanted_samples().filter(campaign=campaign_id).first())):
            return
        campaign, row = sample.campaign, Sample.objects.filter(pk=sample.pk)
        try:
            with watchdog.patient(), metered_by(CampaignMeter(campaign)):
                found = study_of(campaign).make_sample()
        except Exception as error:
            row.update(problem=str(error) if isinstance(error, UserError) else CUT_SHORT)
            if not isinstance(error, UserError):
                raise
        else:
            with transaction.atomic():
                current = lock_campaign(campaign)
                if row.update(found=found) and current.state == Campaign.State.DRAFT:
                    set_cap(current)  # the estimate now rests on the sample
