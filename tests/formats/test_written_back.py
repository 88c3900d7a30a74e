"""Model-written files, with translations filled in."""

import csv
import io
import json
import re
import shutil
import subprocess
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from openpyxl import Workbook, load_workbook
from translate.storage.pypo import pofile

from errpara.formats.corpora import format_of
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.spacing import one_line
from errpara.formats.corpora.written_back import write_back
from evaluation.errors import UserError
from tests.corpus.files import read, upload
from tests.evaluation.text.test_protected import found
from tests.parts import need


def shout(text, supplied=""):
    return re.sub(r"(?<![%<\\/{])\b[a-z]+\b", lambda word: word[0].upper(), text)


def filled(name, data, lookup=shout, target="es", named_encoding=""):
    document = Document(
        *upload(name, data), named_encoding, source_language="en", target_language=target
    )
    return write_back(
        document,
        format_of(name),
        lambda each: (
            None if each.kept is not None else lookup(one_line(each.text), each.translation)
        ),
    )


def as_table(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("en", "es"), *rows])
    return text.getvalue()


def as_workbook(rows):
    book = Workbook()
    for row in [("en", "es"), *rows]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_po(rows):
    catalogue = pofile()
    for number, (source, target) in enumerate(rows):
        unit = catalogue.addsourceunit(source)
        unit.target = target
        unit.setcontext(str(number))
        unit.addnote("A comment", "developer")
    return bytes(catalogue)


def as_xml(frame, unit, target):
    def write(rows):
        units = (
            unit.format(n, escape(source), done and target.format(escape(done)))
            for n, (source, done) in enumerate(rows)
        )
        return frame.format("\n<!-- note -->".join(units))

    return write


XLIFF_1 = (
    '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:sdl="http://sdl.com">'
    '<file original="f" source-language="en" target-language="es"><body>{}</body></file></xliff>'
)
XLIFF_2 = (
    '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="es">'
    '<file id="f">{}</file></xliff>'
)
WRITERS = {
    "a.csv": as_table,
    "a.tab": lambda rows: as_table(rows, "\t"),
    "a.xlsx": as_workbook,
    "a.jsonl": lambda rows: "".join(json.dumps({"en": a, "es": b}) + "\n" for a, b in rows),
    "a.po": as_po,
    "1.xlf": as_xml(
        XLIFF_1, '<trans-unit id="{}"><source>{}</source>{}</trans-unit>', "<target>{}</target>"
    ),
    "2.xlf": as_xml(
        XLIFF_2,
        '<unit id="{}"><segment state="final"><source>{}</source>{}</segment></unit>',
        "<target>{}</target>",
    ),
    "a.tmx": as_xml(
        "<tmx><body>{}</body></tmx>",
        '<tu tuid="{}"><tuv xml:lang="en"><seg>{}</seg></tuv>{}</tu>',
        '<tuv xml:lang="es"><seg>{}</seg></tuv>',
    ),
}
parts = st.sampled_from(
    ["cat", "Größe", "😀", "%s", "{n}", "<b>", "&", ",", ";", '"so"', "'", "007"]
)
texts = st.lists(parts, max_size=4).map(lambda words: " ".join(["the", *words]))
rows = st.lists(st.tuples(texts, texts | st.just("")), min_size=1, max_size=4)
every_format = pytest.mark.parametrize("name", WRITERS)


def content(name, data):
    data = data.encode() if isinstance(data, str) else data
    if name.endswith("xlsx"):
        return list(load_workbook(io.BytesIO(data)).active.values)
    is_xml = name.endswith(("xlf", "tmx"))
    return etree.tostring(etree.fromstring(data), method="c14n") if is_xml else data


@every_format
@settings(derandomize=True, max_examples=25, deadline=None)
@given(rows)
def test_with_no_translations_it_is_the_same_file(name, rows):
    data = WRITERS[name](rows)
    assert content(name, filled(name, data, lambda *_: None)) == content(name, data)


