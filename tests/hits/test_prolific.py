from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone
from pytest_django.asserts import assertContains

from evaluation.errors import UserError
from hits import budget, leases
from hits.errors import ChannelError
from hits.listings import publication
from hits.listings.sync import BUSY_INTERVAL, due_listings, sync_listing
from hits.models import Assignment, Batch, Listing, Payment, Project, Worker
from hits.money import payouts
from hits.quality import review
from tests.crowd import GOOD_REASON, counted, do_hit, hits_open_to, local, publish, sync, try_sync
from tests.standins import flaky

PAY = "POST bulk-bonus-payments/{id}/pay/"

pytestmark = pytest.mark.usefixtures("fair_pay")


@pytest.fixture
def study(project, post, prolific):
    """The id of a study of one HIT with two places."""
    post(slots=2)
    return publish(project, "prolific").external_id


@pytest.fixture
def complete(client, prolific, study):
    def complete(participant, text="a hound"):
        submission, url = prolific.arrive(study, participant)
        code = Listing.objects.get().completion_code
        assertContains(do_hit(client, url, text), f"submissions/complete?cc={code}")
        prolific.complete(submission, code)
        return Assignment.objects.filter(external_id=submission)

    return complete


def bonus(work, order="one"):
    review.give_bonus(assignments=work, amount=Decimal("1.25"), reason="Thanks", order=order)


def test_a_batch_is_one_study_to_which_places_are_added(project, post, prolific, study):
    post(slots=3)
    publish(project, "prolific")
    (shown,) = prolific.studies.values()
    assert (shown["status"], shown["reward"], shown["total_available_places"]) == ("ACTIVE", 50, 5)
    assert budget.committed(project.pk) == 5 * Decimal("0.714")


def test_adding_places_reopens_a_full_study(project, post, prolific, study, complete):
    complete("p1"), complete("p2")
    sync()
    post()
    publish(project, "prolific")
    complete("p1", "again")
    assert (sync(), counted()) == ([], ["a hound", "a hound", "again"])


def test_the_study_follows_the_project(prolific, study):
    statuses = []
    for status in ("paused", "open", "finished"):
        Project.objects.update(status=status)
        sync()
        statuses.append(prolific.studies[study]["status"])
    assert statuses == ["PAUSED", "ACTIVE", "COMPLETED"]


def test_stopping_frees_the_slots_and_money(project, study, ann):
    assert leases.accept_next(worker=ann) is None
    publication.withdraw(project=project, channel="prolific")
    sync()
    assert (budget.committed(project.pk), hits_open_to(ann).get().open_slots) == (0, 2)
    assert Listing.objects.get().sync_due_at is None


@pytest.mark.parametrize("seed", range(6))
def test_lost_replies_leave_one_study(project, post, prolific, seed):
    post(slots=2)
    prolific.page_size = 1
    chance = flaky(seed, throttle=0.2, drop=0.6)
    prolific.fault = lambda name: None if name.startswith("GET") else chance(name)
    try:
        publish(project, "prolific")
    except ChannelError:
        for _ in range(10):
            try_sync()
    (shown,) = prolific.studies.values()
    assert (shown["status"], shown["total_available_places"]) == ("ACTIVE", 2)


def test_a_study_that_pays_too_little_is_refused_in_prolifics_words(project, post, prolific):
    Batch.objects.update(reward=Decimal("0.05"))
    post()
    with pytest.raises(ChannelError, match=r"Prolific refused \(HTTP 400\)"):
        publish(project, "prolific")
    assert budget.committed(project.pk) == 0


def test_the_wrong_currency_or_token_is_named(project, prolific, settings):
    Project.objects.update(currency="GBP")
    with pytest.raises(UserError, match="workspace pays in USD"):
        publish(project, "prolific")
    settings.PROLIFIC_TOKEN = "wrong-secret"
    with pytest.raises(UserError, match=r"^Prolific refused the token \(HTTP 401\). Check \w+\.$"):
        publish(project, "prolific")


