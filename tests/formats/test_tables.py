import io
import re
import zipfile

import pytest
from openpyxl import Workbook

from errpara.corpus.reader import Upload, read_corpus, read_rows
from errpara.corpus.storage import import_corpus
from errpara.exports.tables import corpus_lines
from errpara.formats import text
from evaluation.errors import UserError
from tests.corpus.files import read, rows

CLEAN = 'id,text,reference\n007,"Café, “NA”",Größe\nNA,NA,5" breit\n'
ROWS = [("007", "Café, “NA”", ["Größe"]), ("NA", "NA", ['5" breit'])]
SEMICOLONS = 'id;text;reference\n007;Café, “NA”;Größe\nNA;NA;"5"" breit"\n'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("id,text,reference", " Key ,SOURCE (en),Ref 1"),
        CLEAN.replace("text,reference", "English,de_DE"),
        f"Source,,\nMade today, by us\n\n{CLEAN}",
        SEMICOLONS,
        f"sep=;\r\n{SEMICOLONS}",
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
    ],
)
def test_a_table_as_people_save_it(data):
    assert rows(read("a.CSV", data)) == ROWS


@pytest.mark.parametrize(
    ("name", "body", "texts"),
    [
        ("a.tsv", '1\t"Stop\n2\tnow"\n', ['"Stop', 'now"']),
        ("a.tsv", '1\t"\n2\t"Hi" she said\n', ['"', '"Hi" she said']),
        ("a.tsv", '1\t"Quoted."\n2\ta\u2028b\n', ['"Quoted."', "a\u2028b"]),
        ("a.tsv", '1\t"Say ""hi"""\n2\t"a\r\nb"\n', ['Say "hi"', "a\nb"]),
        ("a.csv", '1,"Stop\n2,now\n', ['"Stop', "now"]),
        ("a.csv", "1,'-' is a dash\n", ["'-' is a dash"]),
    ],
)
def test_quotation_marks(name, body, texts):
    header = "id\ttext\n" if name == "a.tsv" else "id,text\n"
    assert [each.text for each in read(name, header + body).sentences] == texts


def test_every_role_is_kept_and_can_be_chosen():
    data = "doc,segment,src,ref1,Reference 2,mt,notes\na,1,One,Eins,,Ein,x\nb,1,Two,Zwei,2,,y\n"
    reading = read("a.csv", data)
    assert rows(reading) == [("a:1", "One", ["Eins", ""]), ("b:1", "Two", ["Zwei", "2"])]
    assert (reading.sentences[0].document, reading.sentences[0].supplied_translation) == (
        "a",
        "Ein",
    )
    assert reading.notes == ["a.csv: columns that workers see as context: 'notes'."]
    chosen = read("a.csv", data, columns={"text": ["NOTES"], "id": [], "references": ["3"]})
    assert rows(chosen) == [("1", "x", ["One"]), ("2", "y", ["Two"])]


def test_languages_as_headings():
    data = "url,fr,en-GB,de\nx,Un,One,Eins\n"
    assert rows(read("a.csv", data, target_language="de")) == [("1", "One", ["Eins"])]
    assert read("a.csv", "en,German\nOne,Eins\n").target_language == "de"
    with pytest.raises(UserError, match="one of de, fr"):
        read("a.csv", data)


def test_two_columns_need_no_header():
    assert rows(read("a.tsv", "Yes, I do.\tJa.\nSource\tQuelle\n"))[1] == (
        "2",
        "Source",
        ["Quelle"],
    )
    assert rows(read("a.csv", "s1,It rains.\n")) == [("s1", "It rains.", [])]
    assert rows(read("a.csv", "a,b,c\n", columns={"text": ["2"]})) == [("1", "b", [])]


def test_a_guess_at_columns_never_overrules_a_choice():
    data = "Es regnet.,It rains.\n"
    for columns in ({"references": ["1"]}, {"translation": ["2"]}):
        with pytest.raises(UserError, match="choose the text column"):
            read("a.csv", data, columns=columns)
    assert (
        read("a.csv", data, columns={"references": ["2"], "id": []}).sentences.referenced_count == 1
    )


