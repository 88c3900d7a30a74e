"""One campaign, from upload to report, as a researcher and six workers see it."""

from playwright.sync_api import expect

from errpara.campaigns.tasks import sweep
from hits.models import Worker
from hits.open_link import vouch
from tests.browser.conftest import PHONE, as_upload, assert_usable, follow, log_in, press
from tests.toy import NO_SPAN, ONE_SPAN, foreign


def test_a_campaign_goes_through_both_hits_to_the_report(open_page, admin_user, toy):
    admin = log_in(open_page, admin_user)
    follow(admin, "Upload a corpus")
    admin.get_by_label("Name").fill("news")
    admin.get_by_label("Source language").fill("en")
    admin.get_by_label("Target language").fill("eo")
    admin.get_by_label("Sentences").set_input_files(as_upload("en.txt", ONE_SPAN, NO_SPAN))
    reference = as_upload("eo.txt", foreign("She read the bad news."), foreign(NO_SPAN))
    admin.get_by_label("References").set_input_files(reference)
    press(admin, "Preview")
    press(admin, "Import")

    follow(admin, "Create a campaign with every setting")
    admin.get_by_label("Corpus:").select_option(label="news")
    admin.get_by_label("Name").fill("study")
    admin.get_by_label("Engine:", exact=True).fill("toy")
    admin.get_by_text("Advanced").click()
    expect(admin.get_by_label("Pivots")).to_be_hidden()
    admin.get_by_label("Preset").select_option("whispers")
    expect(admin.get_by_label("Pivots")).to_be_visible()
    expect(admin.get_by_label("Detector")).to_be_hidden()
    expect(admin.get_by_text("Finding spans")).to_be_hidden()
    admin.get_by_label("Preset").select_option("error-driven")
    expect(admin.get_by_label("Detector")).to_have_value("")
    admin.get_by_label("Detector").select_option("rule")
    admin.get_by_label("Parser").fill("toy")
    press(admin, "Save")
    press(admin, "Start")
    expect(admin.get_by_role("button", name="Pause")).to_be_visible()
    sweep()
    expect(admin.get_by_text("Send links to your workers")).to_be_visible(timeout=15_000)
    assert_usable(admin, "#content")

    follow(admin, "Workers")
    admin.get_by_label("How many").fill("3")
    press(admin, "Make links")
    expect(admin.locator(".link code")).to_have_count(4)
    assert_usable(admin, "#content")
    open_link, *personal_links = admin.locator(".link code").all_inner_texts()

    for link, words in zip(personal_links, ["the bad news", "the bad news", "cats"], strict=True):
        worker = open_page(link)
        press(worker, "Start")
        worker.get_by_role("textbox").fill(words)
        press(worker, "Submit")
        expect(worker.get_by_text("Your answers are saved")).to_be_visible()
    sweep()

    for number in range(3):
        worker = open_page(open_link, **PHONE)
        worker.get_by_label("Your name").fill(f"Judge {number}")
        press(worker, "Start")
        expect(worker.get_by_text("No HITs for you right now")).to_be_visible()
        vouch(workers=Worker.objects.all())  # all are at the writers' address
        press(worker, "Check again")
        worker.get_by_role("group", name="She read the bad news").get_by_label("Yes").tap()
        worker.get_by_role("group", name="She read cats").get_by_label("No").tap()
        press(worker, "Submit")
        expect(worker.get_by_text("1 HIT done · $0.01 earned")).to_be_visible()
    sweep()

    follow(admin, "Results")
    oracle = admin.get_by_role("row", name="Oracle (a ceiling)").first
    expect(oracle.get_by_role("cell").nth(1)).to_have_text("-40.0 [-40.0, -40.0]")
    assert_usable(admin, "#content")

    follow(admin, "Sentences")
    follow(admin, ONE_SPAN)
    expect(admin.locator(".lattice li")).to_contain_text(["(3/3) Accepted", "(0/3) Rejected"])
    assert_usable(admin, "#content")
