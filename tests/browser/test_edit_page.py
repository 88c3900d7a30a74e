import pytest
from playwright.sync_api import expect

from evaluation.text.ranges import Range
from hits.kinds import Context, edit, verify
from hits.models import Answer
from tests.browser.conftest import PHONE, inspect, press
from tests.browser.test_every_page import ARABIC, hit_page

pytestmark = pytest.mark.usefixtures("transactional_db")

NOISY = "😀 cant log in, pls help asap"
MESSAGE = "Hi {name}, ur <b>Acme</b> plan ends in %d\xa0days"


def item(draft, *words, original="", **others):
    spans = [Range(draft.index(each), draft.index(each) + len(each)) for each in words]
    return edit.content(original=original or draft, draft=draft, spans=spans, **others)


ITEMS = [
    item(NOISY, "cant", "pls help", context=Context(before="It broke again.", after="Thanks.")),
    item(MESSAGE, "ur", terms=["Acme"], context=Context("Subject of a reminder\nKeep it short")),
    item("See you at the gate.", original="c u at the gate"),
]


def submitted(page):
    expect(page.get_by_text("Your answers are saved")).to_be_visible()
    return [each.value.get("why") or each.value["text"] for each in Answer.objects.order_by("item")]


def type_over(box, old, new):
    box.evaluate(
        """(box, old) => {
            box.focus();
            box.setSelectionRange(box.value.indexOf(old), box.value.indexOf(old) + old.length);
        }""",
        old,
    )
    box.page.keyboard.press("Delete")
    box.page.keyboard.type(new)


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_marks_and_preview_follow_each_key(open_page, device):
    page = hit_page(open_page, "edit", "en", *ITEMS, **device)
    first, boxes = page.locator("#item-1"), page.get_by_role("textbox")
    expect(first.locator(".hint")).to_have_text(["cant", "pls help"])
    expect(page.locator("[data-progress]")).to_have_text("0 of 3 answered")

    type_over(boxes.first, "cant", "I cannot")
    type_over(boxes.first, " asap", "")
    expect(first.locator(".hint")).to_have_text(["pls help"])
    expect(first.locator("del")).to_have_text(["cant", "asap"])
    expect(first.locator("ins")).to_have_text(["I cannot"])
    expect(page.locator("[data-progress]")).to_have_text("1 of 3 answered")
    type_over(boxes.nth(1), "me}", "")
    inspect(page, "edit")

    page.reload()
    expect(first.locator("ins")).to_have_text(["I cannot"])
    expect(first.locator(".hint")).to_have_text(["pls help"])
    first.get_by_role("button", name="Undo my changes").click()
    expect(boxes.first).to_have_value(NOISY)


def test_one_key_says_fine_and_a_held_key_says_it_once(open_page):
    page = hit_page(open_page, "edit", "en", *ITEMS)
    page.keyboard.press("Enter")
    expect(page.locator(":checked")).to_have_count(0)
    for _ in range(5):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(page.locator(":checked")).to_have_count(1)
    expect(box := page.get_by_role("textbox").nth(1)).to_be_focused()

    type_over(box, "ur", "your")
    for _ in range(3):
        page.keyboard.press("Enter")
    assert submitted(page) == ["fine", MESSAGE.replace("ur", "your"), "fine"]


def test_an_untouched_page_is_refused_and_a_finger_answers_it(open_page):
    page = hit_page(open_page, "edit", "en", *ITEMS, **PHONE, reduced_motion="reduce")
    press(page, "Submit")
    expect(page.locator(".fault:visible")).to_have_count(3)
    inspect(page, "edit-refused")
    page.get_by_text("Fine as it is", exact=True).first.tap()
    expect(page.get_by_role("textbox").nth(1)).to_be_in_viewport()
    page.get_by_text("I cannot understand it").nth(1).tap()
    press(page, "Go back to the original")
    press(page, "Submit")
    assert submitted(page) == ["fine", "unclear", "c u at the gate"]


