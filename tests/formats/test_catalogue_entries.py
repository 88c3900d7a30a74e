"""Model-written catalogues with copies for translations, keys for texts, and limits of size."""

import pytest

from errpara.formats.corpora import format_of
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.stamps import TOO_LONG, Stamped
from errpara.formats.corpora.written_back import find_places, texts_wanted, write_back
from evaluation.errors import UserError
from tests.corpus.files import read, upload
from tests.formats.test_written_back import WRITERS, XLIFF_1, XLIFF_2, filled

PROSE, DONE = "The ferry leaves at noon.", ("Harbour", "Puerto")
NAMES = ["OK", "Bank of the North", "ferry list --all", "%s"]


def document(name, data, target="es", **more):
    return Document(*upload(name, data), source_language="en", target_language=target, **more)


def made(name, rows):
    return (WRITERS[name](rows) if name == "a.po" else WRITERS[name](rows).encode()).replace(
        b' state="final"', b""
    )


def wanted(name, data, target="es"):
    return texts_wanted(document(name, data, target), format_of(name))


def references(name, data, target="es"):
    sentences = read(name, data, target_language=target).sentences
    return [text for each in sentences for text in each.given_references]


@pytest.mark.parametrize("name", ["a.po", "1.xlf", "2.xlf", "a.tmx"])
@pytest.mark.parametrize(
    ("copied", "others", "untranslated"),
    [
        (["OK", "Tickets"], [], ["OK", "Tickets"]),
        ([PROSE, "Tickets"], [("Map", "")], [PROSE, "Tickets", "Map"]),
        ([PROSE, *NAMES], [DONE], [PROSE]),
        (["OK"], [("Map", "")], ["Map"]),
        (["Board the ferry"], [DONE], ["Board the ferry"]),
        ([PROSE, "Isla de los lobos"], [DONE] * 101, [PROSE]),
    ],
)
def test_copies_are_translated_but_not_what_a_person_left(name, copied, others, untranslated):
    rows = [*((each, each) for each in copied), *others]
    data = made(name, rows)
    assert wanted(name, data) == untranslated
    kept = [target for source, target in rows if source not in untranslated]
    assert references(name, data) == kept
    written = filled(name, data, lambda text, _: f"{text}!")
    assert references(name, written) == kept
    assert wanted(name, written) == untranslated


@pytest.mark.parametrize("name", ["a.po", "1.xlf", "2.xlf", "a.tmx"])
def test_copies_into_a_variety_of_the_language_are_a_persons(name):
    data = made(name, [(PROSE, PROSE)]).replace(b'"es"', b'"en-GB"')
    assert references(name, data, "en-GB") == [PROSE]


@pytest.mark.parametrize("name", ["a.po", "1.xlf", "2.xlf"])
def test_a_copy_that_was_not_filled_is_still_untranslated_when_it_comes_back(name):
    data = made(name, [(PROSE, PROSE), ("Map", "Map")])
    early = filled(name, data, lambda text, _: "Sale." * (text == PROSE))
    assert references(name, early) == []


@pytest.mark.parametrize(
    ("of_unit", "of_target"),
    [('approved="yes"', ""), ("", 'state="final"'), ("", 'state="translated"'), ('locked="1"', "")],
)
def test_a_copy_that_is_vouched_for_stays(of_unit, of_target):
    unit = f"<source>{PROSE}</source><target {of_target}>{PROSE}</target>"
    data = XLIFF_1.format(f'<trans-unit id="a" {of_unit}>{unit}</trans-unit>')
    assert (wanted("a.xlf", data), references("a.xlf", data)) == ([], [PROSE])


@pytest.mark.parametrize("name", ["1.xlf", "2.xlf", "a.po"])
def test_a_file_in_the_source_language_is_a_template(name):
    data = WRITERS[name]([("Map", "Map"), ("Deck", "")])
    if name == "a.po":
        data = data.replace(b'"MIME-', b'"Language: en\\n"\n"MIME-')
    else:
        data = data.replace('"es"', '"en"')
    assert read(name, data).target_language == ""
    assert references(name, data, "de") == []
    assert references(name, data, "en") == ["Map"]
    back = read(name, filled(name, data, lambda text, _: text.upper(), "de"))
    assert back.target_language == "de"
    assert [each.supplied_translation for each in back.sentences] == ["MAP", "DECK"]


