import pytest

from evaluation.errors import UserError
from tests.corpus.files import read, rows

SOURCE = """<srcset srclang="any"><DOC docid=a><seg id=1>R&D <3 &amp; x?a&copy=1</seg></DOC>
<doc docid="b"><p><seg id="1"> Two </seg></p></doc></srcset>"""
REFERENCES = """<refset trglang="de">
<doc sysid="A" docid="b"><seg id="1">Zwei</seg></doc>
<doc sysid="A" docid="a"><seg id="1">F</seg></doc>
<doc sysid="B" docid="b"><seg id="1">2</seg></doc></refset>"""
TMX = """<?xml version="1.0" encoding="{encoding}"?><!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><body>
<tu tuid="u">
<tuv xml:lang="EN-us"><seg>Hi <bpt>&lt;b></bpt>you<ept>&lt;/b></ept>, <ph>%s</ph></seg></tuv>
<tuv xml:lang="es-419"><seg>Hola</seg></tuv><tuv lang="pl"><seg>Cześć</seg></tuv></tu>
<tu><tuv xml:lang="pl"><seg>Sam</seg></tuv></tu></body></tmx>"""
PO = r"""msgid ""
msgstr ""
"Language: pl_PL\n"
"Content-Type: text/plain; charset={encoding}\n"
"Plural-Forms: nplurals=3; plural=n==1 ? 0 : n<5 ? 1 : 2;\n"

msgctxt "menu"
msgid "Say \"hi\"\n"
"now"
msgstr "Cześć"

#, fuzzy
msgid "Close"
msgstr "Blisko"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d plik"
msgstr[1] "%d pliki"
msgstr[2] "%d plików"

#~ msgid "Old"
#~ msgstr "Stary"
"""


def test_sgml_files_are_joined_by_document_and_id():
    reading = read("a.sgm", SOURCE, ("b.sgm", REFERENCES))
    assert rows(reading) == [
        ("a:1", "R&D <3 & x?a&copy=1", ["F", ""]),
        ("b:1", "Two", ["Zwei", "2"]),
    ]
    assert (reading.target_language, reading.sentences[1].document) == ("de", "b")
    assert rows(read("b.sgm", REFERENCES, source_language="de"))[0] == ("b:1", "Zwei", [])


def test_wmt_xml_keeps_references_and_a_system():
    data = """<dataset><collection><doc id="d"><src lang="en"><p><seg id="1">One</seg></p></src>
    <ref lang="de" translator="A"><seg id="1">Eins</seg></ref>
    <ref lang="fr" translator="A"><seg id="1">Un</seg></ref>
    <hyp lang="de" system="S"><seg id="1">Ein</seg></hyp></doc></collection></dataset>"""
    reading = read("a.xml", data, target_language="de")
    assert rows(reading) == [("d:1", "One", ["Eins"])]
    assert reading.sentences[0].supplied_translation == "Ein"


def test_tmx_gives_the_languages_asked_for():
    reading = read("a.tmx", TMX.format(encoding="UTF-8"), target_language="es")
    assert rows(reading) == [("u", "Hi <b>you</b>, %s", ["Hola"])]
    assert reading.notes == ["a.tmx: units with no text in en-US, left out: 1."]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-2"])
@pytest.mark.parametrize(("name", "data"), [("a.tmx", TMX), ("a.po", PO)], ids=["tmx", "po"])
def test_a_declared_encoding_is_followed(name, data, encoding):
    reading = read(name, data.format(encoding=encoding).encode(encoding), target_language="pl")
    assert reading.sentences[0].references == ["Cześć"]


def test_po():
    reading = read("a.po", PO.format(encoding="UTF-8").replace("\n", "\r\n", 9))
    assert rows(reading) == [
        ("1", 'Say "hi"\nnow', ["Cześć"]),
        ("2", "Close", []),
        ("3", "%d file", ["%d plik"]),
        ("4", "%d files", ["%d plików"]),
    ]
    assert (reading.target_language, reading.sentences[0].document) == ("pl-PL", "menu")


def test_xliff_1():
    data = """<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2">
    <file original="f" source-language="en" target-language="de"><body>
    <trans-unit id="a"><source><g>Hi</g> <x equiv-text="{n}"/></source><target>Hallo</target>
    </trans-unit>
    <trans-unit id="b"><source>New</source><target state="new">New</target></trans-unit>
    <trans-unit id="c"><source>Alt</source><alt-trans><target>X</target></alt-trans></trans-unit>
    <group translate="no"><trans-unit id="d"><source>Logo</source></trans-unit></group>
    </body></file></xliff>"""
    assert rows(read("a.xlf", data)) == [
        ("a", "<g1>Hi</g1> {n}", ["Hallo"]),
        ("b", "New", []),
        ("c", "Alt", []),
    ]


def test_xliff_2():
    data = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de">
    <file id="f"><unit id="u"><segment><source><pc id="1">One</pc></source><target>Eins</target>
    </segment><ignorable><source> </source></ignorable>
    <segment state="initial"><source>Two</source><target>Two</target></segment>
    </unit></file></xliff>"""
    assert rows(read("a.xliff", data)) == [("u:1", "<g1>One</g1>", ["Eins"]), ("u:2", "Two", [])]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.tmx", TMX.format(encoding="UTF-8"), "several target languages.* es-419, pl"),
        ("a.tmx", '<!DOCTYPE tmx [<!ENTITY a "b">]><tmx>&a;</tmx>', "never expanded"),
        ("a.xlf", '<!DOCTYPE x [<!ENTITY a SYSTEM "a.txt">]><xliff>&a;</xliff>', "never expanded"),
        ("a.xml", "<dataset>\n<doc>", "not well-formed.*line 2"),
        ("a.xlf", "<tmx/>", "format as tmx"),
        ("a.sgm", "<doc>\n<seg id=1>a\n<seg id=2>b</seg>", "line 2, has no </seg>"),
        ("a.sgm", "<doc docid=a><seg id=1>a</seg><seg id=1>b</seg>", "a:1 twice"),
        ("a.po", 'msgid "a"\nmsgstr "b"\n\nwords\n', "not a PO file.*line 4"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_names_the_fault(name, data, message):
    with pytest.raises(UserError, match=message):
        read(name, data)


def test_references_of_another_test_set_are_refused():
    with pytest.raises(UserError, match=r"'c:1', which a\.sgm lacks"):
        read("a.sgm", SOURCE, ("b.sgm", REFERENCES.replace('docid="a"', 'docid="c"')))
