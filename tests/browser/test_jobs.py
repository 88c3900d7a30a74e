"""Each job from an empty site to its download, with no shell."""

import pytest
from playwright.sync_api import expect

from errpara.campaigns.models import Campaign
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.campaigns.tasks import sweep
from errpara.engines import diagnostics
from errpara.nlp import detectors
from tests.browser.conftest import PHONE, as_upload, download, follow, inspect, log_in, press
from tests.studies.error_driven.editing import mend
from tests.studies.systems.comparison import FAULTS, source
from tests.toy import NO_SPAN, ONE_SPAN, ToyScorer, foreign

DEVICES = {"desktop": {}, "phone": PHONE}
SOURCES = [source(number) for number in range(7)]
PO = ['msgid ""', 'msgstr "Content-Type: text/plain; charset=UTF-8"', ""]
PO += [line for text in (ONE_SPAN, NO_SPAN) for line in (f'msgid "{text}"', 'msgstr ""', "")]
# What a careful rater sees: the words of each translation that do not follow from its source.
WRONG_WORDS = """(item) => {
  const source = item.closest(".segment").querySelector(".sentence").textContent;
  const due = source.replace("grim", "(grim|bad)").replace("verdict", "(verdict|ruling)");
  const words = item.querySelector(".translation").textContent.replaceAll("-o", "").split(" ");
  return words.filter((word, at) => !new RegExp(`^${due.split(" ")[at]}$`).test(word));
}"""


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch, toy, toy_aligner):
    monkeypatch.setattr(detectors, "LearnedScorer", ToyScorer)
    monkeypatch.setattr(diagnostics, "TRANSLATORS", {"toy": None, "deepl": None})
    monkeypatch.delenv("DEEPL_AUTH_KEY", raising=False)


def set_up(admin, job, *, into="Esperanto", label="Into"):
    follow(admin, job)
    admin.get_by_label("From:").fill("English")
    admin.get_by_label(label, exact=False).first.fill(into)
    admin.get_by_label("Budget").fill("500")


def choose_toy(admin):
    options = admin.get_by_label("Engine:", exact=True).locator("option")
    expect(options.filter(has_text="DeepL")).to_have_count(0)  # it has no key
    admin.get_by_label("Engine:", exact=True).select_option("toy")


def start(admin, count):
    """Returns that many workers' links."""
    press(admin, "Start")
    follow(admin, "Workers")
    sweep()
    known = admin.locator(".link code").count()  # the open link, and any that were carried over
    admin.get_by_label("How many").fill(str(count))
    press(admin, "Make links")
    expect(admin.locator(".link code")).to_have_count(known + count)
    return admin.locator(".link code").all_inner_texts()[known:]


def begin(worker):
    with worker.expect_navigation():  # counting items does not wait for them
        press(worker, "Start")
    return worker


def rephrase_and_verify(open_page, links):
    for link in links[:3]:
        worker = begin(open_page(link))
        while worker.locator("[data-paraphrase]").count():
            for item in worker.locator("[data-paraphrase]").all():
                words = item.locator("[data-replaced]").inner_text()
                new = words.replace("grim", "bad").replace("verdict", "ruling")
                item.get_by_role("textbox").fill(new)
            with worker.expect_navigation():
                press(worker, "Submit")
    sweep()
    for link in links[3:]:
        worker = begin(open_page(link))
        while count := worker.locator("[data-item]").count():
            for _ in range(count):
                worker.keyboard.press("y")
            with worker.expect_navigation():
                press(worker, "Submit")
    sweep()


def edit_and_vote(open_page, links, **device):
    """Two people take turns, each doing whatever is open, until the campaign has finished."""
    campaign, kinds = Campaign.objects.latest("pk"), set()
    for link in links * 3:
        worker = begin(open_page(link, **device))
        while items := worker.locator("[data-item]").all():
            for item in items:
                if (box := item.get_by_role("textbox")).count():
                    kinds.add("edit")
                    box.fill(mend(box.input_value()))
                else:
                    kinds.add("vote")
                    worker.keyboard.press("y")
            with worker.expect_navigation():
                press(worker, "Submit")
        sweep()
        campaign.refresh_from_db()
        if campaign.state == "finished":
            break
    assert (campaign.state, kinds) == ("finished", {"edit", "vote"})


def assess(worker, name):
    """The practice, and then the one HIT."""
    press(worker, "Start")
    expect(worker.get_by_role("heading", name="Practice first")).to_be_visible()
    for exercise in worker.locator("[data-exercise]").all():
        if exercise.get_by_role("slider").count():
            exercise.get_by_role("slider").press("9")
        exercise.get_by_role("button", name="Check my answer").click()
        expect(exercise.locator(".warning:visible").first).to_be_visible()
    inspect(worker, f"practice-{name}")
    press(worker, "Begin the real work")
    for item in worker.locator("[data-item]").all():
        wrong = item.evaluate(WRONG_WORDS)
        for word in wrong if item.locator("[data-words]").count() else ():
            item.locator("[data-words] span").filter(has_text=word.strip(".")).first.click()
        for category in item.get_by_label("Category").all() if name == "mqm" else ():
            category.select_option("Accuracy/Mistranslation")
        if name == "mqm":
            item.get_by_label("It has no other errors").check()
        else:
            item.get_by_role("slider").press(str(max(9 - 2 * len(wrong), 1)))
    inspect(worker, f"assess-{name}")
    press(worker, "Submit")
    expect(worker.get_by_text("Your answers are saved")).to_be_visible()
    sweep()


