"""Who a study is shown to, who pays for it, and what those who fail its test get."""

import threading
from decimal import Decimal

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from evaluation.errors import UserError
from hits import budget
from hits.channels.prolific import client as prolific_client
from hits.errors import ChannelError
from hits.listings import publication
from hits.models import Assignment, Batch, Listing, Project
from hits.money import payouts
from tests.crowd import local, publish, sync

pytestmark = pytest.mark.usefixtures("fair_pay")

TEST = "Which is right?\n- She have.\n* She has."
WRONG = {"step": "test", "q0": "0"}


@pytest.fixture(autouse=True)
def _one_hit(post):
    post(slots=2)


def select(name, *values):
    return {"filter_id": name, "selected_values": list(values)}


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("", "", [select("fluent-languages", "19")]),
        ("de", "", [select("fluent-languages", "19"), select("first-language", "25")]),
        (
            "de",
            "first-language = English",
            [select("first-language", "19"), select("fluent-languages", "25")],
        ),
        ("", "First-Language = english; French", [select("first-language", "19", "23")]),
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
