"""An owner reads the raters' checks on a phone, and overrules one."""

from playwright.sync_api import expect

from errpara.campaigns.tabs import page_url
from tests.browser.conftest import PHONE, inspect, log_in, press
from tests.studies.systems.comparison import make_comparison, rate


def test_a_raters_whole_row_fits_a_phone(open_page, admin_user):
    rate(campaign := make_comparison())
    page = log_in(open_page, admin_user, **PHONE)
    page.goto(page_url(campaign, "raters"))
    expect(page.get_by_role("cell", name="<0.001")).to_be_visible()
    for button in ("Leave out", "Follow the check"):
        assert page.locator(".scrolls").evaluate("box => box.scrollWidth <= box.clientWidth")
        inspect(page, "raters")
        with page.expect_navigation():
            press(page, button)
