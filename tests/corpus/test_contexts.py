import json

import pytest

from errpara.corpus.contexts import MAX_NEIGHBOUR_CHARACTERS, contexts
from errpara.corpus.models import MAX_CONTEXT_CHARACTERS
from errpara.corpus.reader import read_rows
from errpara.corpus.storage import import_corpus
from errpara.exports.tables import corpus_lines
from hits.kinds import Context
from tests.corpus.files import read

PO = """# The header's own comment
msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\\n"

# Keep it short
#. A button
#. src/menu.c:12 src/bar.c:7
#: src/menu.c:12
#, c-format
#| msgid "Opens"
msgctxt "verb"
msgid "Open"
msgstr ""

#: src/menu.c:13
msgid "Close"
msgstr ""

#. At 10:30
msgid "%d file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""
"""
XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en" original="app"><header><note>Of the file</note></header><body>
<trans-unit id="1"><source>Open</source>
  <context-group purpose="location"><context context-type="sourcefile">menu.ts</context>
    <context context-type="linenumber">12</context></context-group>
  <context-group><context context-type="x-gettext-msgctxt">verb</context>
    <context context-type="x-gettext-previous-msgid">Opens</context></context-group>
  <note from="description">A button</note><note annotates="target">Zu lang</note>
  <alt-trans><target>Auf</target><note>A match</note></alt-trans></trans-unit>
<trans-unit id="2"><source>Close</source><note/></trans-unit></body></file></xliff>"""
XLIFF_2 = """<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en">
<file id="app"><unit id="1"><notes><note category="location">menu.ts:12,14</note>
  <note category="meaning">verb</note><note>A button</note></notes>
  <segment><source>Open</source></segment></unit>
<unit id="2"><segment><source>Close</source></segment></unit></file></xliff>"""
TMX = """<tmx version="1.4"><body><tu><note>verb</note><prop type="x-Context">12, 34</prop>
  <tuv xml:lang="en"><note>A button</note><seg>Open</seg></tuv>
  <tuv xml:lang="de"><note>Zu lang</note><seg>Öffnen</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Close</seg></tuv></tu></body></tmx>"""
CSV = "text,Context,Notes,note_id,description_de,email\nOpen,verb,A button,7,Knopf,a@b.c\nClose\n"
JSONL = """{"text": "Open", "context": "verb", "comments": ["A button", "verb"], "note": 3}
{"text": "Close", "context": {"user": "ann"}, "description": null, "note": true}"""


def notes(name, data, **options):
    return [each.context for each in read(name, data, **options).sentences]


def stored(name, data):
    reading = read(name, data)
    corpus = import_corpus(
        name=name.replace(".", "-"),
        sentences=reading.sentences,
        source_language="en",
        reading=reading,
    )
    return list(corpus.sentences.all())


def test_a_catalogue_keeps_context_and_comments_but_no_places_in_code():
    assert notes("a.po", PO) == ["verb\nA button\nKeep it short", "", "At 10:30", "At 10:30"]


@pytest.mark.parametrize(
    ("name", "data"),
    [("1.xlf", XLIFF_1), ("2.xlf", XLIFF_2), ("a.tmx", TMX), ("a.csv", CSV), ("a.jsonl", JSONL)],
)
def test_only_what_is_said_of_the_source_is_kept(name, data):
    assert notes(name, data) == ["verb\nA button", ""]


def test_the_columns_are_told_and_can_be_chosen():
    assert "workers see as context: 'Context', 'Notes'." in read("a.csv", CSV).notes[0]
    assert notes("a.csv", CSV, columns={"context": []}) == ["", ""]
    assert notes("a.csv", CSV, columns={"context": ["note_id"]}) == ["7", ""]
    assert notes("a.csv", "id,comment\n1,so good\n", columns={"text": ["comment"]}) == [""]


def test_a_first_line_that_says_note_is_no_header():
    reading = read("a.csv", "Note\nOpen it\n", columns={"text": ["1"]})
    assert [each.text for each in reading.sentences] == ["Note", "Open it"]


def test_no_comment_refuses_a_file():
    [note] = notes("a.jsonl", json.dumps({"text": "Open", "note": "a\0\ud800 \t b " * 50_000}))
    assert note.startswith("a b a b")
    assert note.endswith("…")
    assert len(note) == MAX_CONTEXT_CHARACTERS


def test_a_list_of_sentences_may_have_context():
    assert read_rows([{"text": "Open", "context": "verb"}])[0].context == "verb"


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_an_export_imports_back(db, extension):
    sentences = stored("a.po", PO)
    exported = "".join(corpus_lines(sentences[0].corpus, extension))
    assert notes(f"a.{extension}", exported) == [each.context for each in sentences]


def test_a_sentence_has_its_note_or_its_neighbours(db, django_assert_num_queries):
    stored("before.txt", "Of another corpus.\n")
    sentences = stored("a.csv", "doc,text,note\na,One.,\na,Two.,A title\na,Three.,\nb,Four.,\n")
    stored("after.csv", "doc,text\nb,Of another corpus.\n")
    with django_assert_num_queries(1):
        found = contexts(sentences[::-1])
    assert found[::-1] == [
        Context(after="Two."),
        Context(note="A title"),
        Context(before="Two."),
        Context(),
    ]


def test_long_neighbours_are_cut_at_their_far_ends(db):
    long = "a" * MAX_NEIGHBOUR_CHARACTERS
    middle = stored("a.txt", f"Far {long}\nOne.\n{long} far\n")[1]
    assert contexts([middle]) == [Context(before=f"…{long}", after=f"{long}…")]


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.po", PO), ("a.xlf", XLIFF_1), ("a.csv", "key,text\nmenu.open,Open\nmenu.close,Close\n")],
)
def test_messages_have_no_neighbours(db, name, data):
    assert contexts(stored(name, data)[1:2]) == [Context()]
