"""Words stay in their own line or cell, whatever the engine does with their order."""

import json
from io import BytesIO

from hypothesis import given, settings
from hypothesis import strategies as st

from errpara.engines.base import Untranslated
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.spacing import as_stored
from errpara.formats.corpora.written_back import write_back
from errpara.nlp.protected_translation import first_parts, translate_protected
from evaluation.text.parts import find_breaks, unwrapped_parts

WORDS = st.lists(st.sampled_from(["red", "fox", "über", "日本", "ran"]), max_size=3, unique=True)
PARTS = WORDS.map(lambda words: " ".join(["Ann", *words, "Bo"]))
SEPARATORS = st.sampled_from(
    ["\n", "\n\n", "\t", "\t\t", "\r\n", " \n  ", "\n\t", "\r\n\r\n", "\r"]
)
seeded = settings(derandomize=True, max_examples=100, deadline=None)


def backwards(text):
    return " ".join(reversed(text.split()))


def translate(*texts, engine=backwards):
    return translate_protected(texts, lambda sent: list(map(engine, sent)))


@seeded
@given(st.lists(st.tuples(PARTS, SEPARATORS), min_size=1, max_size=6))
def test_a_file_gets_its_separators_back_between_the_translations_of_their_parts(pairs):
    row = json.dumps({"text": "".join(part + after for part, after in pairs)})
    document = Document("a.jsonl", BytesIO(row.encode()), source_language="en")
    written = write_back(document, "jsonl", lambda each: translate(as_stored(each.text))[0])
    assert json.loads(written)["translation"] == "".join(backwards(p) + after for p, after in pairs)


@seeded
@given(st.text("aB.,-1 \n\t\r\u00a0", min_size=1, max_size=40).map(str.strip))
def test_any_text_keeps_its_separators_in_order(text):
    (made,) = translate(text, engine=str.upper)
    separators = [text[a:b] for a, b, is_hard in find_breaks(text) if is_hard]
    parts = map(str.upper, unwrapped_parts(text))
    assert made == "".join(map("".join, zip(parts, [*separators, ""], strict=True)))


def test_a_wrapped_sentence_is_sent_whole_and_a_rule_not_at_all():
    text = "News\n----\nShe sold her old\nbicycle today."
    assert translate(text) == ["News\n----\ntoday. bicycle old her sold She"]
    assert first_parts("She sold %s old\nbicycles.\nBuy one", ()) == [
        "She sold X1 old bicycles.",
        "Buy one",
    ]


def test_the_branch_of_a_plural_has_parts_too():
    text = "{n, plural,\n one {Last seat\nBook now}\n other {Many seats}}"
    assert translate(text) == ["{n, plural,\n one {seat Last\nnow Book}\n other {seats Many}}"]


def test_an_engine_adds_no_line_and_loses_none():
    assert translate("A b\nC d", engine=lambda text: text.replace(" ", "\n")) == ["A b\nC d"]
    (failed,) = translate("Kept\nLost", engine=lambda text: text * (text == "Kept"))
    assert isinstance(failed, Untranslated)
