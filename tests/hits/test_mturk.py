from datetime import timedelta
from decimal import Decimal
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from django.db.models import F
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from evaluation.errors import UserError
from hits import budget, leases
from hits.errors import ChannelError
from hits.listings import publication
from hits.models import Allotment, Assignment, Listing, Payment, Project, Worker
from hits.quality import review
from tests.crowd import GOOD_REASON, counted, do_hit, hits_open_to, local, publish, sync, try_sync
from tests.standins import Refused, flaky


@pytest.fixture
def hit(project, post, mturk):
    """The MTurk id of one published HIT with two slots."""
    post(slots=2)
    publish(project, "mturk")
    (hit_id,) = mturk.hits
    return hit_id


@pytest.fixture
def complete(client, mturk, hit):
    def complete(worker, text="a hound"):
        do_hit(client, mturk.accept(hit, worker), text)
        mturk.submit(hit, worker)
        sync()
        return Assignment.objects.filter(worker__external_id=worker)

    return complete


def with_query(url, **changes):
    parts = urlsplit(url)
    return f"{parts.path}?{urlencode(dict(parse_qsl(parts.query)) | changes)}"


def test_a_hit_is_published_on_the_campaigns_terms(project, post, mturk):
    Project.objects.update(mturk_countries="US GB")
    post(slots=3)
    publish(project, "mturk")
    (hit,) = mturk.hits.values()
    terms = hit["Reward"], hit["MaxAssignments"], hit["AssignmentDurationInSeconds"]
    assert terms == ("0.10", 3, 3600)
    comparators = [each["Comparator"] for each in hit["QualificationRequirements"]]
    assert comparators == ["GreaterThanOrEqualTo", "GreaterThanOrEqualTo", "In", "DoesNotExist"]
    assert budget.committed(project.pk) == 10_000 - mturk.balance == Decimal("0.36")


def test_a_preview_can_be_framed_and_reserves_nothing(client, mturk, hit):
    page = client.get(local(mturk.preview_url(hit)))
    assertContains(page, "This is a preview")
    assert "X-Frame-Options" not in page.headers
    assert not Worker.objects.exists()


def test_answers_count_once_mturk_confirms_them(client, mturk, hit):
    url = mturk.accept(hit, "AONE")
    finish = do_hit(client, url, "Great 😀 𠮷 & <b>")
    assertContains(finish, f'action="{mturk.url}/mturk/externalSubmit"')
    sync()
    assert counted() == []
    # The tab closes before MTurk is told, and the worker comes back.
    assertContains(client.get(local(url), follow=True), "Finish the HIT")
    mturk.submit(hit, "AONE")
    assert (sync(), counted()) == ([], ["Great 😀 𠮷 & <b>"])
    assert not client.cookies


def test_a_reissued_assignment_id_counts_and_pays_only_the_second_worker(
    client, mturk, hit, complete
):
    do_hit(client, mturk.accept(hit, "AONE"), "first")
    mturk.give_back(hit, "AONE")
    complete("ATWO", "second")
    assert len({each.external_id for each in Assignment.objects.all()}) == 1
    review.approve(assignments=Assignment.objects.all())
    sync()
    assert (counted(), mturk.payments) == (["second"], [("ATWO", "reward", Decimal("0.10"))])


@pytest.mark.parametrize(
    "forgery",
    [
        {"turkSubmitTo": "https://www.mturk.com.evil.example"},
        {"turkSubmitTo": "javascript:alert(1)"},
        {"hitId": "NOTOURS"},
        {"workerId": ""},
        {"assignmentId": "<script>"},
    ],
)
def test_a_forged_address_is_refused(client, mturk, hit, forgery):
    assert client.get(with_query(mturk.accept(hit, "AONE"), **forgery)).status_code == 403
    assert not Worker.objects.exists()


