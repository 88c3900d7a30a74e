"""A swipe, a double tap or a held key changes nothing that a person did not mean."""

import pytest
from playwright.sync_api import expect

from hits import leases
from hits.kinds import writing
from hits.models import Allotment, Assignment, Project, Worker
from hits.offers import post_hit
from tests.browser.conftest import PHONE, assert_usable, log_in
from tests.browser.test_whispers_kinds import DRAFTS, pairs
from tests.toy import ONE_SPAN, make_campaign, run


@pytest.fixture
def post(transactional_db):
    def post(kind, *hits):
        project = Project.objects.create(name="study", status=Project.Status.OPEN)
        batch = project.batches.create(kind=kind, language="en", reward=1, minutes=30)
        for contents in hits:
            post_hit(batch=batch, contents=contents, slots=2)
        return project

    return post


def first_hit(project):
    return leases.accept_next(worker=project.workers.create()).link


def drag(page, start, by):
    """With a finger, from a share of the slider's width."""
    slider = page.get_by_role("slider")
    slider.scroll_into_view_if_needed()
    box, screen = slider.bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + start * box["width"], box["y"] + box["height"] / 2
    for step, kind in enumerate(["touchStart", *["touchMove"] * 5 * any(by)]):
        finger = {"x": x + by[0] * step / 5, "y": y + by[1] * step / 5}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator("[type=number]").input_value()


def test_scrolling_from_a_slider_neither_sets_nor_changes_its_score(post, open_page):
    page = open_page(first_hit(post("adequacy", pairs(1))), **PHONE)
    assert drag(page, 0.9, by=(3, 60)) == ""
    tapped = drag(page, 0.2, by=(0, 0))
    assert int(tapped) < 25
    assert drag(page, 0.9, by=(3, 60)) == page.get_by_role("slider").input_value() == tapped
    assert int(drag(page, 0.2, by=(150, 3))) > 60


def test_the_second_tap_on_submit_does_not_send_the_next_hit(post, open_page):
    page = open_page(first_hit(post("post-edit", DRAFTS, DRAFTS)), **PHONE)
    page.evaluate("performance.now = () => window.time ?? 0")
    submit = page.get_by_role("button", name="Submit", exact=True)
    submit.tap()
    expect(page.get_by_text("Your answers are saved")).to_be_visible()
    submit.tap()
    page.evaluate("window.time = 60_000")
    assert Assignment.objects.filter(status="submitted").count() == 1
    submit.tap()
    expect(page.get_by_text("2 HITs done")).to_be_visible()


def test_a_held_enter_stops_at_the_next_box(post, open_page):
    page = open_page(first_hit(post("post-edit", DRAFTS)))
    page.get_by_role("textbox").first.focus()
    for _ in range(6):
        page.keyboard.down("Enter")
    expect(page.get_by_role("textbox").last).to_be_focused()
    assert Assignment.objects.get().status == "leased"


def test_a_copy_can_be_confirmed(post, open_page):
    page = open_page(
        first_hit(post("rewrite", [writing.content(source="10 rue de Lyon")])), **PHONE
    )
    page.get_by_role("textbox").fill("10 rue de Lyon")
    page.get_by_role("button", name="Submit", exact=True).click()
    page.get_by_label("It must stay the same").check()
    assert_usable(page)
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.get_by_text("Your answers are saved")).to_be_visible()


def double_click(page, name):
    """The first click's request is answered, and its reply is lost as the second one leaves."""

    def send_twice(route):
        if route.request.method == "POST":
            route.fetch(max_redirects=0)
        route.continue_()

    page.route("**/*", send_twice, times=1)
    page.get_by_role("button", name=name).click()


def test_a_double_click_on_start_makes_one_worker(post, open_page):
    page = open_page(post("post-edit", DRAFTS).open_link, **PHONE)
    assert_usable(page)
    page.get_by_label("Your name").fill("Ann, ann@example.org")
    double_click(page, "Start")
    expect(page.get_by_text("0 HITs done")).to_be_visible()
    assert (Worker.objects.get().note, Assignment.objects.count()) == ("Ann, ann@example.org", 1)


def test_a_double_click_on_publish_commits_once(transactional_db, toy, open_page, admin_user):
    campaign = run(make_campaign(ONE_SPAN, f"{ONE_SPAN} Oh.", spans_per_hit=1))
    page = log_in(open_page, admin_user)
    page.goto(f"/admin/campaigns/campaign/{campaign.pk}/publish/?channel=files&limit=1")
    double_click(page, "Publish")
    expect(page.get_by_text("Publishing to Files").first).to_be_visible()
    assert Allotment.objects.count() == 1
