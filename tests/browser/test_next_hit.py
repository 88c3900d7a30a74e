"""Submit shows the next HIT in the same document, and loses nothing when that fails."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from hits import leases
from hits.models import Answer, Assignment, Project
from hits.offers import post_hit
from tests.browser.conftest import assert_usable, press
from tests.browser.test_every_page import ARABIC, contents

pytestmark = pytest.mark.usefixtures("transactional_db")

TEXT = "The vote was put off."
SAVED, UNCONFIRMED = "Your answers are saved", "Not confirmed yet"


@pytest.fixture
def start(open_page):
    """Opens the first of some HITs, each of a kind and a language, which come in that order."""

    def start(*hits):
        project = Project.objects.create(name="study", status="open")
        for kind, language in hits:
            batch, _ = project.batches.get_or_create(
                kind=kind, language=language, reward=1, minutes=30
            )
            item = contents(ARABIC if language == "ar" else TEXT)[kind]
            post_hit(batch=batch, contents=[item], slots=1)
        worker = project.workers.create(languages=" ".join({language for _, language in hits}))
        page = open_page(leases.accept_next(worker=worker).link)
        page.evaluate("window.isSameDocument = true")
        return page

    return start


def vote(page):
    page.get_by_label("Yes", exact=True).check()
    press(page, "Submit")


def held():
    return Assignment.objects.get(status="leased")


def listeners(page):
    devtools = page.context.new_cdp_session(page)
    found = []
    for name in ("window", "document"):
        target = devtools.send("Runtime.evaluate", {"expression": name})["result"]["objectId"]
        listed = devtools.send("DOMDebugger.getEventListeners", {"objectId": target})
        found += [each["type"] for each in listed["listeners"]]
    return found


def test_a_hit_of_another_kind_and_direction_is_as_if_it_had_been_loaded(start):
    page = start(("fluency", "en"), ("verify", "ar"))
    state = "[location.href, document.title, document.dir, document.documentElement.lang]"
    page.get_by_role("slider").press("8")
    press(page, "Submit")
    expect(page.locator("html")).to_have_attribute("dir", "rtl")
    expect(page.get_by_role("status").first).to_be_focused()
    assert page.evaluate("[window.isSameDocument, scrollY]") == [True, 0]
    assert held().link in page.url
    assert_usable(page)
    page.get_by_role("radio").first.check()
    shown, heard = page.evaluate(state), listeners(page)

    page.reload()
    expect(page.get_by_role("radio").first).to_be_checked()
    assert page.evaluate(state) == shown
    assert all(heard.count(name) == listeners(page).count(name) for name in ("keydown", "storage"))
    page.go_back()
    expect(page.locator(".history")).to_be_visible()


@pytest.mark.parametrize("status", [None, 429, 502], ids=str)
def test_a_submit_that_fails_keeps_the_answers_and_can_be_repeated(start, status):
    def fail(route):
        if status:
            return route.fulfill(status=status, body="No")
        route.fetch(max_redirects=0)  # stored, but the reply is lost
        return route.abort()

    page = start(("verify", "en"), ("verify", "en"))
    page.route("**/work/**", fail, times=1)
    vote(page)
    expect(page.get_by_text(UNCONFIRMED)).to_be_visible()
    assert_usable(page)
    press(page, "Submit")
    expect(page.get_by_text("1 HIT done")).to_be_visible()
    assert (Answer.objects.get().value, Assignment.objects.count()) == ({"vote": "yes"}, 2)


def test_a_slow_submit_is_sent_again_only_after_a_while(start):
    page, waiting = start(("verify", "en")), []
    page.clock.install()
    page.route("**/work/**", lambda route: waiting.append(route), times=1)
    vote(page)
    press(page, "Submit")
    expect(page.get_by_text("Sending…")).to_be_visible()
    page.clock.fast_forward(60_000)
    expect(page.get_by_text(UNCONFIRMED)).to_be_visible()
    assert (len(waiting), Answer.objects.count()) == (1, 0)
    press(page, "Submit")
    expect(page.get_by_text(SAVED)).to_be_visible()


def test_the_second_click_of_a_double_click_does_nothing_on_the_next_page(start):
    page = start(("verify", "en"), ("verify", "en"))
    vote(page)
    expect(page.get_by_text(SAVED)).to_be_visible()
    page.get_by_label("Yes", exact=True).hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.get_by_label("Yes", exact=True)).not_to_be_checked()


def test_late_answers_count_and_the_next_hit_has_its_own_clock(start):
    page = start(("verify", "en"), ("verify", "en"))
    Assignment.objects.update(expires_at=timezone.now())
    page.reload()
    expect(page.get_by_text("Time is up")).to_be_visible()
    vote(page)
    expect(page.get_by_text("30 min left")).to_be_visible()
    expect(page.get_by_text("Time is up")).to_be_hidden()
    assert Answer.objects.counted().count() == 1


def test_a_page_with_other_scripts_gets_a_document_of_its_own(start, settings, tmp_path):
    (folder := tmp_path / "kinds/screen").mkdir(parents=True)
    (folder / "instructions.html").write_text('<script src="/own.js"></script>')
    engine = settings.TEMPLATES[0]
    settings.TEMPLATES = [engine | {"DIRS": [tmp_path, *engine["DIRS"]]}]
    page = start(("verify", "en"), ("screen", "en"), ("mark", "en"))
    page.route("**/own.js", lambda route: route.fulfill(body="window.ran = true"))
    vote(page)
    expect(page.get_by_text("0 of 1 answered")).to_be_visible()
    page.get_by_label("Keep").check()
    assert page.evaluate("window.ran")
    press(page, "Submit")
    expect(page.get_by_text("2 HITs done")).to_be_visible()
    assert not page.evaluate("window.ran")


def test_a_refusal_that_no_retry_would_mend_is_shown(start):
    page = start(("verify", "en"))
    Project.objects.get().workers.update(token="another")
    vote(page)
    expect(page.get_by_role("heading", name="Page not found")).to_be_visible()
