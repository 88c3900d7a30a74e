import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.text.changes import error_flags, mark_changes

MARKS = {"same": "{}", "inserted": "[+{}]", "deleted": "[-{}]"}
PARTS = ["tea", "Tea", "can't", "3.5", " ", " ", "\n", ",", "'", "茶", "\u200b", "\u0301", "🙂"]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=10).map("".join) | st.text(max_size=12)


@pytest.mark.parametrize(
    ("source", "paraphrase", "marked"),
    [
        ("", "", ""),
        ("Tea  now", "Tea now", "Tea now"),
        ("The red door.", "The old blue door.", "The [-red][+old blue] door."),
        ("The red door.", "The door.", "The[- red] door."),
        ("So we left", "we left", "[-So ]we left"),
        ("I can't go", "I can go", "I [-can't][+can] go"),
        ("Tea", "", "[-Tea]"),
        ("我喝茶", "我喝水", "我喝[-茶][+水]"),
    ],
)
def test_mark_changes(source, paraphrase, marked):
    pieces = mark_changes(source, paraphrase)
    assert "".join(MARKS[kind].format(text) for kind, text in pieces) == marked


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(TEXTS, TEXTS)
def test_the_pieces_rebuild_both_texts(source, paraphrase):
    def visible(text):
        return "".join(character for character in text if character.isprintable()).replace(" ", "")

    pieces = mark_changes(source, paraphrase)
    assert all(piece.text for piece in pieces)
    assert "".join(text for kind, text in pieces if kind != "deleted") == paraphrase
    assert visible("".join(text for kind, text in pieces if kind != "inserted")) == visible(source)
    assert error_flags(source, source, "en") == error_flags(source, source, "fr") == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I couldn’t swim.", "I could not swim."),
        ("I couldnt swim.", "I couldn't swim."),
        ("It is not possible.", "It is impossible."),
        ("She left with no coat.", "She left without a coat."),
        ("Neither tea nor milk is left.", "There's no tea or milk."),
        ("It is not only cheap but good.", "It is cheap and good."),
        ("No, I agree.", "I agree."),
        ("It seats 1,000.", "It seats 1000."),
        ("It seats a thousand.", "It seats 1000."),
        ("Bring two cups.", "Bring 2 cups."),
        ("Bring the two cups.", "Bring both cups."),
        ("I counted two hundred and forty-six.", "I counted 246."),
        ("It cost $1.5m.", "It cost 1,500,000 dollars."),
        ("Come on the twenty-first at 9:00.", "Come on the 21st at nine."),
        ("Take the red one.", "Take the red cup."),
        ("We met Priya there.", "we met priya there"),
        ("We met Priya there.", "Priya met us there."),
        ("Maybe so. Later I left.", "Perhaps so. Afterwards we left."),
        ("It is Zoë's bike.", "The bike belongs to Zoe."),
        ("She moved to the US.", "She moved to the United States."),
        ("She moved to the UK.", "She moved to the U.K."),
        ("THAT IS GREAT", "That is splendid"),
    ],
)
def test_rewording_is_not_flagged(first, second):
    assert error_flags(first, second, "en") == error_flags(second, first, "en") == []


@pytest.mark.parametrize(
    ("source", "paraphrase", "language", "flags"),
    [
        ("I can swim.", "I can't swim.", "en-US", ["negation added"]),
        ("We never met.", "We met.", "en", ["negation lost"]),
        ("We met Priya.", "We met Petra.", "en", ["name changed"]),
        ("Ask Dr. Stone.", "Ask Dr. Rock.", "en", ["name changed"]),
        ("It is on Elm Row.", "It is on Elm Line.", "en", ["name changed"]),
        ("Bring two cups.", "Bring 3 cups.", "en", ["number changed"]),
        ("Bring one cup.", "Bring two cups.", "en", ["number changed"]),
        ("It is 2.5 km.", "It is 25 km.", "en", ["number changed"]),
        ("We lost 3 million.", "We lost 3 billion.", "en", ["number changed"]),
        ("No voy.", "Voy.", "es", ["negation lost"]),
        ("Son 1.000 euros.", "Son 1000 euros.", "es", []),
        ("Vi a Ana 2 veces.", "Vi a Eva 3 veces.", "es", ["name changed", "number changed"]),
        ("Das ist mein Auto.", "Das ist mein Wagen.", "de", []),
    ],
)
def test_error_flags(source, paraphrase, language, flags):
    assert error_flags(source, paraphrase, language) == flags
