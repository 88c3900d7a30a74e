"""A statement gives what the ORM gives for the same queryset, call after call."""

from datetime import timedelta
from decimal import Decimal
from functools import partial

import pytest
from django.db.models import Count, F
from django.utils import timezone

from hits import leases, statements
from hits.models import Assignment, Project, Worker
from hits.posting import invite_workers
from tests.threads import at_once


def turns(*statuses, since, above):
    rows = Assignment.objects.filter(status__in=statuses, accepted_at__gte=since, reward__gt=above)
    return rows.select_related("worker__project").annotate(items=Count("hit__items")).order_by("pk")


def named(*, note):
    return Worker.objects.filter(note=note)


def fields_of(turn):
    rows = (turn, turn.worker, turn.worker.project)
    return [{name: value for name, value in vars(row).items() if name != "_state"} for row in rows]


def test_rows_related_rows_and_annotations_equal_the_orms(post, ann, django_assert_num_queries):
    post("a", "b", slots=2)
    bob, cat = invite_workers(project=ann.project, count=2)
    leases.give_back(assignment=leases.accept_next(worker=cat))
    first, second = leases.accept_next(worker=ann), leases.accept_next(worker=bob)
    select, long_ago = statements.select(turns), timezone.now() - timedelta(days=1)
    for statuses, since, above, count in [
        (["leased"], long_ago, "0.09", 2),
        (["leased"], second.accepted_at, "0", 1),
        (["leased"], first.accepted_at, "0.10", 0),
        (["returned"], long_ago, "0.099", 1),
        (["leased", "returned"], long_ago, "0", 3),
    ]:
        values = {"since": since, "above": Decimal(above)}
        with django_assert_num_queries(1):
            found = [fields_of(turn) for turn in select(*statuses, **values)]
        assert found == [fields_of(turn) for turn in turns(*statuses, **values)]
        assert len(found) == count


@pytest.mark.parametrize("note", ["' OR ''='", "%s", "100%", "😀"])
def test_text_stays_text(ann, note):
    select = statements.select(named)
    assert select(note=note) == []
    Worker.objects.filter(pk=ann.pk).update(note=note)
    assert select(note=note) == [ann]


def test_an_update_counts_its_rows_and_adds_money_as_numbers(ann):
    @statements.update
    def spend(*, amount):
        return Project.objects.filter(budget__gte=amount), {"budget": F("budget") - amount}

    Project.objects.update(budget=Decimal(10))
    assert [spend(amount=Decimal(sum_)) for sum_ in ("9.25", "2", "0.5")] == [1, 0, 1]
    assert Project.objects.get().budget == Decimal("0.25")


@pytest.mark.django_db(transaction=True)
def test_threads_get_their_own_rows(ann):
    crowd = [ann.project.workers.create(note=str(number)) for number in range(8)]
    select = statements.select(named)

    def look_often(worker):
        return {found for _ in range(30) for found in select(note=worker.note)}

    assert at_once(*(partial(look_often, worker) for worker in crowd)) == [{w} for w in crowd]


@pytest.mark.parametrize("method", ["get", "post"])
def test_an_id_too_large_for_the_database_is_not_found(client, ann, method):
    assert getattr(client, method)(f"{ann.link}{2**63}/").status_code == 404
