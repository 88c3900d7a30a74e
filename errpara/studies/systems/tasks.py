"""Passages go out to raters, all at once or in rounds, and assessments come back."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from errpara.campaigns.batches import get_batch
from errpara.campaigns.models import Campaign
from errpara.campaigns.steps.base import Bookkeeping
from errpara.campaigns.steps.collect import Collect
from errpara.core.bulk import save_all
from errpara.studies.systems.hit_builder import HITBuilder
from errpara.studies.systems.models import Assessment, ShownOutput, SystemOutput
from errpara.studies.systems.passages import Passage, count_texts, stored_passages
from errpara.studies.systems.results import Results, assessments_of
from errpara.studies.systems.settings import Settings
from evaluation.statistics import adaptive
from evaluation.statistics.passages import fill_evenly
from hits.kinds import assess
from hits.models import Answer
from hits.offers import post_hit

State = SystemOutput.State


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


class PostPassages(Bookkeeping[SystemOutput]):
    name = "post rating HITs"
    chunk_size = 1  # one output that waits is the sign for a whole round

    def due(self) -> QuerySet[SystemOutput]:
        campaign = self.campaign
        awaits_round = Settings.of(campaign).adaptive_percent and is_being_rated(campaign)
        if awaits_round or campaign.entries_under_way().exists():
            return SystemOutput.objects.none()
        return unposted(campaign)

    def run(self, rows: list[SystemOutput]) -> int:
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
        posted: list[SystemOutput] = []
        for places in fill_evenly(sizes, settings.ratings_per_hit):
            own = [passages[place] for place in places]
            shown = builder.hit(own, chosen.systems)
            items = post_hit(
                batch=batch,
                contents=[each.content for each in shown],
                subjects=[each.entry for each in shown],
                slots=settings.raters_per_hit,
            )
            ShownOutput.objects.bulk_create(
                ShownOutput(item=item, entry_id=s.entry, systems=s.systems, is_control=s.is_control)
                for item, s in zip(items, shown, strict=True)
            )
            posted += (output for passage in own for output in passage.unrated(chosen.systems))
        for output in posted:
            output.state = State.POSTED
        save_all(posted, ["state"])
        return len(posted)

    def _spare_the_rest(self) -> int:
        return unposted(self.campaign).update(state=State.SPARED)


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
