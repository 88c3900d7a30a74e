import random

import pytest

from errpara.formats.row_export import csv_lines
from evaluation.text.ranges import Range
from hits.kinds import Context, edit, verify
from hits.kinds.base import Dice
from hits.models import Answer, Assignment, Item
from hits.offers import post_hit
from hits.quality import review
from tests.crowd import publish, send_file, take_answers

NOISY = "😀 cant log in, pls help asap"
MENDED = "😀 I can't log in, please help asap"
FINE = {"text": "", "unable": True, "why": "fine", "pasted": False}


def shown(original=NOISY, draft=None, spans=(), **others):
    return edit.content(original=original, draft=draft or original, spans=spans, **others)


def form(content, **typed):
    data = {f"1-{name}": value for name, value in typed.items()}
    return edit.KIND.form(Item(position=1, content=content), data)


def stored(content, **typed):
    filled = form(content, **typed)
    assert filled.is_valid(), filled.errors
    return filled.cleaned_data


def fault(content, **typed):
    return " ".join(form(content, **typed).errors["text"])


def test_an_edit_stands_for_its_sentence():
    value = stored(shown(), text=f" {MENDED}\r\n", prefilled="true")
    assert value == {"text": MENDED, "unable": False, "pasted": False}
    assert edit.rewritten(shown(), value) == MENDED


@pytest.mark.parametrize(
    "typed",
    [
        {"text": MENDED, "why": "fine", "prefilled": "true"},
        {"unable": "x", "why": "Fine as it is"},
        {"why": "fine"},
        {"text": MENDED},
        {"text": MENDED, "unable": "x"},
        {"text": MENDED.replace("asap", " [[asap]]")},
    ],
)
def test_fine_stands_for_the_draft(typed):
    content = shown(draft=MENDED)
    assert stored(content, **typed) == FINE
    assert edit.rewritten(content, FINE) == MENDED


@pytest.mark.parametrize("typed", [{"unable": "x"}, {"text": NOISY, "why": "unclear"}])
def test_giving_up_is_not_taken_for_fine(typed):
    assert stored(shown(), **typed) == FINE | {"why": "unclear"}


@pytest.mark.parametrize("text", [NOISY, NOISY.replace(" ", "  ")])
def test_an_untouched_page_is_refused(text):
    assert "Fine as it is" in fault(shown(), text=text, prefilled="true")


def test_an_edit_outweighs_a_choice_that_cannot_be_unticked_without_javascript():
    assert stored(shown(), text=MENDED, why="fine", prefilled="true")["text"] == MENDED


def test_going_back_to_the_original_is_an_answer():
    content = shown("5\xa0kms to go", "5 kilometres to go")
    value = stored(content, text="5 kms to go", prefilled="true")
    assert not value["unable"]
    assert edit.rewritten(content, value) == "5\xa0kms to go"


@pytest.mark.parametrize("text", ["", "\u200b", "please", "[[please]] help"])
def test_an_empty_box_or_a_fragment_is_refused(text):
    assert "whole sentence" in fault(shown(), text=text)


def test_a_short_text_may_become_shorter_but_none_may_grow_without_end():
    assert stored(shown("Log me out"), text="Exit")["text"] == "Exit"
    assert "far longer" in fault(shown(), text=MENDED * 100)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hello, open <b>Acme</b> at www.a.org", "“{name}” is missing or altered"),
        ("Hello {Name}, open <b>Acme</b> at www.a.org", "“{name}” is missing or altered"),
        ("Hello {name} {name}, open <b>Acme</b> at www.a.org", "“{name}” was added"),
        ("Hello {name}, open </b>Acme<b> at www.a.org", "order"),
        ("Hello {name}, open <b>it</b> at www.a.org", "“Acme” is missing or altered"),
        ("Hello {name}, open <b>Acme</b> at Acme www.a.org", "“Acme” is there too often"),
        ("Hello {name}, open <b>Acme</b> at www.a.org www.a.org", "“www.a.org” is there too"),
    ],
)
def test_pieces_may_move_but_nothing_else(text, message):
    content = shown("hi {name}, open <b>Acme</b> at www.a.org", terms=["Acme"])
    assert stored(content, text="At www.a.org, open <b>Acme</b>, {name}.")
    assert message in fault(content, text=text)


@pytest.mark.parametrize(
    ("draft", "typed", "kept"),
    [
        ("pls wait 5\xa0min", "please wait 5\xa0min", "please wait 5\xa0min"),
        ("pls wait 5\xa0min", "please wait 5 min", "please wait 5\xa0min"),
        ("pls wait 5\xa0min", "pls wait 5\xa0minutes", "pls wait 5\xa0minutes"),
        ("pls wait\n\nthx", "pls wait\r\n\r\nthanks", "pls wait\n\nthanks"),
        ("pls wait a bit", "please\r\nwait  a bit", "please wait a bit"),
        ("Name:\tur cafe\u0301 ", "Name:\tyour café", "Name:\tyour cafe\u0301 "),
        ("wait ,then go", "wait, then go", "wait, then go"),
    ],
)
def test_a_text_keeps_its_shape(draft, typed, kept):
    assert stored(shown(draft), text=typed)["text"] == kept


