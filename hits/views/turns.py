"""Finds the assignment at a link worker's address, with only the columns that its page needs."""

from collections.abc import Callable

from django.db import models
from django.db.models import Exists, F, Func, OuterRef, QuerySet, Subquery
from django.http import Http404

from hits import statements
from hits.budget import sum_of
from hits.models import Assignment
from hits.statements import Blank

TO_SUBMIT = [
    *("status", "listing", "accepted_at", "submitted_at", "worker__token"),
    *("hit__batch__kind", "hit__batch__language", "hit__batch__source_language"),
]
TO_SHOW = [
    *TO_SUBMIT,
    "token",
    "reward",
    "expires_at",
    "hit__created_at",
    "worker__project__currency",
]


def find(token: str, pk: int) -> Assignment:
    return _one(_to_submit, token, pk)


def find_to_show(token: str, pk: int) -> Assignment:
    return _one(_to_show, token, pk)


def record_of(shown: Assignment) -> dict[str, object]:
    """What its worker has done so far."""
    return {name: getattr(shown, name) for name in ("done", "earned", "is_first_of_kind")}


def _one(look_up: Callable[..., list[Assignment]], token: str, pk: int) -> Assignment:
    if pk > models.BigIntegerField.MAX_BIGINT or not (found := look_up(token=token, pk=pk)):
        raise Http404
    return found[0]


def _at(token: Blank, pk: Blank) -> QuerySet[Assignment]:
    turns = Assignment.objects.filter(listing=None, worker__token=token, pk=pk)
    return turns.select_related("worker", "hit__batch")


@statements.select
def _to_submit(*, token: Blank, pk: Blank) -> QuerySet[Assignment]:
    return _at(token, pk).only(*TO_SUBMIT)


@statements.select
def _to_show(*, token: Blank, pk: Blank) -> QuerySet[Assignment]:
    own = Assignment.objects.filter(worker=OuterRef("worker"))
    count = Func("status", function="COUNT", output_field=models.IntegerField())
    earlier = own.filter(hit__batch=OuterRef("hit__batch"), submitted_at__isnull=False)
    turn = _at(token, pk).select_related("worker__project").only(*TO_SHOW)
    return turn.annotate(
        done=Subquery(own.earning().values(count=count)),
        earned=sum_of(own.earning(), F("reward")),
        is_first_of_kind=~Exists(earlier),
    )
