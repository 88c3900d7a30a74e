"""Model-written tables: rows that name their languages, new headings, copies and keys."""

import csv
import io
import json

import pytest

from errpara.formats.corpora.headings import language_of
from evaluation.errors import UserError
from tests.corpus.files import read, rows
from tests.formats.test_language_columns import written
from tests.formats.test_written_back import filled

both_formats = pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])


def file(name, header, *lines):
    if name.endswith("csv"):
        return "".join(f"{line}\n" for line in (header, *lines))
    objects = (dict(zip(header.split(","), line.split(","), strict=True)) for line in lines)
    return "".join(json.dumps(each) + "\n" for each in objects)


def column(name, data, heading):
    text = data.decode("utf-8-sig")
    is_table = name.endswith("csv")
    found = csv.DictReader(io.StringIO(text)) if is_table else map(json.loads, text.splitlines())
    return [each.get(heading, "") for each in found]


@both_formats
@pytest.mark.parametrize(
    ("headings", "wanted", "other"),
    [
        ("src_lang,tgt_lang", "en,es_MX", "en,it_IT"),
        ("Source Language,Target Language", "English,Spanish", "Dutch,Spanish"),
        ("sourceLang,targetLang", "eng_Latn,spa_Latn", "eng_Latn,ita_Latn"),
        ("source_language,lang", "en,es", "en,it"),
        ("lp", "en-es_MX", "es_MX-en"),
        ("language_pair", "en-US-es-MX", "pt-BR-es-MX"),
        ("direction", "en2es", "es2en"),
        ("lang", "en-es", "en-it"),
        ("lang", "en", "nl"),
        ("target_locale", "es", "no such tongue"),
    ],
)
def test_only_the_rows_of_the_pair_are_read_and_filled(name, headings, wanted, other):
    data = file(name, f"text,{headings}", f"a fox,{wanted}", f"a hen,{other}", f"an owl,{wanted}")
    reading = read(name, data, target_language="es")
    assert [each.text for each in reading.sentences] == ["a fox", "an owl"]
    assert [note.rpartition(", ")[2] for note in reading.notes] == ["left alone: 1."]
    result = filled(name, data)
    assert column(name, result, "translation") == ["A FOX", "", "AN OWL"]
    assert column(name, result, "text")[1] == "a hen"


@both_formats
def test_a_locale_beside_a_target_is_the_targets(name):
    data = file(name, "key,locale,source,target", "a,en,fox,fox", "a,es,fox,zorro", "a,it,fox,")
    assert rows(read(name, data, target_language="es")) == [("a", "fox", ["zorro"])]
    assert column(name, filled(name, data, target="it"), "target") == ["fox", "zorro", "FOX"]


@pytest.mark.parametrize("values", [("python", "rust"), ("css", "sql"), ("", "")])
def test_a_column_of_other_languages_is_not_read(values):
    data = file("a.csv", "text,language", *(f"a fox,{each}" for each in values))
    assert len(read("a.csv", data, target_language="es").sentences) == 2


@both_formats
@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("", "several target languages. Give the target language as one of it, pt-PT."),
        ("ca", "no target text in ca. Give the target language as one of it, pt-PT."),
        ("pt-BR", "no rows for pt-BR"),
    ],
)
def test_a_refusal_lists_the_targets_of_the_source(name, target, message):
    data = file(name, "text,lp", "a fox,en-it", "a hen,en-pt_PT", "een uil,nl-fr")
    with pytest.raises(UserError, match=message):
        read(name, data, target_language=target)


@both_formats
def test_several_targets_fill_their_own_rows_of_one_column(name):
    once = written(name, file(name, "text,tgt_lang", "Go,de", "Go,it", "Run,fr"))
    assert column(name, once, "translation") == ["Go à de", "", "Run à fr"]
    assert written(name, once) == once


def test_references_may_be_nested_by_name():
    refs = [{"refB": {"ref": "Ya."}, "refA": {"ref": "Sí.", "by": 3}}, {}, {"refPE": "No."}]
    data = "\n".join(json.dumps({"src_text": "Well.", "lp": "en-es", "refs": r}) for r in refs)
    reading = read("a.jsonl", data)
    assert [each.references for each in reading.sentences] == [["Sí.", "Ya."], [], ["No."]]
    assert reading.target_language == "es"


