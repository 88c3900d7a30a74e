"""Finds the assignment at a link worker's address.

These are the busiest queries, and Django takes longer to write one than the database to answer it.
So they are built once, and name only the columns that the pages need.
"""

from django.db.models import Exists, F, Func, IntegerField, OuterRef, Subquery
from django.shortcuts import get_object_or_404

from hits.budget import sum_of
from hits.models import Assignment

TO_SUBMIT = [
    *("status", "listing", "accepted_at", "submitted_at", "worker__token"),
    *("hit__batch__kind", "hit__batch__language", "hit__batch__source_language"),
]
TO_SHOW = [*TO_SUBMIT, "token", "reward", "expires_at", "worker__project__currency"]

_turns = Assignment.objects.filter(listing=None).select_related("worker", "hit__batch")
_own = Assignment.objects.filter(worker=OuterRef("worker"))
_count = Func("status", function="COUNT", output_field=IntegerField())
_earlier = _own.filter(hit__batch=OuterRef("hit__batch"), submitted_at__isnull=False)

_to_submit = _turns.only(*TO_SUBMIT)
_to_show = (
    _turns.select_related("worker__project")
    .only(*TO_SHOW)
    .annotate(
        done=Subquery(_own.earning().values(count=_count)),
        earned=sum_of(_own.earning(), F("reward")),
        is_first_of_kind=~Exists(_earlier),
    )
)


def find(token: str, pk: int) -> Assignment:
    return get_object_or_404(_to_submit, worker__token=token, pk=pk)


def find_to_show(token: str, pk: int) -> Assignment:
    return get_object_or_404(_to_show, worker__token=token, pk=pk)


def record_of(shown: Assignment) -> dict[str, object]:
    """What its worker has done so far."""
    return {name: getattr(shown, name) for name in ("done", "earned", "is_first_of_kind")}
