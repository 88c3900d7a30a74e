"""The base class of a study that delivers a translation of every sentence."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

from django.db.models import Model, QuerySet

from errpara.campaigns.configuration import assign, value_of
from errpara.campaigns.hosted_charges import Leg
from errpara.campaigns.models import BY_FILE, Entry
from errpara.campaigns.settings import TargetLanguage
from errpara.campaigns.states import reopen
from errpara.campaigns.twins import link_twins
from errpara.core.validation import as_validation_error
from errpara.corpus.models import Sentence
from errpara.engines.registry import Choice, check_pair, get_translator
from errpara.formats.glossary import kept_terms, suits_several
from errpara.studies.lattices import LATTICES
from errpara.studies.models import Variant
from errpara.studies.models.variants import TranslationStage
from errpara.studies.rating.pages import Raters
from errpara.studies.rating.sliders.study import SliderStudy
from errpara.studies.records import (
    ANSWER_RECORDS,
    JUDGMENT_RECORD,
    PARAPHRASE_RECORD,
    RATING_RECORDS,
    REQUEST_RECORD,
    SPAN_RECORD,
    VARIANT_RECORDS,
)
from errpara.studies.variants.delivery import unjudged
from errpara.studies.variants.gain_finding import GAIN_RECORD
from errpara.studies.variants.pages import ImprovedSource, Improvements, RateGain
from errpara.studies.variants.parallel_text import PARALLEL_TEXT
from errpara.studies.variants.selections import drop_variants
from errpara.studies.variants.sentence_page import VariantsPage
from errpara.studies.variants.settings import Terminology, TranslationSettings
from evaluation.errors import UserError


class TranslationStudy(SliderStudy):
    pages = [Raters, Improvements, ImprovedSource, RateGain]
    sentence_page = VariantsPage
    exports = [LATTICES, *PARALLEL_TEXT]
    records = [
        *(SPAN_RECORD, REQUEST_RECORD, PARAPHRASE_RECORD),
        *(*ANSWER_RECORDS, *VARIANT_RECORDS, JUDGMENT_RECORD, *RATING_RECORDS, GAIN_RECORD),
    ]
    takes_languages = True
    variants_made_at: ClassVar[str]  # the stage to which a sentence is sent back

    def defaults_in(self, language: str) -> dict[str, Any]:
        """Keep the engine if it knows the language, and the glossary as far as that applies."""
        campaign, terms = self.campaign, Terminology.of(self.campaign)
        source, target, engine = campaign.source_language, campaign.target_language, campaign.engine
        is_known = engine in ("", BY_FILE) or get_translator(engine).supports(source, language)
        is_suited = suits_several(terms.glossary_file, source, [target, language])
        return {
            "engine": engine if is_known else "",
            "glossary": terms.glossary
            if is_suited
            else kept_terms(terms.glossary_file, source, target),
        }

    def check_setup(self) -> None:
        campaign = self.campaign
        with as_validation_error("target_language"):
            TargetLanguage.of(campaign).follow_corpus()
        with as_validation_error("glossary"):
            self._check_glossary()
        if campaign.engine and not campaign.translates_by_file:
            with as_validation_error("engine"):
                check_pair(campaign.engine, campaign.source_language, campaign.target_language)

    def _check_glossary(self) -> None:
        campaign, terms = self.campaign, Terminology.of(self.campaign)
        terms.terms()
        main = campaign.edition_of
        if main and terms.glossary and terms.glossary == Terminology.of(main).glossary:
            targets = [main.target_language, campaign.target_language]
            if not suits_several(terms.glossary_file, campaign.source_language, targets):
                raise UserError(
                    "It does not say which language its translations are in. Head a column with "
                    "each language, or give each language a glossary of its own."
                )

    def first_stage(self) -> str:
        return TranslationStage.TRANSLATE

    def link_twins(self, *, after: int = 0) -> None:
        # A repeat with another supplied translation has other errors.
        keeps = TranslationSettings.of(self.campaign).keeps_supplied_translations
        also_alike = ["sentence__supplied_translation"] if keeps else []
        link_twins(self.campaign, after=after, also_alike=also_alike)

    def resume(self) -> None:
        if unjudged(self.campaign).update(stage=TranslationStage.CHOOSE, is_offered=False):
            reopen(self.campaign)

    def redo(self, entries: QuerySet[Entry]) -> None:
        drop_variants(self.campaign, entries, back_to=self.variants_made_at)

    def references_added(self, sentences: Sequence[Sentence]) -> None:
        """Score these sentences again. What was chosen stays, as it may have been delivered."""
        done = self.campaign.entries.filter(stage=Entry.Stage.DONE)
        done.filter(sentence__in=sentences).update(stage=TranslationStage.SCORE)

    def start_over(self, sentences: Iterable[Sentence]) -> None:
        entries = self.campaign.entries.filter(sentence__in=sentences)
        Variant.objects.filter(entry__in=entries).delete()
        cleared = {"failure": "", "outcome": None, "gain": None, "is_held": False}
        if entries.update(stage=self.first_stage(), is_offered=False, **cleared):
            reopen(self.campaign)

    def retry_failed(self) -> int:
        failed = self.campaign.entries.filter(stage=Entry.Stage.FAILED)
        Variant.objects.filter(entry__in=failed).delete()
        unaligned = failed.filter(alignment=[], spans=None)
        count = unaligned.update(stage=TranslationStage.TRANSLATE, failure="")
        return count + failed.update(stage=self.variants_made_at, failure="")

    def engines_behind(self, rows: Sequence[Model]) -> Iterator[Leg]:
        campaign = self.campaign
        if campaign.is_prepared and not campaign.translates_by_file:
            yield Leg(campaign.engine, campaign.source_language, campaign.target_language)

    def take_choice(self, name: str, choice: Choice) -> None:
        """Fill a setting with what was loaded for it. If it was blank, note why."""
        campaign = self.campaign
        if not value_of(campaign, name):
            campaign.choice_notes = "\n".join([*campaign.choice_notes.splitlines(), choice.reason])
        assign(campaign, {name: choice.name})
