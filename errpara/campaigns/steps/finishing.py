from django.db.models import Exists, QuerySet

from errpara.campaigns.lifecycle import finish_campaign
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.rating.posting import is_rating
from errpara.campaigns.steps.base import Bookkeeping
from errpara.campaigns.steps.selecting import is_selecting


class Finish(Bookkeeping[Campaign]):
    name = "finish"

    def due(self) -> QuerySet[Campaign]:
        campaign = self.campaign
        if is_selecting(campaign) or is_rating(campaign):
            return Campaign.objects.none()
        under_way = campaign.entries.exclude(stage__in=Entry.ENDED)
        running = Campaign.objects.filter(
            pk=campaign.pk, state=Campaign.State.RUNNING, is_prepared=True
        )
        return running.filter(~Exists(under_way), ~Exists(campaign.unread_hits()))

    def run(self, rows: list[Campaign]) -> int:
        finish_campaign(campaign=self.campaign)
        return 1
