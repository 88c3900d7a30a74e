import textwrap

import pytest

from evaluation.text.parts import broken_shape, parts_of, shaped_like, unwrapped_parts, within_parts
from evaluation.text.ranges import Range

PROSE = (
    "When the harbour froze, the ferry stayed in Bergen for eleven days and Captain Ole Hansen "
    "let 40 passengers sleep on board, although the company had told him that none of them could"
)


@pytest.mark.parametrize(
    "parts",
    [
        ["Your bill", "\n\n", "the sum is due"],
        ["We shipped it today", "\n", "Best regards", "\r\n", "The team"],
        ["Name", "\t", "size", "\t\t", "Owner"],
        ["Dear Ann,", "\n", "thank you for it."],
        ["Shopping list", "\n", "milk", "\n", "eggs"],
        ["Hello {name}", "\n", "welcome back."],
        ["Option a", "\n", "Option b"],
        ["The file that you chose could not be opened for reading", "\n", "%s"],
        ["\x1f", "\n", "\x1f"],
        ["Sign in", "\n", "Sign up"],
        ["make clean", "\n", "make install"],
        ["It could not be saved.", "\n", "try again later"],
        ["You will need these things", "\n  ", "- a pen", "\n  ", "- some paper"],
        ["Winter fares go up again as the price of fuel keeps rising", "\n", "Tickets cost more."],
        ["The order was sent to", "\n", "name: Ann"],
        ["<p>We are closed</p>", "\n", "<p>see you soon</p>"],
        ["copy    make a second one of each file, and leave the first", "\n", "move    or do not"],
        ["今天休息。", "\n", "明天见"],
    ],
)
def test_hard_breaks_and_tabs_separate_parts(parts):
    assert parts_of("".join(parts)) == unwrapped_parts("".join(parts)) == parts[::2]


@pytest.mark.parametrize(
    "text",
    [
        "She sold her old\nbicycle today.",
        "Please enter\n\t\tyour name.",
        "We sailed to the\nShetlands",
        *(textwrap.fill(PROSE, width) for width in range(62, 100, 6)),
    ],
)
def test_a_wrapped_sentence_is_one_part(text):
    assert parts_of(text) == [text]
    assert unwrapped_parts(text) == [" ".join(text.split())]


def test_a_break_within_syntax_is_its_own():
    plural = "{n, plural,\n  one {# seat}\n  other {# seats}\n}"
    assert unwrapped_parts(f"{plural}\nBook now") == [plural, "Book now"]


@pytest.mark.parametrize(
    ("rewrite", "fault"),
    [
        ("Menu\n\nThe soup is very hot today.", ""),
        ("Menu\n\nThe soup is hot.\nTake care.", ""),
        ("Menu: the soup is very\nhot today.", "joins lines that must stay apart"),
        ("Menu\n\nSoup.\nVery.\nHot.", "adds a line break"),
    ],
)
def test_a_rewrite_keeps_the_parts(rewrite, fault):
    assert broken_shape("Menu\n\nThe soup is very\nhot today.", rewrite) == fault


@pytest.mark.parametrize(
    ("original", "rewrite", "parts"),
    [
        ("i luv u\nu luv me", "I love you\nyou love me", ["I love you", "you love me"]),
        ("He wrote to me at\nacme today.", "He wrote at\nAcme today.", ["He wrote at Acme today."]),
        ("So how r u\nim fine", "How are you?\nI am fine.", ["How are you?", "I am fine."]),
    ],
)
def test_other_words_do_not_change_what_a_break_means(original, rewrite, parts):
    shaped = shaped_like(original, rewrite)
    assert unwrapped_parts(shaped) == parts
    assert not broken_shape(original, shaped)


def test_a_span_is_cut_where_a_part_ends():
    assert within_parts("Old town\tNew port", [Range(4, 12)]) == [Range(4, 8), Range(9, 12)]
