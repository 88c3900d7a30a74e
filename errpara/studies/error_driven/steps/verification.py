"""Paraphrases go to other workers, and their votes come back and are weighed."""

import math
from collections import defaultdict
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from errpara.campaigns.batches import get_batch
from errpara.campaigns.collect import Collect
from errpara.campaigns.registry import study_of
from errpara.campaigns.states import lock_campaign
from errpara.campaigns.steps import Bookkeeping
from errpara.studies.error_driven import gold
from errpara.studies.error_driven.models import BEFORE_SPANS, VoteWeights
from errpara.studies.error_driven.open_work import (
    is_machine_busy,
    open_requests,
    ready_languages,
    undone,
)
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.verdicts import recollect_judgments, tally, who_gave
from errpara.studies.models import ErrorSpan, Paraphrase
from evaluation.spans.packing import Comparison, Pack, pack
from hits.kinds import verify
from hits.models import HIT, Assignment, Batch
from hits.offers import open_in_files, post_hit, recall_hits, unpublished, withdraw_hits
from hits.slots import close_allotments, lock_hits

Status = Paraphrase.Status

# Up to this many votes, a fit is so quick that it follows every one.
FEW_VOTES = 500


class Plan(NamedTuple):
    paraphrases: list[Paraphrase]
    slots: int
    barred: set[int]


def pack_for_team(
    comparisons: list[Comparison],
    *,
    per_original: int,
    per_hit: int,
    spare_workers: int,
    is_even: bool = False,
) -> list[Pack]:
    """Pack comparisons into HITs so that the present team can still judge all that it could.

    The rest has too many authors, and waits for newcomers however it is packed. Its HITs may bar as
    many workers as one of its comparisons does, which calls for nobody more.
    """
    fill = partial(pack, per_original=per_original, per_hit=per_hit, is_even=is_even)
    if not spare_workers:  # there is no team to speak of, as with a platform's crowd
        return fill(comparisons)
    within = [each for each in comparisons if len(each.authors) <= spare_workers]
    beyond = [each for each in comparisons if len(each.authors) > spare_workers]
    widest = max((len(each.authors) for each in beyond), default=0)
    return [*fill(within, max_authors=spare_workers), *fill(beyond, max_authors=widest)]


