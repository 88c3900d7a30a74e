import pytest
from django.core.exceptions import ValidationError
from pytest_django.asserts import assertContains, assertNotContains

from hits import leases
from hits.models import Assignment, Project, Worker
from hits.quality import review
from hits.screening import parse_test
from tests.crowd import local, publish

TEST = """
Which is grammatical?
- She have gone.
* She has gone.

Which means "big"?
* large
- <b>small</b>
"""


@pytest.fixture(autouse=True)
def _screened(project, post):
    Project.objects.update(consent_text="We study <i>translation</i>.", qualification_test=TEST)
    post()


def test_no_hit_is_given_before_consent_and_the_test(client, ann):
    page = client.post(ann.link)
    assertContains(page, "We study &lt;i&gt;translation")
    assertContains(page, "whether you pasted text")
    assertContains(client.post(ann.link, {"step": "test", "q0": 1, "q1": 0}), "Before you begin")
    assertContains(client.post(ann.link, {"step": "agree"}), "A short test")
    assertContains(client.post(ann.link, {"step": "test", "q0": 1}), "Choose one.", count=1)
    assert leases.accept_next(worker=ann) is None
    assertContains(
        client.post(ann.link, {"step": "test", "q0": 1, "q1": 0}, follow=True), "a big dog"
    )


def test_a_failed_test_cannot_be_retaken_unless_the_researcher_says_so(client, ann):
    client.post(ann.link, {"step": "agree"})
    for first in (0, 1):
        page = client.post(ann.link, {"step": "test", "q0": first, "q1": 0})
        assertContains(page, "no more work for you")
    assert (Worker.objects.get().test_percent, Assignment.objects.count()) == (50, 0)
    review.set_standing(workers=[ann], standing=Worker.Standing.ACTIVE)
    assertContains(client.get(ann.link), "A short test")


def test_the_test_page_does_not_mark_the_right_answers(client, ann):
    page = client.post(ann.link, {"step": "agree"})
    assertNotContains(page, "* ")
    assertNotContains(page, "<b>")


def test_declining_on_prolific_returns_the_submission(client, project, fair_pay, prolific):
    _, url = prolific.arrive(publish(project, "prolific").external_id, "p1")
    page = client.post(local(url), {"step": "decline"})
    assertContains(page, "return your submission")
    assertNotContains(page, "?cc=")
    assert not Assignment.objects.exists()


def test_mturk_workers_are_screened_without_cookies(client, project, mturk):
    publish(project, "mturk")
    url = local(mturk.accept(*mturk.hits, "AONE"))
    assertContains(client.get(url), "Before you begin")
    client.post(url, {"step": "agree"})
    assertContains(client.post(url, {"step": "test", "q0": 1, "q1": 0}, follow=True), "a big dog")
    assert not client.cookies


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("* orphan", "Line 1"),
        ("Why?\n- no", "needs a right option"),
        ("Why?\n* yes", "a wrong one"),
    ],
)
def test_a_malformed_test_is_explained(text, message):
    with pytest.raises(ValidationError, match=message):
        parse_test(text)
