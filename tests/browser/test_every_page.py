"""axe on each page of a researcher and of a worker, in both colour schemes and in Arabic."""

from decimal import Decimal

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from errpara.campaigns.access import Rights
from errpara.campaigns.tabs import page_url
from errpara.campaigns.templatetags.campaigns import tabs_of
from hits import leases
from hits.kinds import (
    KINDS,
    Context,
    assess,
    choose,
    edit,
    mark,
    paraphrase,
    rating,
    screen,
    verify,
    writing,
)
from hits.models import Assignment, Project
from hits.offers import post_hit
from hits.quality import review
from tests.browser.conftest import PHONE, drag_finger, inspect, log_in, press
from tests.polyglot import VERDICT, draft_languages, finish_languages
from tests.toy import ONE_SPAN, make_campaign

SMALL = PHONE | {"viewport": {"width": 320, "height": 640}}
ARABIC = "أجّل المجلس التصويت إلى شهر مايو"
MQM = {"severities": ["minor", "major"], "categories": ["Accuracy", "Fluency"]}


def contents(text):
    first, rest = text[:4], text[4:]
    marked = assess.content(source=text, text=text, document=1, row=0, **MQM)
    return {
        "paraphrase": paraphrase.content(before="", span=first, after=rest, suggestions=["x y"]),
        "verify": verify.content(original=text, before="", change=rest[1:3], after=rest),
        "edit": edit.content(
            original=rest + " {n}", draft=text + " {n}", spans=[(5, 11)], context=Context(text)
        ),
        "mark": mark.content(text=text),
        "choose": choose.content(options=[text, rest]),
        "screen": screen.content(text=text),
        "rewrite": writing.content(source=text),
        "post-edit": writing.content(source=text, draft=rest),
        "fluency": rating.content(a=text, b=rest, shows_number=False),
        "esa": marked,
        "mqm": marked,
    }


def worker_with(kind, language, *items, **terms):
    project = Project.objects.create(name="study", status="open", language=language, **terms)
    batch = project.batches.create(kind=kind, language=language, reward=Decimal("0.5"), minutes=30)
    post_hit(batch=batch, contents=items, slots=1)
    return project.workers.create()


def hit_page(open_page, kind, language, *items, **device):
    turn = leases.accept_next(worker=worker_with(kind, language, *items))
    return open_page(turn.link, **device)


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_a_researchers_pages(open_page, admin_user, finished, polyglot, device):
    polyglot.down["fr"] = True
    several = finish_languages(draft_languages(VERDICT))
    finished.project.workers.update(note="Ana Ruiz")
    review.approve(assignments=Assignment.objects.filter(hit__batch__kind="paraphrase"))
    tabs = tabs_of(finished, Rights(admin_user, finished))
    pages = {link.slug: link.url for links in tabs.values() for link in links} | {
        "home": "/admin/",
        "new-improve": "/admin/new/improve/",
        "new-systems": "/admin/new/systems/",
        "sentence": finished.entries.first().get_absolute_url(),
        "languages": several.get_absolute_url(),
        "add-language": page_url(several, "language"),
        "source": page_url(several, "source"),
        "release": reverse("admin:corpus_corpus_update", args=[several.corpus_id]),
        "ledger": reverse("admin:hits_payment_changelist"),
        "publish": page_url(finished, "publish") + "?channel=files",
        "corpora": reverse("admin:corpus_corpus_changelist"),
        "upload": reverse("admin:corpus_corpus_add"),
        "ratings": reverse("admin:import_ratings"),
        "token": reverse("admin:token"),
        "missing": "/admin/campaigns/campaign/999/report/",
    }
    admin, faults = log_in(open_page, admin_user, **device), []
    for name, url in pages.items():
        admin.goto(url)
        try:
            inspect(admin, name)
        except AssertionError as fault:
            faults.append(f"{name}: {fault}")
    assert not faults, "\n".join(faults)
    inspect(open_page("/", **device), "login")