def test_a_reference_file_joins_a_table_by_id_or_in_order():
    reading = read("a.csv", CLEAN, ("b.tsv", "id\tref\nNA\tx\n"), ("c.de", "\ny\n"))
    assert [each.references[1:] for each in reading.sentences] == [["", ""], ["x", "y"]]
    with pytest.raises(UserError, match=r"has 2 segments but c\.de has 3"):
        read("a.csv", CLEAN, ("c.de", "x\n\ny\n"))


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "id,text\n1,a\n2," + "x" * 200_000, "row 3, has a text of 200,000"),
        ("a.csv", 'id,text\n1,a\n2,"' + "x" * 200_000, "row 3, has a cell of over"),
        ("a.tsv", "id\ttext\n1\t" + "x" * 5001, "row 2, has a text of 5,001"),
        ("a.csv", "id,text\n1,a\n\n1,b\n", "row 4, has the id '1', as row 2"),
        ("a.csv", "id,text\n1,a\n,b\n", "row 3, has no id"),
        ("a.csv", f"id,text\n{'k' * 201},a\n", "row 2, has an id of 201"),
        ("a.csv", "id,text\n1,a,b\n", "row 2, has 3 cells"),
        ("a.csv", "text,ref\n,b\n", "row 2, has a translation but no text"),
        ("a.csv", "foo,bar\na,b\n", "no column named text"),
        ("a.csv", "It rains, sadly.\nWe stay.\n", "no column named text"),
        ("a.csv", "id,text\n", "no sentences"),
        ("a.csv", "HITId,WorkerId,Input.text\n1,2,3\n", "MTurk.*errpara crowd import"),
        ("a.jsonl", '{"text": "a"}\n{"text": "\\ud83d"}', "line 2, .* surrogate"),
        ("a.jsonl", '{"text": "a\\u0000"}', "line 1, .* NUL"),
        ("a.jsonl", '{"text": "a"}\n\n{"text"', "line 3, is not JSON"),
        ("a.jsonl", '{"text": ["a"]}', "line 1, has no text as 'text'"),
        ("a.xlsx", "id,text", "cannot be read as an xlsx"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_names_the_fault(name, data, message):
    with pytest.raises(UserError, match=message):
        read(name, data)


def test_json_lines():
    data = '{"id": 1.10, "translation": {"en": "a\u2028b", "de": "c"}}\n\n'
    assert rows(read("a.jsonl", data)) == [("1.10", "a\u2028b", ["c"])]


def test_a_workbook_is_read_as_it_is_shown():
    book = Workbook()
    book.active.append(["About these sentences"])
    sheet = book.create_sheet("Data")
    for row in (["News"], [], ["ID", "Text", "Target"], [7, "NA", 2.0], [8, "a\nb", "x"]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(data := io.BytesIO())
    assert rows(read("a.xlsx", data.getvalue())) == [("007", "NA", ["2"]), ("8", "a\nb", ["x"])]


def test_sizes_are_refused_before_reading(monkeypatch):
    class Unreadable(io.BytesIO):
        read = None

    monkeypatch.setattr(text, "MAX_FILE_MEGABYTES", 1)
    with pytest.raises(UserError, match="over the limit"):
        read_corpus(source=Upload("a.tmx", Unreadable(b" " * 1_000_001)), source_language="en")
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 1_000_001)
    with pytest.raises(UserError, match="once unpacked, is over the limit"):
        read("a.xlsx", data.getvalue())


@pytest.mark.parametrize("file_format", ["csv", "jsonl"])
def test_an_export_imports_as_it_was(db, file_format):
    sentences = read_rows(
        [
            {"id": "-1", "text": '=1+1, "so"', "references": ["@a", "", "[]"]},
            {"id": 7, "text": "'Tis 😀\u2028\r& <b>"},
        ]
    )
    corpus = import_corpus(name="a", sentences=sentences, source_language="en")
    data = "".join(corpus_lines(corpus, file_format))
    again = read(f"a.{file_format}", data).sentences
    assert import_corpus(name="a", sentences=again, source_language="en") == corpus


def test_excels_unicode_text_is_a_table_despite_its_extension():
    data = f"My test set\t\t\r\n{SEMICOLONS}".replace(";", "\t").encode("utf-16")
    assert rows(read("a.txt", data)) == ROWS
    assert len(read("a.txt", data, file_format="text").sentences) == 4
    joined = read("a.txt", "id\ttext\n7\tOne\n", ("b.txt", "Eins, zwei\n"))
    assert rows(joined) == [("7", "One", ["Eins, zwei"])]
    assert rows(read("a.txt", "Source\tthe ministry\n")) == [("1", "Source\tthe ministry", [])]


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.csv", "id,text\n1,One\n,\n2,\n"), ("a.jsonl", '{"text": "One"}\n\n{"txt": "Two"}\n')],
)
def test_a_row_with_no_text_is_not_left_out_silently(name, data):
    assert f"{name}: rows with no text, left out: 1." in read(name, data).notes


