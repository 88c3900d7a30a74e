"""Files of keys and texts keep all but their texts. The files are model-written.

Each is read back by a parser that the writer does not use, where there is one.
"""

import io
import json
import re
from xml.etree import ElementTree as ET
from xml.sax.saxutils import escape

import javaproperties
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from errpara.formats.corpora import FORMATS, keyed
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.recognition import recognise_format
from errpara.formats.corpora.revised_sources import write_source
from evaluation.errors import UserError
from tests.corpus.files import read


def _android(text):
    text = re.sub(r"""[\\"'@?]""", r"\\\g<0>", text).replace("\n", r"\n").replace("\t", r"\t")
    return f'"{escape(text)}"'


def _from_android(spelled):
    def unescaped(found):
        return {"n": "\n", "t": "\t"}.get(found[1], found[1] or "")

    return re.sub(r'\\(.)|"', unescaped, spelled)


def _json(text):
    return json.dumps(text, ensure_ascii=False)


def _each(pattern, texts, spell):
    return "".join(pattern.format(key, spell(text)) for key, text in texts.items())


def _qt(data):
    messages = ET.fromstring(data).iter("message")
    return {m.get("id"): m.findtext("translation") or m.findtext("source") for m in messages}


STRING, DATA = '\n\t<string name="{}">{}</string>', "\n <data name='{}'><value>{}</value></data>"
MESSAGE = '<message id="{}"><source>{}</source><translation type="unfinished"/></message>'
# For each name, how to make a file of some keys and texts, and how to read those from one.
FILES = {
    "en.json": (lambda t: json.dumps({"a": t}, indent=3), lambda d: json.loads(d)["a"]),
    "messages.json": (
        lambda t: _json({k: {"message": v, "description": "A label"} for k, v in t.items()}),
        lambda d: {key: each["message"] for key, each in json.loads(d).items()},
    ),
    "app_en.arb": (_json, json.loads),
    "en.yml": (
        lambda t: "# Labels\nmenu:\n" + _each("  {}: {}\n", t, _json),
        lambda d: yaml.safe_load(d)["menu"],
    ),
    "app.properties": (
        lambda t: javaproperties.dumps(t, timestamp=False, comments="Labels"),
        lambda d: javaproperties.loads(d),
    ),
    "Localizable.strings": (
        lambda t: _each('/* A label */\r\n"{}" = {};\r\n', t, _json),
        lambda d: {k: json.loads(v) for k, v in re.findall(r'"(\w+)" = (".*");', d.decode())},
    ),
    "strings.xml": (
        lambda t: f"<resources>{_each(STRING, t, _android)}</resources>",
        lambda d: {each.get("name"): _from_android(each.text) for each in ET.fromstring(d)},
    ),
    "App.resx": (
        lambda t: f"<root>{_each(DATA, t, escape)}</root>",
        lambda d: {each.get("name"): each.findtext("value") for each in ET.fromstring(d)},
    ),
    "app.ts": (
        lambda t: f'<TS language="pl"><context><name/>{_each(MESSAGE, t, escape)}</context></TS>',
        _qt,
    ),
}
PIECES = [
    *"ab é語😀'\"\\<>&;=:#@?%*/-,[]!|\n\t\xa0",
    "No",
    "null",
    "1",
    r"\n",
    "]]>",
    "&amp;",
    "//",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)
every_format = pytest.mark.parametrize("name", FILES)


def opened(name, data, target="pl", translated=None):
    data = data.encode() if isinstance(data, str) else data
    document = Document(name, io.BytesIO(data), source_language="en", target_language=target)
    if translated:
        store = FORMATS[recognise_format(document)].store
        return keyed.continued(document, opened("out", translated), store, has_named=True)
    return document


def segments(name, data, **options):
    return FORMATS[recognise_format(document := opened(name, data, **options))].read(document)[0]


def written(name, data, fill=lambda segment: segment.text.upper(), **options):
    return FORMATS[recognise_format(document := opened(name, data, **options))].write(
        document, fill
    )


