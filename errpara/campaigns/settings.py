"""The groups of settings that any study may use, and those that every study has."""

from decimal import Decimal
from typing import Any

from django.core.validators import MinValueValidator
from django.db.models import DecimalField

from errpara.campaigns.models import DEFAULT_SEED
from errpara.campaigns.setting_groups import Group, Setting, count, line
from errpara.core.languages import list_languages
from evaluation.errors import UserError
from hits.amounts import pay_field
from hits.models import Terms

TERMS = [field.name for field in Terms._meta.fields]
BUDGET_HELP = (
    "The most to spend on rewards, bonuses, fees and chat tokens. Blank is the estimate with a "
    "margin, which is fixed when the campaign starts."
)


def _term(name: str, **options: Any) -> Setting[Any]:
    """One of the terms that `hits` holds workers to."""
    field: Any = Terms._meta.get_field(name)
    return Setting(field, is_changeable=True, **options)


class TargetLanguage(Group):
    target_language = line(
        "target language",
        "Leave blank to use the corpus’s. To improve translations, it may be several: de,cs,ru.",
        longest=1000,
        is_main=True,
        by_language=True,
    )

    def follow_corpus(self) -> None:
        """Fill the setting in, or raise UserError if it does not suit the corpus."""
        corpus, own = self.campaign.corpus, self.target_language
        if not (list_languages(own) or corpus.target_language):
            raise UserError("The corpus names no target language, so the campaign must.")
        target, *others = list_languages(own) or [corpus.target_language]
        if others:
            raise UserError(f"The preset {self.campaign.preset} takes one target language.")
        if target == corpus.source_language:
            raise UserError("It must differ from the source language.")
        if corpus.target_language not in ("", target) and corpus.has_target_text():
            raise UserError(
                f"The corpus’s translations are in {corpus.target_language}. Leave this blank."
            )
        self.target_language = target


def _token_price(label: str, usual: Decimal) -> Setting[Decimal | None]:
    field: Any = DecimalField(
        label,
        max_digits=8,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=f"For openai:MODEL. Blank is {usual} at OpenAI, and 0 at another address.",
    )
    return Setting(field, is_changeable=True)


class TokenPrices(Group):
    title = "Money"
    # On the dear side, so that a budget errs towards stopping.
    AT_OPENAI = Decimal("2.50"), Decimal("15.00")
    prompt_token_price = _token_price("price of a million tokens sent", AT_OPENAI[0])
    reply_token_price = _token_price("price of a million tokens of replies", AT_OPENAI[1])


class Engine(TokenPrices):
    title = ""
    engine = line(
        "engine",
        "opus, t5, apertium, hf:NAME_OR_FOLDER, google, deepl, amazon, openai:MODEL, or "
        "file to supply every translation yourself. Leave blank for the first that loads. "
        "Several languages may each have their own: de=t5,es=apertium.",
        longest=2000,
        is_main=True,
        by_language=True,
    )


class Sampling(Group):
    title = "Sampling"
    seed = count(
        "seed",
        DEFAULT_SEED,
        "For sampling and for the intervals.",
        least=0,
        most=2**31 - 1,
        is_changeable=True,
    )


class Money(Group):
    title = "Money"
    currency: Setting[str] = _term("currency", is_main=True)
    budget: Setting[Decimal | None] = Setting(
        pay_field(
            null=True,
            blank=True,
            validators=[MinValueValidator(0)],
            help_text=BUDGET_HELP,
        ),
        is_changeable=True,
        is_main=True,
    )


class Admission(Group):
    title = "Who may work"
    consent_text = _term("consent_text", is_private=True)
    own_instructions = _term("own_instructions")
    qualification_test = _term("qualification_test", is_private=True, is_secret=True)
    pass_percent = _term("pass_percent")
    prolific_filters = _term("prolific_filters", is_private=True)
    mturk_approval_percent = _term("mturk_approval_percent")
    mturk_approved_hits = _term("mturk_approved_hits")
    mturk_countries = _term("mturk_countries")


class CommonSettings(Sampling, Money, Admission):
    """The settings of every study. A study's own class inherits this after its other groups."""