def test_a_forged_arrival_is_refused(client, prolific, study):
    submission, url = prolific.arrive(study, "p1")
    for real, forged in [
        ("=p1", "=p2"),
        (submission, "0" * 24),
        (submission, "../x"),
        (study, "abc"),
    ]:
        assert client.get(local(url).replace(real, forged)).status_code == 403
    assert not Worker.objects.exists()


def test_an_arrival_waits_while_prolific_is_down(client, prolific, study):
    _, url = prolific.arrive(study, "p1")
    prolific.fault = lambda name: "error"
    assertContains(client.get(local(url)), "reload this page", status_code=503)
    prolific.fault = None
    assertContains(do_hit(client, url), "Your answers are saved")
    assertContains(client.get(local(url), follow=True), "Finish on Prolific")


def test_a_returned_place_goes_straight_to_the_next_participant(client, prolific, study, complete):
    complete("p1")
    submission, url = prolific.arrive(study, "p2")
    abandoned = client.get(local(url)).url
    prolific.give_back(submission)
    complete("p3", "third")
    client.post(abandoned, {"1-text": "too late"})
    assert counted() == ["a hound", "third"]


def test_someone_with_nothing_left_to_do_is_asked_to_return(client, prolific, study, complete):
    complete("p1")
    submission, url = prolific.arrive(study, "p1")
    page = client.get(local(url))
    assertContains(page, "return your submission")
    assert "?cc=" not in page.text  # with a code, they would hold a place and be paid in the end
    prolific.time_out(submission)
    complete("p2")
    assert (sync(), Assignment.objects.count()) == ([], 2)


def test_a_study_that_was_stopped_on_prolific_is_not_restarted(project, post, prolific, study):
    prolific._transition_study(study, {"action": "STOP"})
    post()
    with pytest.raises(ChannelError, match="stopped on Prolific"):
        publish(project, "prolific")
    assert (sync(), budget.committed(project.pk)) == ([], 0)
    assert prolific.studies[study]["status"] == "COMPLETED"


@pytest.mark.parametrize(("who", "has_code"), [("p2", True), ("p1", False)])
def test_someone_turned_away_who_submits_is_no_worker(prolific, study, complete, who, has_code):
    complete("p1")
    code = Listing.objects.get().return_code if has_code else "NOCODE"
    prolific.complete(prolific.arrive(study, who)[0], code)
    assert "have not returned their submission: 1" in sync()[0]
    complete("p3")
    assert [turn.worker.external_id for turn in Assignment.objects.order_by("pk")] == ["p1", "p3"]


def test_someone_who_declines_and_submits_is_neither_stored_nor_reviewed(client, prolific, study):
    Project.objects.update(consent_text="We study words.")
    submission, url = prolific.arrive(study, "p1")
    client.post(local(url), {"step": "decline"})
    prolific.complete(submission, "NOCODE")
    assert "have not returned their submission: 1" in sync()[0]
    assert not Worker.objects.exists()


def test_active_then_timed_out_shows_nothing_as_paid(client, project, prolific, study, complete):
    submission, url = prolific.arrive(study, "p1")
    do_hit(client, url, "late")
    review.approve(assignments=Assignment.objects.all())
    assert (sync(), payouts.spending(project).paid) == ([], 0)
    prolific.time_out(submission)
    (mismatch,) = sync()
    assert "has answers here, but the platform says it is returned or timed out" in mismatch
    assert (Payment.objects.get().status, prolific.payments) == ("cancelled", [])
    complete("p2"), complete("p3")
    assert counted() == ["a hound"] * 2


def test_approval_pays_once(prolific, complete):
    prolific.page_size = 1
    complete("p1"), complete("p2")
    for _ in range(2):
        review.approve(assignments=Assignment.objects.all())
        assert sync() == []
    assert prolific.payments == [(name, "reward", Decimal("0.50")) for name in ("p1", "p2")]


