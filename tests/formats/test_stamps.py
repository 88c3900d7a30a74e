"""Whose translation is it? Model-written files that errpara wrote, and that people then handled."""

import re
import shutil
import subprocess

import pytest
from lxml import etree
from translate.storage.pypo import pofile

from errpara.formats.corpora.base import Document
from errpara.formats.corpora.written_back import texts_wanted
from tests.corpus.files import read, upload
from tests.formats.test_written_back import WRITERS, XLIFF_1, XLIFF_2, filled
from tests.parts import need

TEXTUAL = {
    name: WRITERS[name]([("the cat", ""), ("the dog", "")])
    for name in ("a.po", "1.xlf", "2.xlf", "a.tmx")
}


def again(name, data, word):
    """Translated as a word and the length of the source, wherever errpara may write."""
    return filled(name, data, lambda text, _: f"{word} {len(text)}").decode()


def found(data):
    return re.findall(r"(?:EARLY|LATE|MINE) \d+", data)


def msgmerge(folder, catalogue, template):
    (folder / "es.po").write_text(catalogue)
    (folder / "app.pot").write_text(template)
    words = [need(shutil.which("msgmerge"), "gettext"), "-q", "--previous", "es.po", "app.pot"]
    return subprocess.run(words, cwd=folder, capture_output=True, check=True, text=True).stdout


@pytest.mark.parametrize("name", TEXTUAL)
def test_its_own_translation_gives_way_and_one_that_a_person_edited_stays(name):
    edited = again(name, TEXTUAL[name], "EARLY").replace("EARLY", "MINE", 1)
    late = again(name, edited, "LATE")
    assert found(late) == ["MINE 7", "LATE 7"]
    assert again(name, late, "LATE") == late


@pytest.mark.parametrize("name", TEXTUAL)
def test_its_translation_of_an_earlier_source_counts_as_none(name):
    changed = again(name, TEXTUAL[name], "EARLY").replace("the cat", "the kitten")
    late = filled(name, changed, lambda text, held: None if held else f"LATE {len(text)}")
    assert found(late.decode()) == ["LATE 10", "EARLY 7"]


@pytest.mark.parametrize(
    ("name", "marked", "approved"),
    [
        ("a.po", "#, fuzzy\n", ""),
        ("1.xlf", "needs-review-translation", "translated"),
        ("2.xlf", '"translated"', '"reviewed"'),
        ("a.tmx", 'creationid="MT!"', 'creationid="MT!" changeid="ana"'),
    ],
)
def test_one_that_a_person_approved_unchanged_is_theirs(name, marked, approved):
    data = again(name, TEXTUAL[name], "EARLY").replace(marked, approved, 1)
    assert found(again(name, data, "LATE")) == ["EARLY 7", "LATE 7"]
    sentences = read(name, data, target_language="es").sentences
    assert [(each.given_references, each.supplied_translation) for each in sentences] == [
        (["EARLY 7"], ""),
        ([], "EARLY 7"),
    ]
    assert not any("errpara" in each.context for each in sentences)


def test_after_msgmerge_only_its_stale_translations_are_made_again(tmp_path):
    def template(*messages):
        plural = 'msgid "{0}"\nmsgid_plural "{0}s"\nmsgstr[0] ""\nmsgstr[1] ""\n\n'
        forms = (
            plural if "%d" in each or "+" in each else 'msgid "{0}"\nmsgstr ""\n\n'
            for each in messages
        )
        head = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
        return head + "".join(f.format(m.strip("+")) for f, m in zip(forms, messages, strict=True))

    before = template(
        "Open the blue door", "Shut your window", "%d red apple", "We keep", "One tall ladder"
    )
    after = template(
        "Open the blue doors", "Shut your windows", "%d red, apple", "We keep", "One tall ladder+"
    )
    early = filled("a.pot", before, lambda text, _: f"EARLY {text}", target="pl").decode()
    merged = msgmerge(tmp_path, early.replace("EARLY Shut", "MINE Shut"), after)
    assert merged.count("EARLY") == 8  # gettext has carried them all over

    late = filled("a.po", merged, lambda text, held: None if held else f"LATE {text}", target="pl")
    units = pofile.parsestring(late).units[1:]
    assert [list(map(str, u.target.strings)) if u.hasplural() else u.target for u in units] == [
        "LATE Open the blue doors",
        "MINE Shut your window",
        ["LATE %d red, apple", "LATE %d red, apples", "LATE %d red, apples"],
        "EARLY We keep",
        ["LATE One tall ladder", "LATE One tall ladders", "LATE One tall ladders"],
    ]


