"""The judge and the memory with the encoder that users get. The sentences are model-written."""

import pytest

from errpara.improving import judge as judging
from errpara.improving.improver import Improver, learn_from_memory
from errpara.improving.judge import Judge, Option, Trust

pytestmark = pytest.mark.usefixtures("real_models")


def test_the_judge_takes_a_mended_translation_and_vetoes_a_spoiled_one():
    garbled = Option("we r sooo tierd today", "wir r sooo tierd heute")
    mended = Option("We are so tired today.", "Wir sind heute so müde.")
    spoiled = Option("We are so weary today.", "Der Zug hat Verspätung.", Trust.VOUCHED_FOR)
    judge = Judge(language="en")
    assert judge.rule(garbled, [mended])[0].margin > 0 > judge.rule(mended, [spoiled])[0].margin


@pytest.mark.parametrize(
    ("text", "rewrite", "same_sense", "other_sense"),
    [
        (
            "He fired two workers last week.",
            "He dismissed two workers last week.",
            "The company fired its manager.",
            "The soldiers fired at the bridge.",
        ),
        (
            "The exam was hard.",
            "The exam was difficult.",
            "This puzzle is hard.",
            "The bread has gone hard.",
        ),
    ],
)
def test_one_remembered_case_applies_only_in_its_own_sense(text, rewrite, same_sense, other_sense):
    improver = Improver(
        language="en", translate=list, rewriter=learn_from_memory([(text, rewrite)], "en")
    )
    assert [len(improver.edits(each)) for each in (same_sense, other_sense)] == [1, 0]


def test_an_unrelated_rewrite_does_not_win_by_being_easy_to_translate():
    slang = Option("ppl r so mean 2 me lol", "ppl r so mean 2 me lol")
    unrelated = Option("The weather is nice today.", "Das Wetter ist heute schön.")
    right = Option("People are so mean to me.", "Die Leute sind so gemein zu mir.")
    first, second = Judge(language="en").rule(slang, [unrelated, right])
    assert (first.why, second.is_usable) == ("it says something else", True)


def test_a_letter_in_tidy_text_is_no_slang():
    rewriter = learn_from_memory([("u r late", "you are late")], "en")
    texts = ["The value of r is large.", "The letter u follows q.", "So u r here.", "r they here"]
    assert [bool(rewriter.grouped_changes(text)) for text in texts] == [False, False, True, True]


@pytest.mark.parametrize("held", [1, judging.EMBEDDED_CHARACTERS])
def test_a_ruling_does_not_depend_on_the_texts_that_are_judged_with_it(monkeypatch, held):
    monkeypatch.setattr(judging, "EMBEDDED_CHARACTERS", held)
    slang = Option("we r tierd", "wir r tierd")
    tired, sad = Option("We are tired.", "Wir sind müde."), Option("We are sad.", "Wir sind trist.")
    two, mended = (Option(*(f"{text}\n{text}" for text in each[:2])) for each in (slang, tired))
    texts = [(slang, [tired, sad]), (two, [mended, tired]), (sad, []), (tired, [sad, slang])]
    alone = [Judge(language="en").rule(original, options) for original, options in texts]
    assert Judge(language="en").rule_on_each(texts) == alone
    assert [len(rulings) for rulings in alone] == [2, 2, 0, 2]
