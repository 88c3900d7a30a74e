"""Every change to the slot counters. Callers hold a transaction.

A slot is open, allotted, leased or filled, and moves by a conditional UPDATE, so no two channels
get the same one. Rows are locked in one order: worker, project, allotment, HIT.
"""

from collections import Counter
from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import F, QuerySet

from hits import sql
from hits.models import HIT, Allotment, Assignment

take_open, fill = sql.take_open, sql.fill


def lock_hits(ids: Collection[int]) -> list[int]:
    """Lock HITs in the order of their ids, as everyone must who changes several."""
    hits = HIT.objects.filter(pk__in=ids).select_for_update(no_key=True)
    return list(hits.order_by("pk").values_list("pk", flat=True))


def take_open_of_each(counts: Mapping[int, int]) -> set[int]:
    """Take so many slots of each HIT that still has them all. Returns the ids of those HITs."""
    still_open = HIT.objects.filter(pk__in=lock_hits(list(counts))).values_list("pk", "open_slots")
    taken = {pk for pk, open_slots in still_open if open_slots >= counts[pk]}
    _add_open({pk: -counts[pk] for pk in taken})
    return taken


def take_allotted(allotment_id: int) -> bool:
    allotments = Allotment.objects.filter(pk=allotment_id, open_slots__gt=0)
    return bool(allotments.update(open_slots=F("open_slots") - 1))


def put_back(hit_id: int, allotment_id: int | None = None) -> None:
    """Return a held slot to its allotment if that is still on offer, and otherwise to everyone."""
    one_more = {"open_slots": F("open_slots") + 1}
    on_offer = Allotment.objects.filter(is_closed=False)
    if not (allotment_id and on_offer.filter(pk=allotment_id).update(**one_more)):
        HIT.objects.filter(pk=hit_id).update(**one_more)


def reopen(assignment: Assignment, allotment_id: int | None = None) -> None:
    """Take back the slot that `assignment` filled."""
    if allotment_id:
        Allotment.objects.select_for_update(no_key=True).get(pk=allotment_id)
    hit = HIT.objects.filter(pk=assignment.hit_id)
    hit.update(unfilled_slots=F("unfilled_slots") + 1, has_news=True)
    put_back(assignment.hit_id, allotment_id)


def reopen_each(ids: Collection[int]) -> None:
    """Take back one filled slot of each HIT, for everyone."""
    HIT.objects.filter(pk__in=lock_hits(ids)).update(
        unfilled_slots=F("unfilled_slots") + 1, open_slots=F("open_slots") + 1, has_news=True
    )


def fill_each_again(ids: Collection[int]) -> None:
    """Count an answer to each HIT once more. If its slot has gone, the HIT gains one."""
    hits = HIT.objects.filter(pk__in=lock_hits(ids))
    hits.filter(open_slots=0).update(slots=F("slots") + 1, has_news=True)
    hits.filter(open_slots__gt=0).update(
        unfilled_slots=F("unfilled_slots") - 1, open_slots=F("open_slots") - 1, has_news=True
    )


@transaction.atomic
def close_allotments(allotments: QuerySet[Allotment]) -> int:
    """Return their open slots to everyone. Returns how many slots there were."""
    locked = allotments.select_for_update(no_key=True, of=["self"])
    closing = Allotment.objects.filter(pk__in=list(locked.values_list("pk", flat=True)))
    freed = Counter[int]()
    for hit, open_slots in closing.filter(open_slots__gt=0).values_list("hit", "open_slots"):
        freed[hit] += open_slots
    lock_hits(list(freed))
    _add_open(freed)
    closing.update(open_slots=0, is_closed=True)
    return freed.total()


def _add_open(counts: Mapping[int, int]) -> None:
    """Change the open slots of many HITs, in one statement for each size of change."""
    for count in set(counts.values()):
        alike = HIT.objects.filter(pk__in=[pk for pk in counts if counts[pk] == count])
        alike.update(open_slots=F("open_slots") + count)