class PostParaphrases(Bookkeeping[Paraphrase]):
    name = "post verification HITs"
    chunk_size = 1000

    def due(self) -> QuerySet[Paraphrase]:
        # Not before its span has all its answers, when everyone who gave these words is known.
        return (
            Paraphrase.objects.of(self.campaign)
            .filter(Q(span=None) | Q(span__is_answered=True), status=Status.WAITING)
            .filter(~Exists(HIT.objects.filter(items=OuterRef("span__item"), has_news=True)))
            .with_sentences()
            .prefetch_related("judgments")
            .order_by("entry_id", "start", "pk")
        )

    def has_work(self) -> bool:
        rows = list(self.due()[: self.chunk_size])
        return bool(rows and self._ready(rows))

    def _do_chunk(self) -> int:
        # Not by way of has_work(), which would read and pack the same rows a first time.
        if not self.due().exists():
            return 0
        with transaction.atomic():
            self.campaign = lock_campaign(self.campaign)
            return self.run(list(self.due()[: self.chunk_size]))

    def run(self, rows: list[Paraphrase]) -> int:
        plans = self._ready(rows)
        batch, pools = get_batch(self.campaign, verify.KIND.name), gold.Pools(self.campaign)
        spare = {slots: self._spare_workers(slots) for slots in {plan.slots for plan in plans}}
        for plan in plans:
            self._post(plan, batch, pools, spare[plan.slots])
        return sum(len(plan.paraphrases) for plan in plans)

    def _ready(self, rows: list[Paraphrase]) -> list[Plan]:
        campaign, by_id = self.campaign, {row.pk: row for row in rows}
        rule, by_slots = Settings.of(campaign).rule, defaultdict(list)
        givers = who_gave(by_id)
        for row in rows:
            involved = givers[row.pk] | {judgment.worker_id for judgment in row.judgments.all()}
            comparison = Comparison(row.pk, row.entry.sentence.text, frozenset(involved))
            slots = rule.votes_wanted(cast=row.votes, is_settled=False, others=math.inf)
            by_slots[slots].append(comparison)
        # While more is coming, full HITs go out and the rest waits to be filled.
        is_more_coming = self._more_is_coming()
        plans = [
            Plan([by_id[comparison.id] for comparison in hit.comparisons], slots, hit.authors)
            for slots, comparisons in by_slots.items()
            for hit in pack_for_team(
                comparisons,
                per_original=Settings.of(campaign).alternatives_per_original,
                per_hit=self._capacity,
                spare_workers=self._spare_workers(slots),
                is_even=not is_more_coming,
            )
        ]
        if is_more_coming:
            return [plan for plan in plans if not self._should_wait(plan)]
        return plans

    @property
    def _capacity(self) -> int:
        settings = Settings.of(self.campaign)
        return settings.comparisons_per_hit - settings.gold_per_hit

    def _spare_workers(self, slots: int) -> int:
        """Count the workers that a HIT can bar and still find its voters among the rest."""
        at_work = self.campaign.people_at_work()
        team = at_work if at_work > slots else self.campaign.people_invited()
        # A HIT that one person answers would otherwise wait for the only one who may.
        return max(team - slots if slots > 1 else team // 2, 0)

    def _more_is_coming(self) -> bool:
        campaign, paraphrases = self.campaign, Paraphrase.objects.of(self.campaign)
        return (
            ErrorSpan.objects.of(campaign).filter(is_answered=False).exists()
            or open_requests(campaign).exists()
            or paraphrases.filter(status=Status.UNJUDGED).exists()
            or self._is_machine_ahead()
            or (
                Settings.of(campaign).adaptive and paraphrases.filter(status=Status.POSTED).exists()
            )
        )

    def _is_machine_ahead(self) -> bool:
        """Whether spans may yet be found, or another language find a rewrite worth a vote."""
        campaign = self.campaign
        if Settings.of(campaign).edit_percent and campaign.has_languages:
            return any(map(is_machine_busy, ready_languages(campaign)))
        return campaign.entries.filter(stage__in=BEFORE_SPANS).exists()

    def _should_wait(self, plan: Plan) -> bool:
        settings = Settings.of(self.campaign)
        has_room = self._capacity - len(plan.paraphrases) >= settings.alternatives_per_original
        waited = timezone.now() - min(each.waiting_since for each in plan.paraphrases)
        return has_room and waited < timedelta(minutes=settings.verify_wait_minutes)

    def _post(self, plan: Plan, batch: Batch, pools: gold.Pools, spare_workers: int) -> None:
        shown = gold.lay_out(self.campaign, plan.paraphrases, plan.barred, spare_workers, pools)
        items = post_hit(
            batch=batch,
            contents=gold.contents(self.campaign, shown),
            gold=[each.right for each in shown],
            subjects=[each.place.entry_id for each in shown],
            slots=plan.slots,
            barred=plan.barred,
        )
        link = Paraphrase.items.through
        link.objects.bulk_create(
            link(paraphrase=each.paraphrase, item=item)
            for each, item in zip(shown, items, strict=True)
            if each.paraphrase
        )
        Paraphrase.objects.filter(pk__in=[each.pk for each in plan.paraphrases]).update(
            status=Status.POSTED, votes_asked=Greatest("votes_asked", "votes") + plan.slots
        )


class RecallVerification(Bookkeeping[HIT]):
    """Takes back the HITs that show a withdrawn paraphrase, so that the rest are packed again.

    One that is published or begun costs the same without it, so it stays if it shows anything else.
    """

    name = "recall verification HITs"

    def due(self) -> QuerySet[HIT]:
        withdrawn = Paraphrase.objects.of(self.campaign).filter(status=Status.WITHDRAWN)
        if not (ids := set(withdrawn.values_list("items__hit", flat=True)) - {None}):
            return HIT.objects.none()
        showing = HIT.objects.filter(pk__in=ids)
        in_files = Exists(open_in_files(self.campaign.project).filter(hit=OuterRef("pk")))
        is_free = Q(pk__in=unpublished(showing), open_slots__gt=0)
        is_useless = ~_shows_more() & (Q(open_slots__gt=0) | in_files)
        return showing.filter(is_free | is_useless).order_by("pk")

    def run(self, rows: list[HIT]) -> int:
        useless = list(HIT.objects.filter(~_shows_more(), pk__in=[hit.pk for hit in rows]))
        close_allotments(open_in_files(self.campaign.project).filter(hit__in=useless))
        hits = HIT.objects.filter(pk__in=lock_hits([hit.pk for hit in rows]))
        free = list(unpublished(hits))
        shown = Paraphrase.objects.filter(items__hit__in=[*free, *useless])
        unasked = Paraphrase.objects.filter(pk__in=list(shown.values_list("pk", flat=True)))
        unasked.filter(status=Status.POSTED).update(status=Status.WAITING)
        unasked.update(votes_asked=F("votes"))
        Paraphrase.items.through.objects.filter(item__hit__in=free).delete()
        withdraw_hits(hits=hits.filter(pk__in=[hit.pk for hit in useless]))
        recall_hits(ids=[hit.pk for hit in free])
        return len(rows)


def _shows_more() -> Q:
    shown = Paraphrase.objects.filter(items__hit=OuterRef("pk"))
    return Q(Exists(shown.exclude(status=Status.WITHDRAWN)))


class CollectJudgments(Collect):
    name = "collect judgments"
    kinds = [verify.KIND.name]

    def spoilt(self, hits: list[int]) -> list[Assignment]:
        """Leave no turn out. Only an author's own vote is dropped, and asked of another."""
        return []

    def read(self, hits: list[int]) -> set[int]:
        paraphrases = set(
            Paraphrase.objects.filter(items__hit__in=hits).values_list("pk", flat=True)
        )
        recollect_judgments(paraphrases)
        return tally(self.campaign, paraphrases)


class WeighVotes(Bookkeeping[VoteWeights]):
    """Weighs all votes again, since a new one changes the weight of its worker's others.

    It does so when the votes have doubled, and after the last, so the cost grows in line.
    """

    name = "weigh votes"

    def due(self) -> QuerySet[VoteWeights]:
        campaign = self.campaign
        behind = VoteWeights.objects.filter(campaign=campaign, votes_since__gt=0)
        if Settings.of(campaign).aggregation == Settings.Aggregation.MAJORITY:
            return behind.none()
        coming = [
            campaign.unread_hits(),
            open_requests(campaign),
            *(rows.filter(entry__campaign=campaign) for rows in undone()),
        ]
        if not any(rows.exists() for rows in coming):
            return behind
        return behind.filter(Q(votes_fitted__lt=FEW_VOTES) | Q(votes_since__gte=F("votes_fitted")))

    def run(self, rows: list[VoteWeights]) -> int:
        study_of(self.campaign).redo(self.campaign.entries.filter(pk__in=tally(self.campaign)))
        return rows[0].votes_since
