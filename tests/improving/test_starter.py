"""The starter memory. The sentences here are model-written, and are not in it."""

import pytest

import errpara
from errpara.improving.choice import combine
from errpara.improving.improver import Improver, learn_from_memory
from errpara.improving.rewriting.memory import load_starter

TICKET = "cant log in, pls help asap"


@pytest.fixture(autouse=True)
def _no_model(monkeypatch):
    def embed_phrase(text, place):
        raise AssertionError(f"The encoder was asked about {text!r}.")

    monkeypatch.setattr("errpara.improving.embedding._phrase", embed_phrase)


def edits(text, pairs=(), language="en"):
    rewriter = learn_from_memory(pairs, language)
    return Improver(language=language, translate=list, rewriter=rewriter).edits(text)


def mended(text, *memory):
    found = edits(text, *memory)
    return combine(found).applied_to(text) if found else text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TICKET, "Can't log in, please help as soon as possible."),
        ("I cant log in.", "I can't log in."),
        ("Dont show again", "Don't show again"),
        ("it broke. can u help", "It broke. Can you help?"),
        ("can u help? it broke", "Can you help? It broke."),
        ("what i want is a refund", "What I want is a refund."),
        ("my kettle trips the fuse every morning", "My kettle trips the fuse every morning."),
        ("THE LIFT HAS BEEN BROKEN FOR WEEKS", "The lift has been broken for weeks."),
        ("i don’t know why it doesnt work", "I don’t know why it doesn’t work."),
        ("ur parcel {id} wont reach %(name)s", "Your parcel {id} won't reach %(name)s."),
        # What may be right stays, even in careless text.
        ("its a shame the dog lost its collar", "It's a shame the dog lost its collar."),
        ("pls add -pw and --asap", "Please add -pw and --asap."),
        ("pls fix the u bend", "Please fix the u bend."),
        ("pls press r to reload", "Please press r to reload."),
        ("pls ask the US IT team for my user id", "Please ask the US IT team for my user id."),
        ("I AM MOVING TO THE US IN A WEEK", "I am moving to the US in a week."),
        ("we were going but they werent", "We were going but they weren't."),
        ("i need 2 of them in 5 min", "I need 2 of them in 5 min."),
        ("the kwargs arent in the docstring", "The kwargs aren't in the docstring."),
    ],
)
def test_careless_english_is_mended(text, expected):
    assert mended(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Export as",
        "first name",
        "my account",
        "user id is missing",
        "cannot open the file because it is in use by another process",
        "TERMS AND CONDITIONS OF USE",
        "City takes its time",
        "ill health forced him out",
        "Values of u",
        "Let i be the index.",
        "(i) the first item",
        "Mr Im met Ms Soo in Ur.",
        "He rose early, as was his wont.",
        "Soo",
        "GTK IM Module",
        "-r not given",
        "%s: the file changed as we read it",
        "IMO rules on shipping",
        "The format is HH:MM[:ss[.uuuuuu]].",
        "See https://example.org/pls/u or `dont`.",
        "...",
        "",
    ],
)
def test_tidy_text_labels_and_fragments_are_left_alone(text):
    assert edits(text) == []


def test_none_of_its_own_rewrites_is_changed_again():
    assert [new for _, new in load_starter("en").pairs if edits(new)] == []


@pytest.mark.parametrize(("language", "is_used"), [("en-GB", True), ("de", False), ("xx", False)])
def test_only_english_has_one(language, is_used):
    assert bool(edits(TICKET, (), language)) == is_used


def test_each_reason_says_whose_habit_it_is():
    changes = combine(edits(TICKET, [("pls come in", "kindly come in")])).changes
    reasons = {change.text: change.why for change in changes}
    assert reasons.pop("kindly") == "people wrote “kindly” for “pls” in the only case"
    assert reasons
    assert all("model-written" in why and "people" not in why for why in reasons.values())


@pytest.mark.parametrize(
    ("pair", "text", "expected"),
    [
        (("Ok, pls come.", "Ok, kindly come."), "thx, pls help", "Thanks, kindly help."),
        (("Come asap.", "Come asap."), TICKET, "Can't log in, please help asap."),
        (("come now", "Come now"), TICKET, "Can't log in, please help as soon as possible"),
        (("come now", "come now."), TICKET, "can't log in, please help as soon as possible."),
        (("Come now!!", "Come now!!"), "thx so much!!", "Thanks so much!!"),
        (("Come now.", "Come now."), "thx so much!!", "Thanks so much!"),
    ],
)
def test_the_users_memory_wins_where_they_disagree(pair, text, expected):
    assert mended(text, [pair]) == expected


def test_the_function_uses_it_and_loads_no_judge_for_tidy_text(db, toy, monkeypatch):
    options = {"source": "en", "target": "eo", "engine": "toy"}
    [result] = errpara.improve([TICKET], **options)
    assert result.chosen == "Can't log in, please help as soon as possible."
    monkeypatch.delattr("errpara.improving.embedding.load_meaning_encoder")
    [result] = errpara.improve(["A tidy line needs nothing."], **options)
    assert result.changes == []
