"""Keys answer only what is in view, tabs share a draft, and marks say what the rater did."""

import pytest
from playwright.sync_api import expect

from hits.kinds import assess, edit, rating, verify, writing
from hits.models import Answer
from tests.browser.conftest import PHONE, inspect, press
from tests.browser.test_coasting import ANSWERS, TEXT
from tests.browser.test_every_page import MQM, contents, hit_page
from tests.browser.test_whispers_kinds import saved

pytestmark = pytest.mark.usefixtures("transactional_db")

SHORT = {"viewport": {"width": 900, "height": 500}}
LENGTHEN = "document.body.style.paddingBottom = '3000px'"


def assessed(*texts, kind="mqm"):
    scheme = MQM if kind == "mqm" else {"severities": MQM["severities"]}
    return [
        assess.content(source=TEXT, text=text, document=1, row=row, **scheme)
        for row, text in enumerate(texts)
    ]


def word(page, text):
    return page.locator("#hit [data-words]").first.get_by_role("button", name=text, exact=True)


def stored_marks(page):
    press(page, "Submit")
    return [[mark[:4] for mark in assess.marks_in({"marks": m})] for m in saved(page, "marks")]


@pytest.mark.parametrize(
    ("kind", "control", "key"),
    [
        ("verify", None, "y"),
        ("verify", "[value=yes]", "n"),
        ("choose", "[type=radio]", "ArrowDown"),
        ("screen", "[type=radio]", "Space"),
        ("mark", ".words input", "Space"),
        ("edit", "textarea", "Enter"),
        ("fluency", None, "8"),
        ("fluency", None, "ArrowLeft"),
        ("esa", "[data-words] span", "8"),
        ("mqm", "[data-words] span", "Space"),
    ],
)
def test_a_key_shows_an_item_that_is_off_the_screen_and_answers_nothing(
    open_page, kind, control, key
):
    page = hit_page(open_page, kind, "en", contents(TEXT)[kind], **SHORT)
    if control:
        page.locator(control).first.focus()
    page.evaluate(f"{LENGTHEN}; scrollTo(0, 9999)")
    before = page.evaluate(ANSWERS)
    page.keyboard.press(key)
    assert page.evaluate(ANSWERS) == before
    expect(page.locator("[data-item]")).to_be_in_viewport()
    page.keyboard.press(key)
    assert page.evaluate(ANSWERS) != before


@pytest.mark.parametrize("device", [SHORT, PHONE], ids=["desktop", "phone"])
def test_each_key_is_a_vote_once_the_first_item_is_in_view(open_page, device):
    items = [
        verify.content(original=f"{n // 3} {TEXT}", before=f"{n // 3} ", change=f"{n}", after=TEXT)
        for n in range(9)
    ]
    page = hit_page(open_page, "verify", "en", *items, **device)
    page.locator("#item-1").evaluate("(item) => item.scrollIntoView({block: 'center'})")
    for key in [*"ynn" * 3, "Enter"]:
        page.keyboard.press(key)
    assert saved(page, "vote") == ["yes", "no", "no"] * 3


def second_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def test_two_tabs_share_one_draft(open_page):
    items = [writing.content(source=text, draft=text) for text in ("One.", "Two.")]
    first = hit_page(open_page, "ground", "en", *items)
    second = second_tab(first)
    first.get_by_role("textbox").first.fill("First.")
    second.get_by_role("textbox").last.fill("Second.")
    expect(first.get_by_role("textbox").last).to_have_value("Second.")
    second.reload()
    press(second, "Submit")
    assert saved(second, "text") == ["First.", "Second."]


def test_marks_and_scores_of_two_tabs_add_up(open_page):
    first = hit_page(open_page, "esa", "en", *assessed(TEXT, kind="esa"))
    second = second_tab(first)
    word(first, "The").click()
    first.get_by_role("slider").press("3")
    expect(second.get_by_role("slider")).to_have_value("25")
    word(second, "council").click()
    expect(first.locator("[data-marked] bdi")).to_have_text(["The", "council"])
    assert stored_marks(first) == [[(0, 3, "minor", ""), (4, 11, "minor", "")]]


def test_a_widening_reaches_the_other_tab(open_page):
    first = hit_page(open_page, "paraphrase", "en", contents(TEXT)["paraphrase"] | {"span": "Th"})
    second = second_tab(first)
    press(first, "+ Word after")
    expect(second.locator("[data-replaced]")).to_have_text("Thcouncil")


def test_typed_spaces_stay_what_they_were(open_page):
    item = edit.content(original="Wait 5 min !", draft="Wait 5 min !", spans=[])
    page = hit_page(open_page, "edit", "en", item)
    page.get_by_role("textbox").clear()
    page.keyboard.type("Wait  5\xa0min\u202f! ")
    expect(page.get_by_label("Fine as it is")).to_be_hidden()
    press(page, "Submit")
    assert saved(page, "text") == ["Wait 5\xa0min\u202f!"]


def test_a_slider_follows_a_mouse(open_page):
    page = hit_page(open_page, "adequacy", "en", rating.content(a="A", b="B", shows_number=True))
    slider = page.get_by_role("slider")
    slider.hover()
    box = slider.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 40, box["y"] - 60, steps=3)
    expect(page.locator("[data-reading]")).to_have_text("100")
    page.mouse.up()
    page.keyboard.press("ArrowLeft")
    press(page, "Submit")
    assert saved(page, "score") == [99]


@pytest.mark.parametrize("by_button", [True, False])
def test_removing_a_mark_takes_back_that_there_are_no_other_errors(open_page, by_button):
    page = hit_page(open_page, "mqm", "en", *assessed(TEXT))
    word(page, "council").click()
    expect(page.get_by_label("It has no other errors")).to_be_checked()
    if by_button:
        press(page, "Remove")
    else:
        word(page, "council").dblclick()
    page.reload()
    expect(page.get_by_label("It has no other errors")).not_to_be_checked()
    press(page, "Submit")
    expect(page.get_by_text("Mark its errors, or say")).to_be_visible()
    assert not Answer.objects.exists()


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_a_word_inside_a_mark_gets_its_own_error(open_page, device):
    page = hit_page(open_page, "mqm", "en", *assessed(TEXT), **device)
    for _ in range(2):
        word(page, "The").drag_to(word(page, "put"))
    word(page, "council").click()
    page.get_by_label("Category").first.select_option("Accuracy")
    page.get_by_label("Category").last.select_option("Fluency")
    expect(page.locator("[data-nested][data-level='0']")).to_have_text("council")
    inspect(page, "nested")
    assert stored_marks(page) == [[(0, 19, "major", "Accuracy"), (4, 11, "minor", "Fluency")]]


def test_enter_adds_no_omission(open_page):
    page = hit_page(open_page, "mqm", "en", *assessed(TEXT, "", ""))
    page.get_by_label("It has no other errors").first.check()
    for key in ("Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("[data-marked] li")).to_have_count(0)
    for key in ("Space", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Something is missing").last.click()
    page.keyboard.press("Enter")
    page.get_by_label("Category").select_option("Accuracy")
    assert stored_marks(page) == [[], [], [(None, None, "minor", "Accuracy")]]


def test_a_reload_does_not_bring_the_practice_back(open_page):
    exercise = assess.Exercise(TEXT, "The council has", TEXT)
    page = hit_page(open_page, "mqm", "en", assess.with_practice(*assessed(TEXT), [exercise]))
    page.reload()
    press(page, "Check my answer")
    press(page, "Begin the real work")
    page.reload()
    expect(word(page, "council")).to_be_visible()
    expect(page.get_by_text("Practice first")).to_be_hidden()
