"""Passages go out to raters, all at once or in rounds, and assessments come back."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns.batches import get_batch
from errpara.campaigns.collect import Collect
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.states import lock_campaign
from errpara.campaigns.steps import Step
from errpara.core.bulk import in_parts
from errpara.corpus.additions import hold_corpus
from errpara.studies.systems.hit_builder import HITBuilder, Shown
from errpara.studies.systems.models import Assessment, ShownOutput, SystemOutput
from errpara.studies.systems.passages import Passage, count_texts, stored_passages
from errpara.studies.systems.results import Results, assessments_of
from errpara.studies.systems.settings import Settings
from evaluation.statistics import adaptive
from evaluation.statistics.passages import fill_evenly
from hits.kinds import assess
from hits.models import Answer, Batch
from hits.offers import post_hit

State = SystemOutput.State

RATINGS_AT_ONCE = 1000


class Round(NamedTuple):
    passages: Sequence[Passage]
    systems: Collection[str]


def rater_languages(campaign: Campaign) -> dict[str, str]:
    is_bilingual = Settings.of(campaign).rate_against == Settings.Against.SOURCE
    source = campaign.source_language if is_bilingual else ""
    return {"language": campaign.target_language, "source_language": source}


def is_being_rated(campaign: Campaign) -> bool:
    return campaign.hits().filter(unfilled_slots__gt=0).exists() or campaign.unread_hits().exists()


def unposted(campaign: Campaign) -> QuerySet[SystemOutput]:
    return SystemOutput.objects.of(campaign).filter(state=State.NEW)


class PostPassages(Step[SystemOutput]):
    """Plans a whole round, and posts it in parts. If cut short, it plans the rest anew."""

    name = "post rating HITs"

    def due(self) -> QuerySet[SystemOutput]:
        campaign = self.campaign
        awaits_round = Settings.of(campaign).adaptive_percent and is_being_rated(campaign)
        if awaits_round or study_of(campaign).entries_under_way().exists():
            return SystemOutput.objects.none()
        return unposted(campaign)

    def _do_chunk(self) -> int:
        if not self.has_work():
            return 0
        with hold_corpus(self.campaign.corpus_id, wait=False) as held:
            return self._post_round() if held and self.has_work() else 0

    def _post_round(self) -> int:
        passages = stored_passages(self.campaign)
        systems = {name for p in passages for segment in p.segments for name in segment.outputs}
        chosen = Round(passages, systems)
        if is_adaptive := Settings.of(self.campaign).adaptive_percent:
            chosen = self._next_round(chosen)
        posted = self._post(chosen, passages)
        return posted + (0 if posted and is_adaptive else self._spare_the_rest())

    def _next_round(self, everything: Round) -> Round:
        passages, results = everything.passages, Results(self.campaign)
        offered = ShownOutput.objects.filter(entry__campaign=self.campaign)
        entries = set(offered.values_list("entry", flat=True))
        begun: list[Passage] = []
        fresh: list[Passage] = []
        for passage in passages:
            is_offered = any(segment.entry in entries for segment in passage.segments)
            (begun if is_offered or not passage.unrated() else fresh).append(passage)
        systems = adaptive.contenders(results.scores, everything.systems, results.test)
        sizes, done = [len(each.places) for each in (*begun, *fresh)], len(begun)
        left = self._ratings_left(passages)
        count = adaptive.next_round(sizes, done=done, systems=len(systems), left=left)
        return Round(fresh[:count], systems)

    def _ratings_left(self, passages: Sequence[Passage]) -> int:
        """Of the share that may be bought. What was rated elsewhere is no part of it."""
        imported = assessments_of(self.campaign).filter(answer=None, role=Assessment.Role.RATING)
        elsewhere = len(
            {(entry, *systems) for entry, systems in imported.values_list("entry", "systems")}
        )
        total = sum(len(segment.outputs) for each in passages for segment in each.segments)
        bought = total - elsewhere - sum(len(each.unrated()) for each in passages)
        return (total - elsewhere) * Settings.of(self.campaign).adaptive_percent // 100 - bought

    def _post(self, chosen: Round, every_passage: Sequence[Passage]) -> int:
        campaign, settings = self.campaign, Settings.of(self.campaign)
        if not (passages := [each for each in chosen.passages if each.unrated(chosen.systems)]):
            return 0
        batch = get_batch(campaign, settings.protocol, **rater_languages(campaign))
        builder = HITBuilder(settings, every_passage, f"{campaign.seed}:{batch.hits.count()}")
        sizes = [count_texts(each.unrated(chosen.systems)) for each in passages]
        dealt, count = fill_evenly(sizes, settings.ratings_per_hit), 0
        for part in in_parts(dealt, RATINGS_AT_ONCE // settings.ratings_per_hit):
            shares = [[passages[place] for place in places] for places in part]
            hits = [builder.hit(own, chosen.systems) for own in shares]
            ids = [each.pk for own in shares for p in own for each in p.unrated(chosen.systems)]
            with transaction.atomic():
                lock_campaign(campaign)
                for shown in hits:
                    _post_hit(batch, shown, settings.raters_per_hit)
                count += SystemOutput.objects.filter(pk__in=ids).update(state=State.POSTED)
        return count

    @transaction.atomic
    def _spare_the_rest(self) -> int:
        """Unless the share to buy has changed since the round was planned."""
        is_changed = lock_campaign(self.campaign).settings != self.campaign.settings
        return 0 if is_changed else unposted(self.campaign).update(state=State.SPARED)


def _post_hit(batch: Batch, shown: Sequence[Shown], raters: int) -> None:
    items = post_hit(
        batch=batch,
        contents=[each.content for each in shown],
        subjects=[each.entry for each in shown],
        slots=raters,
    )
    ShownOutput.objects.bulk_create(
        ShownOutput(item=item, entry_id=s.entry, systems=s.systems, is_control=s.is_control)
        for item, s in zip(items, shown, strict=True)
    )


class CollectAssessments(Collect):
    name = "collect assessments"
    kinds = [kind.name for kind in assess.KINDS]
    chunk_size = 10

    def read(self, hits: list[int]) -> set[int]:
        counted = Answer.objects.counted().filter(item__hit__in=hits)
        stored = Assessment.objects.filter(answer__item__hit__in=hits)
        had, wanted = set(stored.values_list("answer", flat=True)), {each.pk for each in counted}
        stored.filter(answer__in=had - wanted).delete()
        Assessment.objects.bulk_create(assessments_in(Answer.objects.filter(pk__in=wanted - had)))
        return set()


def assessments_in(answers: QuerySet[Answer]) -> Iterator[Assessment]:
    """Unsaved, one for each answer."""
    whole = answers.select_related("assignment", "item__shown_output")
    return map(_assessment, whole.order_by("pk"))


def _assessment(answer: Answer) -> Assessment:
    shown, turn, content = answer.item.shown_output, answer.assignment, answer.item.content
    return Assessment(
        worker_id=turn.worker_id,
        entry_id=shown.entry_id,
        answer=answer,
        role=Assessment.Role.CONTROL if shown.is_control else Assessment.Role.RATING,
        systems=shown.systems,
        text=content["text"],
        score=answer.value.get("score"),
        marks=assess.marks_in(answer.value) if "marks" in answer.value else None,
        is_prefilled=bool(content["suggested"]),
        started=turn.accepted_at.timestamp(),
        ended=(turn.submitted_at or turn.accepted_at).timestamp(),
    )
