"""The sentences here are model-written."""

import random
from itertools import pairwise

import pytest

from errpara.improving.rewriting.memory import Memory
from errpara.improving.rewriting.rewriter import Rewriter
from evaluation.spans.variants import Replacement, rewrite

CARELESS = [
    ("can u feed the cat", "Can you feed the cat?"),
    ("can u hear the rain", "Can you hear the rain?"),
    ("can we leave soon", "Can we leave soon?"),
    ("we dont mind the noise", "We don’t mind the noise."),
    ("they didnt lock the gate", "They didn’t lock the gate."),
    ("she isnt home , sadly", "She isn’t home, sadly."),
    ("he wasnt ready , again", "He wasn’t ready, again."),
    ("its cold , honestly", "It’s cold, honestly."),
    ("its late and i am tired", "It’s late and I am tired."),
    ("today i baked bread", "Today I baked bread."),
    ("that was sooo slow!!!", "That was so slow!"),
    ("what a looong week!!", "What a long week!"),
    ("the soup is goood!!", "The soup is good!"),
    ("a wondreful morning", "A wonderful morning."),
    ("my nieghbor sings", "My neighbor sings."),
    ("PLEASE CLOSE THE WINDOW.", "Please close the window."),
    ("NOBODY WATERED THE PLANTS.", "Nobody watered the plants."),
    ("SOMEBODY MOVED THE LAMP.", "Somebody moved the lamp."),
    ("tbh u shud rest", "To be honest, you should rest."),
]


def learned(pairs, language="en"):
    """Gives a text's changes, in order, wherever the words fit."""
    rewriter = Rewriter(Memory(pairs, language, keeps_sense=lambda known, use: True))
    return lambda text: sorted(each for group in rewriter.grouped_changes(text) for each in group)


def rewritten(pairs, text, language="en"):
    changes = learned(pairs, language)(text)
    return rewrite(text, [Replacement(*change[:3]) for change in changes])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("i saw u there", "I saw you there."),
        ("can they swim", "Can they swim?"),
        ("We couldnt stay.", "We couldn't stay."),
        ("It was nooo trouble!!!!", "It was no trouble!"),
        ("Tea , please.", "Tea, please."),
        ("A good qeustion.", "A good question."),
        ("BRING YOUR OWN CHAIR.", "Bring your own chair."),
        ("They shud go, tbh.", "They should go, to be honest."),
        ("its raining", "It’s raining."),
    ],
)
def test_habits_carry_over_to_new_words_only_if_the_memory_has_them(text, expected):
    assert rewritten(CARELESS, text) == expected
    assert rewritten([(old, old) for old, _ in CARELESS], text) == text
    assert rewritten([], text) == text


@pytest.mark.parametrize(
    "text",
    [
        "The firm sold its mill.",
        "The U.S. team met McGregor at NASA.",
        "Ask Qeustion Ltd. for 1,500 or 3.5 units.",
        "See https://example.org/u/dont?i=u or write to u@example.org.",
        "Run `u dont` with {u} and @u.",
    ],
)
def test_tidy_text_names_and_addresses_stay(text):
    assert rewritten(CARELESS, text) == text


def test_a_change_has_its_evidence_and_counts_code_points():
    change, *_ = learned(CARELESS)("Hi 😀 u two")
    assert change == (5, 6, "you", "people wrote “you” for “u” in 3 of 3 cases")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("They put off the vote.", "They postponed the vote.", "We postponed a grim trip in May."),
        ("Put off nothing.", "Postpone nothing.", "We postpone a grim trip in May."),
        ("They put off the vote.", "They put back the vote.", "We put back a grim trip in May."),
        ("It was grim news.", "It was bleak news.", "We put off a bleak trip in May."),
        ("She sat in the car.", "She sat inside the car.", "We put off a grim trip in May."),
        ("Both trip ended.", "Both trips ended.", "We put off a grim trip in May."),
    ],
)
def test_one_case_is_enough_except_for_a_function_word_or_a_slip(old, new, expected):
    assert rewritten([(old, new)], "We put off a grim trip in May.") == expected


def test_a_phrase_is_not_matched_across_punctuation():
    memory = [("They put off the vote.", "They postponed the vote.")]
    assert rewritten(memory, "Stay put. Off we go.") == "Stay put. Off we go."


def test_other_rewrites_of_a_text_are_no_evidence_against_a_phrase_but_other_texts_are():
    text = "They put off the grim vote."
    memory = [
        (text, "They put off the bleak vote."),
        (text, "They put off the sad vote."),
        (text, "They postponed the grim vote."),
    ]
    assert rewritten(memory, "We put off lunch.") == "We postponed lunch."
    memory += [(each, each) for each in ("He was put off by it.", "It put off buyers.")]
    assert rewritten(memory, "We put off lunch.") == "We put off lunch."


@pytest.mark.parametrize(
    ("language", "old", "new", "text", "expected"),
    [
        ("es", "No voy xq llueve.", "No voy porque llueve.", "Río xq sí.", "Río porque sí."),
        ("fi", "Tulen huomen.", "Tulen seuraavaksi.", "Syön huomen.", "Syön seuraavaksi."),
        ("zh-Hans", "我木有时间。", "我没有时间。", "他木有钱。", "他没有钱。"),
    ],
)
def test_other_languages(language, old, new, text, expected):
    assert rewritten([(old, new), (f"1 {old}", f"1 {new}")], text, language) == expected


@pytest.mark.parametrize("seed", range(10))
def test_changes_are_ordered_disjoint_and_real_whatever_the_memory(seed):
    generator = random.Random(seed)
    pieces = [
        *[
            "u",
            "i",
            "a",
            "İ",
            "ß",
            "😀",
            "木",
            "é",
            "dont",
            "SOOO",
            "sooo",
            "put",
            "off",
            "its",
            "x.com",
            "3.5",
        ],
        *" " * 12,
    ]
    pieces += [*",.!?'\"“’…(\u200b\u00a0"]

    def text():
        return "".join(generator.choices(pieces, k=generator.randrange(16)))

    starts = [text() for _ in range(60)]
    changes_of = learned(CARELESS * 2 + [(old + text(), old + text()) for old in starts], "en")
    made = 0
    for each in (text() for _ in range(200)):
        changes = changes_of(each)
        made += len(changes)
        for start, end, new, why in changes:
            assert 0 <= start <= end <= len(each)
            assert new != each[start:end]
            assert why.startswith("people ")
        assert all(a.end <= b.start and a[:2] != b[:2] for a, b in pairwise(changes))
    assert made


@pytest.mark.parametrize(
    "unit", ["a", "u ", "a.", "!", " ", "<a", "a'", "aab", "木", "qzxv ", "a@"]
)
def test_degenerate_text_of_the_greatest_length(unit):
    text = (unit * 5000)[:4996] + " u"
    changes_of = learned([*CARELESS, (text, text[::-1]), (f"b {text}", text)], "en")
    assert all(change.end <= len(text) for change in changes_of(text))
