"""Which sentences are fit to be paraphrased."""

from django.db.models import QuerySet

from errpara.campaigns.batches import get_batch
from errpara.campaigns.collect import Collect
from errpara.campaigns.computation import EntryStep
from errpara.campaigns.models import Entry
from errpara.campaigns.steps import Bookkeeping
from errpara.core.bulk import save_all
from errpara.studies.models import Paraphrase
from errpara.studies.whispers.models import MethodStage, ScreeningRequest
from errpara.studies.whispers.settings import Settings
from hits.kinds import screen
from hits.models import Answer
from hits.offers import post_in_hits

# Misspellings and profanity are only noted: the study wants noisy text.
DISCARDING_FLAGS = {"url", "code", "markup", "personal data", "wrong language"}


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
