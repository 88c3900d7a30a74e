import math
import re
from decimal import Decimal
from functools import cached_property

from django.core.exceptions import ValidationError
from django.db import models

from errpara.campaigns.follow_ups import DELIVERED, ORIGINAL
from errpara.campaigns.setting_groups import (
    Group,
    Setting,
    choice,
    count,
    flag,
    line,
    lines,
    minutes_allowed,
    reward,
    text_file,
)
from errpara.campaigns.settings import CommonSettings, TargetLanguage, TokenPrices
from errpara.core.validation import as_validation_error
from evaluation.error_marks import MAJOR, MQM_CATEGORIES, MQM_WEIGHTS, SEVERITIES
from evaluation.errors import UserError
from hits.kinds.assess.protocols import PROTOCOLS, Protocol

# About how far apart two outputs of one sentence score.
USUAL_SCORE_GAP = 25
LEAST_ADAPTIVE_PERCENT = 30
SENTENCES_COMPARED = 1000


def _protocol_choices() -> dict[str, str]:
    return {name: f"{each.summary} ({name})" for name, each in PROTOCOLS.items()}


def _listed(given: str, separator: str = "[,\n]") -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, re.split(separator, given)))))


class ChoosingSystems(Group):
    title = "Systems"
    systems = line(
        "systems",
        "Names from the corpus, separated by commas. Blank is all of them.",
        longest=2000,
        is_list=True,
        empty_list="",
    )
    engines = line(
        "engines to compare",
        "Engines that errpara runs as further systems, separated by commas.",
        longest=2000,
        is_list=True,
        empty_list="",
    )
    rates_references = flag("rate the references too", False, "Each as a system, blind.")

    @property
    def chosen_systems(self) -> list[str]:
        return _listed(self.systems)

    @property
    def rates_a_gain(self) -> bool:
        """Whether it compares changed translations with their originals."""
        return self.chosen_systems == [ORIGINAL, DELIVERED]

    @property
    def engine_names(self) -> list[str]:
        return _listed(self.engines)


class Assessing(Group):
    title = "What raters do"

    class Against(models.TextChoices):
        SOURCE = "source", "The source. Raters know both languages"
        REFERENCE = "reference", "The first reference. Raters need only the target language"

    class Prefill(models.TextChoices):
        NONE = "none", "Nothing, or the file below"
        DETECTOR = "detector", "What the learned detector suspects"

    protocol: Setting[str] = Setting(
        models.CharField(
            "protocol", choices=_protocol_choices, default="esa", help_text="What a rater gives."
        ),
        is_main=True,
    )
    rate_against = choice("rate against", Against.SOURCE)
    outputs_at_once = count(
        "translations at once", 1, "Side by side. An odd one joins another group.", most=6
    )
    error_categories = lines(
        "error categories", "For mqm, one a line. Blank is MQM’s standard ones.", is_list=True
    )
    error_weights = lines(
        "error weights",
        "For mqm, one a line, as in major = 10, Style = 0.5 or minor/Fluency = 0.2. They replace "
        "or add to the standard ones. Naming critical or neutral offers it to raters.",
        is_list=True,
        is_changeable=True,
    )
    prefill = choice("marks to begin with", Prefill.NONE, "Raters correct them.")
    prefill_file = text_file("file of marks to begin with", "MQM’s TSV or ESA’s CSV.")

    @property
    def rules(self) -> Protocol:
        return PROTOCOLS[self.protocol]

    @property
    def categories(self) -> list[str]:
        return (
            (_listed(self.error_categories, "\n") or [*MQM_CATEGORIES])
            if self.rules.has_categories
            else []
        )

    @property
    def severities(self) -> list[str]:
        """The severities that raters may give, mildest first."""
        named = self._own_weights() if self.rules.has_categories else {}
        every = ["neutral", *SEVERITIES, "critical"] if self.rules.has_marks else []
        return [each for each in every if each in SEVERITIES or each in named]

    @property
    def weights(self) -> dict[str, float]:
        return MQM_WEIGHTS | self._own_weights()

    @property
    def usual_gap(self) -> float:
        return USUAL_SCORE_GAP if self.rules.has_score else self.weights[MAJOR] or 1

    def _own_weights(self) -> dict[str, float]:
        known = {*MQM_WEIGHTS, *(each.casefold() for each in self.categories)}
        known |= {each.partition("/")[0] for each in known}
        weights = {}
        for given in _listed(self.error_weights, r"\n|(?<=\d),"):
            name, _, number = given.casefold().rpartition("=")
            key = "/".join(part.strip() for part in name.split("/"))
            try:
                weights[key] = float(number)
            except ValueError:
                weights[key] = math.nan
            if not (key and 0 <= weights[key] <= 1000):
                raise UserError(f"'{given}' is not a name, = and a weight from 0 to 1,000.")
            if re.sub("^(neutral|minor|major|critical)/", "", key) not in known:
                raise UserError(f"'{name.strip()}' is no severity or category of this campaign.")
        return weights

    def check(self) -> None:
        with as_validation_error("error_weights"):
            self._own_weights()
        is_prefilled = self.prefill_file or self.prefill != self.Prefill.NONE
        if is_prefilled and not self.rules.has_marks:
            raise ValidationError({"prefill": "In this protocol, raters mark nothing."})
        super().check()


class PayingRaters(Group):
    title = "Rating HITs"
    ratings_per_hit = count("translations in a HIT", 40, "About this many.", least=5, most=150)
    controls_per_hit = count(
        "controls in a HIT", 12, "Degraded copies, which check the rater.", least=0, most=50
    )
    raters_per_hit = count(
        "raters for a HIT", 1, "Two or more show their agreement.", most=50, is_main=True
    )
    assessing_minutes = minutes_allowed(120)
    reward_per_rating: Setting[Decimal] = reward("0.12", "reward for a translation")
    adaptive_percent = count(
        "adaptive spending, in percent",
        0,
        "Above 0, ratings go to the systems that may still be the best, up to this share of what "
        "rating everything would take. 50 suits most studies.",
        least=0,
        most=100,
        is_changeable=True,
    )

    def check(self) -> None:
        if 0 < self.adaptive_percent < LEAST_ADAPTIVE_PERCENT:
            message = f"Give 0, or at least {LEAST_ADAPTIVE_PERCENT}: the first round takes 20."
            raise ValidationError({"adaptive_percent": message})
        super().check()


class Settings(
    TargetLanguage, ChoosingSystems, Assessing, PayingRaters, TokenPrices, CommonSettings
):
    @cached_property
    def is_supplied_a_system(self) -> bool:
        """Whether the corpus's own translation is more than a named one again, as in a WMT file."""
        supplied = self.campaign.corpus.sentences.exclude(supplied_translation="")
        first = supplied.values_list("supplied_translation", "outputs")[:SENTENCES_COMPARED]
        return any(text not in outputs.values() for text, outputs in first)