def test_a_rejection_needs_its_message_and_its_place_is_filled_again(prolific, complete):
    work = complete("p1", "bad")
    complete("p2")
    with pytest.raises(UserError, match="message of 100 to"):
        review.reject(assignments=work, feedback="Bad.")
    review.reject(assignments=work, feedback=GOOD_REASON)
    assert (sync(), prolific.submissions[work.get().external_id]["status"]) == ([], "REJECTED")
    complete("p3")
    assert counted() == ["a hound"] * 2


def test_changes_made_on_prolific_are_mismatches(prolific, study):
    prolific.studies[study]["total_available_places"] = 9
    submission, _ = prolific.arrive(study, "stranger")
    prolific.complete(submission, "WRONG")
    places, stray = sync()
    assert ("is 9 on Prolific, but 2 here" in places, "has no answers here" in stray) == (
        True,
        True,
    )


def test_a_bonus_with_no_reply_waits_until_prolific_shows_it(prolific, complete):
    work = complete("p1")
    bonus(work, "earlier")
    sync()
    prolific.catch_up()
    bonus(work)
    prolific.fault = lambda name: "drop" if name == PAY else None
    try_sync()
    assert "will not be sent again" in sync()[0]
    prolific.catch_up()
    assert (sync(), prolific.calls.count(PAY)) == ([], 2)
    assert prolific.payments == [("p1", "bonus", Decimal("1.25"))] * 2
    assert {payment.status for payment in Payment.objects.all()} == {"paid"}


def test_only_a_researcher_resends_a_bonus_after_a_server_error(prolific, complete):
    bonus(complete("p1"))
    prolific.fault = lambda name: "error" if name == PAY else None
    try_sync()
    prolific.fault = None
    sync()
    assert (prolific.calls.count(PAY), prolific.payments) == (1, [])
    payouts.resend_bonuses(payments=Payment.objects.all())
    assert (sync(), len(prolific.payments)) == ([], 1)


def test_a_throttled_bonus_is_simply_sent_later(prolific, complete):
    bonus(complete("p1"))
    prolific.fault = lambda name: "throttle" if name == PAY else None
    assert "is not paid" in sync()[0]
    prolific.fault = None
    assert (sync(), len(prolific.payments)) == ([], 1)


def test_a_resend_first_looks_whether_the_bonus_has_shown_up(prolific, complete):
    bonus(complete("p1"))
    prolific.fault = lambda name: "drop" if name == PAY else None
    try_sync()
    prolific.catch_up()
    payouts.resend_bonuses(payments=Payment.objects.all())
    assert (sync(), len(prolific.payments)) == ([], 1)


def test_a_submission_without_a_hit_is_reviewed_and_accounted_for(project, prolific, study):
    strays = [prolific.arrive(study, name)[0] for name in ("p1", "p2")]
    for submission in strays:
        prolific.complete(submission, "WRONG")
    prolific.auto_approve(strays[0])
    sync()
    review.reject(assignments=Assignment.objects.all(), feedback=GOOD_REASON)
    sync()
    assert payouts.spending(project).paid == Decimal("0.71")
    assert prolific.submissions[strays[1]]["status"] == "REJECTED"


def test_a_pause_on_prolifics_own_site_is_respected(prolific, study):
    prolific.studies[study]["status"] = "PAUSED"
    assert "paused on Prolific, but live here" in sync()[0]
    assert prolific.studies[study]["status"] == "PAUSED"


def test_publishing_a_rejected_slot_adds_no_second_place(project, prolific, study, complete):
    review.reject(assignments=complete("p1"), feedback=GOOD_REASON)
    with pytest.raises(UserError, match="may still be owed"):
        review.erase(worker=Worker.objects.get())
    sync()
    publish(project, "prolific")
    assert (sync(), prolific.studies[study]["total_available_places"]) == ([], 2)


def test_good_work_that_timed_out_can_get_a_bonus(client, prolific, study):
    submission, url = prolific.arrive(study, "p1")
    do_hit(client, url)
    prolific.time_out(submission)
    sync()
    bonus(Assignment.objects.all())
    sync()
    assert prolific.payments == [("p1", "bonus", Decimal("1.25"))]