def test_a_broken_piece_is_told_at_once_and_repaired_in_place(open_page):
    page = hit_page(open_page, "edit", "en", ITEMS[1])
    box, warning = page.get_by_role("textbox"), page.locator("[data-warnings]")
    type_over(box, "ur", "your")
    for old, new, piece in [
        ("{name}", "{nam}", "{name}"),
        ("{name}", "{name", "{name}"),
        ("{name}", "name}", "{name}"),
        ("{name}", "{ name }", "{name}"),
        (" {name}", "", "{name}"),
        ("</b>", "", "</b>"),
        ("Acme", "Acne", "Acme"),
        ("%d", "%", "%d"),
        ("plan", "plan {name}", "{name}"),
        ("Hi", "Hi %d", "%d"),
    ]:
        type_over(box, old, new)
        expect(warning.locator("code")).to_have_text(piece)
        page.keyboard.press("Enter")
        expect(warning.get_by_role("button", name="Repair")).to_be_focused()
        page.keyboard.press("Enter")
        expect(box).to_have_value(MESSAGE.replace("ur", "your"))
        expect(warning).to_be_empty()


def test_enter_in_an_input_method_answers_nothing(open_page):
    page = hit_page(open_page, "edit", "zh", item("议会推迟了表决", "推迟"), item("你好"))
    (box := page.get_by_role("textbox").first).dispatch_event(
        "keydown", {"key": "Enter", "isComposing": True}
    )
    expect(page.locator(":checked")).to_have_count(0)
    box.fill("议会今天推迟了表决")
    expect(page.locator("ins")).to_have_text("今天")
    expect(page.locator(".hint")).to_have_text("推迟")


def test_line_breaks_are_kept_and_can_be_typed(open_page):
    page = hit_page(open_page, "edit", "en", item("Dear all,\n\nthx\n& <i>bye</i>", "thx"))
    type_over(page.get_by_role("textbox"), "thx\n", "thanks")
    page.keyboard.press("Shift+Enter")
    press(page, "Submit")
    assert submitted(page) == ["Dear all,\n\nthanks\n& <i>bye</i>"]


@pytest.mark.parametrize(("language", "text"), [("en", MESSAGE), ("ar", f"{ARABIC} {{n}}.")])
def test_the_marks_take_up_the_same_lines_as_the_box(open_page, language, text):
    page = hit_page(open_page, "edit", language, item(text, text[5:20]), **PHONE)
    box = page.get_by_role("textbox")
    for typed in (text, " ".join([text] * 9), f"{text}\n", "x" * 200):
        box.fill(typed)
        needed = box.evaluate("""(box) => {
            box.style.height = 0;
            const needed = box.scrollHeight;
            box.style.height = "";
            return needed;
        }""")
        assert needed == pytest.approx(box.evaluate("(box) => box.clientHeight"), abs=3)
    box.fill(f"{text} {text[:9]}")
    inspect(page, f"edit-{language}")


def test_it_works_without_javascript(open_page):
    page = hit_page(open_page, "edit", "en", *ITEMS, java_script_enabled=False)
    expect(page.locator("#item-1 mark")).to_have_text(["cant", "pls help"])
    page.get_by_role("textbox").first.fill("I cannot log in, please help.")
    page.get_by_label("Fine as it is").nth(1).check()
    press(page, "Submit")
    expect(page.locator(".fault")).to_have_count(1)
    page.get_by_label("Fine as it is").last.check()
    press(page, "Submit")
    assert submitted(page) == ["I cannot log in, please help.", "fine", "fine"]


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_a_vote_marks_each_change_on_both_sides(open_page, device):
    votes = [
        verify.content(
            original=NOISY,
            before="😀 ",
            change="I can't log in, please help",
            after="",
            context=Context(note),
        )
        for note in ("A ticket's title", "A chat")
    ]
    page = hit_page(open_page, "verify", "en", *votes, **device)
    first = page.locator("[data-verifying]").first
    first.get_by_label("Yes").focus()
    expect(first.locator(".original mark")).to_have_text(["cant", "pls", "asap"])
    expect(first.locator("mark.new")).to_have_text(["I can't", "please", ""])
    expect(page.locator(".surroundings dd")).to_have_text(["A ticket's title", "A chat"])
    inspect(page, "verify-whole")