def test_a_lone_carriage_return_is_a_line_break():
    reading = read("a.csv", 'id,text\r1,"One\rtwo"\r')
    assert rows(reading) == [("1", "One\ntwo", [])]
    assert reading.notes == [
        "a.csv: row 2 has a quoted cell of several lines.",
    ]


def test_a_corpus_is_not_handed_to_a_stranger_who_has_the_same_file(db, django_user_model):
    ann, bob = map(django_user_model.objects.create_user, ["ann", "bob"])

    def store(owner):
        sentences = read("a.csv", CLEAN).sentences
        return import_corpus(name="a", sentences=sentences, source_language="en", owner=owner)

    assert store(ann) == store(ann) == store(None)
    with pytest.raises(UserError, match="already named 'a'"):
        store(bob)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", "eng\tspa\tIt rains.\tLlueve.\neng\tspa\tWe stay in.\tNos quedamos.\n"),
        ("a.csv", "English text,Spanish reference\nIt rains.,Llueve.\nWe stay in.,Nos quedamos."),
        ("a.csv", "Polished,English,Español\nx,It rains.,Llueve.\ny,We stay in.,Nos quedamos."),
    ],
)
def test_languages_say_what_a_column_is(name, data):
    assert rows(read(name, data, source_language="English")) == [
        ("1", "It rains.", ["Llueve."]),
        ("2", "We stay in.", ["Nos quedamos."]),
    ]


def test_unknown_headings_are_listed_and_never_taken_for_sentences():
    with pytest.raises(UserError, match=r"among 'Label', 'Left', 'Right'.*choose the text column"):
        read("a.txt", "Label\tLeft\tRight\n1\tIt rains.\tIt pours.\n")


@pytest.mark.parametrize(("name", "between"), [("a.tsv", "\t"), ("a.csv", ",")])
def test_a_quotation_over_several_rows_swallows_none(name, between):
    data = 'text|ref\nGo.|"Ve.\nStay.|Queda.\nNow.|Ya."\n'.replace("|", between)
    assert [text for _, text, _ in rows(read(name, data))] == ["Go.", "Stay.", "Now."]


def test_a_fuzzy_row_gives_no_reference():
    reading = read("a.csv", "source,target,fuzzy\nGo.,Ve.,False\nStay.,Ve.,True\n")
    assert [each.given_references for each in reading.sentences] == [["Ve."], []]


def test_faults_come_a_few_at_a_time_by_the_row_that_a_spreadsheet_shows():
    with pytest.raises(UserError) as refusal:
        read("a.csv", 'id,text\n1,"Two\nlines"\n\n' + "2,a,b\n" * 9)
    assert re.findall(r"row (\d+)", str(refusal.value)) == list("45678")