@every_format
@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_any_text_is_read_is_kept_and_comes_back(name, pairs):
    make, parse = FILES[name]
    old, new = ({f"k{at}": pair[side] for at, pair in enumerate(pairs)} for side in (0, 1))
    data = make(old)
    assert [each.text for each in segments(name, data)] == [*old.values()]
    assert written(name, data, lambda segment: None) == data.encode()
    assert parse(written(name, data, lambda segment: new[segment.key[-2:]])) == new


@pytest.mark.parametrize("name", [each for each in FILES if each != "app.ts"])
def test_only_the_gaps_of_a_language_s_file_are_filled(name):
    make, parse = FILES[name]
    source = {"k0": "Save", "k1": "OK", "k2": "Shut the door", "k3": "Open", "k4": "Quit"}
    theirs = {"k9": "Stare", "k0": "Zapisz", "k1": "OK", "k2": "Shut the door", "k3": ""}
    gaps = {"k2": "SHUT THE DOOR", "k3": "OPEN", "k4": "QUIT"}
    assert parse(written(name, make(source), translated=make(theirs))) == theirs | gaps
    references = [each.references for each in segments(name, make(source), translated=make(theirs))]
    assert references == [["Zapisz"], ["OK"], [], [], []]
    copied = written(name, make(source), translated=make(source))
    assert parse(copied) == {key: text.upper() for key, text in source.items()}


def test_json_keeps_what_is_no_text_and_gives_plurals_the_target_s_forms():
    others = {"n": 1.5, "on": False, "none": None, "empty": {}, "list": []}
    source = {
        "a.b": "x",
        "a": {"b": "y", **others},
        "sex_other": "z",
        "faq": [{"id": "q", "a": "v"}],
        "cat_zero": "no cat",
        "cat_one": "a cat",
        "cat_other": "{{count}} cats",
    }
    assert len({each.key for each in segments("en.json", _json(source))}) == 7
    common = {"a.b": "X", "a": {"b": "Y", **others}, "sex_other": "Z"}
    common |= {"faq": [{"id": "q", "a": "V"}], "cat_zero": "NO CAT"}
    many = dict.fromkeys(["cat_few", "cat_many", "cat_other"], "{{COUNT}} CATS")
    for language, forms in {
        "pl": {"cat_one": "A CAT"} | many,
        "ru": {"cat_one": "{{COUNT}} CATS"} | many,  # which also serves 21
        "es": {"cat_one": "A CAT", "cat_other": "{{COUNT}} CATS"},
        "ja": {"cat_other": "{{COUNT}} CATS"},
    }.items():
        found = json.loads(written("en.json", _json(source), target=language))
        assert [*found.items()] == [*(common | forms).items()]


def test_arb_names_the_target_and_keeps_its_descriptions():
    about = {"description": "On the door", "placeholders": {"n": {"type": "int"}}}
    data = _json({"@@locale": "en", "open": "Open", "@open": about})
    assert [(s.key, s.comments) for s in segments("a.arb", data)] == [("open", ["On the door"])]
    found = json.loads(written("a.arb", data, target="pt-BR"))
    assert found == {"@@locale": "pt_BR", "open": "OPEN", "@open": about}


RAILS = """\
# The shop
---
en:
  base: &base
    # On the button
    save: save
  brand: &brand green
  again: *brand
  form:
    <<: *base
    help: |
      first
      second
  order:
    - :day
  number: {digits: 3, ratio: 1.50, strip: false, round: yes}
  steps:
    - 'open'
  cats:
    one: a cat
    other: cats
"""


def test_yaml_keeps_its_anchors_comments_and_types():
    expected = re.sub(
        r"(?<= )(save$|green|first|second|'open'|a cat|cats$)",
        lambda m: m[0].upper(),
        RAILS,
        flags=re.M,
    )
    assert written("en.yml", RAILS, target="de").decode() == expected.replace("en:", "de:")
    assert segments("en.yml", RAILS)[0].comments == ["On the button"]
    found = yaml.safe_load(written("en.yml", RAILS, lambda segment: "No", target="no"))
    assert found["no"]["form"]["save"] == found["no"]["again"] == "No"


