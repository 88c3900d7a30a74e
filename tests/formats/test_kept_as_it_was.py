"""In a file that is written back, only the translations differ. The files are model-written."""

import codecs
import io
from zipfile import ZipFile

import pytest
from lxml import etree
from openpyxl import Workbook, load_workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation

from errpara.formats.corpora.base import Document
from errpara.formats.corpora.written_back import write_back
from tests.corpus.files import upload
from tests.formats.runaway import row, workbook
from tests.formats.test_written_back import filled

SHEET = "xl/worksheets/sheet2.xml"
TEXTS = {
    "a.txt": "\tcafé cat  \n   \n\n  dog",
    "a.csv": '\n"id", "text",es,x\n\n"1", "café cat",,"a ""b"""\n2,dog,perro,\n',
    "a.tsv": "text\tmt\tx\n café cat \told\t 1 \n\n",
    "a.jsonl": '{"text":"café cat","n":NaN,"u":"\\u00e9"}\n\n  { "text" : "dog", "n": 1.10 }',
    "a.json": '[\n\t{\n\t\t"text": "café cat"\n\t},\n\n\t{\n\t\t"text": "dog"\n\t}\n]',
    "a.po": (
        '\nmsgid ""\nmsgstr ""\n"Language: es\\n"\n"Plural-Forms: nplurals=2; plural=n != 1;\\n"\n'
        '"Content-Type: text/plain; charset={encoding}\\n"\n\n\n'
        '#: a.c:1\n#. Later\nmsgid   "dog"\nmsgstr  "perro"\n'
        'msgid   "café "\n        "cat"\nmsgstr  ""\n\n\n#. Why\n#~ msgid "a"\n#~ msgstr "b"'
    ),
    "a.xlf": (
        "<?xml version='1.0' encoding='{encoding}'?>\n<!-- <a> -->\n<xliff\n\tversion='1.2'>\n"
        "\t<file source-language='en' target-language='es'><header></header><x /><body>\n"
        '\t\t<trans-unit id="1">\n\t\t\t<source>café cat &quot;&#49;&apos;</source>\n'
        "\t\t\t<note a='>'><![CDATA[<b>\n]]></note>\n\t\t</trans-unit>\n\n"
        "\t</body></file>\n</xliff >"
    ),
    "a.tmx": (
        '<?xml version="1.0" encoding="{encoding}"?>\n<!DOCTYPE tmx SYSTEM "tmx14.dtd">\n'
        '<tmx>\n <body>\n  <tu>\n   <tuv xml:lang="en"><seg>café cat</seg></tuv>\n  </tu>\n'
        " </body>\n</tmx>\n\n"
    ),
}


def saved(name, encoding="UTF-8", mark=b"", newline="\n"):
    text = TEXTS[name].replace("{encoding}", encoding.removesuffix("-BE"))
    return mark + text.replace("\n", newline).encode(encoding)


def is_within(old, new):
    rest = iter(new)
    return all(character in rest for character in old)


@pytest.mark.parametrize("name", sorted(TEXTS.keys() - {"a.txt"}))
def test_with_nothing_to_write_every_byte_stays(name):
    data = saved(name, newline="\r\n")
    assert filled(name, data, lambda *_: None) == data


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("UTF-8", codecs.BOM_UTF8), ("UTF-16-BE", codecs.BOM_UTF16_BE)],
)
def test_the_encoding_and_the_line_endings_stay(name, encoding, mark):
    plain = filled(name, saved(name)).decode()
    expected = plain.replace("UTF-8", encoding.removesuffix("-BE")).replace("\n", "\r\n")
    written = filled(name, saved(name, encoding, mark, "\r\n"), named_encoding=encoding)
    if name == "a.po":  # its header knows no UTF-16
        expected = plain.replace("\n", "\r\n")
    if ".json" in name:
        mark, encoding = b"", "UTF-8"
    assert written == mark + expected.encode(encoding)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json", "a.xlf", "a.tmx"])
