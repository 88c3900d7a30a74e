import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.text import LETTERS
from evaluation.metrics.edit_rates import TerpMetric
from evaluation.terp import Terp
from evaluation.text.tokens import tokenize
from tests.corpus.files import phrase_table

COSTS = {"S": 1.5565, "D": 1.4269, "I": 0.2589}
SHIFT = 0.5621
WORDS = ["the", "car", "cars", "Auto", "red", "kicked", "bucket", "died", ",", "狗", "😀"]
SENTENCES = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)
IDIOMS = phrase_table("kicked the bucket\tdied\nred car\tthe bucket\nkicked\tred")


def letters(alignment):
    """A letter a column, in lower case if it was shifted."""
    return "".join(
        LETTERS[column.edit].lower() if column.shifted else LETTERS[column.edit]
        for column in alignment.columns
    )


def price(alignment):
    edits = sum(COSTS.get(letter, 0) for letter in letters(alignment).upper())
    return pytest.approx(edits + SHIFT * alignment.shifts, abs=0.01)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("", "", ""),
        ("a dog", "", "DD"),
        ("", "a dog", "II"),
        ("Joe’s “dog”…", 'joe\'s "DOG"...', "MMMMMMM"),
        ("the dog barked", "the cat barked", "MSM"),
        ("the dog barked", "the dogs barking", "MTT"),
        ("a big car", "a large automobile", "MYY"),
        ("mice went", "mouse goes", "YY"),
        ("they bought cars", "they purchased autos", "MYY"),
        ("we sang loudly yesterday", "yesterday we sang loudly", "MMMm"),
        ("we sang songs in large cars", "big autos we sang songs in", "MMMMyy"),
        ("dogs bark loudly the", "the dogs bark loudly", "IMMMD"),
        ("we sang old songs at home", "at home we sang old songs", "MMMMmm"),
        ("the of", "of the", "DMI"),
    ],
)
def test_english(reference, hypothesis, expected):
    alignment = Terp("en-GB").align(reference, hypothesis)
    assert letters(alignment) == expected
    assert alignment.cost == price(alignment)


@pytest.mark.parametrize(
    ("language", "reference", "hypothesis", "expected", "stemmer"),
    [
        ("es", "los gatos comen", "los gato comían", "MTT", "snowball-spanish"),
        ("DE_at", "Häuser", "Haus", "T", "snowball-german"),
        ("de", "car", "automobile", "S", "snowball-german"),
        ("zh", "我喜欢狗", "我喜欢猫", "MMMS", "no"),
    ],
)
def test_other_languages(language, reference, hypothesis, expected, stemmer):
    terp = Terp(language)
    assert letters(terp.align(reference, hypothesis)) == expected
    assert f"|stem:{stemmer}|syn:no|" in terp.signature


@pytest.mark.parametrize(("distance", "shifts"), [(45, 1), (55, 0)])
def test_a_shift_has_a_limited_reach(distance, shifts):
    filler = "the " * distance
    assert Terp("en").align(f"{filler} dog", f"dog {filler}").shifts == shifts


def test_tokenized_text_is_split_at_spaces_only():
    assert Terp("en", tokenized=True).align("can't go .", "go").reference_length == 3


def test_scores():
    terp = Terp("en")
    near, far = terp.align("one two dog", "one two"), terp.align("dog", "cat")
    assert near.score == pytest.approx(100 * COSTS["D"] / 3, abs=0.01)
    assert (far.score, terp.align("", "dog").score, terp.align("", "").score) == (100, 100, 0)
    metric = TerpMetric("en")
    rows = [metric.statistics("one two", ["one two dog"]), metric.statistics("cat", ["dog"])]
    assert metric.corpus_score(rows) == pytest.approx(100 * (near.cost + far.cost) / 4)


def test_a_phrase_substitution_is_one_column():
    terp = Terp("en", phrases=IDIOMS)
    alignment = terp.align("He Kicked  the bucket.", "He died.")
    assert (letters(alignment), alignment.cost) == ("MPM", 0)
    assert alignment.columns[1][1:3] == ((3, 21), (3, 7))
    assert IDIOMS.digest in terp.signature


def test_a_phrase_can_be_shifted():
    terp = Terp("en", phrases=IDIOMS)
    alignment = terp.align("it is so that he died", "kicked the bucket it is so that he")
    assert letters(alignment).upper() == "MMMMMP"
    assert alignment.cost == pytest.approx(SHIFT, abs=0.001)


@pytest.mark.parametrize(
    ("probability", "expected", "cost"),
    [(1, "P", 0.2044), (0.01, "P", 1.8430), (1e-9, "DDS", 4.4104)],
)
def test_a_less_probable_phrase_costs_more(probability, expected, cost):
    terp = Terp("en", phrases=phrase_table(f"kicked the bucket\tdied\t{probability}"))
    alignment = terp.align("kicked the bucket", "died")
    assert sorted(letters(alignment)) == sorted(expected)
    assert alignment.cost == pytest.approx(cost, abs=0.001)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(SENTENCES, SENTENCES, st.sampled_from([None, IDIOMS]))
def test_columns_hold_every_token_once_and_add_up_to_the_cost(reference, hypothesis, phrases):
    alignment = Terp("en", phrases=phrases).align(reference, hypothesis)
    upper = [column.reference for column in alignment.columns if column.reference]
    lower = [column.hypothesis for column in alignment.columns if column.hypothesis]
    for text, ranges in ((reference, upper), (hypothesis, sorted(lower))):
        held = [token.text for start, end in ranges for token in tokenize(text[start:end])]
        assert held == [token.text for token in tokenize(text)]
    unmoved = [c.hypothesis for c in alignment.columns if c.hypothesis and not c.shifted]
    assert unmoved == sorted(unmoved)
    assert alignment.cost == price(alignment)


def test_degenerate_input():
    assert letters(Terp("en").align("y" * 5000, "y" * 4999)) == "S"
    looping = Terp("en").align("dog cat " * 100, "dog " * 200)
    assert letters(looping).upper().count("M") == 100
