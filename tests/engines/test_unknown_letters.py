import pytest

from errpara.engines.faults import find_fault
from errpara.engines.neural.unknown_letters import UNKNOWN, mend, plain_fractions


def mended(output, source="Text", language="de"):
    def can_write(character):
        return character.isascii() or character in "äöüß"

    return mend(output.replace("?", UNKNOWN), source, language, can_write)


@pytest.mark.parametrize(
    ("output", "source", "right"),
    [
        ("?rzte in ?gypten", "Doctors in Egypt", "Ärzte in Ägypten"),
        (
            "Der ?nderungsantragsteller in ?sterreich",
            "",
            "Der Änderungsantragsteller in Österreich",
        ),
        ("Nach ?d? und zurück", "To Łódź and back", "Nach Łódź und zurück"),
        ("Gut ? und ?", "Good 😀 and 🎉", "Gut 😀 und 🎉"),
        ("Herr Dvok kam", "Mr Dvořák came", "Herr Dvořák kam"),
        ("Es wiegt 103 kg.", "It weighs 10³ kg.", "Es wiegt 10³ kg."),
        ("Es kostet 500 ?.", "It costs ¥500.", "Es kostet 500 ¥."),
        ("Ganz normal.", "Quite 😀 normal.", "Ganz normal. 😀"),
        ("Danke!", "Thanks 👍🏽🇩🇪!", "Danke! 👍🏽🇩🇪"),
        ("Gut ? und", "Good 😀 and 😀", "Gut 😀 und 😀"),
        ("Von AcmeTM", "By Acme™", "Von AcmeTM"),
    ],
)
def test_a_letter_comes_from_the_source_or_a_dictionary(output, source, right):
    assert mended(output, source) == right


@pytest.mark.parametrize(
    ("output", "language"), [("?xqzv", "de"), ("Es ? gut", "de"), ("?ara", "ro")]
)
def test_otherwise_the_sentence_fails(output, language):
    assert "cannot write" in find_fault("Text", mended(output, language=language))


def test_a_sum_does_not_lose_its_currency():
    assert "loses “₹”" in find_fault("Text", mended("500 bzw. 300 ?", "¥500 or ₹300"))


def test_a_fraction_is_given_in_plain_digits():
    assert plain_fractions("Add ½ cup, for 2¼ hours") == "Add 1/2 cup, for 2 1/4 hours"
