from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.text.protected import Glossary, broken_piece, find_pieces, fit_spans
from evaluation.text.ranges import Range

PIECES = [
    *["%s", "%5.2f", "%1$s", "%(name)s", "%@", "%count%", "%1", "{0}", "{}", "{name!r}"],
    *["{{ limit }}", "${total}", "%{count}", "{% url 'home' %}", "<%= name %>", ":count", "$user"],
    *["<br/>", '<a href="/x?a=1">', '<a rel="noreferrer" …>', "<x1/>", "&amp;", "[[name]]"],
    *["https://example.org/a?b=1", "ann@example.org", "`make test`", "<code>a b</code>"],
    *["%#@files@", "%(user name)s", "$(name)", "@:menu.home", "[url=home]"],
    *["--dry-run", "max_length", "save()", "/etc/hosts", "README.md", "app.min.js"],
]
WORDS = ["the", "old", "car", "Größe", "猫", "😀", "and,"]
sentences = st.lists(st.sampled_from(PIECES) | st.sampled_from(WORDS), min_size=1, max_size=7)


def found(text, *glossary):
    return [piece.text for piece in find_pieces(text, *glossary)]


@pytest.mark.parametrize("piece", PIECES)
def test_a_piece_is_found_whole(piece):
    assert found(f"😀 See {piece}, please.") == [piece]


@pytest.mark.parametrize(
    "text",
    [
        "Prices rose 5% in May, and 50%off is 3 % less.",
        "She paid $5 at 10:30 and/or later: yes :D",
        "We know 3 < 4 and 5 > 2, and I <3 you.",
        "He said [sic] that R&D -- all of it -- is `gone.",
    ],
)
def test_prose_has_none(text):
    assert found(text) == []


def test_only_the_frame_of_an_icu_message_is_protected():
    text = "{n, plural, =0 {No cats} other {# cats for {name}}}"
    assert found(text) == ["{n, plural, =0 {", "} other {", "#", "{name}", "}}"]


def test_terms_are_whole_words_and_the_longest_wins():
    terms = Glossary.keeping(["cat", "cat flap", "猫"])
    assert found("Cat, cats, a cat flap, 小猫咪 {cat}", terms) == ["Cat", "cat flap", "猫", "{cat}"]


@pytest.mark.parametrize(
    ("source", "other", "fault"),
    [
        ("{a} met {b}", "{b} traf {a}", ""),
        ("Up 5 percent", "%5 arttı", ""),
        ("Hi %(name)s", "Hola %(Nombre)s", "loses or alters “%(name)s”"),
        ("Hi {n}", "Hola {n} {n}", "adds “{n}”"),
        ("The :attribute is bad", "El :attribute :attribute es malo", "repeats “:attribute”"),
        ("Hi $name", "Hola $name$name", "repeats “$name”"),
        ("See www.a.org", "Ver www.a.org o www.a.org", "repeats “www.a.org”"),
        ("Wait 5&nbsp;min!", "Attendez 5&nbsp;min&nbsp;!", ""),
        ("Hi", "Hola <unk>", "adds “<unk>”"),
        ("%d percent", "%d %", "changes the number of “%” signs"),
        ("See www.a.org", "Ver www.A.org", "loses or alters “www.a.org”"),
        ("%s has %d", "%d hat %s", "order"),
        ("<b>Hi</b>", "</b>Hola<b>", "order"),
    ],
)
def test_what_breaks_a_piece(source, other, fault):
    said = broken_piece(source, other)
    assert fault in said if fault else not said


@settings(derandomize=True, max_examples=300, deadline=None)
@given(sentences, sentences, st.data())
def test_a_paraphrase_that_passes_has_every_piece(parts, typed, data):
    text = " ".join(parts)
    start = data.draw(st.integers(0, len(text) - 1))
    for span in fit_spans(text, [Range(start, data.draw(st.integers(start + 1, len(text))))]):
        before, words, after = text[: span.start], text[span.start : span.end], text[span.end :]
        assert found(before) + found(words) + found(after) == found(text)
        assert not broken_piece(text, f"{before} new {words} {after}")
        new = f"{before} {' '.join(typed)} {after}"
        if not broken_piece(text, new):
            assert all(new.count(piece) >= count for piece, count in Counter(found(text)).items())


def test_no_span_is_protected_text_alone():
    text = "Hi {name}, see <b>this</b>"
    assert fit_spans(text, [Range(3, 10), Range(16, 22)]) == [Range(15, 22)]
