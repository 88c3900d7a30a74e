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
    *["$t(a.b)", '$t(a, {"n": {{n}} })', "%2$#@cats@", "%n", "%Ln", "%L1", "$CITY$", "{ -app }"],
    *['{ DATE($d, month: "long") }', "<!-- a > b -->", "<script>a < b</script>", "[my_cart]"],
    *['<xliff:g id="a">Big %1$s</xliff:g>', "<i translate=no>A <i>b</i> c</i>", "<size=+2>"],
    *['<p class="x notranslate">A b</p>', '[map zoom="a]b" wide]', '{{< fig src="a" >}}', "[^1]"],
    *["{\\an2}", "<v Old Tom>", "<c.red>", "<01:02.500>", ":c:func:`a b`", "`Home page`_", "&&"],
    *["[img]a/b c[/img]", "[Home page][]", "```py\nx = `a`\n\nprint it\n```", "<#0f0>"],
    *["%1$,d", "%2$tY", "%_d", "{'@'}", "Ctrl+Shift+End", "++alt+tab++", ":red-car:", "*.log"],
    *["$a = b + c$", "/a/b?tab=old#top", "C:\\Old Cars\\red"],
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
        "[laughs] AT&T held a Q&A [see table where n=5], as a < b [1][2] in m[j][k].",
        "It is 2*3*4 or 5 * 6 * 7, f**k and s**t, ~5 km ~~ fine.",
        "A title\n~~~\nIts words\n\nAnother\n~~~",
    ],
)
def test_prose_has_none(text):
    assert found(text) == []


def test_some_values_are_code_only_as_a_whole_text():
    dates = ["MMM d, yyyy", "h:mm a", "EEEE 'at' HH:mm", "Do MMMM [at] h A", "M/d/y"]
    for value in [*dates, "/about", "img/red-car.avif", "#fade00", "en-GB"]:
        assert found(value) == [value]
    for text in [
        "I am",
        "a",
        "Do",
        "Mmm, a day",
        "Use DD.MM.YYYY",
        "yes/no",
        "/ month",
        "Год YYYY",
    ]:
        assert found(text) == []
    assert found("For *.c and *.h") == ["*.c", "*.h"]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        *[("[tip]", "[/tip]"), ("[B]", "[/B]"), ("[shake rate=5]", "[/shake]"), ("{i}", "{/i}")],
        *[("[", "][an id]"), ("![", '](a_(b).png "A title")'), ("[", "](<a b>)")],
        *[("*", "*"), ("**", "**"), ("***", "***"), ("_", "_"), ("__", "__"), ("~~", "~~")],
        *[(":ref:`", " <an id>`"), ("`", " <https://a.org>`__"), (":guilabel:`", "`")],
    ],
)
def test_the_words_between_two_tags_are_free(opening, closing):
    assert found(f"See {opening}old %s cars{closing}.") == [opening, "%s", closing]


def test_pairs_nest():
    assert found("[![a](b)](c) *d **e** f*") == ["[", "![", "](b)", "](c)", "*", "**", "**", "*"]
    assert found("[url]https://a.org[/url]") == ["[url]", "https://a.org", "[/url]"]


@pytest.mark.parametrize("opening", ["<!--", "<style ", "[a](", '[a="', "(*a", "*a `b` ", "$t("])
def test_a_long_text_of_openings_has_no_tag(opening):
    assert not [each for each in find_pieces(opening * 10_000) if each.kind == "tag"]


def test_a_select_key_may_be_any_word():
    text = "{a.b, select, on-call {Yes} été {No} other {Maybe}}"
    assert found(text) == ["{a.b, select, on-call {", "} été {", "} other {", "}}"]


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
        ("[a]Hi[/a]", "[/a]Hola[a]", "order"),
        ("<xliff:g>%s</xliff:g> of %d", "%d de <xliff:g>%s</xliff:g>", "order"),
        ("Crop the pict_ure", "Cut the _photo", ""),
        ("&Print", "Im&primer&nbsp;!", ""),
        ("*sighs* ok", "Sigh. OK.", ""),
        ("A *big* cat", "A *large cat", "loses or alters “*”"),
        ("&Print", "Print it", "needs one “&”"),
        ("&Print", "&Print &it", "needs one “&”"),
        ("_Limit of max_age", "Limit of max_age", "needs one “_”"),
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


def test_no_span_cuts_a_marked_word():
    assert fit_spans("Tile the win&dows", [Range(5, 12)]) == [Range(5, 17)]
