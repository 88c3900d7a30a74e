import pytest
from playwright.sync_api import expect

from hits import leases
from hits.kinds import rating, screen, writing
from hits.models import Answer, Project
from hits.offers import post_hit
from tests.browser.conftest import PHONE, assert_usable

SOURCES = [writing.content(source=text) for text in ("A big <b> dog.", "We saw Paris.")]
DRAFTS = [
    writing.content(source="A big dog.", draft="A large </textarea> dog."),
    writing.content(source="We saw Paris.", draft="We have saw Paris."),
]


def pairs(count, *, shows_number=False):
    return [rating.content(a="A dog.", b="A hound.", shows_number=shows_number)] * count


@pytest.fixture
def open_hit(open_page, transactional_db):
    def open_hit(kind, contents, language="en", source_language="", **options):
        project = Project.objects.create(name="study", status=Project.Status.OPEN)
        batch = project.batches.create(
            kind=kind, language=language, source_language=source_language, reward=1, minutes=30
        )
        post_hit(batch=batch, contents=contents, slots=1)
        worker = project.workers.create(languages=" ".join(batch.languages))
        return open_page(leases.accept_next(worker=worker).link, **options)

    return open_hit


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_item(page, position):
    expect(page.locator("[data-item]:visible")).to_have_id(f"item-{position}")


def saved(page, name):
    expect(page.get_by_text("Your answers are saved")).to_be_visible()
    return [answer.value[name] for answer in Answer.objects.order_by("item__position")]


def test_screening(open_hit):
    page = open_hit("screen", [screen.content(text=text) for text in ("hi ya", "<p>")], **PHONE)
    page.get_by_label("Keep").first.check()
    click(page, "Submit")
    expect(page.get_by_text("Choose Keep or Discard.")).to_be_visible()
    assert_usable(page)
    page.get_by_label("Discard").last.check()
    click(page, "Submit")
    assert saved(page, "verdict") == ["keep", "discard"]


def test_a_refused_rewrite_is_mended_and_survives_a_reload(open_hit):
    page = open_hit("rewrite", SOURCES, **PHONE)
    boxes = page.get_by_role("textbox")
    boxes.first.fill("A <b> hound.")
    expect(page.get_by_text("1 of 2 answered")).to_be_visible()
    press(page, "Enter")
    page.keyboard.type("We saw Paris.")
    click(page, "Submit")
    expect(page.get_by_text("This is a copy")).to_be_visible()
    assert_usable(page)
    boxes.last.fill("Paris was seen.")
    page.reload()
    click(page, "Submit")
    assert saved(page, "text") == ["A <b> hound.", "Paris was seen."]
    assert all(seconds > 0 for seconds in saved(page, "seconds"))


def test_a_translation_has_two_directions_and_hides_its_purpose(open_hit):
    permissions = ["clipboard-read", "clipboard-write"]
    page = open_hit("translate", SOURCES[:1], "ar", "en", permissions=permissions, **PHONE)
    box = page.get_by_label("Your translation, in Arabic")
    expect(box).to_have_css("direction", "rtl")
    expect(page.locator(".sentence")).to_have_attribute("lang", "en")
    expect(page.locator("main")).not_to_contain_text("paraphras", ignore_case=True)
    assert_usable(page)
    page.evaluate("navigator.clipboard.writeText('كلب كبير')")
    box.press("ControlOrMeta+v")
    click(page, "Insert <b>")
    click(page, "Submit")
    assert saved(page, "pasted") == [True]


@pytest.mark.parametrize(("kind", "source_language"), [("post-edit", "fr"), ("ground", "")])
def test_a_draft_fills_the_box_and_may_stay(open_hit, kind, source_language):
    page = open_hit(kind, DRAFTS, "en", source_language, **PHONE)
    expect(page.get_by_text("0 of 2 answered")).to_be_visible()
    page.get_by_role("textbox").last.fill("We have seen Paris.")
    page.reload()
    expect(page.get_by_text("1 of 2 answered")).to_be_visible()
    assert_usable(page)
    click(page, "Submit")
    assert saved(page, "text") == [DRAFTS[0]["draft"], "We have seen Paris."]
    assert saved(page, "seconds")[0] is None


def test_an_untouched_slider_is_no_answer(open_hit):
    page = open_hit("adequacy", pairs(3))
    page.get_by_role("slider").focus()
    press(page, "8", "Enter", "Enter")
    expect_item(page, 2)
    expect(page.get_by_role("alert")).to_have_text("Give a score.")
    click(page, "Back")
    expect(page.locator("#item-1")).not_to_contain_text("87", use_inner_text=True)
    click(page, "Submit")
    expect_item(page, 2)
    page.get_by_role("slider").click()

    with page.expect_navigation():
        page.evaluate("document.querySelector('#hit').submit()")
    expect_item(page, 3)
    assert not Answer.objects.exists()
    press(page, "0")
    click(page, "Submit")
    assert saved(page, "score") == [87, 50, 0]


def test_fluency_by_keyboard_with_a_step_back_and_a_reload(open_hit):
    page = open_hit("fluency", pairs(3, shows_number=True))
    page.get_by_role("slider").focus()
    press(page, "9", "Enter", "5", "Enter", "Backspace", "Backspace")
    press(page, "1", "ArrowUp", "ArrowRight")
    expect(page.get_by_text("-39", exact=True)).to_be_visible()
    press(page, "Enter")
    page.reload()
    expect_item(page, 2)
    expect(page.get_by_text("2 of 3 answered")).to_be_visible()
    press(page, "Enter", "9", "ArrowLeft", "Enter", "Enter")
    assert saved(page, "score") == [-39, 0, 49]


def test_translations_are_rated_by_touch(open_hit):
    page = open_hit("translation-adequacy", pairs(2), "ar", "en", **PHONE)
    texts = page.locator(".sentence:visible")
    expect(texts.first).to_have_attribute("dir", "ltr")
    expect(texts.last).to_have_attribute("dir", "rtl")
    page.get_by_role("slider").tap(position={"x": 2, "y": 22})
    click(page, "Next")
    click(page, "Submit")
    assert_usable(page)
    page.get_by_role("slider").tap()
    click(page, "Submit")
    assert saved(page, "score") == [0, 50]


def test_scores_are_typed_without_javascript(open_hit):
    page = open_hit("fluency", pairs(2), java_script_enabled=False)
    page.get_by_role("spinbutton").first.fill("-20")
    click(page, "Submit")
    page.get_by_role("link", name="item 2").click()
    page.get_by_role("spinbutton").last.fill("0")
    click(page, "Submit")
    assert saved(page, "score") == [-20, 0]
