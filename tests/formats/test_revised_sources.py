"""A file takes other source texts, and changes in nothing else."""

from io import BytesIO

import openpyxl
import pytest

from errpara.formats.corpora import format_of
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.revised_sources import write_source
from errpara.formats.corpora.spacing import one_line

TMX = (
    "<?xml version='1.0' encoding='%s'?>\r\n<tmx><body><tu tuid='é'><!-- c -->"
    "<tuv xml:lang='en'><seg>%s</seg></tuv>\r\n"
    "<tuv xml:lang='de'><seg>X</seg></tuv></tu></body></tmx>"
)
XLIFF = (
    "<xliff version='1.2'><file source-language='en'><body>\n"
    "<trans-unit id='1'>%s<target>X</target></trans-unit></body></file></xliff>"
)
XLIFF2 = "<xliff version='2.0' srcLang='en'><file id='f'><unit id='1'>%s</unit></file></xliff>"
SEGMENT = "<segment><source>A grim day.</source></segment>"


def revised(name, data, change=lambda text: text.replace("grim", "very bad"), encoding=""):
    document = Document(name, BytesIO(data), encoding, source_language="en", target_language="de")

    def lookup(segment):
        return change(one_line(segment.text)) if "grim" in segment.text else None

    return write_source(document, format_of(name), lookup), len(document.suggested)


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.txt", "  A grim day.\r\n\r\nCafé", "cp1252"),
        ("a.txt", "\ufeffA grim day.\n", "utf-16-le"),
        ("a.csv", 'id,text,x\n"1","A grim,\nlong day.", 2\n\n2,@ann so grim\n', "utf-8"),
        ("a.csv", "id,text,references\n1,'=grim,\n", "utf-8"),
        ("a.tsv", "id\ttext\r\n1\tA grim é\r\n2\tB", "cp1252"),
        (
            "a.jsonl",
            '\ufeff{"n":1.10, "text" : " A grim\\n\\tday "}\r\n{"text":"\\u00e9"}',
            "utf-8",
        ),
        ("a.json", '[\n {"translation": {"en": "A grim day", "de": "X"}}\n]', "utf-8"),
        ("a.tmx", TMX % ("ISO-8859-1", "A grim <ph x='1'>{0}</ph> day"), "latin-1"),
        ("a.xlf", XLIFF % '<source>A <g id="1">grim</g> <x id="2"/>&amp;</source>', "utf-8"),
        ("a.xlf", XLIFF2 % SEGMENT, "utf-8"),
    ],
)
def test_only_the_words_change(name, text, encoding):
    written, kept = revised(name, text.encode(encoding), encoding=encoding)
    expected = text.replace("grim", "very bad").replace("<ph x='1'>", '<ph x="1">')
    assert (written.decode(encoding), kept) == (expected, 0)
    assert revised(name, text.encode(encoding), lambda _: None)[0] == text.encode(encoding)


@pytest.mark.parametrize(
    ("name", "text", "new"),
    [
        ("a.csv", 'text\n"So grim.\nGo on."\n', "So bad, but go on."),
        ("a.csv", "text\nSo grim\n", "=HYPERLINK(1)"),
        ("a.txt", "So grim, %s.\n", "So bad."),
        ("a.xlf", XLIFF2 % (SEGMENT + SEGMENT.replace("grim", "good")), "A bad day."),
        ("a.xlf", XLIFF % "<source>A <mrk mtype='term'>grim</mrk> day</source>", "A bad day"),
        ("a.xlf", XLIFF % "<source>A <g id='1'>grim</g></source>", "A </g1>bad<g1>"),
    ],
)
def test_what_cannot_be_put_back_safely_keeps_its_text(name, text, new):
    assert revised(name, text.encode(), lambda _: new) == (text.encode(), 1)


def test_a_letter_that_the_encoding_lacks_makes_it_unicode():
    written, _ = revised("a.txt", "grim é\n".encode("cp1252"), lambda _: "ř é", "cp1252")
    assert written == "ř é\n".encode("utf-8-sig")


def test_a_workbook_keeps_its_other_cells():
    book = openpyxl.Workbook()
    for row in (["id", "text", "sum"], [1, "A grim day.", "=A2+1"], [2, "Fine."]):
        book.active.append(row)
    book.save(saved := BytesIO())
    sheet = openpyxl.load_workbook(BytesIO(revised("a.xlsx", saved.getvalue())[0])).active
    assert list(sheet.values)[1:] == [(1, "A very bad day.", "=A2+1"), (2, "Fine.", None)]
