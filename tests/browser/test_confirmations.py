"""A researcher moves money, and sees whom it concerns and how much before each step."""

import pytest
from playwright.sync_api import expect

from hits.models import Payment, Worker
from tests.admin.test_campaigns import page
from tests.admin.test_crowd import QUEUE, publish
from tests.browser.conftest import PHONE, inspect, log_in, press
from tests.toy import ONE_SPAN, do_all, make_campaign, new_worker, run


def choose(admin, action):
    admin.goto(QUEUE)
    admin.locator("#action-toggle").check()
    admin.get_by_text("More", exact=True).click()
    admin.locator(f"button[value={action}]").click()


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_a_bonus_of_1_comma_50_is_shown_approved_and_paid(
    open_page, admin_user, admin_client, toy, device
):
    campaign = run(make_campaign(ONE_SPAN, paraphrase_reward=5, budget=500))
    for name in ("Ann Müller", "Bo"):
        do_all(new_worker(campaign, note=name), lambda content: "the ruling")
    Worker.objects.filter(note="Bo").update(flags="speed")
    admin = log_in(open_page, admin_user, **device)
    total = admin.get_by_role("row", name="In all")

    choose(admin, "bonus")
    admin.get_by_label("Amount for each").press_sequentially("1,50")
    admin.get_by_label("Reason").fill("Thank you")
    press(admin, "See the total")
    expect(total).to_contain_text("$3.00")
    inspect(admin, "confirm-bonus")
    press(admin, "Confirm")

    choose(admin, "approve")
    expect(admin.get_by_role("row", name="Bo w")).to_contain_text("speed")
    inspect(admin, "confirm-approval")
    press(admin, "Confirm")
    admin.goto(page(campaign, "money"))
    inspect(admin, "money")
    for button in ("Make a sheet for $5.00", "I have paid sheet 1"):
        press(admin, button)
        expect(total).to_contain_text("$5.00")
        press(admin, "Confirm")
    assert sorted(
        map(str, Payment.objects.filter(status="paid").values_list("amount", flat=True))
    ) == ["1.00", "1.00", "1.50", "1.50"]

    publish(admin_client, campaign, "files")
    admin.goto(page(campaign, "hire"))
    press(admin, "Withdraw")
    expect(total).to_contain_text("$1.00")
    inspect(admin, "confirm-withdrawal")
    press(admin, "Confirm")
    expect(admin.get_by_text("Withdrawn. Those")).to_be_visible()