def compare(open_page, admin, protocol, device):
    set_up(admin, "Compare systems")
    admin.get_by_label("Paste it").fill("\n".join(SOURCES))
    files = [as_upload(f"{n}.txt", *(foreign(s, f) for s in SOURCES)) for n, f in FAULTS.items()]
    admin.get_by_label("The systems’ translations").set_input_files(files)
    admin.locator(f"[name=protocol][value={protocol}]").check()
    press(admin, "See the cost")
    expect(admin.get_by_text("Raters will give about 33 ratings in 1 HIT")).to_be_visible()
    (link,) = start(admin, 1)
    assess(open_page(link, **device), protocol)
    follow(admin, "Results")
    expect(admin.get_by_text("Good is best")).to_be_visible()
    assert download(admin, "Download the ratings").count("Poor") >= len(SOURCES)


@pytest.mark.parametrize("device", DEVICES.values(), ids=DEVICES)
@pytest.mark.parametrize("protocol", ["da", "mqm", "side-by-side"])
def test_comparing_systems(open_page, admin_user, protocol, device):
    compare(open_page, log_in(open_page, admin_user, **device), protocol, device)


@pytest.mark.parametrize("device", DEVICES.values(), ids=DEVICES)
def test_comparing_fixing_and_rating_the_gain(open_page, admin_user, device):
    compare(open_page, admin := log_in(open_page, admin_user, **device), "esa", device)
    inspect(admin, "ranking")
    follow(admin, "Ratings and errors")
    inspect(admin, "marked-errors")
    follow(admin, "Report")
    expect(admin.locator("[name=system]")).to_have_value("Poor")
    admin.locator("[name=engine]").select_option("toy")
    press(admin, "Fix these errors")
    expect(admin.get_by_text("Raters marked 14 errors")).to_be_visible()
    inspect(admin, "fix-draft")
    edit_and_vote(open_page, start(admin, 2), **device)

    follow(admin, "Overview")
    assert download(admin, "Download the translations").count("bad-o") == len(SOURCES)
    press(admin, "Rate the gain")
    (link,) = start(admin, 1)
    assess(open_page(link, **device), "gain")
    follow(admin, "Results")
    expect(admin.get_by_text("Delivered is best")).to_be_visible()
    follow(admin, "Campaigns", Campaign.objects.latest("pk").follows.name, "Results", "Report")
    expect(admin.get_by_text("Yes, by people’s ratings.")).to_be_visible()
    inspect(admin, "rated-gain")


def test_improving_translations_starts_on_the_third_screen(open_page, admin_user):
    admin = log_in(open_page, admin_user)
    screens = {admin.url}
    admin.on("framenavigated", lambda frame: screens.add(frame.url))
    set_up(admin, "Improve translations")
    admin.get_by_label("Or upload a file").set_input_files(as_upload("app.po", *PO))
    choose_toy(admin)
    press(admin, "See the cost")
    expect(admin.get_by_text("Finding a few spans")).to_be_visible()
    sweep()
    expect(admin.locator(".sampled mark")).to_have_text(["grim", "verdict"], timeout=15_000)
    inspect(admin, "draft")
    assert len(screens) == 3
    edit_and_vote(open_page, start(admin, 2))

    follow(admin, "Overview")
    inspect(admin, "finished")
    assert 'msgstr "She-o read-o the-o bad-o ruling-o."' in download(
        admin, "Download the translations"
    )


def test_repeating_the_2010_study(open_page, admin_user):
    set_up(admin := log_in(open_page, admin_user), "Repeat the 2010 study")
    admin.get_by_label("Paste it").fill(f"{ONE_SPAN}\n{NO_SPAN}")
    choose_toy(admin)
    admin.get_by_text("Advanced").click()
    lines = foreign("She read the bad ruling."), foreign(NO_SPAN)
    admin.get_by_label("References").set_input_files(as_upload("eo.txt", *lines))
    press(admin, "See the cost")
    rephrase_and_verify(open_page, start(admin, 6))

    follow(admin, "Results")
    expect(admin.get_by_role("img", name="TER against the references")).to_be_visible()
    assert download(admin, "Download the translations").splitlines() == list(lines)


def test_comparing_methods(open_page, admin_user):
    set_up(admin := log_in(open_page, admin_user), "Compare paraphrasing methods", label="Through")
    admin.get_by_label("Paste it").fill("\n".join(SOURCES[:3]))
    choose_toy(admin)
    press(admin, "See the cost")
    start(admin, 1)
    # It takes dozens of people. Their pages have tests of their own.
    crowd = SimulatedCrowd(Campaign.objects.get())
    while crowd.work():
        sweep()

    follow(admin, "Results")
    expect(admin.get_by_text("keeps the meaning best")).to_be_visible()
    inspect(admin, "methods-report")
    assert "Non-Expert" in download(admin, "CSV of By method")
