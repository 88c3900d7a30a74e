from collections.abc import Collection, Iterator, Sequence
from decimal import ROUND_UP
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Count, Max, Model, QuerySet
from django.utils.functional import classproperty

from errpara.campaigns.exports import Table
from errpara.campaigns.hosted_charges import Leg
from errpara.campaigns.models import Entry
from errpara.campaigns.states import reopen
from errpara.campaigns.study import Job
from errpara.core.validation import as_validation_error
from errpara.corpus.models import MAX_SYSTEM_CHARACTERS, Sentence
from errpara.engines.aligning import load_aligner
from errpara.engines.registry import check_pair, choose_translator
from errpara.formats.text import InputFile
from errpara.studies.models import RatedText, Rating
from errpara.studies.rating.files import ExportOptions
from errpara.studies.rating.pages import Raters
from errpara.studies.rating.raters import Weights
from errpara.studies.rating.study import RatedStudy
from errpara.studies.records import RATING_RECORDS
from errpara.studies.systems import files, imports, outputs, tasks
from errpara.studies.systems.guide import SystemsGuide, engine_legs
from errpara.studies.systems.outputs import OutputStage
from errpara.studies.systems.pages import FixErrors, OutputsPage, Segments
from errpara.studies.systems.report import SystemsReporter
from errpara.studies.systems.settings import Settings
from evaluation.errors import UserError
from evaluation.statistics.adaptive import LEAST_SEGMENTS
from hits.amounts import CENT
from hits.channels.base import generous_hourly_pay
from hits.models import Batch

MAX_OUTPUTS = 200_000


class Systems(RatedStudy):
    presets = {imports.PRESET: "Compare systems by people’s ratings"}
    jobs = {
        "systems": Job(
            imports.PRESET,
            "Compare systems",
            "People mark errors and give scores. You get a ranking, and what is wrong with each.",
            ("systems", "engines", "protocol", "workers", "budget"),
            place=2,
        )
    }
    settings_class = Settings
    stages = [OutputStage]
    steps = [outputs.GatherOutputs, tasks.CollectAssessments, tasks.PostPassages]
    guide_class = SystemsGuide
    reporter = SystemsReporter()
    pages = [Segments, Raters, FixErrors]
    sentence_page = OutputsPage
    records = RATING_RECORDS
    exports = files.RATING_FILES

    @classproperty
    def tables(cls) -> Sequence[Table]:
        from errpara.studies.rating.tables import ASSESSMENTS
        from errpara.studies.tables import SENTENCES

        return [SENTENCES, ASSESSMENTS]

    @property
    def settings(self) -> Settings:
        return Settings.of(self.campaign)

    @property
    def weights(self) -> Weights:
        return self.settings.weights

    def preset_defaults(self) -> dict[str, Any]:
        rules = self.settings.rules
        price = generous_hourly_pay(self.campaign.currency) * rules.seconds / 3600
        return {
            "outputs_at_once": rules.outputs_at_once,
            "reward_per_rating": price.quantize(CENT, ROUND_UP),
        }

    def check_setup(self) -> None:
        campaign, settings, corpus = self.campaign, self.settings, self.campaign.corpus
        with as_validation_error("target_language"):
            settings.follow_corpus()
        given = corpus.system_names()
        with as_validation_error("engines"):
            for leg in engine_legs(campaign):
                check_pair(*leg)
                if leg.engine in given or len(leg.engine) > MAX_SYSTEM_CHARACTERS:
                    raise UserError(f"'{leg.engine}' is too long, or names a system of the corpus.")
        names = outputs.system_names(campaign)
        with as_validation_error("systems"):
            if unknown := set(settings.chosen_systems) - set(names):
                raise UserError(
                    f"{corpus} has no system '{min(unknown)}'. It has: {', '.join(given)}."
                )
            if not names:
                raise UserError(
                    "The text has no outputs to rate. Give files of them, or engines to run."
                )
            if len(names) * corpus.sentences.count() > MAX_OUTPUTS:
                raise UserError(f"That is over {MAX_OUTPUTS:,} outputs. Rate a sample of the text.")
        is_source_shown = settings.rate_against == Settings.Against.SOURCE
        ratable = corpus.sentences.count() if is_source_shown else corpus.count_referenced()
        if not (is_source_shown or ratable):
            raise ValidationError({"rate_against": f"{corpus} has no references."})
        if settings.adaptive_percent and ratable < LEAST_SEGMENTS:
            message = f"Rounds need at least {LEAST_SEGMENTS} sentences. Give 0 to rate them all."
            raise ValidationError({"adaptive_percent": message})
        with as_validation_error("prefill_file"):
            outputs.marks_in_file(settings)

    def settings_changed(self, names: Collection[str]) -> None:
        if "adaptive_percent" in names and self._spared().update(state=RatedText.State.NEW):
            reopen(self.campaign)

    def _spared(self) -> QuerySet[RatedText]:
        return RatedText.objects.of(self.campaign).filter(state=RatedText.State.SPARED)

    def batch_terms(self, batch: Batch) -> dict[str, Any]:
        """Price a HIT by its size. Those whose work was never measured count as the longest."""
        settings = self.settings
        sizes = self.campaign.hits().filter(seconds=None).annotate(size=Count("items"))
        size = sizes.aggregate(most=Max("size"))["most"] or settings.ratings_per_hit
        return {
            "reward": size * settings.reward_per_rating,
            "seconds": size * settings.rules.seconds,
            "minutes": settings.assessing_minutes,
        }

    def load_engines(self) -> None:
        for leg in engine_legs(self.campaign):
            choose_translator(*leg, round_trip=False)
        if self.settings.prefill == Settings.Prefill.DETECTOR:
            outputs.load_detector(self.campaign)
            load_aligner()

    def first_stage(self) -> str:
        return OutputStage.GATHER

    def is_unfinished(self) -> bool:
        return tasks.is_being_rated(self.campaign) or tasks.unposted(self.campaign).exists()

    def redo(self, entries: QuerySet[Entry]) -> None:
        """Do nothing, since nothing is stored that follows from the ratings."""

    def references_added(self, sentences: Sequence[Sentence]) -> None:
        self.campaign.entries.filter(sentence__in=sentences).update(stage=OutputStage.GATHER)
        if self.settings.rate_against == Settings.Against.REFERENCE:
            spared = self._spared().filter(entry__sentence__in=sentences)
            spared.update(state=RatedText.State.NEW)

    def engines_behind(self, rows: Sequence[Model]) -> list[Leg]:
        return engine_legs(self.campaign) if self.campaign.is_prepared else []

    def team_size(self) -> int:
        return 0

    def rating_lines(self, options: ExportOptions) -> Iterator[str]:
        return files.lines_of(self.campaign, options)

    def ratings_in_file(self, file: InputFile, scale: str) -> list[Rating]:
        return imports.ratings_in_file(self.campaign, file)


STUDY = Systems
