"""A new vote changes the weight of its worker, and so of all their other votes."""

from django.db.models import F, Q, QuerySet

from errpara.campaigns.registry import study_of
from errpara.campaigns.steps.base import Bookkeeping
from errpara.studies.error_driven.models import VoteWeights
from errpara.studies.error_driven.open_work import open_requests, undone
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.verdicts import tally

# Up to this many votes, a fit is so quick that it follows every one.
FEW_VOTES = 500


class WeighVotes(Bookkeeping[VoteWeights]):
    """Fits again when the votes have doubled, and after the last, so the cost grows in line."""

    name = "weigh votes"

    def due(self) -> QuerySet[VoteWeights]:
        campaign = self.campaign
        behind = VoteWeights.objects.filter(campaign=campaign, votes_since__gt=0)
        if Settings.of(campaign).aggregation == Settings.Aggregation.MAJORITY:
            return behind.none()
        coming = [
            campaign.unread_hits(),
            open_requests(campaign),
            *(rows.filter(entry__campaign=campaign) for rows in undone()),
        ]
        if not any(rows.exists() for rows in coming):
            return behind
        return behind.filter(Q(votes_fitted__lt=FEW_VOTES) | Q(votes_since__gte=F("votes_fitted")))

    def run(self, rows: list[VoteWeights]) -> int:
        study_of(self.campaign).redo(self.campaign.entries.filter(pk__in=tally(self.campaign)))
        return rows[0].votes_since
