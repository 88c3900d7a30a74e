import pytest

from errpara.engines.base import EngineError, Untranslated
from errpara.engines.registry import choose_translator, get_translator
from errpara.nlp.paraphrasers import make_paraphraser
from errpara.nlp.paraphrasers.base import fit, select
from errpara.nlp.paraphrasers.pivot import counterpart
from evaluation.text.ranges import Range
from tests.nlp.paraphrasers.places import place


def pivot_with(out, back):
    """A pivot whose engine knows these texts, and fails on any other."""

    def load(engine, source, target):
        table = out if source == "en" else back
        return lambda texts: [table.get(text, Untranslated.because("unknown")) for text in texts]

    return make_paraphraser("pivot:es", language="en", engine="table", load=load)


@pytest.mark.parametrize(
    ("marked", "back", "found"),
    [
        ("We saw [a large dog] today.", "So we saw a big hound today.", "a big hound"),
        ("[Kids] play.", "Small children play.", "Small children"),
        ("They [quit]", "They gave up", "gave up"),
        ("We saw [a dog] today.", "We noticed a hound today.", ""),
        ("We [really] saw it.", "We saw it.", ""),
        ("We [saw] it.", "", ""),
    ],
)
def test_a_counterpart_lies_between_the_neighbours(marked, back, found):
    assert counterpart(place(marked), back) == found


@pytest.mark.parametrize(
    ("marked", "suggestion", "fitted"),
    [
        ("We saw [a dog] today.", " The\nhound. ", "the hound"),
        ("“[Kids] play.”", "children", "Children"),
        ("They [quit!]", "gave up.", "gave up!"),
        ("So [we] left.", "I", "I"),
        ("It is [the plan of Novak].", "Novak’s plan", "Novak’s plan"),
        ("We met [Novak's aide].", "the aide of Novak", "the aide of Novak"),
        ("The [U.N.] met.", "UN", "UN"),
        ("The [UN] met.", "U.N.", "U.N."),
        ("She said: “[We've] won.”", "we have", "We have"),
        ("Ask [the agency].", "NASA", "NASA"),
        ("WE [QUIT] TODAY", "gave up", "GAVE UP"),
    ],
)
def test_a_suggestion_is_made_to_fit(marked, suggestion, fitted):
    assert fit(place(marked), suggestion, may_lower=True) == fitted


def test_the_sentence_and_the_span_alone_each_give_a_paraphrase():
    pivot = pivot_with(
        {"We saw a large car.": "Vimos un coche grande.", "large car": "coche grande"},
        {"Vimos un coche grande.": "We saw a big car.", "coche grande": "Big automobile."},
    )
    places = [place("We saw a [large car]."), place("It [failed].")]
    assert pivot.paraphrase(places) == [["big car", "big automobile"], []]
    assert pivot.paraphrase([]) == []


@pytest.mark.parametrize(
    "back", ["large auto", "#big car", "big car/car", "small car", "Large car."]
)
def test_marks_untranslated_words_new_meanings_and_the_same_words_are_dropped(back):
    pivot = pivot_with({"large car": "auto grande"}, {"auto grande": back})
    assert pivot.paraphrase([place("A [large car] came.")]) == [[]]


def test_apertium_paraphrases_through_spanish():
    try:
        choose_translator("apertium", "en", "es")
    except EngineError as error:
        pytest.skip(f"needs apertium and apertium-eng-spa: {error}")

    def load(engine, source, target):
        return lambda texts: get_translator(engine).translate(texts, source, target)

    pivot = make_paraphraser("pivot:es:apertium", language="en", engine="t5", load=load)
    places = [place("They purchased [a large house]."), place("They saw [a zorblat].")]
    assert pivot.paraphrase(places) == [["a big house"], []]


def test_a_suggestion_keeps_its_no_break_spaces_and_doubles_no_placeholder():
    place = "Please wait a bit, $name", Range(7, 24)
    offered = ["hold on a\xa0bit, $name", "hang on a bit, $name $name"]
    assert select(place, offered, "en", strict=False) == offered[:1]