def test_a_made_up_assignment_takes_no_slot_and_is_never_paid(client, mturk, hit, complete):
    real = mturk.accept(hit, "AONE")
    for worker in ("AONE", "AFAKE", "ANOTHER"):
        do_hit(client, with_query(real, workerId=worker, assignmentId="MADEUP"), "forged")
    complete("AONE"), complete("ATWO")
    assert review.approve(assignments=Assignment.objects.all()) == 2
    Assignment.objects.update(expires_at=timezone.now())
    assert sum("has no such submission" in mismatch for mismatch in sync()) == 3
    assert (counted(), len(mturk.payments)) == (["a hound"] * 2, 2)


def test_claiming_a_workers_id_shows_nothing_of_theirs(client, mturk, hit, complete):
    url = mturk.accept(hit, "AONE")
    complete("AONE", "my secret words")
    worker = Worker.objects.get()
    for address in (local(url), with_query(url, assignmentId="MADEUP")):
        page = client.get(address, follow=True)
        assertNotContains(page, "my secret words")
        assertNotContains(page, worker.token)
    assert client.get(with_query(url, workerId="AFAKE")).status_code == 403
    assert client.get(worker.link).status_code == 404


def test_someone_who_skips_our_page_is_shown_and_can_be_rejected(mturk, hit, ann):
    mturk.accept(hit, "AONE")
    submitted = mturk.submit(hit, "AONE")
    assert "has no answers here" in sync()[0]
    review.reject(assignments=Assignment.objects.all(), feedback="Nothing was answered 😀")
    assert (sync(), mturk.assignments[submitted]["AssignmentStatus"]) == ([], "Rejected")
    assert leases.accept_next(worker=ann)


def test_a_rejection_frees_its_slot_and_then_its_money(project, complete):
    review.reject(assignments=complete("AONE"), feedback=GOOD_REASON)
    assert (counted(), budget.committed(project.pk)) == ([], Decimal("0.24"))
    sync()
    assert budget.committed(project.pk) == Decimal("0.12")


def test_an_automatic_approval_enters_the_ledger(mturk, complete):
    mturk.auto_approve(complete("AONE").get().external_id)
    assert sync() == []
    assert Payment.objects.values_list("status", "amount", "fee").get() == (
        "paid", Decimal("0.10"), Decimal("0.02"),
    )  # fmt: skip


def test_a_rejection_that_comes_too_late_is_a_mismatch(mturk, complete):
    work = complete("AONE")
    mturk.auto_approve(work.get().external_id)
    review.reject(assignments=work, feedback=GOOD_REASON)
    assert "rejected here, but approved on the platform" in sync()[0]
    assert Payment.objects.get().status == "paid"


def test_every_page_of_assignments_is_read(mturk, complete):
    mturk.page_size = 1
    complete("AONE"), complete("ATWO")
    assert len(counted()) == 2


def test_a_blocked_worker_cannot_accept_until_readmitted(project, post, mturk, complete):
    complete("AONE")
    post()
    publish(project, "mturk")
    newest = list(mturk.hits)[-1]
    review.set_standing(workers=Worker.objects.all(), standing=Worker.Standing.BLOCKED)
    sync()
    with pytest.raises(Refused):
        mturk.accept(newest, "AONE")
    review.set_standing(workers=Worker.objects.all(), standing=Worker.Standing.ACTIVE)
    sync()
    assert mturk.accept(newest, "AONE")


def test_an_author_is_turned_away_from_their_own_work(client, project, post, mturk):
    author = project.workers.create(channel="mturk", external_id="AONE")
    post(barred=[author.pk]), post()
    publish(project, "mturk")
    own, other = mturk.hits
    assertContains(client.get(local(mturk.accept(own, "AONE"))), "Please return this HIT")
    assertContains(do_hit(client, mturk.accept(other, "AONE")), "Your answers are saved")


def test_pausing_expires_the_hits_and_resuming_extends_them(mturk, hit, ann):
    Project.objects.update(status="paused")
    sync(), sync()
    with pytest.raises(Refused):
        mturk.accept(hit, "AONE")
    Project.objects.update(status="open")
    sync()
    assert mturk.accept(hit, "AONE")
    assert leases.accept_next(worker=ann) is None


