import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from errpara.formats.appraise import AppraiseRow, rating_lines, read_ratings
from errpara.formats.text import InputFile
from evaluation.errors import UserError

LINE = "ann,mt,7,TGT,eng,deu,61.5,10.25,12\n"
HEADER = "rater,system,segment,item type,source,target,score,start,end\n"
ROW = AppraiseRow("ann", "mt", "7", "TGT", "eng", "deu", 61.5, 10.25, 12)


def read(text):
    return [row._replace(row=0) for row in read_ratings(InputFile.of_text("r.csv", text))]


@pytest.mark.parametrize(
    "text",
    [
        LINE * 2,
        HEADER + LINE * 2,
        (HEADER + LINE) * 2,
        LINE + LINE.replace(",7,", ",7.0,"),
        "Ratings, spring; final\nRound,2\n\n" + HEADER + LINE * 2,
        LINE.replace(",", ";").replace(".", ",") * 2,
        LINE.replace(",", "\t").lower() * 2,
        LINE.replace(",", " , ").replace("\n", ",,\r") * 2,
        LINE.replace("61.5", '"61,5"') + "\n,,,,\n\ufeff" + LINE,
    ],
)
def test_files_as_people_save_them(text):
    assert read(text) == [ROW, ROW]


def test_ratings_know_their_rows():
    rows = read_ratings(InputFile.of_text("r.csv", HEADER + LINE + "\n" + LINE))
    assert [row.row for row in rows] == [2, 4]


def test_eleven_columns():
    row = ROW._replace(document="news", is_document_score=True)
    assert read(LINE.replace("61.5", "61.5,news,TRUE")) == [row]
    assert list(rating_lines([row], columns=11)) == [
        "ann,mt,7,TGT,eng,deu,61.5,news,True,10.25,12\r\n"
    ]
    assert list(rating_lines([row])) == []


@pytest.mark.parametrize("before", ["", LINE])
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("61.5", "NaN", "'NaN' as its score"),
        ("61.5", "101", "'101' as its score"),
        ("61.5", "", "no score"),
        ("10.25", "1e999", "'1e999' as its start"),
        ("TGT", "GOOD", "'GOOD' as its item type"),
        ("ann", "", "no rater"),
        ("61.5", "61,5", "10 columns"),
        (",12", "", "8 columns"),
        ("ann", '"ann', "a quotation mark"),
        (",", "|", "1 column,"),
    ],
)
def test_a_damaged_row_is_named_and_never_taken_for_a_title(before, old, new, cause):
    with pytest.raises(UserError, match=f"r.csv, row {1 + bool(before)}, has {cause}"):
        read(before + LINE.replace(old, new) + LINE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER.replace("rater,system", "system,rater") + LINE, "'system' where the rater belongs"),
        (LINE + LINE.replace("61.5", "61.5,news,False"), "11 columns but the first rating has 9"),
        (LINE.replace("61.5", "61.5,news,maybe"), "Give True or False"),
        ('"' + LINE * 5000, "row 1, has a cell of over"),
    ],
    ids=["order", "widths", "flag", "quote"],
)
def test_other_mistakes(text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


@pytest.mark.parametrize("system", ["=1+1", "＝1+1"])
def test_formulas_are_guarded_and_negative_scores_are_not(system):
    [line] = rating_lines([ROW._replace(system=system, score=-20.0)])
    assert line == f"ann,'{system},7,TGT,eng,deu,-20,10.25,12\r\n"


names = st.text("a1'\"=＝-@,;\t\r\n é", max_size=6).map(lambda name: name + "z")
times = st.floats(0, 2e9)
rows = st.builds(
    AppraiseRow,
    *[names, names, names, st.sampled_from(["TGT", "BAD"]), names, names],
    *[st.floats(-100, 100), times, times, names | st.just(""), st.booleans(), st.just(0)],
    marks=st.none(),
    batch=st.just(()),
    shown=st.none(),
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(rows, max_size=3))
def test_what_is_written_reads_back(rows):
    assert read("".join(rating_lines(rows, columns=11))) == rows
    plain = [row._replace(document="", is_document_score=False) for row in rows]
    assert read("".join(rating_lines(plain))) == plain


def test_ratings_come_in_as_a_workbook():
    book = Workbook()
    book.active.append(["ann", "mt", 7, "TGT", "eng", "deu", 61.5, 10.25, 12])
    book.save(saved := io.BytesIO())
    assert read_ratings(InputFile("r.xlsx", saved)) == [ROW._replace(row=1)]