def test_a_plural_with_one_form_edited_stays_whole():
    data = 'msgid "%d cat"\nmsgid_plural "%d cats"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    edited = again("a.po", data, "EARLY").replace("EARLY 7", "MINE 7")
    assert found(again("a.po", edited, "LATE")) == ["EARLY 6", "MINE 7"]


def one_unit(unit="", target=""):
    marked = f'<target state-qualifier="mt-suggestion" {target}>gato</target>'
    return XLIFF_1.format(f'<trans-unit id="1" {unit}><source>cat</source>{marked}</trans-unit>')


def second(state):
    segment = f'<segment state="{state}" subState="x:mt"><source>cat</source><target>gato</target>'
    return XLIFF_2.format(f'<unit id="1">{segment}</segment></unit>')


def trados(attributes):
    mark = '<mrk mtype="seg" mid="1">{}</mrk>'.format
    return XLIFF_1.format(
        f'<trans-unit id="1"><source>cat</source><seg-source>{mark("cat")}</seg-source>'
        f'<target>{mark("gato")}</target><sdl:seg-defs><sdl:seg id="1" origin="mt" {attributes}/>'
        "</sdl:seg-defs></trans-unit>"
    )


@pytest.mark.parametrize(
    ("data", "role"),
    [
        (one_unit('approved="yes"'), "reference"),
        (one_unit('approved="yes"', 'state="needs-review-translation"'), "reference"),
        (one_unit(target='state="final"'), "reference"),
        (one_unit(target='state="signed-off"'), "reference"),
        (one_unit('xmlns:mq="MQXliff" mq:status="ManuallyConfirmed"'), "reference"),
        (one_unit('xmlns:mq="MQXliff" mq:locked="locked"'), "neither"),
        (one_unit(target='state="translated"'), "machine's"),
        (second("reviewed"), "reference"),
        (second("final"), "reference"),
        (second("translated"), "machine's"),
        (trados('conf="Translated"'), "reference"),
        (trados('conf="ApprovedSignOff"'), "reference"),
        (trados('conf="Draft" locked="true"'), "neither"),
        (trados('conf="Draft"'), "machine's"),
    ],
)
def test_a_machines_draft_that_a_person_approved_or_locked_is_never_overwritten(data, role):
    (sentence,) = read("a.xlf", data).sentences
    assert (sentence.given_references, sentence.supplied_translation) == (
        ["gato"] * (role == "reference"),
        "gato" * (role == "machine's"),
    )
    assert ("LATE" in again("a.xlf", data, "LATE")) == (role == "machine's")


def test_writing_one_segment_does_not_make_its_neighbour_a_machines():
    marks = '<mrk mtype="seg" mid="1">{}</mrk><mrk mtype="seg" mid="2">{}</mrk>'.format
    data = XLIFF_1.format(
        f'<trans-unit id="1"><source>ab</source><seg-source>{marks("a", "b")}</seg-source>'
        f"<target>{marks('MINE 1', '')}</target></trans-unit>"
    )
    assert found(again("a.xlf", again("a.xlf", data, "EARLY"), "LATE")) == ["MINE 1", "LATE 1"]


def test_xliff_1_gains_only_what_its_strict_schema_allows():
    """Symfony, for one, refuses a file with an attribute of another namespace."""
    unit = etree.fromstring(again("1.xlf", TEXTUAL["1.xlf"], "EARLY")).find(".//{*}trans-unit")
    assert [(etree.QName(each).localname, each.keys()) for each in unit.iter()] == [
        ("trans-unit", ["id"]),
        ("source", []),
        ("target", ["state", "state-qualifier"]),
        ("context-group", []),
        ("context", ["context-type", "crc"]),
    ]


def test_a_segment_that_its_target_has_merged_away_is_known_to_have_no_place():
    mark = '<mrk mtype="seg" mid="{}">{}</mrk>'.format
    data = XLIFF_1.format(
        f'<trans-unit id="1"><source>ab</source><seg-source>{mark(1, "a")}{mark(2, "b")}'
        f"</seg-source><target>{mark(1, 'Both.')}</target></trans-unit>"
    )
    assert texts_wanted(Document(*upload("a.xlf", data), source_language="en"), "xliff") == []
