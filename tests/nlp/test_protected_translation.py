import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings

from errpara.campaigns.translation_cache import CachedTranslator
from errpara.engines.faults import find_fault
from errpara.nlp.protected_translation import translate_protected
from evaluation.text.protected import Glossary
from tests.evaluation.text.test_protected import found, sentences
from tests.parts import need
from tests.standins import hosted
from tests.toy import foreign

serve = hosted.serve


def translate(text, engine=foreign, **options):
    return translate_protected([text], lambda texts: list(map(engine, texts)), **options)[0]


def careful(text):
    """It copies what it takes for a name, as real engines do."""
    return re.sub(r"\b[A-Za-z]+\b", lambda word: word[0].upper(), text)


def test_text_with_no_piece_reaches_the_engine_as_it_is():
    texts = ["  Two  spaces, 5% and X1. ", "A cat."]
    assert translate_protected(texts, lambda sent: [repr(sent)] * 2) == [repr(texts)] * 2


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("Hi %(name)s, X1 is here.", "HI %(name)s, X1 IS HERE."),
        ('Read <a href="/t">the terms</a>.', 'READ <a href="/t">THE TERMS</a>.'),
        ("<p>It is %dpx wide</p>", "<p>IT IS %dPX WIDE</p>"),
        ("{n, plural, one {# cat} other {# cats}}", "{n, plural, one {# CAT} other {# CATS}}"),
        ("%s", "%s"),
        ("{0,choice,0#no cat|1<{0} cats} left", "{0,choice,0#NO CAT|1<{0} CATS} LEFT"),
        ("[tip]A cat.\n\nA dog.[/tip] [sic]", "[tip]A CAT.\n\nA DOG.[/tip] [SIC]"),
        ("Run:\n```\nmake it\n\nnow\n```\nDone.", "RUN:\n```\nmake it\n\nnow\n```\nDONE."),
        ("A **big** [red car][car].", "A **BIG** [RED CAR][car]."),
    ],
)
def test_pieces_come_back_in_place(text, translation):
    assert translate(text, careful) == translation


@pytest.mark.parametrize(
    ("text", "words", "translation"),
    [
        ("E&xit", {"Exit": "Salir"}, "&Salir"),
        ("New pict_ure", {"New picture": "Un cuadro"}, "_Un cuadro"),
        ("Pri&nt %s", {"Print X1": "X1 drucken"}, "%s drucke&n"),
        ("&Tools\tF2", {"Tools": "Outils", "F2": "Touche F2"}, "Ou&tils\tTouche F2"),
        ("Cut && ~Join", {"Cut X1 Join": "Corta X1 junta"}, "Corta && ~junta"),
        ("Save &as...", {"Save as...": "另存为..."}, "另存为(&A)..."),
        ("打开(_O)", {"打开": "Open"}, "_Open"),
    ],
)
def test_a_marked_word_is_translated_and_keeps_one_marker(text, words, translation):
    assert translate(text, words.__getitem__) == translation


def test_a_term_gets_its_translation_or_stays():
    glossary = Glossary({"file": "archivo", "Acme": "Acme"})
    assert translate("File the Acme file", careful, glossary=glossary) == "Archivo THE Acme archivo"


def test_a_count_agrees_with_its_noun():
    def engine(text):
        return text.replace("1 day", "1 Tag") if text == "1 day" else re.sub("days?", "Tage", text)

    assert [translate(text, engine) for text in ("%d day", "%d days")] == ["%d Tag", "%d Tage"]


def test_what_the_engine_always_loses_is_flagged():
    text = "Hello {name}."
    assert "loses “{name}”" in find_fault(text, translate(text, lambda _: "Hola."))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(sentences)
def test_no_engine_delivers_a_broken_piece(parts):
    text = " ".join(parts)
    for engine in (careful, foreign, lambda sent: " ".join(sent.split()[::-1][:4])):
        if not find_fault(text, output := translate(text, engine)):
            assert Counter(found(output)) == Counter(found(text))
        else:
            assert engine is not careful or "loops" in find_fault(text, output)


@hosted.every_engine
def test_a_hosted_engine_keeps_them_by_its_own_means_in_one_request(db, serve, name):
    server = serve(name)
    [output] = CachedTranslator.load(name, "en", "eo").translate(["Hi <b>{name}</b>, it's R & D"])
    assert output == "Hi-o <b>{name}</b>, it-o's-o R-o & D-o"
    [(sent, _)] = server.billed
    assert "name" not in sent


def test_apertium(db):
    need(list(Path("/usr/share/apertium/modes").glob("eng-spa.mode")), "Apertium")
    texts = ["Hello %(name)s, the {{ limit }} is high.", 'See <a href="/terms">the red house</a>.']
    outputs = CachedTranslator.load("apertium", "en", "es").translate(texts)
    assert list(map(found, outputs)) == list(map(found, texts))
    assert outputs[0].startswith("Hola")
    assert '<a href="/terms">la casa roja</a>' in outputs[1]


def test_a_placeholder_stays_the_owner(db):
    need(list(Path("/usr/share/apertium/modes").glob("eng-spa.mode")), "Apertium")
    engine = CachedTranslator.load("apertium", "en", "es")
    assert engine.translate(["{name}'s house is big."]) == ["La casa de {name} es grande."]


def test_a_tag_stays_on_its_words(db):
    need(list(Path("/usr/share/apertium/modes").glob("eng-spa.mode")), "Apertium")
    texts = ["The <b>red</b> house is big.", "See [the guide](docs/user-guide) now."]
    bold, link = CachedTranslator.load("apertium", "en", "es").translate(texts)
    assert re.search(r"<b>roj.</b>", bold, re.IGNORECASE)
    assert "[la guía](docs/user-guide)" in link.lower()


def test_an_apostrophe_never_quotes_a_placeholder():
    def engine(texts):
        return [text.replace("It's ", "C'est l'") for text in texts]

    made = translate_protected(["It''s {name}", "It's {name}"], engine)
    assert made == ["C''est l''{name}", "C'est l’{name}"]
