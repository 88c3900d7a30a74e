"""Every change to the slot counters. Callers hold a transaction.

A slot is open, allotted, leased or filled, and moves by a conditional UPDATE, so no two channels
get the same one. Rows are locked in one order: worker, project, allotment, HIT.
"""

from collections.abc import Collection

from django.db.models import F, QuerySet

from hits.models import HIT, Allotment, Assignment


def lock_hits(ids: Collection[int]) -> list[int]:
    """Whoever changes several HITs takes them in the order of their ids."""
    hits = HIT.objects.filter(pk__in=ids).select_for_update(no_key=True)
    return list(hits.order_by("pk").values_list("pk", flat=True))


def take_open(hit_id: int, count: int = 1) -> bool:
    roomy = HIT.objects.filter(pk=hit_id, open_slots__gte=count)
    return bool(roomy.update(open_slots=F("open_slots") - count))


def lock_first(hits: QuerySet[HIT]) -> HIT | None:
    """The first of `hits` with an open slot that nobody else is changing. This never waits."""
    unlocked = hits.filter(open_slots__gt=0).select_for_update(no_key=True, skip_locked=True)
    return unlocked.only("batch", "seconds").first()


def take_allotted(allotment_id: int) -> bool:
    allotments = Allotment.objects.filter(pk=allotment_id, open_slots__gt=0)
    return bool(allotments.update(open_slots=F("open_slots") - 1))


def put_back(hit_id: int, allotment_id: int | None = None) -> None:
    """Return a held slot to its allotment if that is still on offer, and otherwise to everyone."""
    one_more = {"open_slots": F("open_slots") + 1}
    on_offer = Allotment.objects.filter(is_closed=False)
    if not (allotment_id and on_offer.filter(pk=allotment_id).update(**one_more)):
        HIT.objects.filter(pk=hit_id).update(**one_more)


def fill(hit_id: int) -> None:
    HIT.objects.filter(pk=hit_id).update(unfilled_slots=F("unfilled_slots") - 1, has_news=True)


def reopen(assignment: Assignment, allotment_id: int | None = None) -> None:
    """Take back the slot that `assignment` filled."""
    if allotment_id:
        Allotment.objects.select_for_update(no_key=True).get(pk=allotment_id)
    hit = HIT.objects.filter(pk=assignment.hit_id)
    hit.update(unfilled_slots=F("unfilled_slots") + 1, has_news=True)
    put_back(assignment.hit_id, allotment_id)


def fill_again(hit_id: int) -> None:
    """Count an answer once more. If its slot has gone to someone else, the HIT gains one."""
    if take_open(hit_id):
        fill(hit_id)
    else:
        HIT.objects.filter(pk=hit_id).update(slots=F("slots") + 1, has_news=True)


def close_allotment(allotment_id: int) -> None:
    allotment = Allotment.objects.select_for_update(no_key=True).get(pk=allotment_id)
    Allotment.objects.filter(pk=allotment_id).update(open_slots=0, is_closed=True)
    HIT.objects.filter(pk=allotment.hit_id).update(
        open_slots=F("open_slots") + allotment.open_slots
    )
