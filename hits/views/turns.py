"""Finds the assignment at a link worker's address, in one query.

Building these queries takes longer than running them, so all but the address is built once.
"""

from django.db.models import Exists, F, Func, IntegerField, OuterRef, Subquery
from django.shortcuts import get_object_or_404

from hits.budget import sum_of
from hits.models import Assignment, Payment

_TURNS = Assignment.objects.filter(listing=None).select_related("worker", "hit__batch")
_OWN = Assignment.objects.filter(worker=OuterRef("worker"))
_TOTALS = {
    "done": Subquery(
        _OWN.earning().values(count=Func("status", function="COUNT", output_field=IntegerField()))
    ),
    # As `payouts.pay_of` has it: approved work and bonuses are in the ledger, and the rest is not.
    "earned": sum_of(_OWN.earning().filter(decision=Assignment.Decision.PENDING), F("reward"))
    + sum_of(Payment.objects.standing().filter(assignment__worker=OuterRef("worker")), F("amount")),
    "is_first_of_kind": ~Exists(
        _OWN.filter(hit__batch=OuterRef("hit__batch"), submitted_at__isnull=False)
    ),
}
_TURNS_TO_SHOW = _TURNS.select_related("worker__project").annotate(**_TOTALS)


def find(token: str, pk: int) -> Assignment:
    return get_object_or_404(_TURNS, pk=pk, worker__token=token)


def find_to_show(token: str, pk: int) -> Assignment:
    """With what `totals_of` reads."""
    return get_object_or_404(_TURNS_TO_SHOW, pk=pk, worker__token=token)


def totals_of(shown: Assignment) -> dict[str, object]:
    """What its worker has done so far."""
    return {name: getattr(shown, name) for name in _TOTALS}