ANDROID = r"""<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
  <!-- At the top -->
  <string name="hi">hi <xliff:g>%1$s</xliff:g> &amp; <b>it\'s</b> <xliff:g>Tea</xliff:g></string>
  <string name="own" translatable="false">hi</string>
  <string name="link"><![CDATA[<a href="x">hi</a> 5\%]]></string>
  <string-array name="days">
    <item>hi</item>
    <item>@string/hi</item>
  </string-array>
  <plurals name="cats">
    <item quantity="one">hi</item>
    <item quantity="other">hi %d</item>
  </plurals>
</resources>
"""


def test_android_keeps_its_markup_and_references():
    found = segments("strings.xml", ANDROID)
    assert [each.key for each in found] == ["hi", "link", "days.0", "cats.one", "cats.other"]
    assert found[0].text == "hi <xliff:g>%1$s</xliff:g> & <b>it's</b> <xliff:g>Tea</xliff:g>"
    assert found[0].comments == [" At the top "]
    text = written("strings.xml", ANDROID, lambda s: s.text.replace("hi", "l'a"), target="ja")
    expected = re.sub(r'(?<!"false")>hi', r">l\\'a", re.sub('.*"one".*\n', "", ANDROID))
    assert text.decode() == expected.replace('"x"', r"\"x\"").replace(r"5\%", "5%")


def test_a_translation_whose_tags_do_not_nest_is_left_out():
    document = opened("strings.xml", ANDROID, "de")
    crossed = {"hi": "<xliff:g>%1$s</xliff:g> </b>x<b> <xliff:g>Tea</xliff:g>"}
    assert FORMATS["android"].write(document, lambda s: crossed.get(s.key)) == ANDROID.encode()
    assert [each.key for each in document.suggested] == ["hi"]


def test_properties_are_written_for_any_java():
    data = "# Café\nfile = caf\xe9 ''{0}'' \\\n   d\xe9j\xe0 ouvert\n"
    document = opened("a.properties", data.encode("latin-1"))
    document.named_encoding = "latin-1"
    text = FORMATS["properties"].write(document, lambda s: s.text + " l'ż").decode("ascii")
    assert javaproperties.loads(text) == {"file": "café ''{0}'' déjà ouvert l''ż"}
    assert written("a.properties", "a=é\n") == "a=É\n".encode()


def test_strings_keep_utf_16_and_comments_after_a_pair():
    data = '"a" = "caf\\U00e9"; // A drink\nb="x\\\\"; /* A path */\n'
    found = segments("a.strings", data.encode("utf-16"))
    assert [(s.text, *s.comments) for s in found] == [("café", "A drink"), ("x\\", "A path")]
    expected = data.replace("caf\\U00e9", "CAFÉ").replace("x", "X")
    assert written("a.strings", data.encode("utf-16")) == expected.encode("utf-16")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.strings", '/* "n" = "o"; */ "a" = "x"; b /* c */ = "x // \\"";\n// End'),
        (
            "a.json",
            '// Top\n{\n  // Above\n  "a": "x //", // After\n'
            '  "b": {\n    /* A\n  b */\n    "a": "x"\n  }\n}\n',
        ),
        ("a.json", '{\n "a": "old",\n "b": "x",\n "a": "x"\n}'),
        ("a.yml", "s:\n  a: old\n  'b':\n    c: old\n  a: x\n  'b':\n    c: x\n"),
    ],
)
def test_comments_and_repeated_keys_stay(name, data):
    assert written(name, data).decode() == data.replace("x", "X")


def test_a_text_of_strings_may_run_over_lines():
    assert written("a.strings", '"a" = "x\ny";') == b'"a" = "X\\nY";'


def test_a_comment_stays_with_its_key_when_keys_come_and_go():
    data = '{\n // Cats\n "a_one": "x",\n "a_other": "x", // Many\n // Dog\n "b": "x",\n}'
    expected = '{\n // Cats\n "a_other": "X", // Many\n // Dog\n "b": "X"\n}'
    assert written("a.json", data, target="ja").decode() == expected