@pytest.mark.parametrize(
    ("header", "target", "added"),
    [
        ("keys,en,it", "es", "es,_fuzzy"),
        ("id,en,it_IT", "pt-BR", "pt_BR,fuzzy"),
        ("id,EN,IT", "es", "ES,fuzzy"),
        ("id,English,Italian", "pt-BR", "Portuguese (Brazil),fuzzy"),
        ("id,English,Italiano", "de", "Deutsch,fuzzy"),
        ("id,text_en,text_it", "es", "text_es,fuzzy"),
        ("Key,English(en),Italian(it)", "es-MX", "Spanish (Mexico)(es-MX),fuzzy"),
        ("id,eng,price", "es", "spa,fuzzy"),
        ("id,en,it", "id", "Indonesian,fuzzy"),
        ("id,text,no", "es", "translation"),
    ],
)
def test_a_new_column_is_named_like_its_neighbours_and_is_no_reference(header, target, added):
    once = filled("a.csv", f"{header}\n1,a fox,una volpe\n", target=target)
    assert once.decode("utf-8-sig").splitlines()[0] == f"{header},{added}"
    assert not read("a.csv", once, target_language=target).sentences.referenced_count


def test_the_mark_of_a_new_column_leaves_its_neighbours_as_references():
    once = filled("a.csv", "keys,en,it\nFOX,a fox,una volpe\n")
    assert rows(read("a.csv", once, target_language="it")) == [("FOX", "a fox", ["una volpe"])]
    assert filled("a.csv", once, target="de").count(b"fuzzy") == 1


@pytest.mark.parametrize(
    ("heading", "code"),
    [
        ("Chinese (Simplified)(zh-Hans)", "zh-Hans"),
        ("Indonesian(id)", "id"),
        ("Filipino(fil)", "fil"),
        ("Spanish [es-MX]", "es-MX"),
        ("SPANISH（ES）", "es"),
        ("Time (ms)", ""),
    ],
)
def test_a_name_may_be_followed_by_its_code(heading, code):
    assert language_of(heading) == code


def test_unitys_columns():
    data = "Key,Id,Shared Comments,English(en),Spanish(es)\nFOX,7,An animal,a fox,\n"
    (sentence,) = (reading := read("a.csv", data, target_language="es")).sentences
    assert (sentence.key, sentence.context) == ("FOX", "An animal")
    assert not any("not read" in note for note in reading.notes)
    assert column("a.csv", filled("a.csv", data), "Spanish(es)") == ["A FOX"]


@both_formats
@pytest.mark.parametrize(
    ("lines", "references", "result"),
    [
        (["Open,Open", "We ran out.,We ran out."], [[], []], ["new", "new"]),
        (
            ["OK,OK", "Bank of Ghana,Bank of Ghana", "Open,Abrir", "We ran out.,We ran out."],
            [["OK"], ["Bank of Ghana"], ["Abrir"], []],
            ["OK", "Bank of Ghana", "Abrir", "new"],
        ),
    ],
)
def test_an_untranslated_copy_is_a_gap(name, lines, references, result):
    data = file(name, "en,es", *lines)
    assert [each.given_references for each in read(name, data).sentences] == references
    assert column(name, filled(name, data, lambda *_: "new"), "es") == result


def test_a_copy_into_the_same_language_is_a_translation():
    data = "en-US,en-GB\nWe ran out.,We ran out.\n"
    reading = read("a.csv", data, source_language="en-US", target_language="en-GB")
    assert reading.sentences.referenced_count == 1


@both_formats
def test_keys_are_not_taken_for_texts(name):
    data = file(name, "source,en", "zoo.fox,a fox", "ZOO_HEN,a hen")
    assert rows(read(name, data)) == [("zoo.fox", "a fox", []), ("ZOO_HEN", "a hen", [])]
    data = file(name, "text,es", "zoo.fox,", "zoo.hen,")
    with pytest.raises(UserError, match="keys, not texts, in its column 'text'"):
        read(name, data)
    assert len(read(name, data, columns={"text": ["text"]}).sentences) == 2


def test_keys_with_no_header_are_ids():
    assert rows(read("a.csv", "zoo.fox,The fox is in.\n")) == [("zoo.fox", "The fox is in.", [])]


def test_a_source_language_takes_its_varieties_and_unknown_rows():
    data = "text,language\nOne,en-GB\nTwo,en_US\nTrois,fr\nFour,und\n"
    assert [each.text for each in read("a.csv", data).sentences] == ["One", "Two", "Four"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", "en,es,status\n{0},{0},Approved\n"),
        ("a.po", '# A slogan\nmsgid "{0}"\nmsgstr "{0}"\n'),
    ],
)
def test_a_copy_that_a_person_has_seen_stays(name, data):
    (sentence,) = read(name, data.format("We make it work."), target_language="es").sentences
    assert sentence.references == ["We make it work."]
