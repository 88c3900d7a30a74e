"""The base class of a study that delivers a translation of every sentence."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from django.db.models import Model, QuerySet

from errpara.campaigns.configuration import assign, value_of
from errpara.campaigns.hosted_charges import Leg
from errpara.campaigns.models import Entry
from errpara.campaigns.settings import TargetLanguage
from errpara.campaigns.states import reopen
from errpara.campaigns.twins import link_twins
from errpara.core.validation import as_validation_error
from errpara.corpus.models import Sentence
from errpara.engines.registry import Choice, check_pair
from errpara.studies.lattices import LATTICES
from errpara.studies.models import Variant
from errpara.studies.models.variants import WITH_VARIANTS, TranslationStage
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
from errpara.studies.variants.pages import Improvements, RateGain
from errpara.studies.variants.parallel_text import PARALLEL_TEXT
from errpara.studies.variants.sentence_page import VariantsPage
from errpara.studies.variants.settings import TranslationSettings


class TranslationStudy(SliderStudy):
    pages = [Raters, Improvements, RateGain]
    sentence_page = VariantsPage
    exports = [LATTICES, *PARALLEL_TEXT]
    records = [
        *(SPAN_RECORD, REQUEST_RECORD, PARAPHRASE_RECORD),
        *(*ANSWER_RECORDS, *VARIANT_RECORDS, JUDGMENT_RECORD, *RATING_RECORDS, GAIN_RECORD),
    ]
    variants_made_at: ClassVar[str]  # the stage to which a sentence is sent back

    def check_setup(self) -> None:
        campaign = self.campaign
        with as_validation_error("target_language"):
            TargetLanguage.of(campaign).follow_corpus()
        with as_validation_error("glossary"):
            TranslationSettings.of(campaign).terms()
        if campaign.engine and not campaign.translates_by_file:
            with as_validation_error("engine"):
                check_pair(campaign.engine, campaign.source_language, campaign.target_language)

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
        """Have these sentences' variants made again. Their translations stay cached."""
        entries.filter(is_held=True).update(is_held=False)
        built = entries.filter(stage__in=WITH_VARIANTS)
        Variant.objects.filter(entry__in=built).delete()
        unscored = {"outcome": None, "gain": None, "is_capped": False, "is_offered": False}
        if built.update(stage=self.variants_made_at, **unscored):
            reopen(self.campaign)

    def references_added(self, sentences: Sequence[Sentence]) -> None:
        """Score these sentences again. What was chosen stays, as it may have been delivered."""
        done = self.campaign.entries.filter(stage=Entry.Stage.DONE)
        done.filter(sentence__in=sentences).update(stage=TranslationStage.SCORE)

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
