import pytest

from evaluation.meaning import why_unsafe


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("purchased a large house", "bought a big house"),
        ("the name change", "the change of the name"),
        ("Novak's aide", "aide of Novak"),
        ("won't go", "will not go"),
        ("twelve cars", "12 automobiles"),
        ("recieved", "received"),
        ("Large firms", "Big firms"),
        ("?!", "?"),
        ("", ""),
    ],
)
def test_safe_paraphrases_pass(old, new, strict):
    assert why_unsafe(old, new, "en", strict=strict) == ""


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("is ready", "is not ready", "negation added"),
        ("never came", "came", "negation lost"),
        ("three cars", "four cars", "number changed"),
        ("met Novak", "met Horvat", "name changed"),
        ("Novak spoke", "Horvat spoke", "name changed"),
        ("prices are rising", "prices are falling", "opposite word"),
        ("a bigger room", "a littler room", "opposite word"),
        ("before the vote", "after the vote", "opposite word"),
        ("his idea", "her idea", "pronoun changed"),
        ("the red car", "the car", "content lost"),
        ("the car", "the stolen car", "content added"),
        ("car", "...", "content lost"),
        ("car", "thing that one drives along a road", "length changed"),
    ],
)
def test_a_change_of_meaning_is_named(old, new, reason):
    assert why_unsafe(old, new, "en") == reason


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("a doddle", "a simple task", "content changed"),
        ("ppl", "people", "content changed"),
        ("about the plan", "on the plan", "function word changed"),
        ("the town's mayor", "the mayor of the town", "function word changed"),  # a false alarm
        ("like you", "you like you", "function word changed"),
        ("Novak's", "Novak", "function word changed"),
    ],
)
def test_only_the_strict_filter_wants_a_counterpart_for_each_word(old, new, reason):
    assert why_unsafe(old, new, "en") == ""
    assert why_unsafe(old, new, "en-GB", strict=True) == reason


def test_other_languages_have_digits_and_names_checked():
    assert why_unsafe("una casa grande", "un gran hogar", "es", strict=True) == ""
    assert why_unsafe("hace 3 años", "hace 4 años", "es") == "number changed"
    assert why_unsafe("en Lima", "en Quito", "es") == "name changed"