@pytest.fixture(params=["ACTIVE", "PAUSED"])
def poor_work(request, prolific, complete):
    """One of the two submissions of a full study, which a rejection will reopen."""
    prolific.when_reopened = request.param
    work = complete("p1", "bad")
    complete("p2")
    sync()
    return work


@pytest.mark.parametrize(
    ("change", "there", "here"),
    [
        ({}, "ACTIVE", "live"),
        ({"status": "paused"}, "PAUSED", "paused"),
        ({"status": "finished"}, "AWAITING REVIEW", "stopped"),
        ({"budget": 1}, "PAUSED", "paused"),
    ],
)
def test_a_rejection_hires_again_only_in_a_running_campaign(
    prolific, study, poor_work, change, there, here
):
    Project.objects.update(**change)
    sync()
    review.reject(assignments=poor_work, feedback=GOOD_REASON)
    if "budget" in change:
        budget.add_expense(Project.objects.get().pk, Decimal(1))
    assert sync() == []
    assert (prolific.studies[study]["status"], Listing.objects.get().state) == (there, here)


def test_a_reopened_place_is_not_offered_once_its_slot_has_gone(prolific, study, poor_work, ann):
    review.reject(assignments=poor_work, feedback=GOOD_REASON)
    lease = leases.accept_next(worker=ann)
    assert (sync(), prolific.studies[study]["status"]) == ([], "PAUSED")
    leases.give_back(assignment=lease)
    assert (sync(), prolific.studies[study]["status"]) == ([], "ACTIVE")


def test_publishing_again_after_a_rejection_leaves_one_live_study(project, prolific, poor_work):
    publication.withdraw(project=project, channel="prolific")
    sync()
    review.reject(assignments=poor_work, feedback=GOOD_REASON)
    publish(project, "prolific")
    assert [each["status"] for each in prolific.studies.values()] == ["AWAITING REVIEW", "ACTIVE"]


def test_a_stopped_study_is_watched_while_a_return_can_reopen_it(
    client, project, prolific, study, complete
):
    complete("p1")
    turned_away, _ = prolific.arrive(study, "p1")
    prolific.complete(turned_away, "NOCODE")
    publication.withdraw(project=project, channel="prolific")
    review.approve(assignments=Assignment.objects.all())
    sync()
    assert Listing.objects.get().sync_due_at <= timezone.now() + BUSY_INTERVAL

    prolific.give_back(turned_away)
    _, url = prolific.arrive(study, "p2")
    assertContains(client.get(local(url)), "return your submission")
    assert (sync(), prolific.studies[study]["status"]) == ([], "COMPLETED")


def test_a_study_that_could_not_be_stopped_again_is_not_shown_as_stopped(
    project, prolific, poor_work
):
    publication.withdraw(project=project, channel="prolific")
    sync()
    review.reject(assignments=poor_work, feedback=GOOD_REASON)
    prolific.fault = lambda name: "error" if name == "POST studies/{id}/transition/" else None
    try_sync()
    assert Listing.objects.get().state != "stopped"


@pytest.mark.parametrize(
    ("model", "change"),
    [
        (Project, {"status": "paused"}),
        (Project, {"status": "finished"}),
        (Project, {"budget": 1}),
        (Listing, {"is_withdrawn": True}),
    ],
)
def test_before_prolific_has_been_told_only_those_at_work_go_on(
    client, prolific, study, model, change
):
    at_work, late = (prolific.arrive(study, name)[1] for name in ("p1", "p2"))
    client.get(local(at_work))
    model.objects.update(**change)
    assertContains(client.get(local(late)), "return your submission")
    do_hit(client, at_work)
    assert (Assignment.objects.count(), counted()) == (1, ["a hound"])


def test_upgrading_stops_a_study_that_a_release_left_hiring(prolific, study):
    Listing.objects.update(state="stopped", is_withdrawn=True, sync_due_at=None)
    migration = import_module("hits.migrations.0013_files_and_their_receivers")
    migration.check_stopped_studies(apps, None)
    sync_listing(listing_id=due_listings().get().pk)
    assert prolific.studies[study]["status"] == "COMPLETED"