@pytest.mark.parametrize("name", ["a.po", "1.xlf", "2.xlf"])
def test_keys_are_left_to_people(name):
    keys = ["ferry.deck.open", "btn.ok", "Ferry.Title", "errors.404", "DECK_OPEN", "OPEN_TOP_DECK"]
    texts = ["Save", "example.com", "www.ferry.travel", "e.g.", "Node.js", "notes.txt", "v1.2"]
    texts += ["and/or", "e-mail", "Pre_ferences", "Wait...", "iPhone", "Ph.D", "Note:", "deck_name"]
    data = made(name, [(each, "") for each in keys + texts])
    reading = read(name, data, target_language="es")
    assert [each.text for each in reading.sentences] == wanted(name, data) == texts
    assert "keys and no texts, left out: 6." in reading.notes[0]
    # A person's translation of one must be seen, or it could be written over.
    places = find_places(document(name, made(name, [(keys[0], "Abre"), DONE])), format_of(name))
    assert [each.kept for each in places] == ["Abre", "Puerto"]


@pytest.mark.parametrize("name", ["a.po", "1.xlf"])
def test_a_file_of_keys_is_refused_unless_it_is_stored(name):
    data = made(name, [("deck.open", ""), ("closeDeck", ""), ("top-deck", "")])
    with pytest.raises(UserError, match=r"keys in place of source texts.*another file"):
        wanted(name, data)
    stored = document(name, data, recall=lambda *_: Stamped.NO)
    assert texts_wanted(stored, format_of(name)) == []
    english = made(name, [("deck.open", "Open"), ("deck.shut", "Shut"), ("title", "Ferry")])
    english = english.replace(b'"es"', b'"en"').replace(b'"MIME-', b'"Language: en\\n"\n"MIME-')
    with pytest.raises(UserError, match="stand as its translations"):
        wanted(name, english)


UNIT = '<trans-unit id="a" {}><source>Map</source></trans-unit>'
LIMITED = {
    "own.xlf": XLIFF_1.format(UNIT.format('maxwidth="6" size-unit="char"')),
    "bytes.xlf": XLIFF_1.format(UNIT.format('maxbytes="6" maxwidth="2" size-unit="pixel"')),
    "group.xlf": XLIFF_1.format(
        f'<group maxwidth="6" size-unit="char"><group>{UNIT.format("")}</group></group>'
    ),
    "2.xlf": XLIFF_2.format(
        '<unit id="a" xmlns:slr="urn:oasis:names:tc:xliff:sizerestriction:2.0" '
        'slr:sizeRestriction="1,6"><segment><source>Map</source></segment></unit>'
    ),
    "a.po": '#, max-length:6\nmsgid "Map"\nmsgstr ""\n',
}


@pytest.mark.parametrize("name", LIMITED)
def test_a_translation_over_its_limit_is_announced_until_it_fits(name):
    def write(data, text):
        file = document(name, data)
        return write_back(file, format_of(name), lambda _: text).decode(), " ".join(file.notes)

    unit, long = ("bytes", "Ñañá") if name == "bytes.xlf" else ("characters", "El mapa")
    fault = f"7 {unit}, over the limit of 6"
    written, told = write(LIMITED[name], long)
    assert TOO_LONG + fault in written
    assert fault in told
    assert write(written, long) == (written, told)
    (sentence,) = read(name, written).sentences
    assert sentence.context == f"The translation may have at most 6 {unit}."
    shorter, told = write(written, "Planos")
    assert "limit" not in shorter + told


def test_the_segments_of_a_unit_share_its_limit():
    segment = "<segment><source>Map</source></segment>"
    parts = f"{segment}<ignorable><source> </source></ignorable>{segment}"
    data = LIMITED["2.xlf"].replace(segment, parts)
    assert b"7 characters, over the limit of 6" in filled("a.xlf", data, lambda *_: "Uno")


def test_every_unit_of_a_group_has_its_notes():
    units = "".join(UNIT.format("").replace('"a"', f'"{key}"') for key in "abc")
    data = XLIFF_1.format(f"<group><note>On the pier</note>{units}</group>{UNIT.format('')}")
    sentences = read("a.xlf", data.replace('"a"', '"z"', 1)).sentences
    assert [each.context for each in sentences] == [*["On the pier"] * 3, ""]