@every_format
@settings(derandomize=True, max_examples=25, deadline=None)
@given(rows)
def test_peoples_work_stays_and_the_machines_is_no_reference(name, rows):
    rows = [*((source, done) for source, done in rows if done != source), ("the end", "")]
    written = filled(name, WRITERS[name](rows), lambda text, _: f"NEW {text}")
    sentences = read(name, written, target_language="es").sentences
    assert [(each.text, each.given_references) for each in sentences] == [
        (source, [done] if done else []) for source, done in rows
    ]
    assert str(content(name, written)).count("NEW the") == sum(not done for _, done in rows)


def test_a_table_keeps_its_title_separator_and_other_columns():
    data = 'Menus\r\n\r\nid;text;note\r\n1;"a cat; a dog";x\r\n\r\n2;=a\r\n'
    assert filled("a.csv", data).decode() == (
        'Menus\r\n\r\nid;text;note;translation\r\n1;"a cat; a dog";x;"A CAT; A DOG"\r\n\r\n'
        "2;=a;;'=A\r\n"
    )


def test_a_workbook_keeps_its_formulas_and_takes_none():
    data = as_workbook([("a cat", None, None), ("a dog", "=1+1")])
    sheet = load_workbook(io.BytesIO(filled("a.xlsx", data, lambda *_: "=evil()"))).active
    assert [(cell.value, cell.data_type) for cell in sheet["B"][1:]] == [
        ("=evil()", "s"),
        ("=1+1", "f"),
    ]


def test_a_template_becomes_a_catalogue_that_gettext_accepts():
    template = r"""msgid ""
msgstr "Content-Type: text/plain; charset=CHARSET\n"

#. For the basket
#: shop.c:7
#, c-format
msgid "%d file\n"
msgid_plural "%d files\n"
msgstr[0] ""
msgstr[1] ""

#, fuzzy
msgid "open"
msgstr "otwarty"

#~ msgid "old"
#~ msgstr "stary"
"""
    written = filled("a.pot", template, target="pl")
    _, plural, fuzzy, old = pofile.parsestring(written).units
    assert plural.target.strings == ["%d FILE\n", "%d FILES\n", "%d FILES\n"]
    assert (plural.isfuzzy(), plural.getnotes("developer"), plural.getlocations()) == (
        True,
        "For the basket",
        ["shop.c:7"],
    )
    assert (fuzzy.target, old.isobsolete()) == ("otwarty", True)
    check = [need(shutil.which("msgfmt"), "gettext"), "--check", "--use-fuzzy", "-o", "-", "-"]
    assert subprocess.run(check, input=written, capture_output=True).returncode == 0


def test_xliff_gets_its_inline_elements_back_and_is_marked_for_review():
    source = '<g id="7">hi</g> <x id="8" equiv-text="{n}"/>'
    data = XLIFF_1.format(f'<trans-unit id="a"><source>{source}</source><note/></trans-unit>')
    assert (
        '</source><target state="needs-review-translation" state-qualifier="mt-suggestion">'
        '<x id="8" equiv-text="{n}"/> <g id="7">hola</g></target>'
    ) in filled("a.xlf", data, lambda *_: "{n} <g1>hola</g1>").decode()
    for broken in ("<g1>hola</g1>", "</g1>hola<g1> {n}"):
        assert b"<target" not in filled("a.xlf", data, lambda *_, broken=broken: broken)


def test_xliff_2_keeps_its_data_references():
    data = XLIFF_2.format(
        '<unit id="1"><originalData><data id="d">{who}</data></originalData>'
        '<segment><source><ph id="1" dataRef="d"/> is here</source></segment></unit>'
    )
    assert read("a.xlf", data).sentences[0].text == "{who} is here"
    assert b'<target><ph id="1" dataRef="d"/> IS HERE</target>' in filled("a.xlf", data)