def test_withdrawn_slots_come_back_only_when_nobody_can_fill_them(client, project, mturk, hit, ann):
    client.get(local(url := mturk.accept(hit, "AONE")))
    publication.withdraw(project=project, channel="mturk")
    mturk.fault = lambda name: "drop" if name not in mturk.calls[:-1] else None
    sync()
    assert leases.accept_next(worker=ann) is None
    do_hit(client, url)
    mturk.submit(hit, "AONE")
    sync()
    assert (counted(), hits_open_to(ann).get().open_slots) == (["a hound"], 1)


@pytest.mark.parametrize("then", ["a day passes", "it is withdrawn"])
def test_a_hit_whose_reply_was_lost_is_found_again(project, post, mturk, then):
    post()
    mturk.fault = lambda name: "drop" if name == "CreateHITWithHITType" else None
    with pytest.raises(ChannelError):
        publish(project, "mturk")
    mturk.fault = None
    if then == "a day passes":
        mturk.forget_tokens()
        Allotment.objects.update(created_at=F("created_at") - timedelta(days=2))
    else:
        publication.withdraw(project=project, channel="mturk")
    sync()
    assert list(mturk.hits) == [Allotment.objects.get().external_id]


def test_a_refused_publication_gives_back_its_slots_and_money(project, post, mturk, ann):
    post()
    mturk.balance = Decimal(0)
    with pytest.raises(ChannelError, match="MTurk refused"):
        publish(project, "mturk")
    assert "MTurk refused" in Listing.objects.get().problem
    assert (budget.committed(project.pk), bool(leases.accept_next(worker=ann))) == (0, True)


def test_a_failed_connection_tells_of_the_closure(project, post, no_backoff):
    post()
    with pytest.raises(
        ChannelError, match=r"Cannot reach MTurk.*closed Mechanical Turk on 2026-09-30"
    ):
        publish(project, "mturk")
    assert not Listing.objects.exists()


def test_mturk_pays_only_in_dollars(project, mturk):
    Project.objects.update(currency="GBP")
    with pytest.raises(UserError, match="MTurk pays in USD"):
        publish(project, "mturk")


@pytest.mark.parametrize("seed", range(5))
def test_lost_replies_never_pay_twice_even_days_later(mturk, complete, seed):
    complete("AONE"), complete("ATWO")
    work = Assignment.objects.all()
    review.approve(assignments=work)
    review.give_bonus(assignments=work, amount=Decimal("0.25"), reason="Thanks 😀", order="one")
    chance = flaky(seed, throttle=0.3, drop=0.6)
    mturk.fault = lambda name: chance(name) if name in ("SendBonus", "ApproveAssignment") else None
    for _ in range(12):
        try_sync()
        mturk.forget_tokens()
    mturk.fault = None
    assert sync() == []
    assert sorted(mturk.payments) == [
        (worker, kind, Decimal(amount))
        for worker in ("AONE", "ATWO")
        for kind, amount in [("bonus", "0.25"), ("reward", "0.10")]
    ]
    assert [payment.status for payment in Payment.objects.all()] == ["paid"] * 4


def test_an_erased_worker_is_not_learned_again_from_the_platform(complete):
    review.approve(assignments=complete("AONE"))
    sync()
    review.erase(worker=Worker.objects.get())
    assert (sync(), Worker.objects.get().external_id, counted()) == ([], "", ["a hound"])


@pytest.mark.parametrize("status", ["paused", "finished"])
def test_before_mturk_has_been_told_only_those_at_work_go_on(client, mturk, hit, status):
    at_work, late = (mturk.accept(hit, name) for name in ("AONE", "ATWO"))
    client.get(local(at_work))
    Project.objects.update(status=status)
    assertContains(client.get(local(late)), "Please return this HIT")
    assertContains(do_hit(client, at_work), "Finish the HIT")
    assert Worker.objects.get().external_id == "AONE"


def test_a_pause_reaches_hits_that_a_broken_off_resumption_made_live(mturk, hit):
    Project.objects.update(status="paused")
    sync()
    Project.objects.update(status="open")
    mturk.fault = lambda name: "drop" if name == "UpdateExpirationForHIT" else None
    try_sync()
    mturk.fault = None
    Project.objects.update(status="paused")
    sync()
    with pytest.raises(Refused):
        mturk.accept(hit, "AONE")