def test_the_last_of_a_person_s_repeated_keys_counts_and_both_stay():
    theirs = "pl:\n  a: Stare\n  a: Nowe\n"
    assert segments("en.yml", "en:\n  a: New\n", translated=theirs)[0].references == ["Nowe"]
    assert (
        written("en.yml", "en:\n  a: x\n  b: z\n", translated=theirs).decode()
        == theirs + "  b: Z\n"
    )


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("es", {"plural": "{{N}} CATS"}),
        ("zh", {"0": "{{N}} CATS"}),
        ("pl", {"0": "A CAT", "1": "{{N}} CATS", "2": "{{N}} CATS"}),
        ("ru", dict.fromkeys("012", "{{N}} CATS")),
        ("ar", dict.fromkeys("02345", "{{N}} CATS") | {"1": "A CAT"}),
    ],
)
def test_i18next_3_gets_numbered_forms(language, forms):
    data = written("en.json", _json({"cat": "a cat", "cat_plural": "{{n}} cats"}), target=language)
    assert json.loads(data) == {"cat": "A CAT"} | {f"cat_{k}": v for k, v in forms.items()}


def test_no_numbered_form_hides_a_person_s_translation():
    data = _json({"cat": "a cat", "cat_plural": "cats"})
    assert "cat_0" not in json.loads(
        written("a.json", data, target="zh", translated='{"cat": "猫"}')
    )


def test_values_that_a_program_reads_are_not_translated():
    fixed = {"isOpen": "true", "tabIcon": "home", "className": "card wide", "_comment": "A note"}
    texts = {"color": "Red", "icon": "icon", "is_true": "true", "bad_font": "is not valid"}
    data = _json(fixed | texts | {"dir": "ltr", "lang": "en"})
    expected = fixed | {k: v.upper() for k, v in texts.items()} | {"dir": "rtl", "lang": "ar"}
    assert json.loads(written("en.json", data, target="ar")) == expected
    theirs = {"tabIcon": "dar"}
    assert json.loads(written("en.json", data, target="ar", translated=_json(theirs))) == (
        expected | theirs
    )
    android = """<resources><string-array name="size_values"><item>big</item></string-array>
    <!-- Do not translate. --><string name="a">Big</string>
    <!-- Do not translate "Big". --><string name="b">Big</string></resources>"""
    assert [each.key for each in segments("strings.xml", android)] == ["b"]


def test_resx_translates_only_strings():
    data = """<root><data name="a"><value>x</value><comment>A label</comment></data>
    <data name="b" type="System.Drawing.Size, System.Drawing"><value>y</value></data>
    <data name="c" mimetype="application/x-microsoft.net.object.soap.base64"><value>y</value></data>
    <data name="&gt;&gt;b.Name"><value>y</value></data></root>"""
    assert written("a.resx", data).decode() == data.replace(">x<", ">X<")


QT = """<TS version="2.1" language="pl_PL"><context><name>Main</name>
<message><source>Open</source><translation>Otwórz</translation></message>
<message><source>Shut</source><translation type="unfinished">Zamknij</translation></message>
<message numerus="yes"><source>%n cat(s)</source><translation type="unfinished"/></message>
</context></TS>"""


def translations(data):
    found = ET.fromstring(data).iter("translation")
    return [(each.get("type"), *filter(str.strip, each.itertext())) for each in found]


def test_qt_keeps_people_s_translations_and_marks_ours():
    assert [each.references for each in segments("a.ts", QT)] == [["Otwórz"], [], []]
    assert translations(written("a.ts", QT)) == [
        *[(None, "Otwórz"), ("unfinished", "Zamknij")],
        ("unfinished", *["%N CAT(S)"] * 3),
    ]
    other = written("a.ts", QT, target="pt-BR")
    assert b'language="pt_BR"' in other
    assert [each[1:] for each in translations(other)] == [("OPEN",), ("SHUT",), ("%N CAT(S)",) * 2]