def test_filling_a_gap_only_adds(name):
    written = filled(name, saved(name)).decode()
    assert "café CAT" in written
    assert is_within(saved(name).decode(), written)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("a.txt", ["\tcafé CAT  \n   \n\n  DOG"]),
        ("a.csv", ['\n"1", "café cat",café CAT,"a ""b""",True']),
        ("a.tsv", ["\n café cat \tcafé CAT\t 1 "]),
        ("a.jsonl", ['"\\u00e9","translation":"café CAT"', '1.10, "translation": "DOG"']),
        ("a.json", ['"text": "dog",\n\t\t"translation": "DOG"']),
        (
            "a.po",
            [
                '\n\n\n#: a.c:1\n#. Later\nmsgid   "dog"\nmsgstr  "perro"\n#',
                'msgid   "café "\n        "cat"\nmsgstr "café CAT"\n\n\n#. Why\n#~ msgid "a"',
            ],
        ),
        ("a.xlf", ["&apos;</source>\n\t\t\t<target", "</context-group>\n\t\t\t<note a='>'>"]),
    ],
)
def test_a_translation_is_laid_out_as_its_neighbours_are(name, parts):
    written = filled(name, saved(name)).decode()
    assert [part for part in parts if part not in written] == []


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("translation", ["gato", "кот", None])
def test_a_legacy_encoding_always_becomes_utf_8(name, translation):
    data = saved(name, "windows-1252")
    written = filled(name, data, lambda *_: translation, named_encoding="windows-1252")
    mark = codecs.BOM_UTF8 * (name in ("a.csv", "a.tsv"))
    assert written == mark + filled(name, saved(name), lambda *_: translation)


def parts(data):
    with ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist()}


@pytest.fixture
def rich_workbook():
    book = Workbook()
    book.active.append([3, 4])
    sheet = book.create_sheet("Texts & more")
    for cells in [("text", "mt", "n"), ("a cat", None, "=1+1"), ("a dog", "old", 2), ("a hen",)]:
        sheet.append(cells)
    sheet["B3"].font, sheet["A2"].comment = Font(bold=True), Comment("Short", "Ana")
    sheet.merge_cells("A4:B4")
    sheet.add_data_validation(DataValidation("whole", "1", "9", sqref="C2:C9"))
    (chart := BarChart()).add_data(Reference(sheet, range_string="'Texts & more'!C2:C3"))
    sheet.add_chart(chart)
    book.save(file := io.BytesIO())
    members = parts(file.getvalue()) | {"xl/media/logo.xml": b"<picture/>"}
    members[SHEET] = members[SHEET].replace(b"<v></v>", b"<v>2</v>").replace(b"<v/>", b"<v>2</v>")
    with ZipFile(file := io.BytesIO(), "w") as package:
        for name, content in members.items():
            package.writestr(name, content)
    return file.getvalue()


def test_only_the_filled_cells_of_a_workbook_differ(rich_workbook):
    def without_new_cells(xml):
        sheet = etree.fromstring(xml)
        for element in sheet.xpath("//*[@r='B2' or @r='B3' or local-name()='dimension']"):
            element.getparent().remove(element)
        for cell in [each for each in sheet.iter("{*}c") if each.get("r") > "D"]:
            cell.getparent().remove(cell)
        return etree.tostring(sheet, method="c14n")

    before, after = parts(rich_workbook), parts(written := filled("a.xlsx", rich_workbook))
    assert without_new_cells(after.pop(SHEET)) == without_new_cells(before.pop(SHEET))
    assert after == before
    sheet = load_workbook(io.BytesIO(written), data_only=True)["Texts & more"]
    assert [each[1:3] for each in sheet.values] == [
        ("mt", "n"),
        ("A CAT", 2),
        ("A DOG", 2),
        (None, None),
    ]
    assert sheet["B3"].font.bold


def test_a_change_that_a_merged_cell_cannot_take_is_suggested_beside_it(rich_workbook):
    document = Document(*upload("a.xlsx", rich_workbook), source_language="en")
    written = write_back(document, "xlsx", lambda segment: segment.text.upper())
    *_, last = load_workbook(io.BytesIO(written))["Texts & more"].values
    assert last == ("a hen", None, None, "errpara suggests: A HEN")
    assert [each.text for each in document.suggested] == ["a hen"]


def test_cells_need_no_addresses_and_an_array_formula_keeps_its_range():
    bare = '<row><c t="inlineStr"><is><t>a cat</t></is></c></row>'
    spilling = row(3, "a dog") + row(4, "a hen", '<c r="B4"><f t="array" ref="B4:B5">C1:C2</f></c>')
    written = filled("a.xlsx", workbook(bare + spilling + row(5, "a fox")))
    sheet = load_workbook(io.BytesIO(written), data_only=True).active
    assert [cell.value for cell in sheet["B"]] == ["translation", "A CAT", "A DOG", None, None]
