from django.db.models import Exists, QuerySet

from errpara.campaigns.lifecycle import finish_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.steps.base import Bookkeeping


class Finish(Bookkeeping[Campaign]):
    name = "finish"

    def due(self) -> QuerySet[Campaign]:
        campaign = self.campaign
        under_way = campaign.entries_under_way()
        if under_way.exists() or study_of(campaign).is_unfinished():
            return Campaign.objects.none()
        running = Campaign.objects.filter(
            pk=campaign.pk, state=Campaign.State.RUNNING, is_prepared=True
        )
        return running.filter(~Exists(under_way), ~Exists(campaign.unread_hits()))

    def run(self, rows: list[Campaign]) -> int:
        finish_campaign(campaign=self.campaign)
        return 1
