"""Samples the texts to rate on each slider, and posts them in tasks with controls."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet

from errpara.campaigns.batches import get_batch
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.registry import study_of
from errpara.campaigns.steps import Bookkeeping
from errpara.corpus.contexts import contexts
from errpara.studies.models import RatedText, Scale, Showing
from errpara.studies.rating.showings import post_showings
from errpara.studies.rating.sliders.settings import RatingSettings
from evaluation.statistics.rating_tasks import lay_out_task, left_out_of_files
from hits.kinds import rating
from hits.kinds.base import NO_CONTEXT
from hits.models import Batch, Item

State = RatedText.State

COMPANY = 3


def unposted(campaign: Campaign) -> QuerySet[RatedText]:
    scales = RatingSettings.of(campaign).rating_scales
    wanted = RatedText.objects.of(campaign).filter(state=State.NEW, scale__in=scales)
    return wanted.exclude(systems=[])


def is_offering(campaign: Campaign) -> bool:
    """Whether more texts are on their way."""
    study = study_of(campaign)
    unoffered = campaign.entries.filter(stage=Entry.Stage.DONE, is_offered=False)
    coming = study.entries_under_way(), study.provisional_entries(), unoffered
    return any(entries.exists() for entries in coming)


class PostTasks(Bookkeeping[RatedText]):
    """Posts one scale and language pair at a turn, once all its texts are known."""

    name = "post rating tasks"
    chunk_size = 1

    def due(self) -> QuerySet[RatedText]:
        if is_offering(self.campaign):
            return RatedText.objects.none()
        return unposted(self.campaign).order_by("pk")

    def run(self, rows: list[RatedText]) -> int:
        settings = RatingSettings.of(self.campaign)
        campaign, first, size = self.campaign, rows[0], settings.candidates_per_task
        languages = {"source_language": first.source_language, "language": first.language}
        group = unposted(campaign).filter(scale=first.scale, **languages)
        is_bilingual = first.scale == Scale.TRANSLATION_ADEQUACY
        batch = get_batch(campaign, first.scale, **(languages if is_bilingual else {}))
        pair = f" {batch.source_language} to {batch.language}" if batch.source_language else ""
        dice = random.Random(f"{campaign.seed}:{batch.kind}{pair}:{batch.hits.count()}")

        posted = RatedText.objects.of(campaign).filter(
            state=State.POSTED, scale=first.scale, **languages
        )
        room = max(settings.rating_tasks - batch.hits.count(), 0) * size
        fresh = _by_entry(group)
        ids = _sample(fresh, _by_entry(posted.exclude(systems=[])), room, dice)

        donors = list(group.order_by("pk").values_list("text", flat=True)[:1000])
        count = math.ceil(len(ids) / size)
        for number in range(count):
            task = RatedText.objects.filter(pk__in=ids[number::count])
            self._post(batch, list(task.with_sentences().order_by("pk")), donors, dice)
            task.update(state=State.POSTED)
        group.update(state=State.SPARED)
        return sum(map(len, fresh.values()))

    def _post(
        self, batch: Batch, task: Sequence[RatedText], donors: list[str], dice: random.Random
    ) -> None:
        settings = RatingSettings.of(self.campaign)
        texts, around = [each.text for each in task], [NO_CONTEXT] * len(task)
        if settings.shows_context:
            around = contexts([each.entry.sentence for each in task])
        slots = lay_out_task(texts, controls=settings.controls_per_task, donors=donors, dice=dice)
        shown = []
        for slot in slots:
            text = task[slot.index]
            is_swapped = not batch.source_language and dice.random() < 0.5
            a, b = (slot.text, text.source) if is_swapped else (text.source, slot.text)
            content = rating.content(
                a=a, b=b, shows_number=settings.shows_score, context=around[slot.index]
            )
            showing = Showing(rated_text=text, is_control=slot.is_control, is_swapped=is_swapped)
            shown.append((content, text.entry_id, showing))
        authors = {author for text in task for author in text.authors}
        items = post_showings(batch, shown, raters=settings.ratings_per_task, authors=authors)
        hidden = [items[place].pk for place in left_out_of_files(slots)]
        Item.objects.filter(pk__in=hidden).update(is_page_only=True)


def _by_entry(texts: QuerySet[RatedText]) -> dict[int, list[int]]:
    ids = defaultdict(list)
    for entry, pk in texts.order_by("entry", "pk").values_list("entry", "pk"):
        ids[entry].append(pk)
    return dict(ids)


def _sample(
    fresh: dict[int, list[int]], earlier: dict[int, list[int]], room: int, dice: random.Random
) -> list[int]:
    """Pick the texts of whole sentences, so that systems are compared on the same ones."""
    unsampled = [entry for entry in fresh if entry not in earlier]
    ids = [pk for entry in dice.sample(unsampled, len(unsampled)) for pk in fresh[entry]][:room]
    # A latecomer to a sampled sentence is always rated, and in company: standardised among its
    # own kind alone, any system would score zero.
    for entry in sorted(fresh.keys() & earlier.keys()):
        ids += fresh[entry] + dice.sample(earlier[entry], min(COMPANY, len(earlier[entry])))
    dice.shuffle(ids)
    return ids
