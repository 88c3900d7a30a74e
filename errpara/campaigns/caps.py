"""A campaign's cap on spending, and what its researcher is told before money is spent.

The cap that is in force is the project's `budget`. The setting `budget` holds only a cap that was
given by hand, so a clone or a follow-up of a campaign without one gets a cap of its own.
"""

from collections.abc import Iterable
from decimal import ROUND_UP, Decimal
from functools import cached_property

from django.template.defaultfilters import pluralize

from errpara.campaigns.estimates import Account, Estimate, account
from errpara.campaigns.meter import token_allowance
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.settings import Money
from hits.amounts import ZERO, money
from hits.channels import CHANNELS
from hits.models import Project

# A platform adds up to 43%, which leaves 40% more work for answers that are bought again.
MARGIN = 2
# An estimate of a few sentences can be out by several HITs.
SPARE = 5


class Outlook:
    """The estimate and the cap, as the admin, the command line and the API give them."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign, self.guide = campaign, study_of(campaign).guide

    @cached_property
    def estimate(self) -> Estimate:
        return self.guide.estimate()

    @cached_property
    def default_cap(self) -> Decimal:
        tokens = token_allowance(self._campaign, self.estimate.words)
        return (MARGIN * self.estimate.rewards + tokens + SPARE).quantize(1, ROUND_UP)

    @property
    def cap(self) -> Decimal | None:
        """A draft's is the one that Start would fix. Only campaigns of old releases have none."""
        return self.default_cap if self._follows_estimate else self._campaign.budget

    @property
    def work(self) -> Account:
        opening = "It needs no work by people."
        if self.estimate.seconds:
            opening = "People will work for about {time}, for {cost} before fees."
        if changes := self.estimate.changes:
            count = f"{changes:,} translation{pluralize(changes)}"
            opening = f"People’s work should change about {count}. {opening}"
        return account(self.estimate, self._campaign.currency, opening)

    @property
    def cap_note(self) -> str:
        if self.cap is None:
            return "Spending has no cap."
        note = f"Spending is capped at {money(self.cap, self._campaign.currency)}"
        if not self._follows_estimate:
            return f"{note}."
        if token_allowance(self._campaign, self.estimate.words):
            return f"{note}, which leaves room for chat tokens, fees and work that is redone."
        return f"{note}, which leaves room for fees and for work that is redone."

    @property
    def warning(self) -> str:
        """That the cap is too low, if it is. It counts the fees of the channels in use."""
        if (cap := self.cap) is None:
            return ""
        campaign, rewards = self._campaign, self.estimate.rewards
        channels = set(campaign.listings().values_list("channel", flat=True))
        needed = rewards + max((CHANNELS[name].fee(rewards) for name in channels), default=ZERO)
        if needed <= cap:
            return ""
        needs, has, enough = (money(n, campaign.currency) for n in (needed, cap, self.default_cap))
        return (
            f"The campaign {campaign} needs about {needs} in all and is capped at {has}, so the "
            f"work would stop unfinished. Raise the setting budget: {enough} leaves a margin."
        )

    @property
    def _follows_estimate(self) -> bool:
        campaign = self._campaign
        return campaign.state == Campaign.State.DRAFT and Money.budget.read(campaign) is None


def set_cap(campaign: Campaign) -> None:
    """Put the budget in force, or the default cap if it is blank. The caller holds the campaign."""
    given = Money.budget.read(campaign)
    cap = Outlook(campaign).default_cap if given is None else given
    Project.objects.filter(pk=campaign.project_id).update(budget=cap)
    campaign.project.refresh_from_db()


def cap_warnings(campaigns: Iterable[Campaign]) -> list[str]:
    """For those of these whose work has outgrown their cap."""
    return [text for each in campaigns if not each.is_archive and (text := Outlook(each).warning)]
