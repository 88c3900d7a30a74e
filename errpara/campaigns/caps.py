"""A campaign's cap on spending, and what its researcher is told before money is spent.

A campaign and its follow-ups have one cap, which is the `budget` of the first one's project. The
setting `budget` holds only a cap that was given by hand, and is the same in all of them. While it
is blank, each one that starts makes room under the cap for its own estimate.
"""

from collections.abc import Iterable
from decimal import ROUND_UP, Decimal
from functools import cached_property

from django.db import transaction
from django.db.models import F
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from errpara.campaigns.estimates import Account, Estimate, account, foreseen
from errpara.campaigns.meter import token_allowance
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.settings import Money
from errpara.corpus.models import Corpus
from hits import budget
from hits.amounts import ZERO, left_over, money
from hits.channels import CHANNELS
from hits.models import Project

State = Campaign.State

# A platform adds up to 43%, which leaves 40% more work for answers that are bought again.
MARGIN = 2
# An estimate of a few sentences can be out by several HITs.
SPARE = 5


class Outlook:
    """The estimate and the cap, as the admin, the command line and the API give them."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign.main
        self.guide = study_of(self._campaign).guide

    @cached_property
    def estimate(self) -> Estimate:
        return self.guide.estimate()

    @cached_property
    def allowance(self) -> Decimal:
        """The estimate with a margin."""
        return _allowance(self._campaign, self.estimate)

    @cached_property
    def default_cap(self) -> Decimal:
        """Its own allowance, and what the rest of its family has taken or may still need."""
        total = self.allowance
        for other in self._spenders:
            is_under_way = other.state in (State.RUNNING, State.PAUSED)
            needed = Outlook(other).allowance if is_under_way else ZERO
            total += max(budget.committed(other.project_id), needed)
        return total.quantize(1, ROUND_UP)

    @property
    def cap(self) -> Decimal | None:
        """The cap in force, or the one that Start would fix. Only old campaigns have none."""
        if not self._follows_estimate:
            return self._campaign.budget
        shared = self._campaign.budget if self._relatives else None
        return max(self.default_cap, shared or ZERO)

    @property
    def work(self) -> Account:
        opening = foreseen(self.estimate)
        if changes := self.estimate.changes:
            count = f"{changes:,} translation{pluralize(changes)}"
            opening = f"People’s work should change about {count}. {opening}"
        return account(self.estimate, self._campaign.currency, opening)

    @property
    def cap_note(self) -> str:
        if self.cap is None:
            return "Spending has no cap."
        if sharing := self.sharing:
            return sharing
        note = f"Spending is capped at {money(self.cap, self._campaign.currency)}"
        if not self._follows_estimate:
            return f"{note}."
        if token_allowance(self._campaign, self.estimate.words):
            return f"{note}, which leaves room for chat tokens, fees and work that is redone."
        return f"{note}, which leaves room for fees and for work that is redone."

    @property
    def warning(self) -> str:
        """Say that the cap is too low, if it is. This counts the fees of the channels in use."""
        if (cap := self.cap) is None:
            return ""
        campaign, rewards = self._campaign, self.estimate.rewards
        channels = set(campaign.listings().values_list("channel", flat=True))
        needed = rewards + max((CHANNELS[name].fee(rewards) for name in channels), default=ZERO)
        if needed + self._spent_by_others <= cap:
            return ""
        needs, has, enough = (money(n, campaign.currency) for n in (needed, cap, self.default_cap))
        limit = f"is capped at {has}"
        if self._spent_by_others:
            names = get_text_list([each.name for each in self._spenders], "and")
            taken = money(self._spent_by_others, campaign.currency)
            limit = f"shares a cap of {has} with {names}, where {taken} of it has gone"
        return (
            f"The campaign {campaign} needs about {needs} in all and {limit}, so the "
            f"work would stop unfinished. Raise the budget: {enough} leaves a margin."
        )

    @property
    def sharing(self) -> str:
        """Say which campaigns share the cap and what is left of it, if any do."""
        if not self._relatives or (cap := self.cap) is None:
            return ""
        campaign, currency = self._campaign, self._campaign.currency
        names = get_text_list([each.name for each in self._relatives], "and")
        own = ZERO if campaign.is_archive else budget.committed(campaign.project_id)
        left = left_over(cap - self._spent_by_others - own, currency)
        note = f"It shares a cap of {money(cap, currency)} with {names} ({left})."
        if cap != campaign.budget:
            note = (
                f"Starting it raises the cap that it shares with {names} to "
                f"{money(cap, currency)} ({left}), to make room for its estimate."
            )
        return f"{note} Setting a budget in any of them changes it for all."

    @cached_property
    def _relatives(self) -> list[Campaign]:
        return list(self._campaign.relatives())

    @property
    def _spenders(self) -> list[Campaign]:
        """The relatives that count against the cap. An archive's money was spent elsewhere."""
        return [each for each in self._relatives if not each.is_archive]

    @cached_property
    def _spent_by_others(self) -> Decimal:
        return sum((budget.committed(each.project_id) for each in self._spenders), ZERO)

    @property
    def _follows_estimate(self) -> bool:
        if self._campaign.state != State.DRAFT:
            return False
        return all(Money.budget.read(each) is None for each in (self._campaign, *self._spenders))