def test_an_improved_source_keeps_the_keys():
    def revised(name, data):
        document = opened(name, data)
        return write_source(document, recognise_format(document), lambda s: s.text + "!")

    assert (
        revised("a.yml", "en:\n  a_one: x\n  a_other: z\n") == b"en:\n  a_one: x!\n  a_other: z!\n"
    )
    assert translations(revised("a.ts", QT)) == [(None, "Open!"), (None, "Shut!"), ("unfinished",)]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.json", '{\n// Note\n"a": x}', "is not JSON .*line 3"),
        ("a.json", '{"en": {"a": "x"}, "de": {"a": "y"}}', "several languages"),
        ("a.json", '{"sourceLanguage": "en", "strings": {}}', "Xcode string catalogue"),
        ("a.yml", "a: x\nb: y: z\n", "line 2, cannot be read as YAML"),
        ("a.yml", "de:\n  a: x\n", "is in de, not en"),
        ("a.strings", '"a" = "x";\n"b" = "y"\n"c" = "z";', "near line 2, is not of the form"),
        ("a.xml", '<!DOCTYPE resources [<!ENTITY a "x">]><resources/>', "declares XML entities"),
        ("a.xml", "<menu><item/></menu>", "XML that begins <menu>"),
        ("a.ts", QT.replace(' language="pl_PL"', ""), "does not say in which language"),
        ("a.ts", "export const a = 'x';", "TypeScript"),
        ("a.ts", (b"G" + bytes(187)) * 3, "a video"),
        ("a.ftl", "a = x", "a Fluent file, and that format is not read.*its format as text"),
        ("a.INI", "a = x", "an INI file"),
        ("a", b"%PDF-1.7\n\0", "a PDF file"),
        ("a.en", "<!DOCTYPE html>\n<p>x", "HTML"),
        ("a.en", "<menu>\n<item>x</item>\n</menu>", "XML that begins <menu>"),
    ],
)
def test_what_cannot_be_kept_is_refused_by_name(name, data, cause):
    with pytest.raises(UserError, match=cause):
        segments(name, data)


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.json", '[{"text": "x"}]', "jsonl"),
        ("a.json", '{"text": "x"}\n{"text": "y"}\n', "jsonl"),
        ("a.json", '{"id": 1, "text": "x"}', "jsonl"),
        ("a.json", '{"text": "x", "title": "y", "save": "z"}', "json"),
        ("a.xml", "<dataset/>", "xml"),
        ("hyp", '{"text": "x"}\n{"text": "y"}\n', "jsonl"),
        ("a.bak", '{\n  "a": "x"\n}', "json"),
        ("a.txt", '# Note\nmsgid "x"\nmsgstr ""\n', "po"),
        ("a", '<?xml version="1.0"?>\n<!-- Note -->\n<tmx version="1.4">\n<header/>', "tmx"),
        ("a", "1\r\n00:00:01,000 --> 00:00:02,000\r\nx\r\n", "subtitles"),
        ("a", '"a" = "x";\n', "strings"),
        ("train.de-en.src", "<b>Bold</b> words\n<2de> More words\n", "text"),
        ("news.en", "<p>One <i>line</i></p>\n<p>Two</p>\n", "text"),
        ("news.pl", '{name} came\n{"a": 1}\n', "text"),
        ("news.cs", '{"a": 1} is an object\n', "text"),
        ("-", "# A tag\n[1] A note\n<dataset> is a tag\n", "text"),
    ],
)
def test_a_format_is_told_by_its_content(name, data, expected):
    assert recognise_format(opened(name, data)) == expected


def test_a_companion_is_told_by_its_content_unless_lines_are_asked_for():
    rows = "ref", (first := '{"text": "x"}') + '\n{"text": "y"}\n'
    assert [each.references for each in read("a.en", "A\nB\n", rows).sentences] == [["x"], ["y"]]
    assert read("a.en", "A\nB\n", rows, file_format="text").sentences[0].references == [first]
    with pytest.raises(UserError, match="a Fluent file"):
        read("a.en", "A\n", ("a.ftl", "a = x\n"))


def test_yaml_may_end_its_lines_with_returns():
    assert written("en.yml", "# A note\ra: One\rb: Two\r") == b"# A note\ra: ONE\rb: TWO\r"