@pytest.mark.parametrize(
    ("draft", "typed", "kept"),
    [
        ("pls see it", "[[please]] see it", "please see it"),
        ("pls see it", "[[please see it", "please see it"),
        ("pls see [[page]]", "[[please]] see [[page]]", "please see [[page]]"),
        ("pls see [[page]]", "[[pls]] see [[page]] now", "pls see [[page]] now"),
        ("pls see [[page]]", "[[page]] see please", "[[page]] see please"),
        ("pls see a[b[0]]", "[[please]] see a[b[0]]", "please see a[b[0]]"),
    ],
)
def test_only_the_brackets_of_the_file_are_dropped(draft, typed, kept):
    assert stored(shown(draft, spans=[Range(0, 3)]), text=typed)["text"] == kept


def test_a_vendor_sees_what_the_page_shows():
    spans = [Range(18, 22), Range(2, 5), Range(4, 7)]
    content = shown(
        "😀 cant log in %s", "😀 Can't log in %s asap", spans, context=Context("A title")
    )
    assert edit.KIND.columns(content) == {
        "sentence": "😀 [[Can't]] log in %s [[asap]]",
        "before_machine_changes": "😀 cant log in %s",
        "keep_exactly": "%s",
        "context_note": "A title",
    }
    assert edit.KIND.columns(shown()) == {"sentence": NOISY}


def exported(project, *hits):
    batch = project.batches.create(kind="edit", language="en", reward=1, minutes=30)
    for contents in hits:
        post_hit(batch=batch, contents=contents, slots=1)
    publish(project, "files")
    return send_file(project, worker="Vendor")


def test_a_vendor_edits_the_marked_sentence_in_a_file(project):
    content = shown("- pls wait 5\xa0min", spans=[Range(2, 5)])
    sheet = exported(project, [content] * 2)
    edited, left = sheet.rows
    assert "Input.span" not in sheet.columns
    edited["Answer.text"] = edited["Input.sentence"].replace("pls", "please")
    left |= {"Answer.text": "- Wait 5 min.", "Answer.unable": "x", "Answer.why": "fine"}
    [refusal] = take_answers(project=project, text="".join(csv_lines(*sheet))).errors
    assert "item 2: It has a text, and is also marked unable" in refusal

    left["Answer.text"] = ""
    assert take_answers(project=project, text="".join(csv_lines(*sheet))).stored == 1
    answers = Answer.objects.order_by("item")
    sentences = [edit.rewritten(content, each.value) for each in answers]
    assert sentences == ["- please wait 5\xa0min", "- pls wait 5\xa0min"]


@pytest.mark.parametrize(
    ("why", "seconds", "flags"), [("fine", 4, ""), ("fine", 1, "speed"), ("unclear", 4, "unable")]
)
def test_whoever_reads_and_says_fine_is_paid(project, why, seconds, flags):
    sheet = exported(project, *[[shown("The quick fox ran. " * 5)] * 6] * 2)
    for row in sheet.rows:
        row |= {"Answer.unable": "x", "Answer.why": why}
    take_answers(project=project, text="".join(csv_lines(*sheet)))
    Assignment.objects.update(seconds=6 * seconds)
    assert review.approve(assignments=review.unsuspicious(project)) == (0 if flags else 2)
    assert project.workers.get().flags == flags


def test_the_time_follows_the_words():
    text = "word " * 14
    assert edit.KIND.seconds(shown(text)) == 4 + 7 + 2 * 8
    vote = verify.content(original=text, before="", change="a", after="")
    assert verify.KIND.seconds(vote) == 4 + 7


@pytest.mark.parametrize("text", [NOISY, "{name}", "Save", "Open the Acme house, {name}"])
def test_simulated_answers_are_valid(text):
    content = shown(text, terms=["Acme"])
    for seed in range(20):
        dice = Dice(random.Random(seed), random.Random(seed), {})
        assert stored(content, **edit.KIND.simulate(Item(content=content), dice))


def test_the_review_shows_the_changes_as_text():
    item = Item(content=shown("pls <b>go</b>"))
    answer = Answer(item=item, value=stored(item.content, text="please <b>go</b>"))
    review = edit.KIND.render_review([answer], "en")
    assert "<del>pls</del><ins>please</ins> &lt;b&gt;go" in review


@pytest.mark.parametrize(
    ("original", "new", "marked", "marked_new"),
    [
        (
            NOISY,
            MENDED,
            "😀 [[cant]] log in, [[pls]] help asap",
            "😀 [[I can't]] log in, [[please]] help asap",
        ),
        ("it is lol good", "it is good.", "it is [[lol]] good[[]]", "it is[[]] good[[.]]"),
        ("wait ,go", "wait, go", "[[wait ,go]]", "[[wait, go]]"),
    ],
)
def test_a_vote_on_a_whole_sentence_marks_each_change(original, new, marked, marked_new):
    context = Context(before="Hi.")
    content = verify.content(original=original, before="", change=new, after="", context=context)
    assert verify.columns(content) == {
        "original": original,
        "new": marked_new,
        "original_marked": marked,
        "context_before": "Hi.",
    }


def test_a_vote_on_a_span_marks_the_whole_paraphrase():
    content = {"original": "a b c d e", "before": "a ", "change": "x c y", "after": " e"}
    assert verify.content(**content) == content
    assert verify.columns(content) == {
        "original": "a b c d e",
        "new": "a [[x c y]] e",
        "replaced": "b c d",
    }
