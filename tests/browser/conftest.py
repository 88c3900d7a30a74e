import os
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.parts import need

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
VIOLATIONS = """async (part) =>
    (await axe.run(part ?? document, {resultTypes: ["violations"]})).violations"""


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        names = ["chromium", "chromium-browser", "google-chrome"]
        paths = [*map(shutil.which, names), playwright.chromium.executable_path]
        found = next((path for path in paths if path and Path(path).exists()), None)
        browser = playwright.chromium.launch(executable_path=need(found, "Chromium"), args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser, live_server):
    """Opens a path in a browser of its own. The test fails if any page's script does."""
    contexts, errors = [], []

    def open_page(path, **options):
        contexts.append(browser.new_context(base_url=live_server.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def assert_usable(page, part=None):
    """The page passes axe, and fits the width of its window."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    violations = page.evaluate(VIOLATIONS, part)
    assert not violations, [
        f"{each['id']}: {node['html'][:100]} {node['failureSummary'][-200:]}"
        for each in violations
        for node in each["nodes"][:3]
    ]
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def inspect(page, name):
    """Usable in both colour schemes. TEST_SCREENSHOTS names a folder to keep pictures in."""
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        # The admin's colours fade from one scheme to the other.
        page.evaluate("document.getAnimations().forEach((each) => each.finish())")
        if folder := os.environ.get("TEST_SCREENSHOTS"):
            path = Path(folder, f"{name}-{page.viewport_size['width']}-{scheme}.png")
            page.screenshot(path=path, full_page=True)
        assert_usable(page)


def as_upload(name, *lines):
    return {"name": name, "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    return started.value.path().read_text(encoding="utf-8-sig")


def drag_finger(page, *boxes):
    """A real touch, through the middle of each box."""
    session = page.context.new_cdp_session(page)
    points = [{"x": b["x"] + b["width"] / 2, "y": b["y"] + b["height"] / 2} for b in boxes]
    for kind, point in zip(["touchStart", *["touchMove"] * len(points)], points, strict=False):
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def log_in(open_page, user, **options):
    page = open_page("/", **options)
    page.get_by_label("Username").fill(user.username)
    page.get_by_label("Password").fill("password")
    page.get_by_role("button", name="Log in").click()
    return page
