"""The life of an assignment: leased, then submitted, returned or expired.

A slot is taken by a conditional UPDATE of its HIT's counter, so no two workers get the same one.
"""

from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from hits.kinds import Value
from hits.models import HIT, Answer, Assignment, Item, Project, Worker

Status = Assignment.Status


def hits_open_to(worker: Worker) -> QuerySet[HIT]:
    """The HITs with a free slot that `worker` has not had and is not barred from, oldest first."""
    if worker.project.status != Project.Status.OPEN:
        return HIT.objects.none()
    return (
        HIT.objects.filter(batch__project=worker.project_id, open_slots__gt=0)
        .exclude(Exists(worker.assignments.filter(hit=OuterRef("pk"))))
        .exclude(barred_workers=worker)
        .order_by("pk")
    )


def accept_next(*, worker: Worker) -> Assignment | None:
    """The assignment that `worker` holds, or else a lease on the next HIT open to them."""
    expire_overdue()
    with transaction.atomic():
        # Two clicks at once wait here in turn, and the second finds the first one's lease.
        Worker.objects.select_for_update(no_key=True).get(pk=worker.pk)
        if held := worker.assignments.filter(status=Status.LEASED).first():
            return held
        while hit := hits_open_to(worker).select_related("batch").first():
            if _take_slot(hit.pk):
                return worker.assignments.create(
                    hit=hit,
                    reward=hit.batch.reward,
                    expires_at=timezone.now() + timedelta(minutes=hit.batch.minutes),
                )
    return None


@transaction.atomic
def submit(*, assignment: Assignment, values: Mapping[Item, Value]) -> Assignment:
    """Store a worker's answers, once. A second submission changes nothing.

    Answers that come after the lease has ended take a slot if one is free. Otherwise they are
    kept as surplus, outside the results.
    """
    assignment = Assignment.objects.select_for_update().get(pk=assignment.pk)
    if assignment.submitted_at:
        return assignment
    Answer.objects.bulk_create(
        Answer(assignment=assignment, item=item, value=value) for item, value in values.items()
    )
    if assignment.status == Status.LEASED or _take_slot(assignment.hit_id):
        assignment.status = Status.SUBMITTED
        HIT.objects.filter(pk=assignment.hit_id).update(
            unfilled_slots=F("unfilled_slots") - 1, has_news=True
        )
    else:
        assignment.status = Status.SURPLUS
    assignment.submitted_at = timezone.now()
    assignment.save(update_fields=["status", "submitted_at"])
    return assignment


def give_back(*, assignment: Assignment) -> None:
    _end_lease(assignment, Status.RETURNED)


def expire_overdue() -> None:
    """Free the slots of those who walked away. Whoever looks for work does this first."""
    for assignment in Assignment.objects.filter(
        status=Status.LEASED, expires_at__lte=timezone.now()
    ):
        _end_lease(assignment, Status.EXPIRED)


def _take_slot(hit_id: int) -> bool:
    return bool(
        HIT.objects.filter(pk=hit_id, open_slots__gt=0).update(open_slots=F("open_slots") - 1)
    )


@transaction.atomic
def _end_lease(assignment: Assignment, status: Status) -> None:
    if Assignment.objects.filter(pk=assignment.pk, status=Status.LEASED).update(status=status):
        HIT.objects.filter(pk=assignment.hit_id).update(open_slots=F("open_slots") + 1)
