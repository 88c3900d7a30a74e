"""Posts a comparison's passages to raters, all at once or in rounds."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns.batches import get_batch
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.states import lock_campaign
from errpara.campaigns.steps import Step
from errpara.core.bulk import in_parts
from errpara.corpus.additions import hold_corpus
from errpara.studies.models import RatedText, Rating, Showing
from errpara.studies.rating.raters import ratings_of
from errpara.studies.rating.showings import CollectRatings, post_showings
from errpara.studies.systems.hit_builder import HITBuilder
from errpara.studies.systems.passages import Passage, count_texts, stored_passages
from errpara.studies.systems.results import Results
from errpara.studies.systems.settings import Settings
from evaluation.statistics import adaptive
from evaluation.statistics.passages import fill_evenly

State = RatedText.State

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


def unposted(campaign: Campaign) -> QuerySet[RatedText]:
    return RatedText.objects.of(campaign).filter(state=State.NEW)


class PostPassages(Step[RatedText]):
    """Plans a whole round, and posts it in parts. If cut short, it plans the rest anew."""

    name = "post rating HITs"

    def due(self) -> QuerySet[RatedText]:
        campaign = self.campaign
        awaits_round = Settings.of(campaign).adaptive_percent and is_being_rated(campaign)
        if awaits_round or study_of(campaign).entries_under_way().exists():
            return RatedText.objects.none()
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
        offered = Showing.objects.filter(rated_text__entry__campaign=self.campaign)
        entries = set(offered.values_list("rated_text__entry", flat=True))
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
        """Count what is left of the share that may be bought, which imports take no part of."""
        imported = ratings_of(self.campaign).filter(answer=None, role=Rating.Role.RATING)
        elsewhere = imported.values("rated_text").distinct().count()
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
                    post_showings(batch, shown, raters=settings.raters_per_hit)
                count += RatedText.objects.filter(pk__in=ids).update(state=State.POSTED)
        return count

    @transaction.atomic
    def _spare_the_rest(self) -> int:
        """Spare what is unposted, unless the share to buy has changed since the plan was made."""
        is_changed = lock_campaign(self.campaign).settings != self.campaign.settings
        return 0 if is_changed else unposted(self.campaign).update(state=State.SPARED)


class CollectAssessments(CollectRatings):
    name = "collect assessments"
    chunk_size = 10
