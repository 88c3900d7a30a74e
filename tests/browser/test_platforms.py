from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect

from errpara.campaigns.tabs import page_url
from hits.kinds import paraphrase, verify
from hits.models import Answer, Project
from hits.offers import post_hit
from tests.browser.conftest import PHONE, assert_usable, inspect, log_in, press
from tests.crowd import publish, sync
from tests.hits.test_screening import TEST
from tests.toy import ONE_SPAN, make_campaign, run

CONTENTS = {
    "paraphrase": paraphrase.content(before="Great 😀 𠮷 & <b> ", span="big dog", after="."),
    "verify": verify.content(original="A big dog.", before="A ", change="hound", after="."),
}
# What a frame meets when third-party cookies are blocked.
NO_STORAGE = """
if (window !== top) Object.defineProperty(window, "localStorage", {
  get() { throw new DOMException("Access is denied", "SecurityError"); },
});
"""


@pytest.fixture
def offer(transactional_db, live_server):
    def offer(channel, kind):
        project = Project.objects.create(
            name="study", status="open", consent_text="We study words.", qualification_test=TEST
        )
        batch = project.batches.create(kind=kind, language="en", reward=1, minutes=30)
        post_hit(batch=batch, contents=[CONTENTS[kind]], slots=1)
        return publish(project, channel, site_url=live_server.url)

    return offer


def pass_screening(page, look=lambda: None):
    expect(page.get_by_text("We study words.")).to_be_visible()
    look()
    page.get_by_role("button", name="I agree").click()
    page.get_by_label("She has gone.").check()
    page.get_by_label("large").check()
    look()
    page.get_by_role("button", name="Submit").click()


@pytest.mark.parametrize("kind", CONTENTS)
def test_a_hit_is_completed_inside_a_cross_site_frame(open_page, offer, mturk, live_server, kind):
    offer("mturk", kind)
    (hit,) = mturk.hits
    assert (urlsplit(live_server.url).hostname, urlsplit(mturk.url).hostname) == (
        "localhost",
        "127.0.0.1",
    )

    page = open_page(
        f"{mturk.url}/frame?src={quote(mturk.preview_url(hit))}",
        viewport={"width": 900, "height": 900},
    )
    frame = page.frame_locator("iframe")
    expect(frame.get_by_text("This is a preview")).to_be_visible()
    page.context.add_init_script(NO_STORAGE)
    page.goto(f"{mturk.url}/frame?src={quote(mturk.accept(hit, 'AONE'))}")
    pass_screening(frame)
    if kind == "paraphrase":
        frame.get_by_role("textbox").fill("hound 😀")
        expect(frame.locator("[data-sentence]")).to_have_text("Great 😀 𠮷 & <b> hound 😀.")
    else:
        frame.get_by_label("Yes", exact=True).check()
    frame.get_by_role("button", name="Submit").click()

    expect(frame.get_by_text("HIT submitted")).to_be_visible()
    assert (sync(), Answer.objects.counted().count(), page.context.cookies()) == ([], 1, [])


def test_a_participant_goes_from_prolific_to_its_completion_link(open_page, offer, prolific):
    listing = offer("prolific", "verify")
    page = open_page(prolific.arrive(listing.external_id, "p1")[1], **PHONE)
    pass_screening(page, look=lambda: assert_usable(page))
    page.get_by_label("No", exact=True).check()
    page.get_by_role("button", name="Submit").click()
    finish = f"https://app.prolific.com/submissions/complete?cc={listing.completion_code}"
    expect(page.get_by_role("link", name="Finish on Prolific")).to_have_attribute("href", finish)
    assert_usable(page)
    assert Answer.objects.counted().get().value == {"vote": "no"}


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_a_researcher_sees_who_has_a_file_and_takes_one_back(open_page, admin_user, toy, device):
    hire = page_url(run(make_campaign(ONE_SPAN)), "hire")
    admin = log_in(open_page, admin_user, **device)
    admin.goto(hire)
    for name in ("Ana Ruiz", "", "Bo"):
        admin.get_by_label("For whom").fill(name)
        with admin.expect_download():
            press(admin, "Download CSV")
    admin.reload()
    press(admin, "Take back from Bo")
    press(admin, "Confirm")

    expect(admin.get_by_text("1 assignment awaited")).to_have_count(2)
    admin.get_by_text("Which work").click()
    inspect(admin, "hire-files")
