"""What an owner sees and does in a campaign of the default preset."""

import pytest
from playwright.sync_api import expect

from errpara.campaigns.tabs import page_url
from errpara.studies.variants.delivered_files import delivered_lines
from tests.browser.conftest import PHONE, download, inspect, log_in, press
from tests.studies.error_driven.editing import default_campaign, finish, mend, sentences, work
from tests.studies.error_driven.test_leaving_alone import catalogue, on_file
from tests.toy import MISTAKES, ONE_SPAN, foreign, new_worker, run

pytestmark = [
    pytest.mark.usefixtures("toy"),
    pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"]),
]


def test_an_owner_types_a_rewrite_sees_its_translation_arrive_and_keeps_it(
    open_page, admin_user, device
):
    campaign, better = default_campaign(ONE_SPAN), foreign(mend(ONE_SPAN))
    page = log_in(open_page, admin_user, **device)
    page.goto(campaign.entries.get().get_absolute_url())
    page.get_by_label("Say it more plainly").fill(mend(ONE_SPAN))
    press(page, "Translate it")
    row = page.locator("#variants tr").filter(has_text="ruling")
    expect(row.get_by_role("status")).to_have_text("Being translated…")
    page.evaluate("window.isSamePage = true")

    run(campaign)
    expect(row).to_contain_text(better, timeout=15_000)
    assert page.evaluate("window.isSamePage")
    assert [*map(str.strip, delivered_lines(campaign))] == [foreign(ONE_SPAN, MISTAKES)]
    inspect(page, "own-rewrite")

    press(page, "Deliver this")
    expect(row.get_by_text("Delivered")).to_be_visible()
    assert [*map(str.strip, delivered_lines(campaign))] == [better]


def test_the_rewrites_and_the_rounds_are_shown(open_page, admin_user, device):
    campaign = default_campaign(*sentences(12), spans_per_hit=2)
    finish(campaign, [new_worker(campaign, note=name) for name in ("Ana Ruiz", "Ben Okoro")])
    page = log_in(open_page, admin_user, **device)
    page.goto(campaign.entries.exclude(edit_requests=None).first().get_absolute_url())
    expect(page.locator(".rewrites li").last).to_contain_text("1 of 1 said Yes")
    expect(page.get_by_text("Spans and paraphrases")).to_have_count(0)
    inspect(page, "rewrites")

    page.goto(page_url(campaign, "report"))
    expect(page.get_by_role("heading", name="Rounds of editing")).to_be_visible()
    expect(page.get_by_text("The oracle picks")).to_have_count(0)  # there are no references
    inspect(page, "rounds")


def test_what_the_judge_barred_says_so_and_can_be_delivered(open_page, admin_user, device):
    campaign = default_campaign(ONE_SPAN)
    work(campaign, write=lambda text: mend(text).replace("read", "never read"))
    page = log_in(open_page, admin_user, **device)
    page.goto(campaign.entries.get().get_absolute_url())
    expect(page.locator(".rewrites li")).to_contain_text("by the judge")
    expect(page.locator("#variants tr").filter(has_text="never")).to_contain_text("Deliver this")
    inspect(page, "barred")


def test_a_team_of_one_is_warned(open_page, admin_user, device):
    campaign = default_campaign(ONE_SPAN)
    page = log_in(open_page, admin_user, **device)
    page.goto(page_url(campaign, "links"))
    page.get_by_label("How many").fill("1")
    press(page, "Make links")
    expect(page.get_by_text("This team of 1 cannot finish").first).to_be_visible()
    inspect(page, "team-of-one")


def test_another_system_is_asked_for_its_translations(open_page, admin_user, device):
    anothers = foreign("She read that grim verdict.", MISTAKES)
    work(campaign := default_campaign(ONE_SPAN, translation=[anothers]))
    page = log_in(open_page, admin_user, **device)
    page.goto(page_url(campaign, "supply"))
    expect(page.get_by_text("The campaign waits for 1 translation into Esperanto")).to_be_visible()
    inspect(page, "supply")

    with page.expect_navigation():
        press(page, "Keep the supplied translations")
    assert [*map(str.strip, delivered_lines(run(campaign)))] == [anothers]


def test_a_change_that_is_only_a_note_shows_before_the_download(open_page, admin_user, device):
    campaign = on_file("app.po", catalogue((ONE_SPAN, "Mine.")), scores_translated=True)
    finish(campaign, [new_worker(campaign), new_worker(campaign)])
    page = log_in(open_page, admin_user, **device)
    for name in ("report", "improvements", "overview"):
        page.goto(campaign.get_absolute_url() if name == "overview" else page_url(campaign, name))
        expect(page.get_by_text("taken or gone: 1.")).to_be_visible()
        inspect(page, f"suggested-{name}")
    assert f"# errpara suggests: {foreign(mend(ONE_SPAN))}" in download(
        page, "Download the translations"
    )
