import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import log_in


@pytest.fixture
def watched(transactional_db, open_page, admin_user):
    page, violations = log_in(open_page, admin_user), []
    page.on("console", lambda line: "Security Policy" in line.text and violations.append(line.text))
    return page, violations


def test_no_page_of_the_admin_breaks_the_policy(watched, finished):
    page, violations = watched
    waiting, seen = ["/admin/"], set()
    while waiting:
        page.goto(path := waiting.pop())
        assert violations == [], path
        links = page.eval_on_selector_all("a[href^='/admin/']", "all => all.map(a => a.pathname)")
        for link in links:
            if link.endswith("/") and (shape := re.sub(r"\d+", "", link)) not in seen:
                seen.add(shape)
                waiting.append(link)
    assert "/admin/campaigns/campaign//report/" in seen


def test_the_apis_page_works_and_an_injected_script_does_not(watched):
    page, violations = watched
    page.set_default_timeout(60_000)
    page.goto("/api/v1/docs/")
    page.get_by_role("button", name=re.compile(r"get.+corpora", re.I)).first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("200", timeout=60_000)
    assert violations == []

    with page.expect_console_message(lambda line: "Security Policy" in line.text):
        page.evaluate("document.body.innerHTML = '<img src=x onerror=window.ran=1>'")
    assert page.evaluate("window.ran") is None
