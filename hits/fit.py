"""Which work suits which worker."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from django.db.models import QuerySet

from evaluation.text.tokens import primary_language
from hits import sql
from hits.kinds import KINDS
from hits.models import HIT, Allotment, Assignment, Batch, Listing, Worker
from hits.names import may_be_one, selves

WHY_NOT = "has done this HIT or their share, has worked on its sentences, or is of another level"

Bar = HIT.barred_workers.through


def batches_fit_for(worker: Worker) -> list[Batch]:
    """List the batches in the worker's languages and at their level."""
    return [batch for batch in sql.batches_of(worker.project) if _suits(batch, worker)]


def fit_for(worker: Worker, batches: list[Batch]) -> str:
    """The condition on HITs of `batches` that `worker` has not had and is not barred from."""
    ids = selves(worker)
    condition = _new_to(worker, ids, batches)
    writing = [batch for batch in batches if KINDS[batch.kind].is_writing]
    if writing and len(batches) > 1:
        condition += f" AND {sql.without_unread(ids, writing)}"
    return condition


def hits_fit_for(worker: Worker, among: list[Batch] | None = None) -> QuerySet[HIT]:
    """Select the HITs that `fit_for` allows, in the order in which they are handed out.

    `among` is the result of `batches_fit_for`, if the caller has it already.
    """
    batches = batches_fit_for(worker) if among is None else among
    hits = HIT.objects.filter(sql.matching(fit_for(worker, batches)), batch__in=batches)
    return hits.order_by("-open_slots", "pk") if fills_evenly(batches) else hits.order_by("pk")


def is_left_to_others(worker: Worker) -> bool:
    """Whether work of the worker's sort is unfinished, and all of it is closed to them."""
    batches = batches_fit_for(worker)
    unfinished = HIT.objects.filter(batch__in=batches, unfilled_slots__gt=0)
    is_new = sql.matching(_new_to(worker, selves(worker), batches))
    return unfinished.exists() and not unfinished.filter(is_new).exists()


def fills_evenly(batches: Iterable[Batch]) -> bool:
    """Whether the emptiest HIT goes first, as the last would else need fresh workers to itself."""
    return any(batch.hits_per_worker for batch in batches)


def may_hand_in(worker: Worker, hit: HIT) -> bool:
    """Whether to take answers that were given elsewhere.

    Someone who wrote on its sentences after it was posted may have been sent it before that.
    """
    ids, batches = selves(worker), [hit.batch] if _suits(hit.batch, worker) else []
    if sql.meets(hit.pk, _new_to(worker, ids, batches)):
        return True
    since = Assignment.objects.filter(
        worker__in=ids,
        submitted_at__gt=hit.created_at,
        hit__batch__kind__in=[name for name, kind in KINDS.items() if kind.is_writing],
        hit__items__subject__in=hit.items.values("subject"),
    )
    return since.exists() and sql.meets(hit.pk, _new_to(worker, ids, batches, heed_bars=False))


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


def _new_to(worker: Worker, ids: list[int], among: list[Batch], *, heed_bars: bool = True) -> str:
    """The condition on HITs within `worker`'s share that none of `ids` has had."""
    batches = [batch for batch in among if share_left(worker, batch) != 0]
    is_new = sql.new_to(worker, ids, with_rejected=not _may_redo(worker), heed_bars=heed_bars)
    return f"{sql.in_batches(batches)} AND {is_new} AND {unspoilt(batches, ids)}"


def unspoilt(batches: Iterable[Batch], ids: list[int]) -> str:
    """The condition that no HIT is blind on a subject which these workers have been shown."""
    if not (blind := [batch for batch in batches if batch.is_blind]):
        return "TRUE"
    # A machine's draft of the way back is often the original, word for word.
    drafted = [name for name, kind in KINDS.items() if kind.shows_machine_draft]
    fresh = [batch for batch in blind if KINDS[batch.kind].is_from_scratch]
    return f"{sql.unseen(ids, blind)} AND {sql.unseen(ids, fresh, kinds=drafted)}"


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
    done = sql.count_turns(worker, batch, with_rejected=not _may_redo(worker))
    return max(batch.hits_per_worker - done, 0)


def vouch_for(*, worker: Worker, batch: Batch) -> None:
    """Take the word of the channel that sent `worker` for `batch`, which stated what it needs."""
    languages = " ".join(dict.fromkeys([*worker.languages.split(), *sorted(batch.languages)]))
    is_expert = worker.is_expert or batch.level == Batch.Level.EXPERT
    if (languages, is_expert) != (worker.languages, worker.is_expert):
        worker.languages, worker.is_expert = languages, is_expert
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
