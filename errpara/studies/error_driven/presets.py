"""The presets: `error-driven` has the paper's settings, and `targeted` those that work best."""

import math
from decimal import ROUND_UP, Decimal
from typing import Any

from errpara.campaigns.models import Campaign
from errpara.studies.error_driven.settings import TARGETED, Settings
from hits.amounts import CENT
from hits.channels.base import generous_hourly_pay
from hits.kinds import choose, mark, paraphrase, rating, verify

GOLD_PER_HIT = 2
EDIT_PERCENT = 60
HINT_PERCENT = 35  # spans that only guide an edit cost nothing, and more of them rank better
REWARDS = ["paraphrase_reward", "verify_reward", "reading_reward", "rating_reward"]
BY_PRESET = [
    *("detector", "scores_translated", "edit_percent", "gold_per_hit", "aggregation", "adaptive"),
    *("span_percent", "keep_own_words", "search", "metric", *REWARDS),
]


def preset_defaults(campaign: Campaign) -> dict[str, Any]:
    settings = Settings.of(campaign)
    values = {name: Settings.declared[name].default for name in BY_PRESET}
    rate = settings.hourly_pay
    if campaign.preset == TARGETED:
        is_for_rule = settings.back_engine or settings.phrase_table
        if not is_for_rule and settings.min_run == Settings.min_run.default:
            values["detector"] = Settings.Detector.LEARNED.value
        # A search in rounds would send the researcher back to their own system at each round.
        if not campaign.translates_by_file:
            values["search"] = Settings.Search.LATTICE.value
        if not (settings.span_money or settings.offers_suggestions):  # these are about span HITs
            values["edit_percent"] = 100 if settings.follows_marks else EDIT_PERCENT
        if settings.edit_percent:
            values["span_percent"] = HINT_PERCENT
        # A campaign that is under way on spans goes on counting its votes as it began to.
        began_on_spans = campaign.is_prepared and not settings.edit_percent
        if settings.votes_needed == Settings.votes_needed.default and not began_on_spans:
            values["aggregation"] = Settings.Aggregation.GOLD.value
        values |= {"scores_translated": False, "adaptive": True, "keep_own_words": True}
        values["metric"] = "chrf"  # TER rewards a translation for dropping words
        values["gold_per_hit"] = min(GOLD_PER_HIT, settings.comparisons_per_hit - 1)
        if rate is None:
            rate = generous_hourly_pay(campaign.currency)
    return values | _rewards(campaign, rate) if rate is not None else values


def _rewards(campaign: Campaign, rate: Decimal) -> dict[str, Decimal]:
    settings = Settings.of(campaign)
    reading = max(kind.seconds_per_item for kind in (mark.KIND, choose.KIND))
    rated = settings.candidates_per_task + settings.controls_per_task
    seconds = {
        "paraphrase_reward": settings.spans_per_hit * paraphrase.KIND.seconds_per_item,
        "verify_reward": settings.comparisons_per_hit * verify.KIND.seconds_per_item,
        "reading_reward": settings.translations_per_hit * reading,
        "rating_reward": rated * rating.TRANSLATION_ADEQUACY.seconds_per_item,
    }
    # Whole minutes, which is how a platform is told.
    return {
        name: (rate * math.ceil(each / 60) / 60).quantize(CENT, ROUND_UP)
        for name, each in seconds.items()
    }
