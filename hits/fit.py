"""Which work suits which worker."""

from collections.abc import Iterable, Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet

from evaluation.text.tokens import primary_language
from hits.kinds import KINDS
from hits.models import HIT, Allotment, Assignment, Batch, Item, Listing, Worker
from hits.names import selves

WHY_NOT = "has done this HIT or their share, has worked on its sentences, or is of another level"


def batches_fit_for(worker: Worker) -> list[Batch]:
    """Those in the worker's languages and at their level."""
    batches = worker.project.batches.order_by("pk")
    return [batch for batch in batches if _suits(batch, worker)]


def hits_fit_for(worker: Worker, among: Iterable[Batch] | None = None) -> QuerySet[HIT]:
    """The HITs that suit `worker`, and that they have not had and are not barred from.

    `among` is the result of `batches_fit_for`, if the caller has it already.
    """
    suitable = batches_fit_for(worker) if among is None else among
    batches = [batch for batch in suitable if share_left(worker, batch) != 0]
    ids = selves(worker)
    hits = _new_to(worker, ids, batches)
    if any(batch.is_blind for batch in batches):
        hits = unspoilt(hits, ids)
    if any(batch.hits_per_worker for batch in batches):
        # Emptiest first, or the last HIT would need a fresh set of workers all to itself.
        return hits.order_by("-open_slots", "pk")
    return hits


def _new_to(worker: Worker, ids: list[int], batches: Iterable[Batch]) -> QuerySet[HIT]:
    """Those that `worker` has not had and is not barred from, under any of `ids`, oldest first."""
    turns = Assignment.objects.filter(
        ~Q(status__in=Assignment.NO_TURN), hit=OuterRef("pk"), worker__in=ids
    )
    if _may_redo(worker):
        turns = turns.exclude(decision=Assignment.Decision.REJECTED)
    bars = HIT.barred_workers.through.objects.filter(_may_be(worker, ids), hit=OuterRef("pk"))
    # As two conditions, PostgreSQL may merge-join them, and read past every earlier assignment.
    is_new = ~Q(Exists(turns) | Exists(bars))
    return HIT.objects.filter(is_new, batch__in=batches).order_by("pk")


def _may_be(worker: Worker, ids: list[int]) -> Q:
    """One person may use the open link twice, under two names."""
    same = Q(worker__in=ids)
    if worker.origin:
        either = Q() if worker.is_stranger else Q(worker__is_stranger=True)
        same |= Q(either, worker__origin=worker.origin)
    return same


def unspoilt(hits: QuerySet[HIT], ids: list[int]) -> QuerySet[HIT]:
    """Without the blind HITs whose subjects these workers have seen, even in a HIT only opened."""
    shown = Item.objects.filter(hit__assignments__worker__in=ids).exclude(subject=None)

    def has_any_of(items: QuerySet[Item]) -> Exists:
        subjects = set(items.values_list("subject", flat=True))
        return Exists(Item.objects.filter(hit=OuterRef("pk"), subject__in=subjects))

    hits = hits.exclude(has_any_of(shown.filter(hit__batch__is_blind=False)), batch__is_blind=True)
    # A machine's draft of the way back is often the original, word for word.
    drafted = [name for name, kind in KINDS.items() if kind.shows_machine_draft]
    fresh = [name for name, kind in KINDS.items() if kind.is_from_scratch]
    drafts = shown.filter(hit__batch__kind__in=drafted)
    return hits.exclude(has_any_of(drafts), batch__is_blind=True, batch__kind__in=fresh)


def shut_out(listing: Listing, on_offer: QuerySet[Allotment]) -> Iterator[tuple[Worker, bool]]:
    """Each worker from a platform, and whether all that is `on_offer` there is closed to them."""
    batch, hits = listing.batch, on_offer.values("hit")
    # Someone new to the batch is not yet vouched for in its languages, and would seem unfit.
    known = set(HIT.objects.filter(pk__in=hits).values_list("barred_workers", flat=True))
    if hits.exists():
        known.update(Assignment.objects.filter(hit__batch=batch).values_list("worker", flat=True))
    for worker in batch.project.workers.filter(channel=listing.channel).exclude(external_id=""):
        is_spent = worker.pk in known and not hits_fit_for(worker).filter(pk__in=hits).exists()
        yield worker, is_spent or not worker.is_welcome


def share_left(worker: Worker, batch: Batch) -> int | None:
    """How many more HITs of `batch` the worker may do, if there is a limit."""
    if not batch.hits_per_worker:
        return None
    kept = [Assignment.Status.LEASED, *Assignment.HANDED_IN]
    done = Assignment.objects.filter(worker=worker.pk, hit__batch=batch, status__in=kept)
    if _may_redo(worker):
        done = done.exclude(decision=Assignment.Decision.REJECTED)
    return max(batch.hits_per_worker - done.count(), 0)


def vouch_for(*, worker: Worker, batch: Batch) -> None:
    """Take the word of the channel that sent `worker` for `batch`, which stated what it needs."""
    spoken = worker.languages.split()
    worker.languages = " ".join(dict.fromkeys([*spoken, *sorted(batch.languages)]))
    worker.is_expert |= batch.level == Batch.Level.EXPERT
    worker.save(update_fields=["languages", "is_expert"])


def _may_redo(worker: Worker) -> bool:
    """The researcher hands a file out and takes it in, so they decide who gets another try."""
    return worker.channel == "files"


def _suits(batch: Batch, worker: Worker) -> bool:
    spoken = worker.languages.split() or worker.project.language.split() or [batch.language]
    level = Batch.Level.EXPERT if worker.is_expert else Batch.Level.QUALIFIED
    return (
        set(map(primary_language, batch.languages)) <= set(map(primary_language, spoken))
        and batch.level in (Batch.Level.ANY, level)
        and (batch.is_blind or not worker.is_blind)
    )
