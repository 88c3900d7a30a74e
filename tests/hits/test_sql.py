"""The plain statements read and write just what the ORM would."""

from decimal import Decimal

import pytest
from django.utils import timezone

from hits import leases, sql
from hits.models import HIT, Assignment, Project, Worker
from hits.money.payouts import pay_of
from hits.quality import review
from tests.toy import answer

AWKWARD = "Great 😀 𠮷 & 100% so"


def stored(row):
    return [repr(getattr(row, field.attname)) for field in row._meta.concrete_fields]


def test_rows_are_read_as_the_orm_reads_them(post, ann):
    post(f"not {AWKWARD}", "a cat")
    amounts = {"budget": Decimal("12.30"), "expenses": Decimal("0.0000001234")}
    Project.objects.update(restored_at=timezone.now(), **amounts)
    Worker.objects.update(note=AWKWARD, is_expert=True, signals={"gold": [1, 2]})
    lease = answer(leases.accept_next(worker=ann), lambda _: AWKWARD)
    turn = sql.find_turn(lease.pk, ann.token)
    project, locked = turn.worker.project, sql.lock_worker(ann.pk)
    rows = [turn, turn.hit, turn.hit.batch, turn.worker, project, locked, locked.project]
    for row in [*rows, *sql.items_of(turn.hit), *sql.batches_of(project)]:
        assert stored(row) == stored(type(row).objects.get(pk=row.pk))
    assert (turn.accepted_at, turn.submitted_at) == (lease.accepted_at, lease.submitted_at)
    assert Assignment.objects.filter(submitted_at=lease.submitted_at).exists()
    assert turn.answers.filter(value__text=AWKWARD).count() == 2


def test_an_id_too_large_for_the_database_is_not_found(client, ann):
    assert client.get(f"{ann.link}{2**63}/").status_code == 404


def test_a_pages_totals_are_those_of_the_ledger(db):
    project = Project.objects.create(name="study")
    batch = project.batches.create(kind="verify", language="en", reward=Decimal("0.10"), minutes=9)
    ann = project.workers.create()

    def turn(**terms):
        hit = batch.hits.create(slots=0, unfilled_slots=0, open_slots=0)
        return leases.begin(ann, hit.pk, batch, **terms)

    first = turn()
    assert sql.totals(first) == (0, 0, True)
    for status in Assignment.Status:
        for cost in (0, Decimal("0.10")):
            for _ in range(3):
                turn(status=status, cost=cost, submitted_at=timezone.now())
    ids = list(ann.assignments.values_list("pk", flat=True).order_by("pk"))
    review.approve(assignments=Assignment.objects.filter(pk__in=ids[::3]))
    review.give_bonus(
        assignments=ann.assignments.all(), amount=Decimal("0.07"), reason="Thanks", order="a"
    )
    Assignment.objects.filter(pk__in=ids[1::3]).update(decision="rejected")
    ann.assignments.filter(decision="rejected", status="submitted")[0].payments.cancel_bonuses()
    done, earned = ann.assignments.earning().count(), pay_of(worker=ann).earned
    assert sql.totals(first) == (done, earned, False)


@pytest.mark.parametrize(
    ("amount", "seconds"), [("0.04", []), ("0.05", [30]), ("0.10", [30, 60, None])]
)
def test_an_amount_covers_the_hits_that_pay_no_more(batch, post, amount, seconds):
    batch.seconds = 60
    for each in (30, 60, None, 61):
        HIT.objects.filter(pk=post().pk).update(seconds=each)
    covered = HIT.objects.filter(leases.paying_at_most(Decimal(amount), [batch])).order_by("pk")
    assert [hit.seconds for hit in covered] == seconds
