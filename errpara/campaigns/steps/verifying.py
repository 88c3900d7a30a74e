"""Paraphrases go to other workers, and judgments come back."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from errpara.campaigns.models import Entry, ErrorSpan, Judgment, Paraphrase
from errpara.campaigns.steps.base import Bookkeeping
from errpara.campaigns.steps.collecting import Collect
from errpara.campaigns.verdicts import tally
from evaluation.packing import Comparison, Pack, pack
from hits.kinds import verify
from hits.models import HIT, Answer
from hits.posting import post_hit


class PostParaphrases(Bookkeeping[Paraphrase]):
    name = "post verification HITs"
    chunk_size = 1000

    def due(self) -> QuerySet[Paraphrase]:
        # Not before its span has all its answers, when everyone who gave these words is known.
        return (
            Paraphrase.objects.of(self.campaign)
            .filter(status=Paraphrase.Status.WAITING, span__is_answered=True)
            .with_sentences()
            .prefetch_related("answers__assignment__worker")
            .order_by("entry_id", "start", "pk")
        )

    def has_work(self) -> bool:
        rows = list(self.due()[: self.chunk_size])
        return bool(rows and self._postable(rows))

    def run(self, rows: list[Paraphrase]) -> int:
        by_id = {row.pk: row for row in rows}
        packs = self._postable(rows)
        for each in packs:
            self._post([by_id[comparison.id] for comparison in each.comparisons], each.authors)
        return sum(len(each.comparisons) for each in packs)

    def _postable(self, rows: list[Paraphrase]) -> list[Pack]:
        campaign = self.campaign
        by_id = {row.pk: row for row in rows}
        packs = pack(
            (
                Comparison(row.pk, row.entry.sentence.text, frozenset(a.pk for a in row.authors))
                for row in rows
            ),
            per_original=campaign.alternatives_per_original,
            per_hit=campaign.comparisons_per_hit,
            max_authors=self._max_authors(),
        )
        if self._more_is_coming():
            return [each for each in packs if not self._should_wait(each, by_id)]
        return packs

    def _max_authors(self) -> int | None:
        """How many workers a HIT can bar and still find its judges among the rest."""
        spare = self.campaign.project.workers.count() - self.campaign.verify_workers
        return spare if spare > 0 else None

    def _more_is_coming(self) -> bool:
        return (
            ErrorSpan.objects.of(self.campaign).filter(is_answered=False).exists()
            or self.campaign.entries.filter(stage__in=Entry.BEFORE_SPANS).exists()
        )

    def _should_wait(self, hit: Pack, by_id: dict[int, Paraphrase]) -> bool:
        campaign = self.campaign
        room = campaign.comparisons_per_hit - len(hit.comparisons)
        oldest = min(by_id[comparison.id].created_at for comparison in hit.comparisons)
        deadline = oldest + timedelta(minutes=campaign.verify_wait_minutes)
        return room >= campaign.alternatives_per_original and timezone.now() < deadline

    def _post(self, paraphrases: list[Paraphrase], authors: set[int]) -> None:
        contents = [
            verify.content(
                original=each.entry.sentence.text,
                before=each.before,
                change=each.text,
                after=each.after,
            )
            for each in paraphrases
        ]
        items = post_hit(
            batch=self.campaign.batch(verify.KIND.name),
            contents=contents,
            slots=self.campaign.verify_workers,
            barred=authors,
        )
        link = Paraphrase.items.through
        link.objects.bulk_create(
            link(paraphrase=each, item=item) for each, item in zip(paraphrases, items, strict=True)
        )
        Paraphrase.objects.filter(items__in=items).update(status=Paraphrase.Status.POSTED)


class CollectJudgments(Collect):
    name = "collect judgments"
    kind = verify.KIND

    def read(self, hits: QuerySet[HIT]) -> None:
        answers = Answer.objects.counted().filter(item__hit__in=hits, judgments=None).order_by("pk")
        Judgment.objects.bulk_create(
            Judgment(
                answer_id=answer,
                paraphrase_id=judged,
                worker_id=worker,
                value=value["vote"] == "yes",
            )
            for answer, judged, worker, value in answers.values_list(
                "pk", "item__paraphrases", "assignment__worker", "value"
            )
        )
        tally(self.campaign, Paraphrase.objects.filter(items__hit__in=hits))
