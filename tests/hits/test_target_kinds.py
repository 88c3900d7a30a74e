"""Marking and choosing, and the suggestions of a paraphrase HIT."""

import random

import pytest

from errpara.formats.row_export import csv_lines
from hits import leases
from hits.kinds import KINDS, choose, mark, paraphrase
from hits.kinds.base import Dice
from hits.models import Answer, Item
from hits.offers import post_hit
from hits.quality import signals
from tests.crowd import publish, send_file, take_answers
from tests.hits.test_kinds import fill, stored

TEXT = "The advice, alas, can't see the 3,5 votes."
MARK = mark.content(text=TEXT)
CHOICE = choose.content(options=["A big dog ran.", "A large dog ran.", "A big dog <run>."])
SPAN = {"before": "We saw ", "span": "a big dog", "after": "."}
SUGGESTED = paraphrase.content(**SPAN, suggestions=["a hound", "a large dog"])


def bracketed(text, value):
    for start, end in reversed(mark.marked(mark.content(text=text), value)):
        text = f"{text[:start]}<{text[start:end]}>{text[end:]}"
    return text


def review(kind, content, **fields):
    answer = Answer(item=Item(content=content), value=stored(kind, content, **fields))
    return KINDS[kind].render_review([answer], "en")


def offer(project, kind, contents, slots=1):
    batch = project.batches.create(kind=kind, language="en", reward=1, minutes=30)
    return post_hit(batch=batch, contents=contents, slots=slots)[0].hit


@pytest.mark.parametrize(
    ("text", "cell", "expected"),
    [
        ("A dog, a cat.", "A [[dog,]] a [[cat]].", "A <dog><,> a <cat>."),
        ("A dog, a cat.", "cat, DOG", "A <dog>, a <cat>."),
        ("A dog, a cat.", "cat dog", "A <dog>, a <cat>."),
        ("A dog, a cat.", "“a cat”", "A dog, <a> <cat>."),
        ("A dog, a cat.", "[[a]] cat; [[dog]]", "A <dog>, <a> cat."),
        ("A dog, a cat.", ",", "A dog<,> a cat."),
        ("Two dogs ran.", "Two dog[[s]] ran", "Two <dogs> ran."),
        ("It can't be 3,5.", "can’t, 3,5", "It <can><'><t> be <3><,><5>."),
        ("See [1] now.", "See [[[1]]] now.", "See <[><1><]> now."),
        ("👩‍👩‍👧 𠮷 dog", "dog", "👩‍👩‍👧 𠮷 <dog>"),
        ("我看见狗。", "看见、狗", "我<看><见><狗>。"),
        ("رأيت كلبا كبيرا", "كبيرا، رأيت", "<رأيت> كلبا <كبيرا>"),
        ("Dog!", "dog", "<Dog>!"),
    ],
)
def test_a_cell_lists_the_wrong_words_or_brackets_them(text, cell, expected):
    assert bracketed(text, stored("mark", mark.content(text=text), wrong=cell)) == expected


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "Mark a word"),
        ({"wrong": "advice", "fine": "x"}, "not both"),
        ({"words": ["4-10"], "fine": "on"}, "not both"),
        ({"words": ["4-999"]}, "Mark the words again"),
        ({"wrong": "the"}, "“the” is in the text 2 times"),
        ({"wrong": "council"}, "“council” is not in the text"),
        ({"wrong": TEXT}, "This is the whole text"),
        ({"wrong": "The [[advice]], alas, cannot see"}, "is not in the text"),
        ({"wrong": "The [[advice"}, "no partner"),
        ({"fine": "perhaps"}, "For “fine”"),
    ],
)
def test_unclear_marks_are_refused(fields, message):
    assert message in fill("mark", MARK, **fields).errors.as_text()


def test_the_page_and_a_spreadsheet_store_the_same():
    (key,) = [target.key for target in mark.targets(TEXT) if target.text == "can't"]
    assert stored("mark", MARK, words=[key]) == stored("mark", MARK, wrong="can't")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("2", "A large dog ran."), ("1.0", "A big dog ran."), ("None", None), ("0", None)],
)
def test_a_choice_is_a_number_or_none(cell, expected):
    assert choose.chosen(CHOICE, stored("choose", CHOICE, best=cell)) == expected


def test_a_choice_must_be_on_offer():
    assert "from 1 to 3" in fill("choose", CHOICE, best="4").errors.as_text()
    for count in (1, 7):
        with pytest.raises(ValueError, match="2 to 6"):
            choose.content(options=list("abcdefg"[:count]))


def test_a_word_differs_if_any_option_lacks_it():
    texts = choose.options(CHOICE)
    stretches = choose.contrast(texts[0], texts)
    assert "".join(stretches) == texts[0]
    assert stretches[1::2] == ["big", "ran"]


def test_a_lone_choice_lowers_agreement(project):
    hit = offer(project, "choose", [CHOICE], slots=4)
    for best in "2221":
        turn = leases.accept_next(worker=project.workers.create())
        leases.submit(assignment=turn, values={hit.items.get(): {"best": best}})
    signals.assess([hit.pk])
    shares = [signals.share(each.signals, "agreement") for each in project.workers.order_by("pk")]
    assert shares == [1, 1, 1, 0]


def test_only_usable_suggestions_are_offered():
    assert paraphrase.content(**SPAN) == SPAN
    useless = ["", "a big  dog", "x" * 501, "a hound", " a  hound"]
    assert paraphrase.suggested(paraphrase.content(**SPAN, suggestions=useless)) == ["a hound"]


def test_reviews_show_what_was_answered():
    assert "The <strong><u>advice</u></strong>, alas" in review("mark", MARK, wrong="advice")
    assert "nothing wrong" in review("mark", MARK, fine="x")
    assert ">A big dog &lt;run&gt;.</strong>" in review("choose", CHOICE, best="3")
    assert "Cannot tell" in review("choose", CHOICE, best="none")
    taken = review("paraphrase", SUGGESTED, text="A hound", pasted="true")
    assert "as suggested" in taken
    assert "pasted" not in taken
    assert "as suggested" not in review("paraphrase", SUGGESTED, text="a huge hound")


def test_all_three_go_through_one_sheet(project):
    for kind, content in {"mark": MARK, "choose": CHOICE, "paraphrase": SUGGESTED}.items():
        offer(project, kind, [content])
    publish(project, "files")
    sheet = send_file(project, worker="Ann")
    for row in sheet.rows:
        if row["Input.translation"]:
            row["Answer.wrong"] = row["Input.translation"].replace("advice", "[[advice]]")
        row["Answer.best"] = "2" if row["Input.option2"] else ""
        row["Answer.text"] = row["Input.machine_suggestion2"]
    assert take_answers(project=project, text="".join(csv_lines(*sheet))).errors == []
    values = dict(Answer.objects.values_list("item__hit__batch__kind", "value"))
    assert mark.marked(MARK, values["mark"]) == [(4, 10)]
    assert choose.chosen(CHOICE, values["choose"]) == "A large dog ran."
    assert values["paraphrase"]["text"] == "a large dog"


@pytest.mark.parametrize(("kind", "content"), [("mark", MARK), ("choose", CHOICE)])
def test_simulated_answers_are_valid_seeded_and_varied(kind, content):
    def answer(seed):
        dice = Dice(random.Random(0), random.Random(seed), {})
        return str(stored(kind, content, **KINDS[kind].simulate(Item(content=content), dice)))

    answers = [answer(seed) for seed in range(50)]
    assert answers == [answer(seed) for seed in range(50)]
    assert len(set(answers)) > 2
