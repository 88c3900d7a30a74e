"""Which work suits which worker."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet

from evaluation.text.tokens import primary_language
from hits.kinds import KINDS
from hits.models import HIT, Allotment, Assignment, Batch, Item, Listing, Worker
from hits.names import may_be_one, selves

WHY_NOT = "has done this HIT or their share, has worked on its sentences, or is of another level"

Bar = HIT.barred_workers.through


def batches_fit_for(worker: Worker) -> list[Batch]:
    """List the batches in the worker's languages and at their level."""
    batches = worker.project.batches.order_by("pk")
    return [batch for batch in batches if _suits(batch, worker)]


def hits_fit_for(worker: Worker, among: Iterable[Batch] | None = None) -> QuerySet[HIT]:
    """The HITs that suit `worker`, and that they have not had and are not barred from.

    `among` is the result of `batches_fit_for`, if the caller has it already.
    """
    ids, batches = selves(worker), list(batches_fit_for(worker) if among is None else among)
    hits = _new_to(worker, ids, batches, barring=_may_be(worker, ids))
    writing = [batch for batch in batches if KINDS[batch.kind].is_writing]
    if writing and len(batches) > 1:
        hits = _without_unread(hits, ids, writing)
    if any(batch.hits_per_worker for batch in batches):
        # Emptiest first, or the last HIT would need a fresh set of workers all to itself.
        return hits.order_by("-open_slots", "pk")
    return hits


def may_hand_in(worker: Worker, hit: HIT) -> bool:
    """Whether to take answers that were given elsewhere.

    Someone who wrote on its sentences after it was posted may have been sent it before that.
    """
    ids = selves(worker)
    since = Assignment.objects.filter(
        worker__in=ids,
        submitted_at__gt=hit.created_at,
        hit__batch__kind__in=[name for name, kind in KINDS.items() if kind.is_writing],
        hit__items__subject__in=hit.items.values("subject"),
    )
    barring = Q(pk=None) if since.exists() else _may_be(worker, ids)
    hits = _new_to(worker, ids, batches_fit_for(worker), barring=barring)
    return hits.filter(pk=hit.pk).exists()


def on_own_words(hits: Collection[int]) -> list[Assignment]:
    """The turns that count, though their workers have since been barred from these HITs."""
    barred = defaultdict(list)
    for bar in Bar.objects.filter(hit__in=hits).select_related("worker"):
        barred[bar.hit_id].append(bar.worker)
    turns = Assignment.objects.filter(hit__in=barred, status=Assignment.Status.SUBMITTED)
    return [
        turn
        for turn in turns.select_related("worker")
        if any(may_be_one(turn.worker, author) for author in barred[turn.hit_id])
    ]


def _new_to(worker: Worker, ids: list[int], among: list[Batch], *, barring: Q) -> QuerySet[HIT]:
    """Select the HITs within `worker`'s share that none of `ids` has had, oldest first."""
    batches = [batch for batch in among if share_left(worker, batch) != 0]
    turns = Assignment.objects.filter(
        ~Q(status__in=Assignment.NO_TURN), hit=OuterRef("pk"), worker__in=ids
    )
    if _may_redo(worker):
        turns = turns.exclude(decision=Assignment.Decision.REJECTED)
    # As two conditions, PostgreSQL may merge-join them, and read past every earlier assignment.
    is_new = ~Q(Exists(turns) | Exists(Bar.objects.filter(barring, hit=OuterRef("pk"))))
    hits = HIT.objects.filter(is_new, batch__in=batches).order_by("pk")
    return unspoilt(hits, ids) if any(batch.is_blind for batch in batches) else hits


def _without_unread(hits: QuerySet[HIT], ids: list[int], writing: list[Batch]) -> QuerySet[HIT]:
    """Leave out the HITs that may show a worker their own unread words.

    Until the study has read what someone wrote, any words on those subjects may be theirs.
    """
    read_soon = [Assignment.Status.SUBMITTED, Assignment.Status.SURPLUS]
    unread = Assignment.objects.filter(
        Q(status__in=read_soon, hit__has_news=True) | Q(status=Assignment.Status.UNCONFIRMED),
        worker__in=ids,
        hit__batch__in=writing,
    )
    if not (subjects := set(unread.values_list("hit__items__subject", flat=True))):
        return hits
    shows_words = ~Q(batch__in=writing) | Exists(Bar.objects.filter(hit=OuterRef("pk")))
    return hits.exclude(shows_words, pk__in=Item.objects.filter(subject__in=subjects).values("hit"))


def _may_be(worker: Worker, ids: list[int]) -> Q:
    """Match the workers who may be this one, since one person can use the open link twice."""
    same = Q(worker__in=ids)
    if worker.origin:
        either = Q() if worker.is_stranger else Q(worker__is_stranger=True)
        same |= Q(either, worker__origin=worker.origin)
    return same


def unspoilt(hits: QuerySet[HIT], ids: list[int]) -> QuerySet[HIT]:
    """Leave out the blind HITs whose subjects these workers have seen, answered or not."""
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
    """Whether rejected work may be redone: only in files, which the researcher hands out."""
    return worker.channel == "files"


def _suits(batch: Batch, worker: Worker) -> bool:
    spoken = worker.languages.split() or worker.project.language.split() or [batch.language]
    level = Batch.Level.EXPERT if worker.is_expert else Batch.Level.QUALIFIED
    return (
        set(map(primary_language, batch.languages)) <= set(map(primary_language, spoken))
        and batch.level in (Batch.Level.ANY, level)
        and (batch.is_blind or not worker.is_blind)
    )
