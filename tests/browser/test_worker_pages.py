import pytest
from playwright.sync_api import expect

from hits import leases
from hits.kinds import paraphrase, verify
from hits.models import Answer, Project
from hits.offers import post_hit
from tests.browser.conftest import PHONE, assert_usable

SPANS = [
    paraphrase.content(before="Great 😀 𠮷 & <b> ", span="big dog", after=" here."),
    paraphrase.content(before="We saw ", span="Paris", after="."),
]
CHANGES = [
    verify.content(original="A big dog.", before="A ", change=change, after=".")
    for change in ("hound", "cat")
]


@pytest.fixture
def worker(transactional_db):
    return Project.objects.create(name="study", status=Project.Status.OPEN).workers.create()


@pytest.fixture
def open_hit(open_page, worker):
    def open_hit(kind, contents, language="en", **options):
        batch = worker.project.batches.create(kind=kind, language=language, reward=1, minutes=30)
        post_hit(batch=batch, contents=contents, slots=1)
        return open_page(leases.accept_next(worker=worker).link, **options)

    return open_hit


def stored():
    values = Answer.objects.order_by("item__position").values_list("value", flat=True)
    return [{name: given for name, given in value.items() if given} for value in values]


def tab_to(page, target):
    for _ in range(10):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail("Tab does not reach it")


def test_the_new_sentence_follows_each_keystroke(open_hit):
    page = open_hit("paraphrase", SPANS)
    page.get_by_role("textbox").first.focus()
    for count, key in enumerate("<i>$&", start=1):
        page.keyboard.type(key)
        expected = f"Great 😀 𠮷 & <b> {'<i>$&'[:count]} here."
        expect(page.locator("[data-sentence]").first).to_have_text(expected)
    expect(page.get_by_text("1 of 2 answered")).to_be_visible()


def test_a_paraphrase_hit_by_keyboard_alone(open_hit):
    page = open_hit("paraphrase", SPANS)
    tab_to(page, page.get_by_role("textbox").first)
    page.keyboard.type("hound")
    for key in ("Enter", "Tab", "Space", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Your answers are saved")).to_be_visible()
    assert stored() == [{"text": "hound"}, {"unable": True}]


def test_a_verification_hit_by_keyboard_alone(open_hit):
    page = open_hit("verify", CHANGES)
    tab_to(page, page.get_by_role("radio").first)
    for key in ("Space", "Tab", "ArrowRight", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Your answers are saved")).to_be_visible()
    assert stored() == [{"vote": "yes"}, {"vote": "no"}]


def test_typed_text_and_ticks_survive_a_reload(open_hit):
    page = open_hit("paraphrase", SPANS)
    page.get_by_role("textbox").first.fill("hound 😀")
    page.get_by_role("checkbox").last.check()
    page.reload()
    expect(page.get_by_role("textbox").first).to_have_value("hound 😀")
    expect(page.get_by_role("checkbox").last).to_be_checked()
    expect(page.locator("[data-sentence]").first).to_contain_text("hound 😀 here.")


def test_votes_survive_a_reload(open_hit):
    page = open_hit("verify", CHANGES)
    page.get_by_label("No", exact=True).first.check()
    page.reload()
    checked = [radio.is_checked() for radio in page.get_by_role("radio").all()]
    assert checked == [False, True, False, False]


def test_an_input_method_composes_undisturbed(open_hit):
    page = open_hit("paraphrase", SPANS, "ja")
    field = page.get_by_role("textbox").first
    field.focus()
    devtools = page.context.new_cdp_session(page)
    devtools.send(
        "Input.imeSetComposition", {"text": "いぬ", "selectionStart": 2, "selectionEnd": 2}
    )
    expect(page.locator("[data-sentence]").first).to_contain_text("いぬ here.")
    enter = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    devtools.send("Input.dispatchKeyEvent", enter)
    devtools.send("Input.insertText", {"text": "犬"})
    expect(field).to_have_value("犬")
    expect(field).to_be_focused()


def test_arabic_runs_right_to_left_even_after_a_latin_name(open_hit):
    content = paraphrase.content(before="Apple ", span="شركة كبيرة", after=" جدا.")
    page = open_hit("paraphrase", [content], "ar", **PHONE)
    page.get_by_role("textbox").fill("مؤسسة ضخمة")
    for element in (*page.locator(".sentence").all(), page.get_by_role("textbox")):
        expect(element).to_have_css("direction", "rtl")
    assert_usable(page)


def test_a_hit_works_without_javascript(open_hit):
    page = open_hit("paraphrase", SPANS[:1], java_script_enabled=False)
    page.get_by_role("textbox").fill("hound")
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.get_by_text("Your answers are saved")).to_be_visible()


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize(("kind", "contents"), [("paraphrase", SPANS), ("verify", CHANGES)])
def test_every_page_passes_axe(open_hit, worker, kind, contents, device):
    page = open_hit(kind, contents, **device)
    assert_usable(page)
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.get_by_role("alert")).to_be_focused()
    assert_usable(page)
    page.get_by_text("I don’t want to do this HIT").click()
    page.get_by_role("button", name="Return this HIT").click()
    expect(page.get_by_text("You returned the HIT")).to_be_visible()
    assert_usable(page)
    page.goto(worker.project.open_link)
    assert_usable(page)


def test_pasting_is_recorded_unless_it_copies_the_sentence(open_hit):
    page = open_hit("paraphrase", SPANS, permissions=["clipboard-read", "clipboard-write"])
    for field, text in zip(
        page.get_by_role("textbox").all(), ["a large hound", "saw"], strict=True
    ):
        page.evaluate("text => navigator.clipboard.writeText(text)", text)
        field.press("ControlOrMeta+v")
    page.reload()
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.get_by_text("Your answers are saved")).to_be_visible()
    assert stored() == [{"text": "a large hound", "pasted": True}, {"text": "saw"}]


def test_a_span_is_widened_and_unable_asks_why(open_hit):
    page = open_hit("paraphrase", SPANS, **PHONE)
    first, second = page.locator("[data-item]").all()
    for name in ("+ Word after", "Reset", "+ Word before", "+ Word after"):
        first.get_by_role("button", name=name).click()
    first.get_by_role("button", name="<b>").click()
    page.keyboard.type(" hound")
    expect(second.get_by_label("It is a name")).to_be_hidden()
    second.get_by_label("Unable to paraphrase").check()
    second.get_by_label("It is a name").check()
    page.reload()
    expect(first.locator("[data-original] mark")).to_have_text("<b> big dog here")
    expect(first.locator("[data-sentence]")).to_have_text("Great 😀 𠮷 & <b> hound.")
    assert_usable(page)
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.get_by_text("Your answers are saved")).to_be_visible()
    assert stored() == [
        {"text": "<b> hound", "left": 4, "right": 5},
        {"unable": True, "why": "name"},
    ]
