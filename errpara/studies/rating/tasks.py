"""Candidates go out in tasks with controls, and ratings come back."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet

from errpara.campaigns.batches import get_batch
from errpara.campaigns.collect import Collect
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.registry import study_of
from errpara.campaigns.steps import Bookkeeping
from errpara.studies.models import Candidate, Judgment, Showing
from errpara.studies.models.ratings import Scale
from errpara.studies.rating.settings import SCALES, RatingSettings
from evaluation.statistics.rating_tasks import lay_out_task, left_out_of_files
from hits.kinds import rating
from hits.models import Answer, Batch, Item
from hits.offers import post_hit

State = Candidate.State

COMPANY = 3


def new_candidates(campaign: Campaign) -> QuerySet[Candidate]:
    wanted = Candidate.objects.of(campaign).filter(
        state=State.NEW, scale__in=RatingSettings.of(campaign).rating_scales
    )
    return wanted.exclude(systems=[])


def is_offering(campaign: Campaign) -> bool:
    """Whether more candidates are on their way."""
    unoffered = campaign.entries.filter(stage=Entry.Stage.DONE, has_candidates=False)
    coming = (
        study_of(campaign).entries_under_way(),
        study_of(campaign).provisional_entries(),
        unoffered,
    )
    return any(entries.exists() for entries in coming)


def is_rating(campaign: Campaign) -> bool:
    if not RatingSettings.of(campaign).rating_scales:
        return False
    tasks = campaign.hits().filter(batch__kind__in=SCALES)
    return (
        is_offering(campaign)
        or new_candidates(campaign).exists()
        or tasks.filter(unfilled_slots__gt=0).exists()
    )


class PostRatings(Bookkeeping[Candidate]):
    """Posts one scale and language pair at a turn, once all its candidates are known."""

    name = "post rating tasks"
    chunk_size = 1

    def due(self) -> QuerySet[Candidate]:
        if not RatingSettings.of(self.campaign).rating_scales or is_offering(self.campaign):
            return Candidate.objects.none()
        return new_candidates(self.campaign).order_by("pk")

    def run(self, rows: list[Candidate]) -> int:
        settings = RatingSettings.of(self.campaign)
        campaign, first, size = self.campaign, rows[0], settings.candidates_per_task
        languages = {"source_language": first.source_language, "language": first.language}
        group = new_candidates(campaign).filter(scale=first.scale, **languages)
        is_bilingual = first.scale == Scale.TRANSLATION_ADEQUACY
        batch = get_batch(campaign, first.scale, **(languages if is_bilingual else {}))
        dice = random.Random(f"{campaign.seed}:{batch.title}:{batch.hits.count()}")

        posted = Candidate.objects.of(campaign).filter(
            state=State.POSTED, scale=first.scale, **languages
        )
        room = max(settings.rating_tasks - batch.hits.count(), 0) * size
        fresh = _by_entry(group)
        ids = _sample(fresh, _by_entry(posted.exclude(systems=[])), room, dice)

        donors = list(group.order_by("pk").values_list("text", flat=True)[:1000])
        count = math.ceil(len(ids) / size)
        for number in range(count):
            task = Candidate.objects.filter(pk__in=ids[number::count])
            self._post(batch, list(task.order_by("pk")), donors, dice)
            task.update(state=State.POSTED)
        group.update(state=State.UNSAMPLED)
        return sum(map(len, fresh.values()))

    def _post(
        self, batch: Batch, task: list[Candidate], donors: list[str], dice: random.Random
    ) -> None:
        settings = RatingSettings.of(self.campaign)
        texts = [candidate.text for candidate in task]
        slots = lay_out_task(texts, controls=settings.controls_per_task, donors=donors, dice=dice)
        showings, contents = [], []
        for slot in slots:
            candidate = task[slot.index]
            is_swapped = not batch.source_language and dice.random() < 0.5
            a, b = (slot.text, candidate.source) if is_swapped else (candidate.source, slot.text)
            contents.append(rating.content(a=a, b=b, shows_number=settings.shows_score))
            showings.append(
                Showing(candidate=candidate, is_control=slot.is_control, is_swapped=is_swapped)
            )
        items = post_hit(
            batch=batch,
            contents=contents,
            subjects=[showing.candidate.entry_id for showing in showings],
            slots=settings.ratings_per_task,
            barred={author for candidate in task for author in candidate.authors},
        )
        for showing, item in zip(showings, items, strict=True):
            showing.item = item
        Showing.objects.bulk_create(showings)
        hidden = [items[place].pk for place in left_out_of_files(slots)]
        Item.objects.filter(pk__in=hidden).update(is_page_only=True)


def _by_entry(candidates: QuerySet[Candidate]) -> dict[int, list[int]]:
    ids = defaultdict(list)
    for entry, pk in candidates.order_by("entry", "pk").values_list("entry", "pk"):
        ids[entry].append(pk)
    return dict(ids)


def _sample(
    fresh: dict[int, list[int]], earlier: dict[int, list[int]], room: int, dice: random.Random
) -> list[int]:
    """Whole sentences are sampled, so that systems are compared on the same ones."""
    unsampled = [entry for entry in fresh if entry not in earlier]
    ids = [pk for entry in dice.sample(unsampled, len(unsampled)) for pk in fresh[entry]][:room]
    # A latecomer to a sampled sentence is always rated, and in company: standardised among its
    # own kind alone, any system would score zero.
    for entry in sorted(fresh.keys() & earlier.keys()):
        ids += fresh[entry] + dice.sample(earlier[entry], min(COMPANY, len(earlier[entry])))
    dice.shuffle(ids)
    return ids


class CollectRatings(Collect):
    name = "collect ratings"
    kinds = SCALES
    chunk_size = 5

    def read(self, hits: list[int]) -> set[int]:
        counted = Answer.objects.counted().filter(item__hit__in=hits)
        stored = Judgment.objects.filter(answer__item__hit__in=hits)
        had = set(stored.values_list("answer", flat=True))
        wanted = set(counted.values_list("pk", flat=True))
        Judgment.objects.filter(answer__in=had - wanted).delete()
        unread = Answer.objects.filter(pk__in=wanted - had)
        Judgment.objects.bulk_create(judgments_in(unread), ignore_conflicts=True)
        return set()


def judgments_in(answers: QuerySet[Answer]) -> Iterator[Judgment]:
    """Unsaved, one for each answer."""
    whole = answers.select_related("assignment", "item__showing__candidate")
    return map(_judgment, whole.order_by("pk"))


def _judgment(answer: Answer) -> Judgment:
    showing = answer.item.showing
    candidate = showing.candidate
    # On the page, a positive fluency prefers text B. Stored, it prefers the paraphrase.
    sign = -1 if showing.is_swapped and candidate.scale == Scale.FLUENCY else 1
    return Judgment(
        candidate=candidate,
        paraphrase_id=None if showing.is_control else candidate.paraphrase_id,
        is_control=showing.is_control,
        worker_id=answer.assignment.worker_id,
        answer=answer,
        scale=candidate.scale,
        value=sign * answer.value["score"],
    )