def test_a_trados_file_goes_by_segment():
    def marks(*texts):
        return " ".join(f'<mrk mtype="seg" mid="{n}">{t}</mrk>' for n, t in enumerate(texts))

    data = XLIFF_1.format(
        f'<trans-unit id="u"><source>one two six ten</source>'
        f"<seg-source>{marks('one', 'two', 'six', 'ten')}</seg-source>"
        f"<target>{marks('uno', 'dos', 'sies', '')}</target><sdl:seg-defs>"
        '<sdl:seg id="0" conf="Translated"/><sdl:seg id="1" conf="Draft" origin="mt"/>'
        '<sdl:seg id="2" conf="RejectedTranslation"/><sdl:seg id="3"/></sdl:seg-defs></trans-unit>'
    )

    def sentences(file):
        found = read("a.sdlxliff", file).sentences
        return [(each.text, each.references, each.supplied_translation) for each in found]

    assert sentences(data) == [
        ("one", ["uno"], ""),
        ("two", [], "dos"),
        ("six", [], ""),
        ("ten", [], ""),
    ]
    written = filled("a.sdlxliff", data, lambda text, supplied: None if supplied else shout(text))
    assert marks("uno", "dos", "sies", "TEN") in written.decode()
    assert sentences(written)[3] == ("ten", [], "TEN")


@pytest.mark.parametrize(
    ("name", "data", "written"),
    [
        ("a.txt", "\tcat \r\n\r\ndog", "\tCAT \r\n\r\nDOG"),
        ("a.csv", "text,mt\ncat,gato\n", "text,mt\ncat,CAT\n"),
        (
            "a.jsonl",
            '{"translation": {"en": "a", "es": "b"}}\n{"en": "cat", "es": ""}',
            '{"translation": {"en": "a", "es": "b"}}\n{"en": "cat", "es": "CAT", "fuzzy": true}',
        ),
        (
            "a.csv",
            "text,translation\ncat,gato\n",
            "text,translation,machine_translation\ncat,gato,CAT\n",
        ),
        ("a.csv", "en,es,fuzzy\n- cat,,ask Ana\n", "en,es,fuzzy\n- cat,- CAT,fuzzy: ask Ana\n"),
        ("a.csv", "it is a cat.,Gato.\ndog,\n", "it is a cat.,Gato.,IT IS A CAT.\ndog,,DOG\n"),
        ("a.po", '#. why\n#~ msgid "a"\n#~ msgstr "b"\n', '#. why\n#~ msgid "a"\n#~ msgstr "b"\n'),
    ],
)
def test_nothing_of_the_file_is_lost(name, data, written):
    assert filled(name, data).decode() == written


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "en,es\ncat,,ask Ana\n", "row 2, has 3 cells"),
        (
            "a.po",
            'msgid ""\nmsgstr "Language: fr\\n"\n\nmsgid "a"\nmsgstr "b"',
            "no target text in es",
        ),
    ],
)
def test_a_file_that_would_be_damaged_is_refused(name, data, message):
    with pytest.raises(UserError, match=message):
        filled(name, data)


def test_a_line_break_stays_before_its_option():
    data = 'msgid "-a  show every one of the files\\n-q  hush"\nmsgstr ""\n'
    written = filled("a.po", data, lambda *_: "-a  todo -q  no decir nada de nada")
    assert pofile.parsestring(written).units[-1].target == "-a  todo\n-q  no decir nada de nada"


def test_xliff_2_keeps_what_lies_between_markers():
    kept = '<sm id="a" translate="no"/>blue sky<em startRef="a"/>'
    data = XLIFF_2.format(f'<unit id="1"><segment><source>use {kept}</source></segment></unit>')
    written = filled("a.xlf", data, lambda text, _: text.replace("use", "usa"))
    assert found(read("a.xlf", data).sentences[0].text) == ["<keep>blue sky</keep>", "<x1/>"]
    assert f"<target>usa {kept}</target>" in written.decode()
