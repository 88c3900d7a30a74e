"""Which sentences are fit to be paraphrased."""

from collections.abc import Iterator

from django.db.models import QuerySet

from errpara.campaigns.batches import get_batch
from errpara.campaigns.collect import Collect
from errpara.campaigns.computation import EntryStep
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.steps import Bookkeeping
from errpara.core.bulk import save_all
from errpara.studies.models import Paraphrase, RatedText
from errpara.studies.whispers.models import MethodStage, Output, ScreeningRequest
from errpara.studies.whispers.settings import Settings
from hits.kinds import screen
from hits.models import Answer, Item
from hits.offers import post_in_hits

# Misspellings and profanity are only noted: the study wants noisy text.
DISCARDING_FLAGS = {"url", "code", "markup", "personal data", "wrong language"}


def discarded_texts(campaign: Campaign) -> Iterator[str]:
    """Yield the sentences that screening discarded, all that came with them or was made of them."""
    discarded = campaign.entries.filter(stage=Entry.Stage.DISCARDED).order_by("pk")
    entries = discarded.exclude(twin_of__in=campaign.entries.exclude(pk__in=discarded))
    for sentence in (each.sentence for each in entries.select_related("sentence")):
        yield from (sentence.text, sentence.earlier_text, sentence.context)
        yield from (sentence.supplied_translation, *sentence.references, *sentence.outputs.values())
    for model in (Output, Paraphrase, RatedText):
        yield from model.objects.filter(entry__in=entries).values_list("text", flat=True)
    items = Item.objects.filter(hit__batch__project=campaign.project_id, subject__in=entries)
    written = Answer.objects.filter(item__in=items).values_list("value", flat=True)
    yield from (each.get("text", "") for each in written)
    for content in items.values_list("content", flat=True):  # such as a degraded control
        yield from (each for each in content.values() if isinstance(each, str))


class FlagSources(EntryStep):
    name = "flag sources"
    only_at = MethodStage.FLAG

    def run(self, rows: list[Entry]) -> None:
        from evaluation.text.screening import screening_flags  # slow to import

        by_people = Settings.of(self.campaign).screening == Settings.Screening.PEOPLE
        for entry in rows:
            entry.flags = screening_flags(entry.sentence.text, self.campaign.source_language)
            if DISCARDING_FLAGS.intersection(entry.flags):
                entry.stage = Entry.Stage.DISCARDED
            else:
                entry.stage = MethodStage.SCREEN if by_people else MethodStage.PLAN
        save_all(rows, ["flags", "stage"])


class PostScreening(Bookkeeping[Entry]):
    name = "post screening HITs"

    def due(self) -> QuerySet[Entry]:
        unposted = self.campaign.entries.filter(stage=MethodStage.SCREEN, screening_request=None)
        return unposted.select_related("sentence").order_by("pk")

    def run(self, rows: list[Entry]) -> int:
        items = post_in_hits(
            batch=get_batch(self.campaign, screen.KIND.name),
            contents=[screen.content(text=entry.sentence.text) for entry in rows],
            subjects=[entry.pk for entry in rows],
            size=Settings.of(self.campaign).texts_per_hit,
            slots=1,
        )
        ScreeningRequest.objects.bulk_create(
            ScreeningRequest(entry=entry, item=item)
            for entry, item in zip(rows, items, strict=True)
        )
        return len(rows)


class CollectScreening(Collect):
    name = "collect screening"
    kinds = [screen.KIND.name]

    def read(self, hits: list[int]) -> set[int]:
        answers = Answer.objects.counted().filter(item__hit__in=hits).order_by("-pk")
        verdicts = dict(answers.values_list("item", "value__verdict"))
        changed = []
        requests = ScreeningRequest.objects.filter(item__hit__in=hits)
        for request in requests.select_related("entry", "item__hit"):
            entry, verdict = request.entry, verdicts.get(request.item_id)
            is_undecided = entry.stage in (MethodStage.SCREEN, Entry.Stage.DISCARDED)
            if verdict == "discard":
                entry.stage = Entry.Stage.DISCARDED
                entry.paraphrases.update(status=Paraphrase.Status.WITHDRAWN)
                entry.rated_texts.update(systems=[])
            elif is_undecided:
                is_awaited = not verdict and request.item.hit.unfilled_slots
                entry.stage, entry.is_offered = (
                    MethodStage.SCREEN if is_awaited else MethodStage.PLAN,
                    False,
                )
            changed.append(entry)
        save_all(changed, ["stage", "is_offered"])
        return set()
