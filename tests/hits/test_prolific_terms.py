"""Who a study is shown to, who pays for it, and what those who fail its test get."""

import threading
from contextlib import suppress
from decimal import Decimal
from itertools import count, islice

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from evaluation.errors import UserError
from hits import budget
from hits.channels.prolific import client as prolific_client
from hits.errors import ChannelError
from hits.listings import publication
from hits.models import Assignment, Batch, Listing, Project, Worker
from hits.money import payouts
from tests.crowd import local, publish, sync
from tests.standins.prolific import screen_out

pytestmark = pytest.mark.usefixtures("fair_pay")

TEST = "Which is right?\n- She have.\n* She has."
WRONG, RIGHT = {"step": "test", "q0": "0"}, {"step": "test", "q0": "1"}


@pytest.fixture(autouse=True)
def _one_hit(post):
    post(slots=2)


def select(name, *values):
    return {"filter_id": name, "selected_values": list(values)}


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("", "", [select("fluent-languages", "19")]),
        ("de", "", [select("fluent-languages", "19"), select("first-language", "28")]),
        (
            "de",
            "first-language = English",
            [select("first-language", "19"), select("fluent-languages", "28")],
        ),
        ("", "First-Language = english; French", [select("first-language", "19", "25")]),
        ("", "first-language = Persian; English", [select("first-language", "23", "19")]),
        (
            "fa",
            "first-language = Farsi",
            [select("first-language", "23"), select("fluent-languages", "19")],
        ),
        (
            "",
            "approval_rate = 95..100",
            [
                {"filter_id": "approval_rate", "selected_range": {"lower": 95, "upper": 100}},
                select("fluent-languages", "19"),
            ],
        ),
    ],
)
def test_the_hits_languages_become_prescreeners(project, prolific, source, written, expected):
    Batch.objects.update(source_language=source)
    Project.objects.update(prolific_filters=written)
    listing = publish(project, "prolific")
    blocklist = select("participant_group_blocklist", listing.blocklist_id)
    assert prolific.studies[listing.external_id]["filters"] == [*expected, blocklist]


@pytest.mark.parametrize(
    ("language", "choice"),
    [
        *[("fa", "23"), ("bn", "7"), ("nb", "49"), ("nn", "49"), ("no", "49"), ("fil", "63")],
        *[("tl", "63"), ("lo", "41"), ("gd", "26"), ("se", "43"), ("cmn", "81"), ("zh-Hant", "13")],
    ],
)
def test_a_language_is_found_under_prolifics_name_for_it(project, prolific, language, choice):
    Batch.objects.update(language=language)
    study = prolific.studies[publish(project, "prolific").external_id]
    assert study["filters"][0] == select("fluent-languages", choice)


@pytest.mark.parametrize(
    ("language", "other", "choice"), [("fa", "English", "23"), ("ms", "Malayalam", "46")]
)
def test_naming_another_language_keeps_the_hits_own(project, prolific, language, other, choice):
    Batch.objects.update(language=language)
    Project.objects.update(prolific_filters=f"first-language = {other}")
    study = prolific.studies[publish(project, "prolific").external_id]
    assert study["filters"][1] == select("fluent-languages", choice)


def test_a_misspelled_prescreener_is_refused_before_anything_is_committed(project, prolific):
    Project.objects.update(prolific_filters="current-country-of-residence = Irland")
    with pytest.raises(UserError, match="Close to it: ireland"):
        publish(project, "prolific")
    assert not Listing.objects.exists()


def test_the_study_goes_to_the_workspace_whose_currency_was_checked(project, prolific, settings):
    prolific.workspaces["w2"] = ["p2"]
    with pytest.raises(UserError, match="Set PROLIFIC_PROJECT"):
        publish(project, "prolific")
    settings.PROLIFIC_PROJECT = "p2"
    assert prolific.studies[publish(project, "prolific").external_id]["project"] == "p2"


def test_whoever_fails_the_test_is_paid_once_and_takes_no_place(client, project, prolific):
    Project.objects.update(qualification_test=TEST)
    listing = publish(project, "prolific")
    reward, screen_out = Decimal("0.714"), Decimal("0.19992")
    assert budget.committed(project.pk) == 2 * reward + 5 * screen_out

    submission, url = prolific.arrive(listing.external_id, "p1")
    for page in (client.post(local(url), WRONG), client.get(local(url))):
        assertContains(page, f"?cc={listing.screen_out_code}")
    prolific.complete(submission, listing.screen_out_code)
    again, url = prolific.arrive(listing.external_id, "p1")
    assertNotContains(client.get(local(url)), "?cc=")
    prolific.give_back(again)

    assert (sync(), sync(), Assignment.objects.undecided().count()) == ([], [], 0)
    assert prolific.payments == [("p1", "screen-out", Decimal("0.14"))]
    assert payouts.spending(project).paid == Decimal("0.20")
    assert budget.committed(project.pk) == 2 * reward + 5 * screen_out
    publication.withdraw(project=project, channel="prolific")
    assert (sync(), budget.committed(project.pk)) == ([], screen_out)


