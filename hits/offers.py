"""What a study does to offer work, and to withdraw it."""

import math
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from itertools import zip_longest

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from evaluation.errors import UserError
from evaluation.statistics.passages import split
from hits import leases
from hits.kinds import KINDS, Content
from hits.models import HIT, Allotment, Assignment, Authorship, Batch, Item, Project, Worker
from hits.models.people import MAX_NOTE_CHARACTERS
from hits.slots import close_allotments, lock_hits

MAX_LINKS_AT_ONCE = 500


def price(batch: Batch, contents: Iterable[Content]) -> Decimal:
    """What one slot of a HIT of these contents would pay, before any platform's fee."""
    return _new_hit(batch, contents, slots=1).reward


def _new_hit(batch: Batch, contents: Iterable[Content], slots: int) -> HIT:
    seconds = round(sum(map(KINDS[batch.kind].seconds, contents)))
    return HIT(batch=batch, seconds=seconds, slots=slots, unfilled_slots=slots, open_slots=slots)


@transaction.atomic
def post_hit(
    *,
    batch: Batch,
    contents: Sequence[Content],
    slots: int,
    barred: Collection[int] = (),
    gold: Sequence[str] = (),
    subjects: Sequence[int] = (),
) -> list[Item]:
    """Offer one HIT to every worker but the `barred` ids and its subjects' earlier authors.

    Returns an item for each content. `gold` has the right choice for each, or a blank if unknown.
    """
    hit = _new_hit(batch, contents, slots)
    hit.save()
    hit.barred_workers.add(*barred)
    if batch.project.lead_id:
        authors = Authorship.objects.filter(subject__in=subjects, worker__project=batch.project_id)
        hit.barred_workers.add(*authors.values_list("worker", flat=True))
    return Item.objects.bulk_create(
        Item(hit=hit, position=position, content=content, gold=right or "", subject=subject)
        for position, (content, right, subject) in enumerate(
            zip_longest(contents, gold, subjects), start=1
        )
    )


@transaction.atomic
def post_in_hits(
    *,
    batch: Batch,
    contents: Sequence[Content],
    size: int,
    slots: int,
    subjects: Sequence[int] = (),
) -> list[Item]:
    """Post up to `size` to a HIT, evenly, for every worker. Returns an item for each content."""
    shares = split(list(zip_longest(contents, subjects)), math.ceil(len(contents) / size))
    hits = HIT.objects.bulk_create(
        _new_hit(batch, (content for content, _ in share), slots) for share in shares
    )
    return Item.objects.bulk_create(
        Item(hit=hit, position=position, content=content, subject=subject)
        for hit, share in zip(hits, shares, strict=True)
        for position, (content, subject) in enumerate(share, start=1)
    )


def bar_authors(*, hits: QuerySet[HIT], authors: Collection[int]) -> None:
    """Close posted HITs to those whose words they show. The study then reads any answers again."""
    for hit in hits.distinct().order_by("pk") if authors else ():
        if new := set(authors) - set(hit.barred_workers.values_list("pk", flat=True)):
            hit.barred_workers.add(*new)
            answered = HIT.objects.filter(pk=hit.pk, unfilled_slots__lt=F("slots"))
            answered.update(has_news=True)


def open_in_files(project: Project) -> QuerySet[Allotment]:
    """Select the open allotments of files. Unlike a platform's, each can be taken back."""
    return Allotment.objects.filter(
        listing__batch__project=project, listing__channel="files", open_slots__gt=0
    )


def withdraw_open_slots(*, project: Project) -> int:
    """Stop waiting for the slots that nobody holds, in files too. Returns how many HITs had any."""
    project.refuse_if_archive()
    leases.expire_overdue()
    hits = HIT.objects.filter(batch__project=project)
    with transaction.atomic():  # or a link worker could take a slot as it comes back from a file
        in_files = open_in_files(project).select_for_update(no_key=True, of=["self"])
        allotments = {each.pk: each.hit_id for each in in_files}
        still_open = hits.filter(open_slots__gt=0).values_list("pk", flat=True)
        lock_hits([*allotments.values(), *still_open])
        close_allotments(Allotment.objects.filter(pk__in=list(allotments)))
        return withdraw_hits(hits=hits)


@transaction.atomic
def withdraw_hits(*, hits: QuerySet[HIT]) -> int:
    ids = lock_hits(list(hits.filter(open_slots__gt=0).values_list("pk", flat=True)))
    return HIT.objects.filter(pk__in=ids).update(
        slots=F("slots") - F("open_slots"),
        unfilled_slots=F("unfilled_slots") - F("open_slots"),
        open_slots=0,
        has_news=True,
    )


def unpublished(hits: QuerySet[HIT]) -> QuerySet[HIT]:
    """Select the HITs that no worker holds or has answered, and that no channel was allotted."""
    given_up = [Assignment.Status.RETURNED, Assignment.Status.EXPIRED]
    turns = Assignment.objects.filter(hit=OuterRef("pk")).exclude(status__in=given_up)
    return hits.filter(~Exists(turns), ~Exists(Allotment.objects.filter(hit=OuterRef("pk"))))


@transaction.atomic
def recall_hits(*, ids: Collection[int]) -> None:
    """Take back unpublished HITs, which the caller has locked.

    One that a worker gave up stays, with no slots, as the record of that turn.
    """
    hits = HIT.objects.filter(pk__in=ids)
    hits.filter(assignments=None).delete()
    withdraw_hits(hits=hits)


def invite_workers(
    *,
    project: Project,
    count: int,
    languages: str = "",
    is_expert: bool = False,
    is_blind: bool = False,
    names: Sequence[str] = (),
) -> list[Worker]:
    """Make `count` link workers.

    The first workers get `names` as their notes, which is how a payout sheet knows them.
    """
    project.refuse_if_archive()
    if any(len(name) > MAX_NOTE_CHARACTERS for name in names):
        raise UserError(f"A name can have at most {MAX_NOTE_CHARACTERS} characters.")
    notes = [*names, *[""] * (count - len(names))]
    profile = {"languages": languages, "is_expert": is_expert, "is_blind": is_blind}
    return Worker.objects.bulk_create(
        Worker(project=project, note=note, **profile) for note in notes
    )
