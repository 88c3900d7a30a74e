"""A finger that stops a coasting page, or scrolls it, answers nothing."""

import time

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PHONE, log_in
from tests.browser.test_every_page import contents, hit_page
from tests.toy import make_campaign, run

pytestmark = pytest.mark.usefixtures("transactional_db")

TEXT = "The council has put off the vote until May, and nobody can say why."
TRIES = 20
FLICK = [(5, 500 - 60 * step) for step in range(6)]

# Chromium lets no script cancel a touch that lands during a fling, which is how it is known.
WATCH = """() => {
    const listen = (type, note) => addEventListener(type, note, {capture: true, passive: false});
    listen("touchend", () => Object.assign(window, {glided: 0, isLifted: true}));
    listen("scroll", () => window.glided++);
    listen("touchstart", (event) => {
        window.wasCoasting = window.glided > 0 && !event.cancelable;
        Object.assign(window, {touched: event.target, isLifted: false});
    });
}"""
# The page moves on under a control that stays where the finger will land.
PIN = """(control) => {
    document.body.style.minHeight = "100000px";
    const place = {position: "fixed", top: "300px", left: "20px", width: "320px", zIndex: 99};
    Object.assign(control.style, place);
}"""
ANSWERS = """() => [...document.querySelectorAll("input, textarea")].map(
    (field) => /radio|checkbox/.test(field.type) ? field.checked : field.value)"""
# Until the page rests, or has glided for so many frames.
WAIT = """async (frames) => {
    for (let still = 0; still < 10 && !(isLifted && glided >= (frames ?? Infinity)); ) {
        const last = scrollY;
        await new Promise(requestAnimationFrame);
        still = isLifted && scrollY === last ? still + 1 : 0;
    }
}"""


def touch(page, points, seconds_apart=0.03):
    """The events carry their own times, so a busy machine cannot slow the finger."""
    finger, began = page.context.new_cdp_session(page), time.time()
    for at, kind in enumerate(["touchStart", *["touchMove"] * (len(points) - 1), "touchEnd"]):
        where = [{"x": x, "y": y} for x, y in points[at : at + 1]]
        event = {"type": kind, "touchPoints": where, "timestamp": began + at * seconds_apart}
        finger.send("Input.dispatchTouchEvent", event)


def changes_by_stopping(page, points):
    """Whether a finger that lands on a coasting page changes a field. A late one tries again."""
    for _ in range(TRIES):
        page.evaluate("scrollTo(0, 0)")
        before = page.evaluate(ANSWERS)
        touch(page, FLICK, seconds_apart=0.008)
        page.evaluate(WAIT, 2)
        touch(page, points)
        page.evaluate(WAIT)
        if page.evaluate("wasCoasting"):
            return page.evaluate(ANSWERS) != before
    pytest.fail("The page never coasted.")


def pinned(page, control):
    control = page.locator(control).first
    control.evaluate(PIN)
    page.evaluate(WATCH)
    return control


def edge_of(locator):
    """Just inside its end, so that a finger which rolls a little is on its neighbour."""
    box = locator.bounding_box()
    return box["x"] + box["width"] - 4, box["y"] + box["height"] / 2


@pytest.mark.parametrize(
    ("kind", "control", "part"),
    [
        ("fluency", "[type=range]", None),
        ("esa", "[type=range]", None),
        ("esa", "[data-words]", "council"),
        ("mqm", "[data-words]", "council"),
        ("mark", ".words", "council"),
        ("verify", ".choice", "Yes"),
        ("choose", ".choice", None),
        ("screen", ".choice", "Keep"),
        ("edit", ".choice", "Fine as it is"),
        ("paraphrase", ".tick", None),
    ],
)
def test_only_a_tap_on_a_page_at_rest_answers(open_page, kind, control, part):
    page = hit_page(open_page, kind, "en", contents(TEXT)[kind], **PHONE)
    control = pinned(page, control)
    x, y = edge_of(control.get_by_text(part) if part else control)
    for points in ([(x, y)], [(x, y), (x + 6, y), (x + 13, y + 1)]):
        assert not changes_by_stopping(page, points)
        assert control.evaluate("(control) => control.contains(touched)")

    before = page.evaluate(ANSWERS)
    touch(page, [(x, y)])
    page.evaluate(WAIT)
    assert page.evaluate(ANSWERS) != before


def test_a_stop_leaves_a_score_as_it_was(open_page):
    page = hit_page(open_page, "esa", "en", contents(TEXT)["esa"], **PHONE)
    slider = pinned(page, "[type=range]")
    slider.press("3")
    assert not changes_by_stopping(page, [edge_of(slider)])
    expect(slider).to_have_value("25")


@pytest.mark.parametrize(("kind", "control"), [("mark", ".words"), ("esa", "[data-words]")])
def test_a_scroll_that_begins_across_two_words_marks_neither(open_page, kind, control):
    page = hit_page(open_page, kind, "en", contents(TEXT)[kind], **PHONE)
    x, y = edge_of(pinned(page, control).get_by_text("council"))
    before = page.evaluate(ANSWERS)
    touch(page, [(x, y), (x + 13, y - 3), (x + 14, y - 60), (x + 14, y - 120)])
    page.evaluate(WAIT)
    assert page.evaluate("scrollY") > 0
    assert page.evaluate(ANSWERS) == before


def test_a_stop_selects_nothing_in_the_span_editor(open_page, admin_user, toy):
    entry = run(make_campaign(TEXT)).entries.get()
    page = log_in(open_page, admin_user, **PHONE)
    page.goto(entry.get_absolute_url())
    page.get_by_text("Edit the spans").tap()
    picker = pinned(page, "[data-picker]")
    assert not changes_by_stopping(page, [(80, 315), (86, 315), (93, 316)])
    assert picker.evaluate("(picker) => picker === touched")