@pytest.mark.parametrize("size", [(1280, 720), (375, 667)], ids=["desktop", "phone"])
def test_a_drafts_start_and_cost_need_no_scrolling(open_page, admin_user, toy, size):
    admin = log_in(open_page, admin_user, viewport={"width": size[0], "height": size[1]})
    admin.goto(make_campaign(ONE_SPAN).get_absolute_url())
    expect(admin.get_by_role("button", name="Start")).to_be_in_viewport(ratio=1)
    expect(admin.get_by_role("heading", name="About $0.18")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("kind", contents(ARABIC))
def test_a_hit_in_arabic_at_320_pixels(open_page, transactional_db, kind):
    page = hit_page(open_page, kind, "ar", *[contents(ARABIC)[kind]] * 2, **SMALL)

    expect(page.locator("html")).to_have_attribute("dir", "rtl")
    assert KINDS[kind].title not in page.locator("h1").inner_text()
    inspect(page, f"ar-{kind}")


def test_a_workers_other_pages_in_arabic(open_page, transactional_db):
    terms = {"consent_text": ARABIC, "qualification_test": "١ + ١\n* ٢\n- ٣"}
    worker = worker_with("screen", "ar", screen.content(text=ARABIC), **terms)
    inspect(open_page(worker.project.open_link, **SMALL), "ar-join")
    inspect(page := open_page(worker.link, **SMALL), "ar-consent")
    press(page, "أوافق")
    page.get_by_label("٢").check()
    inspect(page, "ar-test")
    press(page, "إرسال")
    page.get_by_label("إبقاء").check()
    press(page, "إرسال")
    expect(page.get_by_text("بانتظار المراجعة").first).to_be_visible()
    inspect(page, "ar-home")


@pytest.mark.parametrize("language", ["ar", "de", "es", "fr", "zh"])
def test_long_labels_fit_320_pixels(open_page, transactional_db, language):
    for kind in ("paraphrase", "edit", "fluency"):
        page = hit_page(open_page, kind, language, contents("Word and word")[kind], **SMALL)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        assert page.locator(".actions").bounding_box()["height"] <= 640 / 8
    inspect(page, f"{language}-fluency")


def stored_marks(page):
    page.locator("[type=range]").press("5")
    page.locator(".actions .primary").click()
    expect(page.locator(".history")).to_be_visible()
    answer = Assignment.objects.get().answers.get()
    return [
        (answer.item.content["text"][m.start : m.end], m.severity)
        for m in assess.marks_in(answer.value)
    ]


def test_a_finger_drags_across_chinese(open_page, transactional_db):
    page = hit_page(
        open_page,
        "esa",
        "zh",
        contents("😀议会把表决推迟到了五月。")["esa"] | {"categories": "[]"},
        **PHONE,
    )
    words = page.locator("[data-words] span")
    words.first.scroll_into_view_if_needed()
    for _ in range(2):
        drag_finger(page, *(words.nth(at).bounding_box() for at in (4, 5, 6, 7)))
    words.nth(5).click()

    assert stored_marks(page) == [("表决推迟", "major"), ("决", "minor")]


def test_a_finger_drags_across_chinese_to_mark_what_looks_wrong(open_page, transactional_db):
    page = hit_page(open_page, "mark", "zh", mark.content(text="议会把表决推迟到了五月。"), **PHONE)
    words = page.locator(".words span")
    words.first.scroll_into_view_if_needed()
    drag_finger(page, *(words.nth(at).bounding_box() for at in (3, 4, 5, 6)))

    expect(page.locator(".words :checked + span")).to_have_text(list("表决推迟"))


def test_keys_mark_arabic_from_right_to_left(open_page, transactional_db):
    page = hit_page(open_page, "esa", "ar", contents(ARABIC)["esa"] | {"categories": "[]"})
    page.locator("[data-words] span").first.focus()
    for key in ("ArrowLeft", "Shift+ArrowLeft", "Space", "End", "Space", "Space", "Space"):
        page.keyboard.press(key)

    assert stored_marks(page) == [("المجلس التصويت", "minor")]


def test_a_mouse_drags_backwards(open_page, transactional_db):
    page = hit_page(
        open_page, "esa", "en", contents("The vote was put off.")["esa"] | {"categories": "[]"}
    )
    page.get_by_role("button", name="off", exact=True).drag_to(
        page.get_by_role("button", name="was")
    )

    assert stored_marks(page) == [("was put off", "minor")]


def test_next_stays_in_one_place(open_page, transactional_db):
    items = [
        rating.content(a=text, b=text, shows_number=False) for text in ("Hi.", "Long. " * 30, "Hi.")
    ]
    page, places = hit_page(open_page, "fluency", "en", *items, **PHONE), set()
    for _ in range(2):
        page.locator("[type=range]:visible").press("5")
        places.add((button := page.get_by_role("button", name="Next")).bounding_box()["y"])
        button.tap()
    assert len(places) == 1


def test_verifying_by_keys_marks_the_original_and_clears_faults(open_page, transactional_db):
    original = "She read the grim verdict."
    items = [
        verify.content(original=original, before="She ", change="saw", after=" the grim verdict."),
        verify.content(original=original, before="She read the ", change="bad", after=" verdict."),
    ]
    page = hit_page(open_page, "verify", "en", *items)
    press(page, "Submit")
    expect(page.locator(".fault:visible")).to_have_count(2)
    expect(page.locator(".original mark")).to_have_text("read")
    page.mouse.move(0, 0)
    page.keyboard.press("n")
    expect(page.locator(".fault:visible")).to_have_count(1)
    expect(page.locator(".original mark")).to_have_text("grim")
    inspect(page, "verify")
    page.keyboard.press("y")
    page.keyboard.press("Enter")

    expect(page.get_by_text("Your answers are saved")).to_be_visible()
    assert [each.value["vote"] for each in Assignment.objects.get().answers.all()] == ["no", "yes"]
