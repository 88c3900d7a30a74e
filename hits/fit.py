"""Which work suits which worker."""

from collections.abc import Iterable

from django.db.models import Count, Exists, OuterRef, QuerySet

from evaluation.tokens import primary_language
from hits.models import HIT, Assignment, Batch, Item, Worker

WHY_NOT = "has done this HIT or their share, or has already worked on its sentences"


def batches_fit_for(worker: Worker) -> list[Batch]:
    """Those in the worker's languages and at their level."""
    return [batch for batch in worker.project.batches.order_by("pk") if _suits(batch, worker)]


def hits_fit_for(worker: Worker) -> QuerySet[HIT]:
    """The HITs that suit `worker`, and that they have not had and are not barred from."""
    batches = batches_fit_for(worker)
    turns = worker.assignments.exclude(status__in=Assignment.UNVOUCHED)
    if any(batch.hits_per_worker for batch in batches):
        kept = turns.filter(status__in=[Assignment.Status.LEASED, *Assignment.HANDED_IN])
        done = dict(kept.values_list("hit__batch").annotate(Count("pk")))
        batches = [
            b for b in batches if not b.hits_per_worker or done.get(b.pk, 0) < b.hits_per_worker
        ]
    hits = HIT.objects.filter(batch__in=batches).exclude(barred_workers=worker)
    hits = hits.exclude(Exists(turns.filter(hit=OuterRef("pk"))))
    if any(batch.is_blind for batch in batches):
        # Even a HIT that was only opened has shown its subjects.
        shown = Item.objects.filter(hit__assignments__worker=worker, hit__batch__is_blind=False)
        seen = set(shown.exclude(subject=None).values_list("subject", flat=True))
        spoilt = Item.objects.filter(hit=OuterRef("pk"), subject__in=seen)
        hits = hits.exclude(Exists(spoilt), batch__is_blind=True)
    return hits.order_by("pk")


def vouch_for(*, worker: Worker, batch: Batch) -> None:
    """Take the word of the channel that sent `worker` for `batch`, which stated what it needs."""
    spoken = worker.languages.split()
    worker.languages = " ".join(dict.fromkeys([*spoken, *sorted(batch.languages)]))
    worker.is_expert |= batch.level == Batch.Level.EXPERT
    worker.save(update_fields=["languages", "is_expert"])


def speaks(languages: Iterable[str], batch: Batch) -> bool:
    return set(map(primary_language, batch.languages)) <= set(map(primary_language, languages))


def _suits(batch: Batch, worker: Worker) -> bool:
    spoken = worker.languages.split() or [worker.project.language or batch.language]
    level = Batch.Level.EXPERT if worker.is_expert else Batch.Level.QUALIFIED
    return (
        speaks(spoken, batch)
        and batch.level in (Batch.Level.ANY, level)
        and (batch.is_blind or not worker.is_blind)
    )
