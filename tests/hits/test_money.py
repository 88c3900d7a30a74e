from contextlib import suppress
from decimal import Decimal
from functools import partial

import pytest
from django.db import IntegrityError, transaction

from evaluation.errors import UserError
from hits import budget, leases
from hits.channels import CHANNELS
from hits.errors import OverBudget
from hits.listings import publication
from hits.models import Allotment, Assignment, Payment, Project
from hits.money import payouts
from hits.money.quotes import get_quote
from hits.offers import invite_workers
from hits.quality import review
from tests.crowd import SITE, hits_open_to, publish
from tests.threads import at_once
from tests.toy import answer, do_all


def set_budget(project, amount):
    Project.objects.update(budget=Decimal(amount))
    project.refresh_from_db()


def work(worker):
    return do_all(worker, lambda _: "a hound").assignments.all()


def test_the_papers_bill(project, post, mturk, settings):
    settings.MTURK_FEE_PERCENT = Decimal(10)
    for _ in range(1780 // 5):
        post(*"abcde", slots=3)
    quote = get_quote(project=project, channel="mturk", site_url=SITE)
    assert quote.total == Decimal("117.48")
    (warning,) = quote.warnings()
    assert "would pay $2.00 an hour. That is below $8.00" in warning
    assert "A reward of $0.40 would reach it" in warning


@pytest.mark.parametrize(
    ("channel", "pay", "slots", "fee"),
    [
        ("mturk", "0.10", 9, "0.02"),
        ("mturk", "0.10", 10, "0.04"),
        ("mturk", "0.02", 1, "0.01"),
        ("prolific", "1.00", 1, "0.428"),
        ("files", "1.00", 1, "0"),
    ],
)
def test_fees(channel, pay, slots, fee):
    assert CHANNELS[channel].fee(Decimal(pay), slots) == Decimal(fee)


def test_measured_times_replace_the_guess(project, post, ann):
    for _ in range(5):
        post("a", "b", slots=2)
    work(ann).update(seconds=360)
    (line,) = get_quote(project=project, channel="files", site_url="").lines
    assert (line.is_timed, line.minutes, line.hourly_pay) == (True, 6, 1)


def test_a_real_platform_needs_a_public_address(project, settings):
    settings.PROLIFIC_URL = "https://platform.invalid/"
    for address in ("", "http://127.0.0.1:8000"):
        with pytest.raises(UserError, match="Set ERRPARA_PUBLIC_URL"):
            get_quote(project=project, channel="prolific", site_url=address)


def test_publishing_beyond_the_budget_is_refused_whole(project, post):
    post(slots=3), post(slots=3)
    set_budget(project, "0.59")
    with pytest.raises(OverBudget, match=r"costs \$0.60, but the budget has \$0.59 left"):
        publish(project, "files")
    assert not Allotment.objects.exists()
    assert publish(project, "files", limit=1).allotments.count() == 1


def test_a_returned_lease_gives_its_money_back(project, post, ann, bob):
    post(), post()
    set_budget(project, "0.10")
    lease = leases.accept_next(worker=ann)
    assert leases.accept_next(worker=bob) is None
    leases.give_back(assignment=lease)
    assert leases.accept_next(worker=bob)
    assert answer(lease, lambda _: "late").status == "surplus"
    with pytest.raises(OverBudget):
        review.approve(assignments=ann.assignments.all())


@pytest.mark.django_db(transaction=True)
def test_the_cap_holds_when_everyone_spends_at_once(project, post, ann):
    post()
    done = work(ann)
    for _ in range(20):
        post(slots=3)
    set_budget(project, "1.55")

    def refusable(spend):
        with suppress(OverBudget):
            spend()

    def publish_one():
        quote = get_quote(project=project, channel="files", site_url="", limit=1)
        publication.publish(quote=quote)

    bonus = partial(review.give_bonus, assignments=done, amount=Decimal("0.30"), reason="Thanks")
    at_once(
        *(partial(work, worker) for worker in invite_workers(project=project, count=6)),
        *(partial(refusable, partial(bonus, order=order)) for order in "abc"),
        *[partial(refusable, publish_one)] * 3,
    )
    assert budget.committed(project.pk) == Decimal("1.50")


@pytest.mark.django_db(transaction=True)
def test_clicks_at_the_same_moment_pay_once(project, post, ann):
    post(), post()
    done = work(ann)
    bonus = {"amount": Decimal("0.25"), "reason": "Thanks", "order": "same"}
    counts = at_once(
        *[partial(review.approve, assignments=done)] * 3,
        *[partial(review.give_bonus, assignments=done, **bonus)] * 3,
    )
    assert sum(counts) == Payment.objects.count() == 4


def test_the_database_itself_refuses_a_second_reward(post, ann):
    post()
    review.approve(assignments=work(ann))
    for order in ("", "other"):
        with pytest.raises(IntegrityError), transaction.atomic():
            Assignment.objects.get().payments.create(kind="reward", order=order, amount=1)


def test_a_payment_is_on_one_sheet_only(project, post, ann, bob):
    post(slots=2), post(slots=2)
    ann.note = "First annotator"
    ann.save()
    review.approve(assignments=work(ann))
    review.give_bonus(assignments=work(ann)[:1], amount=Decimal(1), reason="Thanks", order="a")
    first = payouts.open_sheet(project=project)
    with pytest.raises(UserError, match="The last was sheet 1"):
        payouts.open_sheet(project=project)
    review.approve(assignments=work(bob))
    second = payouts.open_sheet(project=project)

    (row,) = payouts.sheet_rows(project, first)
    assert list(map(str, row.values())) == [
        ann.pseudonym, "First annotator", "link", "0.20", "1.00", "1.20", "USD",
    ]  # fmt: skip
    assert [row["worker"] for row in payouts.sheet_rows(project, second)] == [bob.pseudonym]

    payouts.settle_sheet(project=project, number=first)
    Assignment.objects.update(seconds=90)
    assert list(map(str, payouts.spending(project))) == [
        "1.40",
        "1.40",
        "1.20",
        "0.20",
        "0.00",
        "14.00",
    ]


def test_simulated_workers_are_never_paid(project, post):
    post()
    set_budget(project, "0")
    done = work(project.workers.create(is_simulated=True))
    assert (done.count(), review.approve(assignments=done)) == (1, 0)


def test_channels_mix_without_filling_a_slot_twice(
    project, post, fair_pay, mturk, prolific, ann, bob
):
    for _ in range(4):
        post(slots=2)
    leases.accept_next(worker=ann)
    for channel in ("mturk", "prolific", "files"):
        publish(project, channel, limit=1)
    assert [hit["MaxAssignments"] for hit in mturk.hits.values()] == [1]
    assert [study["total_available_places"] for study in prolific.studies.values()] == [2]
    assert hits_open_to(bob).get() == project.batches.get().hits.last()


def test_late_work_neither_blocks_approval_nor_slips_through_it(project, post, ann, bob):
    post()
    set_budget(project, "0.10")
    lease = leases.accept_next(worker=ann)
    leases.give_back(assignment=lease)
    done = work(bob)
    answer(lease, lambda _: "late")
    assert list(review.unsuspicious(project)) == list(done)
    with pytest.raises(OverBudget, match=rf"Approved 1\. .* assignments {lease.pk},"):
        review.approve(assignments=Assignment.objects.all())


def test_flags_are_up_to_date_when_work_is_approved_in_bulk(project, post, ann):
    post(), post()
    work(ann)  # in no time at all
    assert not review.unsuspicious(project).exists()
