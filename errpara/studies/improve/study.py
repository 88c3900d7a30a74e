from collections.abc import Iterator, Sequence

from django.core.exceptions import ValidationError
from django.utils.functional import classproperty

from errpara.campaigns import exports
from errpara.campaigns.estimates import Estimate
from errpara.campaigns.guide import Bar
from errpara.campaigns.hosted_charges import (
    Charge,
    Leg,
    characters_along,
    distinct_texts,
    sentences_at,
)
from errpara.campaigns.models import Entry
from errpara.campaigns.reporter import Report, Table
from errpara.campaigns.study import Job
from errpara.core.validation import as_validation_error
from errpara.engines.registry import choose_translator
from errpara.studies.improve.settings import PRESET, ImproveStage, Settings
from errpara.studies.improve.steps import Improve, TranslateOriginals
from errpara.studies.models.variants import UNTRANSLATED, TranslationStage
from errpara.studies.rating.showings import CollectRatings
from errpara.studies.rating.sliders.tasks import PostTasks
from errpara.studies.variants.guide import TranslationGuide
from errpara.studies.variants.offers import OfferChanges
from errpara.studies.variants.report import TranslationReporter, score_table
from errpara.studies.variants.scores import RankVariants, ScoreVariants, TranslateVariants
from errpara.studies.variants.study import TranslationStudy


class ImproveGuide(TranslationGuide):
    def estimate(self) -> Estimate:
        """Estimate rating every translation, as how many change depends on what is learned."""
        return super().estimate() + self.rating_estimate(2 * self.campaign.corpus.sentences.count())

    def charges(self) -> list[Charge]:
        """Count every sentence. One that came translated is sent too, to compare the two."""
        campaign = self.campaign
        route = [Leg(campaign.engine, campaign.source_language, campaign.target_language)]
        sentences = sentences_at(campaign, [*UNTRANSLATED, ImproveStage.IMPROVE])
        is_hosted = self.has_hosted_engine()
        return characters_along([route], distinct_texts(sentences, "text")) if is_hosted else []

    def has_crowd(self) -> bool:
        return bool(Settings.of(self.campaign).rating_scales)

    def bars(self) -> list[Bar]:
        counts = self.stage_counts()
        improved = self.sentence_bar("Improve", counts, Entry.ENDED)
        return [self.translation_bar(counts), improved, *self.rating_bars()]


class ImproveReporter(TranslationReporter):
    def score_tables(self, report: Report) -> Iterator[Table]:
        """Yield the scores with no control, as only the judge's best rewrites are kept."""
        for title, key in (
            ("Sentences that were rewritten", "paraphrased_sentences"),
            ("All sentences with a reference", "all_sentences"),
        ):
            if report[key]:
                yield score_table(title, report[key], report, has_control=False)

    def funnel(self, report: Report) -> list[tuple[str, int]]:
        return [(label, count) for label, count in super().funnel(report) if count]


class ByMachine(TranslationStudy):
    presets = {PRESET: "Improve translations by machine alone"}
    jobs = {
        "machine": Job(
            PRESET,
            "Improve translations by machine alone",
            "errpara mends careless English, and rewrites any source where it has learned that "
            "this helps. A hosted engine is sent every sentence, and many rewrites of those with "
            "references.",
            ("engine", "memory"),
        )
    }
    settings_class = Settings
    stages = [TranslationStage, ImproveStage]
    variants_made_at = ImproveStage.IMPROVE
    steps = [
        TranslateOriginals,
        Improve,
        TranslateVariants,
        ScoreVariants,
        RankVariants,
        OfferChanges,
        PostTasks,
        CollectRatings,
    ]
    guide_class = ImproveGuide
    reporter = ImproveReporter()

    @classproperty
    def tables(cls) -> Sequence[exports.Table]:
        from errpara.studies.rating.tables import RATINGS
        from errpara.studies.tables import JUDGMENTS, PARAPHRASES, SENTENCES
        from errpara.studies.variants.tables import IMPROVEMENTS, VARIANTS

        return [SENTENCES, PARAPHRASES, JUDGMENTS, VARIANTS, IMPROVEMENTS, RATINGS]

    def check_setup(self) -> None:
        super().check_setup()
        if self.campaign.translates_by_file:
            raise ValidationError({"engine": "Improving needs an engine that it can call."})
        with as_validation_error():
            Settings.of(self.campaign).given_rewrites()

    def load_engines(self) -> None:
        campaign = self.campaign
        pair = campaign.source_language, campaign.target_language
        self.take_choice("engine", choose_translator(campaign.engine, *pair, round_trip=False))
        Settings.of(campaign).load_metrics()


STUDY = ByMachine
