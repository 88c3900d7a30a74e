import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.parts import need

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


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
    results = Axe().run(page, context=part)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def log_in(open_page, user, **options):
    page = open_page("/", **options)
    page.get_by_label("Username").fill(user.username)
    page.get_by_label("Password").fill("password")
    page.get_by_role("button", name="Log in").click()
    return page