def test_a_study_that_cannot_pay_for_the_test_does_not_give_it(client, project, prolific):
    listing = publish(project, "prolific")
    Project.objects.update(qualification_test=TEST)
    _, url = prolific.arrive(listing.external_id, "p1")
    assertContains(client.get(local(url), follow=True), "a big dog")


@pytest.mark.parametrize("is_reply_lost", [False, True])
def test_a_workspace_without_screen_outs_hires_with_no_test(
    client, project, prolific, is_reply_lost
):
    Project.objects.update(qualification_test=TEST)
    prolific.has_screen_outs, faults = False, [None, "drop" if is_reply_lost else None]
    prolific.fault = lambda name: faults.pop(0) if name == "POST studies/" else None
    with suppress(ChannelError):
        publish(project, "prolific")

    assert "gives no test" in sync()[0]
    assert budget.committed(project.pk) == 2 * Decimal("0.714")
    _, url = prolific.arrive(*prolific.studies, "p1")
    assertContains(client.get(local(url), follow=True), "a big dog")


@pytest.fixture
def fail(client, project, prolific):
    """Has so many new people fail the test of a study that has five screen-outs."""
    Project.objects.update(qualification_test=TEST)
    listing, names = publish(project, "prolific"), map(str, count())

    def fail(people):
        for name in islice(names, people):
            submission, url = prolific.arrive(listing.external_id, name)
            assertContains(client.post(local(url), WRONG), f"?cc={listing.screen_out_code}")
            prolific.complete(submission, listing.screen_out_code)

    return fail


def status(prolific):
    (study,) = prolific.studies.values()
    return study["status"], screen_out(study)["slots"]


@pytest.mark.parametrize(
    ("accepted", "cap", "expected"),
    [
        (9, None, ("ACTIVE", 10)),
        (3, None, ("ACTIVE", 7)),
        (9, 3, ("ACTIVE", 7)),
        (Decimal("2.5"), None, ("PAUSED", 5)),
        (None, None, ("PAUSED", 5)),
    ],
)
def test_screen_outs_are_raised_within_what_was_accepted(
    project, prolific, fail, accepted, cap, expected
):
    Project.objects.update(budget=cap)
    if accepted:
        project.orders.create(channel="prolific", limit=accepted)
    fail(5)
    for _ in range(2):
        assert (len(sync()), status(prolific)) == (expected[0] == "PAUSED", expected)
    assert budget.committed(project.pk) == 2 * Decimal("0.714") + expected[1] * Decimal("0.19992")


def test_a_test_that_nobody_passes_does_not_drain_the_budget(project, prolific, fail):
    project.orders.create(channel="prolific", limit=100)
    for _ in range(2):
        fail(5)
        mismatches = sync()
    assert status(prolific) == ("PAUSED", 10)
    assert "failed the test" in mismatches[0]


def test_screen_outs_are_raised_only_once_the_campaign_runs(project, prolific, fail):
    project.orders.create(channel="prolific", limit=100)
    fail(5)
    for state, expected in [("paused", ("PAUSED", 5)), ("open", ("ACTIVE", 10))]:
        Project.objects.update(status=state)
        sync()
        assert status(prolific) == expected


@pytest.mark.parametrize("answers", [WRONG, RIGHT])
def test_a_pause_pays_for_a_test_that_was_begun_and_for_no_other(
    client, project, prolific, answers
):
    Project.objects.update(qualification_test=TEST)
    study = publish(project, "prolific").external_id
    begun, late = (local(prolific.arrive(study, name)[1]) for name in ("p1", "p2"))
    client.get(begun)
    Project.objects.update(status="paused")

    assertContains(client.post(begun, answers), "You are paid $0.14")
    for page in (client.get(late), client.post(late, answers)):
        assertContains(page, "return your submission")
    assert (Assignment.objects.count(), Worker.objects.filter(test_percent=None).count()) == (0, 1)


def test_a_page_asks_a_silent_prolific_only_once(project, prolific, monkeypatch):
    monkeypatch.setattr(prolific_client, "AWAITED_SECONDS", (3, 0.2))
    asked, given_up = [], threading.Event()
    prolific.fault = lambda name: (asked.append(name), given_up.wait(30), None)[-1]
    with pytest.raises(ChannelError, match="Cannot reach"):
        publish(project, "prolific")
    given_up.set()
    assert asked == ["GET workspaces/"]


def test_a_solved_problem_is_no_longer_shown(project, prolific):
    prolific.balance = 0
    with pytest.raises(ChannelError, match="Insufficient"):
        publish(project, "prolific")
    prolific.balance = 1000
    publish(project, "prolific")
    assert list(Listing.objects.values_list("problem", flat=True)) == ["", ""]
