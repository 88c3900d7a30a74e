"""Counts what a campaign's requests to hosted services cost, against its budget."""

from decimal import Decimal
from functools import cached_property

from django.db import transaction
from django.db.models import F

from errpara.campaigns.models import Campaign
from errpara.campaigns.settings import TokenPrices
from errpara.engines.base import SetupError
from errpara.engines.hosted.chat import SERVICE
from errpara.engines.hosted.meter import Loss, Meter, Tokens
from hits import budget
from hits.amounts import ZERO

MILLION = 1_000_000
# Sent and received for a source word, with the instruction's share.
TOKENS_FOR_A_WORD = 5, 2
# How often a study may have each sentence translated or rewritten, as its variants or its methods.
PASSES = 30


def token_allowance(campaign: Campaign, words: int) -> Decimal:
    """A generous guess at what chat models will cost, or zero if no setting names one."""
    chatting = sum("openai:" in str(each.settings).lower() for each in campaign.languages())
    tokens = (PASSES * words * chatting * each for each in TOKENS_FOR_A_WORD)
    return _cost(campaign, *tokens) if chatting else ZERO


def _cost(campaign: Campaign, prompt: int, reply: int) -> Decimal:
    prices = TokenPrices.of(campaign)
    given = prices.prompt_token_price, prices.reply_token_price
    usual = (ZERO, ZERO) if SERVICE.is_redirected else prices.AT_OPENAI
    sent, received = (b if a is None else a for a, b in zip(given, usual, strict=True))
    return (prompt * sent + reply * received) / MILLION


class CampaignMeter(Meter):
    """Records one chunk's tokens and lost requests. It asks once what is left of the budget."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign, self._spent = campaign, ZERO

    def allow_chat(self) -> None:
        is_priced = _cost(self._campaign, 1, 1) > 0
        if is_priced and self._left is not None and self._spent >= self._left:
            raise SetupError(
                "The budget has nothing left for tokens. Raise it, and start the campaign again."
            )

    def note(self, event: Loss | Tokens) -> None:
        campaign = self._campaign
        if isinstance(event, Loss):
            campaign.lost_requests.create(**event._asdict())
            return
        cost = _cost(campaign, event.prompt, event.reply)
        self._spent += cost
        with transaction.atomic():
            use, _ = campaign.token_uses.get_or_create(model=event.model)
            campaign.token_uses.filter(pk=use.pk).update(
                prompt_tokens=F("prompt_tokens") + event.prompt,
                reply_tokens=F("reply_tokens") + event.reply,
                cost=F("cost") + cost,
            )
            if cost:
                budget.add_expense(campaign.project_id, cost)

    @cached_property
    def _left(self) -> Decimal | None:
        return budget.left(self._campaign.project)
