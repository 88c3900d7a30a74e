"""Another version of answers that were already handed in. Both are kept, and one counts."""

from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from hits import leases
from hits.amounts import ZERO
from hits.kinds import Value
from hits.models import HIT, Answer, Assignment, Item
from hits.models.listings import new_code

Status = Assignment.Status

# The page fills these in by itself, and never twice alike.
UNTYPED = {"seconds", "pasted"}
# Each correction may have to be verified, which is paid for.
TIME_TO_CORRECT, MAX_CORRECTIONS = timedelta(hours=1), 3


def differences(assignment: Assignment, values: Mapping[Item, Value]) -> dict[Answer, Value]:
    """The stored answers that `values` would change, each with its new value."""
    return {
        answer: values[answer.item]
        for answer in assignment.answers.select_related("item")
        if answer.item in values and _typed(values[answer.item]) != _typed(answer.value)
    }


@transaction.atomic
def correct(*, assignment: Assignment, values: Mapping[Item, Value]) -> bool:
    """Take a worker's second version. Returns whether it counts."""
    turn = leases.lock_worker(assignment.worker).assignments.get(pk=assignment.pk)
    if not (changed := differences(turn, values)):
        return True
    if _is_open_to_correction(turn):
        replace(turn, changed)
        return True
    if not _is_set_aside(turn, changed):
        aside = _set_aside(turn)
        Answer.objects.bulk_create(
            Answer(assignment=aside, item=old.item, value=new) for old, new in changed.items()
        )
    return False


def _is_set_aside(turn: Assignment, changed: Mapping[Answer, Value]) -> bool:
    versions = turn.worker.assignments.filter(hit=turn.hit_id, status=Status.REPLACED)
    kept = [
        (old.item_id, _typed(old.value)) for old in Answer.objects.filter(assignment__in=versions)
    ]
    return all((old.item_id, _typed(new)) in kept for old, new in changed.items())


def _is_open_to_correction(turn: Assignment) -> bool:
    earlier = turn.worker.assignments.filter(hit=turn.hit_id, status=Status.REPLACED)
    return (
        turn.worker.is_welcome
        and turn.status != Status.REPLACED
        and turn.decision == Assignment.Decision.PENDING
        and timezone.now() - (turn.submitted_at or turn.accepted_at) < TIME_TO_CORRECT
        and earlier.count() < MAX_CORRECTIONS
    )


def replace(turn: Assignment, changed: Mapping[Answer, Value]) -> None:
    """Replace answers in a turn, which keeps its slot and its pay. The caller holds the worker."""
    Answer.objects.filter(pk__in=[old.pk for old in changed]).update(assignment=_set_aside(turn))
    Answer.objects.bulk_create(
        Answer(assignment=turn, item=old.item, value=new) for old, new in changed.items()
    )
    HIT.objects.filter(pk=turn.hit_id).update(has_news=True)


def _set_aside(turn: Assignment) -> Assignment:
    """Make an unpaid assignment to hold the version that does not count."""
    now = timezone.now()
    return turn.worker.assignments.create(
        hit_id=turn.hit_id,
        status=Status.REPLACED,
        reward=ZERO,
        external_id=new_code(),
        submitted_at=now,
        expires_at=now,
    )


def _typed(value: Value) -> Value:
    return {name: each for name, each in value.items() if name not in UNTYPED}
