import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from errpara.engines.segments import sentences, shortened, substitute


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "The shop closed at 5. |We left at 7."),
        ("en", 'He said "Go!" |Did she? |“No.”'),
        ("en", "Dr. J. Smith met the U.S. Senate on Sept. 30 at 3.5 knots, e.g. in No. 10."),
        ("de", "Am 5. Mai schloss der Laden um 5. |Wir gingen z. B. um 7."),
        ("es", "Vengo del mercado. |¿Y tú?"),
        ("zh-Hans", "他说：“走。”|我们走了！|好"),
        ("ar", "هل ذهبت؟ |نعم."),
        ("sw", "Habari.\n|nzuri"),
    ],
)
def test_sentences(language, marked):
    text = marked.replace("|", "")
    found = [text[start:end] for start, end in sentences(text, language)]
    assert found == [sentence.strip() for sentence in marked.split("|")]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text('aB5 .,!"。，我😀\n\0\t', max_size=60))
def test_cutting_loses_nothing_and_every_part_fits(text):
    parts = [
        part
        for sentence in sentences(text, "en")
        for part in shortened(text, sentence, lambda piece: len(piece) <= 5)
    ]
    assert all(0 < end - start <= 5 for start, end in parts)
    assert substitute(text, [(part, text[part.start : part.end]) for part in parts]) == text
    assert not substitute(text, [(part, "") for part in parts]).strip(" \n\0\t")
