from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Model, QuerySet
from django.utils.functional import classproperty

from errpara.campaigns.exports import Record, Table
from errpara.campaigns.hosted_charges import Leg
from errpara.campaigns.models import Entry
from errpara.campaigns.study import Job
from errpara.campaigns.twins import link_twins
from errpara.core.validation import as_validation_error
from errpara.engines.base import PairError
from errpara.engines.registry import get_translator
from errpara.studies.lattices import LATTICES
from errpara.studies.rating.pages import Raters
from errpara.studies.rating.showings import CollectRatings
from errpara.studies.rating.sliders.study import SliderStudy
from errpara.studies.rating.sliders.tasks import PostTasks
from errpara.studies.records import ANSWER_RECORDS, PARAPHRASE_RECORD, RATING_RECORDS
from errpara.studies.whispers import methods, outputs, screening
from errpara.studies.whispers.guide import MethodGuide
from errpara.studies.whispers.models import ChainStep, Method, MethodStage, Output
from errpara.studies.whispers.offers import OfferMethods
from errpara.studies.whispers.pages import Methods, RewritesPage
from errpara.studies.whispers.paraphrases import CreditOutputs
from errpara.studies.whispers.report import MethodReporter
from errpara.studies.whispers.settings import Settings
from hits.kinds import KINDS, screen
from hits.models import Batch

CHAIN_RECORDS = [
    Record(
        "chain_steps",
        ChainStep,
        "campaign",
        "campaign parent path operation source_language language is_expert is_blind engine",
    ),
    Record("methods", Method, "campaign", "campaign name family pivot last_step"),
    Record(
        "outputs", Output, "entry__campaign", "entry step parent stage failure text item answer"
    ),
]
CREDIT_RECORD = Record(
    "paraphrase_methods",
    Method.paraphrases.through,
    "paraphrase__entry__campaign",
    "paraphrase method",
)


class Whispers(SliderStudy):
    presets = {"whispers": "Multilingual Whispers: compare methods"}
    jobs = {
        "methods": Job(
            "whispers",
            "Compare paraphrasing methods",
            "People and machines paraphrase your text in several ways, and raters rank the ways.",
            has_pivot=True,
            place=3,
        )
    }
    settings_class = Settings
    stages = [MethodStage]
    steps = [
        screening.FlagSources,
        screening.PostScreening,
        screening.CollectScreening,
        outputs.PlanOutputs,
        outputs.CollectOutputs,
        outputs.TranslateOutputs,
        outputs.PassOnFailures,
        outputs.PostOutputs,
        CreditOutputs,
        OfferMethods,
        PostTasks,
        CollectRatings,
    ]
    guide_class = MethodGuide
    reporter = MethodReporter()
    pages = [Methods, Raters]
    sentence_page = RewritesPage
    exports = [LATTICES]
    records = [*CHAIN_RECORDS, PARAPHRASE_RECORD, CREDIT_RECORD, *ANSWER_RECORDS, *RATING_RECORDS]

    @classproperty
    def tables(cls) -> Sequence[Table]:
        from errpara.studies.rating.tables import RATINGS
        from errpara.studies.tables import JUDGMENTS, PARAPHRASES, SENTENCES
        from errpara.studies.whispers.tables import OUTPUTS

        return [SENTENCES, PARAPHRASES, JUDGMENTS, OUTPUTS, RATINGS]

    def check_setup(self) -> None:
        with as_validation_error():
            Settings.of(self.campaign).recipes()
        with as_validation_error("engine"):
            if self.campaign.engine:
                get_translator(self.campaign.engine)

    def batch_terms(self, batch: Batch) -> dict[str, Any]:
        settings = Settings.of(self.campaign)
        if batch.kind == screen.KIND.name:
            reward = settings.screening_reward
        elif batch.kind not in outputs.BY_PEOPLE:
            return super().batch_terms(batch)
        elif batch.source_language or batch.level == Batch.Level.EXPERT:
            reward = settings.specialist_reward
        else:
            reward = settings.writing_reward
        seconds = settings.texts_per_hit * KINDS[batch.kind].seconds_per_item
        return {"reward": reward, "seconds": seconds, "minutes": settings.writing_minutes}

    def load_engines(self) -> dict[methods.Pair, str]:
        engines, notes = methods.load_engines(self.campaign)
        self.campaign.choice_notes = "\n".join(notes)
        return engines

    def prepare(self, loaded: dict[methods.Pair, str]) -> None:
        methods.store_methods(self.campaign, loaded)

    def first_stage(self) -> str:
        is_screened = Settings.of(self.campaign).screening != Settings.Screening.OFF
        return MethodStage.FLAG if is_screened else MethodStage.PLAN

    def link_twins(self, *, after: int = 0) -> None:
        """Discard repeated sentences, which a comparison of methods would count twice."""
        link_twins(self.campaign, after=after)
        twins = self.campaign.entries.filter(pk__gt=after, twin_of__isnull=False)
        twins.update(stage=Entry.Stage.DISCARDED)

    def entries_with_results(self) -> QuerySet[Entry]:
        """Give every sentence, since one method's text stands while another's is made again."""
        return self.campaign.entries.all()

    def withheld_texts(self) -> Iterator[str]:
        return screening.discarded_texts(self.campaign)

    def retry_failed(self) -> int:
        failed = Output.objects.of(self.campaign).filter(stage=Output.Stage.FAILED, item=None)
        entries = set(failed.values_list("entry", flat=True))
        failed.update(stage=Output.Stage.WAITING, failure="", text="")
        self.redo(self.campaign.entries.filter(pk__in=entries))
        return len(entries) + super().retry_failed()

    def engines_behind(self, rows: Sequence[Model]) -> Iterator[Leg]:
        steps = (row.step for row in rows if isinstance(row, Output))
        return (Leg(step.engine, step.source_language, step.language) for step in steps)

    def give_up_pair(self, error: PairError) -> int:
        return methods.give_up_direction(self.campaign, error)

    def team_size(self) -> int:
        return 0


STUDY = Whispers