def _allowance(campaign: Campaign, work: Estimate) -> Decimal:
    tokens = token_allowance(campaign, work.words)
    return (MARGIN * work.rewards + tokens + SPARE).quantize(1, ROUND_UP)


def set_cap(campaign: Campaign) -> None:
    """Have a draft's cap follow its estimate. A follow-up leaves the cap alone until it starts."""
    if not campaign.project.lead_id:
        given = Money.budget.read(campaign.main)
        _put_in_force(campaign, Outlook(campaign).default_cap if given is None else given)


def set_draft_caps(corpora: Iterable[Corpus]) -> None:
    drafts = Campaign.objects.filter(corpus__in=corpora, state=State.DRAFT)
    for pk in drafts.values_list("pk", flat=True):
        with transaction.atomic():
            if draft := drafts.select_for_update(no_key=True).filter(pk=pk).first():
                set_cap(draft)


def make_room(campaign: Campaign, work: Estimate) -> None:
    """Raise a started campaign's cap for more work, unless the cap was given by hand."""
    if work.words and Money.budget.read(campaign) is None:
        head = Project.objects.filter(pk=campaign.project.head_id)
        head.update(budget=F("budget") + _allowance(campaign, work))


def short_of(campaign: Campaign, work: Estimate) -> str:
    """Say that a cap which was given by hand leaves too little for more work, if it does."""
    left = budget.left(campaign.project)
    if (
        Money.budget.read(campaign) is None
        or left is None
        or MARGIN * work.rewards <= max(left, ZERO)
    ):
        return ""
    return (
        f"Its cap has {left_over(left, campaign.currency)}, so the work may stop unfinished. "
        "Raise the budget."
    )


def fix_cap(campaign: Campaign) -> None:
    """Put the cap with which a draft starts in force. The caller holds the campaign."""
    budget.lock(campaign.project_id)
    _put_in_force(campaign, Outlook(campaign).cap)


def lock_family(campaign: Campaign) -> None:
    """Hold all campaigns whose setting `budget` is about to change, in one order."""
    list(campaign.family().select_for_update(no_key=True, of=["self"]))


def change_budget(campaign: Campaign) -> None:
    """Give its family the campaign's new setting, and put that or the default cap in force."""
    given = Money.budget.read(campaign)
    for other in campaign.relatives().exclude(state=State.ARCHIVED):
        Money.budget.write(other, given)
        other.save(update_fields=["settings"])
    _put_in_force(campaign, Outlook(campaign).default_cap if given is None else given)


def _put_in_force(campaign: Campaign, cap: Decimal | None) -> None:
    Project.objects.filter(pk=campaign.project.head_id).update(budget=cap)
    campaign.project.refresh_from_db()


def cap_warnings(campaigns: Iterable[Campaign]) -> list[str]:
    """A warning for each of these campaigns whose work has outgrown its cap."""
    mains = dict.fromkeys(each.main for each in campaigns if not each.is_archive)
    return [text for each in mains if (text := Outlook(each).warning)]
