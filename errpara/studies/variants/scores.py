"""Translates and scores variants, and ranks those of each sentence."""

from collections.abc import Iterator, Mapping
from itertools import islice

from django.db.models import OuterRef, Prefetch, Q, QuerySet, Subquery

from errpara.campaigns.computation import RowComputation
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.steps import Bookkeeping, note_components
from errpara.core.bulk import save_all
from errpara.core.watchdog import watchdog
from errpara.engines.registry import chunk_size_for
from errpara.studies.models import Variant
from errpara.studies.models.variants import TranslationStage
from errpara.studies.variants.forward import by_route, take_translation, translate_forward
from errpara.studies.variants.settings import Measuring
from evaluation.metrics import Metric, Segment
from evaluation.metrics.edit_rates import TerMetric
from evaluation.statistics import oracle


def with_ended_variants(campaign: Campaign, stage: str) -> QuerySet[Entry]:
    """The sentences at this stage whose variants are all translated and scored."""
    unscored = Variant.objects.filter(entry=OuterRef("pk")).exclude(stage__in=Variant.ENDED)
    # Asking about the sentences behind the head of the queue would read all of it at every turn.
    stages = [Variant.Stage.SCORE, Variant.Stage.TRANSLATE]
    queue = Variant.objects.of(campaign).filter(stage__in=stages).order_by("stage", "pk")
    head = queue.values_list("entry", flat=True).first()
    return (
        campaign.entries.filter(Q(pk__lt=head) if head else Q(), stage=stage)
        # Not Exists, for which PostgreSQL may read every unscored variant.
        .alias(unscored=Subquery(unscored.values("number")[:1]))
        .filter(unscored=None)
        .select_related("sentence")
        .order_by("pk")
    )


class VariantStep(RowComputation[Variant]):
    stage: Variant.Stage

    def due(self) -> QuerySet[Variant]:
        return Variant.objects.of(self.campaign).filter(stage=self.stage).with_sentences()


class TranslateVariants(VariantStep):
    name = "translate variants"
    stage = Variant.Stage.TRANSLATE

    @property
    def chunk_size(self) -> int:  # type: ignore[override]
        return chunk_size_for(self.campaign.engine)

    def due(self) -> QuerySet[Variant]:
        return super().due().select_related("entry__twin_of")

    def run(self, rows: list[Variant]) -> None:
        for by_file, alike in by_route(rows, lambda variant: variant.entry).items():
            made = translate_forward(self.campaign, [v.text for v in alike], by_file=by_file)
            for variant in alike:
                take_translation(variant, variant.text, made.get(variant.text), Variant.Stage.SCORE)
                is_declined = variant.entry.first.own_system == Entry.OwnSystem.DECLINED
                if is_declined and variant.text not in made:
                    variant.fail("No translation was supplied for it.")
        save_all(rows, ["translation", "stage", "failure"])


class ScoreVariants(VariantStep):
    name = "score variants"
    stage = Variant.Stage.SCORE

    def run(self, rows: list[Variant]) -> None:
        settings = Measuring.of(self.campaign)
        metrics = {"ter": TerMetric(self.campaign.target_language), **settings.metrics()}
        with watchdog.patient():  # a neural metric may have a model to fetch
            note_components(self.campaign, **{name: m.signature for name, m in metrics.items()})
        scored = [variant for variant in rows if variant.entry.sentence.given_references]
        segments = [
            Segment(sentence.text, variant.translation, sentence.given_references)
            for variant in scored
            for sentence in [variant.entry.sentence]
        ]
        for variant, scores in zip(scored, _score(segments, metrics, settings.metric), strict=True):
            variant.scores = scores
        for variant in rows:
            variant.stage = Variant.Stage.DONE
        save_all(rows, ["scores", "stage"])


def _score(
    segments: list[Segment], metrics: Mapping[str, Metric], main: str
) -> Iterator[oracle.Scores]:
    statistics = {name: metric.statistics_of(segments) for name, metric in metrics.items()}
    several = [each for each in segments if each.references[1:]]
    singly = [each._replace(references=[one]) for each in several for one in each.references]
    by_one = {name: iter(metrics[name].statistics_of(singly)) for name in {"ter", main}}
    for number, segment in enumerate(segments):
        scores: oracle.Scores = {name: each[number] for name, each in statistics.items()}
        for name, rest in by_one.items():
            overall, count = metrics[name].cost(scores[name]), len(segment.references)
            costs = list(map(metrics[name].cost, islice(rest, count))) if count > 1 else [overall]
            if name == "ter":
                scores |= {"ter": overall, "ter_by_reference": costs}
            else:
                scores |= {"cost": [overall], "cost_by_reference": costs}
        yield scores


class RankVariants(Bookkeeping[Entry]):
    name = "rank variants"
    only_at = TranslationStage.SCORE
    chunk_size = 100

    def due(self) -> QuerySet[Entry]:
        variants = Variant.objects.defer("text", "translation").order_by("number")
        entries = with_ended_variants(self.campaign, TranslationStage.SCORE)
        return entries.prefetch_related(Prefetch("variants", variants))

    def search_on(self, entry: Entry) -> bool:
        """Add more variants to a scored sentence, and say whether there were any."""
        return False

    def run(self, rows: list[Entry]) -> int:
        for entry in rows:
            original, *others = entry.variants.all()
            if _score_again(entry) or (original.scores and self.search_on(entry)):
                continue
            entry.stage = Entry.Stage.DONE
            if original.failure and not entry.selections.exists():
                entry.fail(original.failure)
            elif original.scores:
                studied = [each for each in others if not each.is_extra]
                outcome = oracle.outcome(
                    original.scores,
                    [v.scores for v in studied if v.scores and not v.is_steered],
                    steered=[v.scores for v in studied if v.scores and v.is_steered],
                )
                entry.outcome = outcome
                entry.gain = oracle.cost(outcome["baseline"]) - oracle.cost(outcome["oracle"])
        save_all(rows, ["stage", "failure", "outcome", "gain"])
        return len(rows)


def _score_again(entry: Entry) -> bool:
    """Send back the variants that were scored before the sentence had all its references."""
    references = len(entry.sentence.given_references)
    stale = [
        variant.pk
        for variant in entry.variants.all()
        if variant.stage == Variant.Stage.DONE
        and len(variant.scores["ter_by_reference"] if variant.scores else []) != references
    ]
    return bool(stale and Variant.objects.filter(pk__in=stale).update(stage=Variant.Stage.SCORE))
