import csv
import io
import re

import pytest
from django.utils import translation

import errpara
from errpara.campaigns.channels import import_answers, quote_for
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report
from errpara.formats.appraise import read_ratings
from errpara.formats.mqm import read_mqm
from errpara.formats.row_export import spreadsheet_lines
from errpara.formats.text import InputFile
from errpara.studies.models import Rating
from errpara.studies.rating.files import ExportOptions
from errpara.studies.rating.study import import_ratings
from errpara.studies.systems.files import lines_of
from errpara.studies.systems.imports import campaign_from_ratings
from evaluation.error_marks import penalty
from evaluation.errors import UserError
from hits.kinds.assess.marks import read_typed
from hits.kinds.assess.protocols import category_labels
from hits.listings import publication
from tests import toy as toys
from tests.crowd import send_file
from tests.studies.systems.comparison import make_comparison, rate

pytestmark = pytest.mark.django_db

SPAN = '"[{""start_i"":2,""end_i"":4,""severity"":""major"",""error_type"":null}]"'
GAP = SPAN.replace(":2", ':""missing""').replace(":4", ':""missing""')
ESA = (
    "ann,ende-tutorial1,1000001,TGT,eng,hin,0,ende-tutorial1,False,[],1,2\r\n"
    f"ann,A,7,TGT,eng,hin,10,news,False,{SPAN},3,4\r\n"
    f"ann,A,7,TGT,eng,hin,70,news,False,{GAP},5,6\r\n"
    "ann,A,7,BAD,eng,hin,5,news#bad,False,[],7,8\r\n"
    "ann,B,7,TGT,eng,hin,90,news,False,[],9,10\r\n"
    "ann,B,7,TGT,eng,hin,0,news#dup,False,[],11,12\r\n"
    "ann,B,7,TGT,eng,hin,0,news#dup,False,[],11,12\r\n"
)
MQM = (
    "system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity\tcomment\n"
    'A\ttalk\t1\t5\tann\t"Hi" 😀 all\t"Hallo" 😀 <v>alles</v>\tFluency/Grammar\tMajor\tplural\n'
    'A\ttalk\t1\t5\tann\t"Hi" 😀 all\t<v>"</v>Hallo" 😀 alles\tFluency/Punctuation\tMinor\t\n'
    'A\ttalk\t1\t5\tbob\t"Hi" 😀 all\t"Hallo" 😀 alles\tNo-error\tNo-error\t\n'
    'B\ttalk\t1\t5\tann\t"Hi" 😀 <v>all</v>\t„Hallo“ 😀\tAccuracy/Omission\tMinor\t\n'
    'C\ttalk\t1\t5\tann\t"Hi" 😀 all\t<v>Kartoffel</v>\tNon-translation!\tMajor\t\n'
)


def file(text):
    return InputFile("ratings", io.BytesIO(text.encode()))


def exported(campaign, **layout):
    return "".join(study_of(campaign).rating_lines(ExportOptions(with_names=True, **layout)))


def means(text, tmp_path):
    (path := tmp_path / "ratings").write_text(text, newline="")
    return [(each.system, round(each.mean, 2)) for each in errpara.rank(path)]


@pytest.mark.parametrize(
    ("text", "languages", "expected"),
    [
        (ESA, {}, [("B", 90), ("A", 70)]),
        (
            MQM,
            {"source_language": "en", "target_language": "de"},
            [("B", 1), ("A", 2.55), ("C", 25)],
        ),
    ],
)
def test_a_file_is_ranked_by_its_rules_and_comes_back_whole(text, languages, expected, tmp_path):
    campaign = toys.run(campaign_from_ratings(name="old", file=file(text), **languages))

    ranking = build_report(campaign)["ranking"]
    assert [(each["system"], round(each["mean"], 2)) for each in ranking] == expected
    assert means(text, tmp_path) == expected
    assert exported(campaign) == text
    assert (campaign.state, campaign.hits().count()) == ("finished", 0)
    assert import_ratings(campaign=campaign, file=file(text)) == 0
    mended = text.replace(",90,", ",91,").replace("Omission\tMinor", "Omission\tMajor")
    assert import_ratings(campaign=campaign, file=file(mended)) == 1

    download = "".join(study_of(campaign).rating_lines(ExportOptions()))
    assert import_ratings(campaign=campaign, file=file(download)) == 0
    ranking = build_report(campaign)["ranking"]
    assert means(download, tmp_path) == [(e["system"], round(e["mean"], 2)) for e in ranking]


@pytest.mark.parametrize("columns", [9, 11, 12])
def test_batch_information_goes_out_and_comes_in(columns, tmp_path):
    rate(campaign := make_comparison())
    text = exported(campaign, columns=columns, with_batches=True)

    assert {len(row) for row in csv.reader(io.StringIO(text))} == {columns + 2}
    assert means(text, tmp_path) == [("Good", 100), ("Fair", 80), ("Poor", 60)]
    again = campaign_from_ratings(name="again", file=file(text))
    assert exported(again, columns=columns, with_batches=True) == text


@pytest.mark.parametrize("protocol", ["esa", "mqm"])
def test_imported_ratings_are_not_bought_again(protocol):
    rate(first := make_comparison(protocol=protocol))
    lines = exported(first).splitlines(keepends=True)
    assert import_ratings(campaign=first, file=file("".join(lines))) == 0

    second = make_comparison(name="second", protocol=protocol, controls_per_hit=0)
    import_ratings(campaign=second, file=file("".join(x for x in lines if "Poor" not in x)))
    rate(second)
    assert second.hits().get().items.count() == 12
    assert build_report(second)["errors"] == build_report(first)["errors"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("ann,Best,1,TGT,eng,epo,9,story 1,False,[],1,2", "row 2, rates 'Best' on sentence 1"),
        ("ann,Fair,1,TGT,eng,epo,9,story 1,False,[1],1,2", "row 2, has '.1.' as its errors"),
        (
            f"ann,Fair,1,TGT,eng,epo,9,story 1,False,{SPAN.replace(':', ':90', 2)},1,2",
            "beyond the end",
        ),
        ("ann,Good,1,TGT,eng,epo,9,story 2,False,[],1,2", "sentence 1 of 'story 2', which"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(row, message):
    text = f"ann,Good,1,TGT,eng,epo,90,story 1,False,[],1,2\n{row}\n"
    with pytest.raises(UserError, match=message):
        import_ratings(campaign=make_comparison(), file=file(text))
    assert not Rating.objects.exists()


@pytest.mark.parametrize("protocol", ["esa", "mqm"])
def test_a_vendor_marks_errors_in_a_spreadsheet(protocol):
    campaign = toys.run(make_comparison(protocol=protocol, controls_per_hit=0))
    publication.publish(quote=quote_for(campaign, channel="files"))
    sheet = send_file(campaign.project, worker="Ana")
    for row in sheet.rows:
        wrong = [word for word in ("zork-o", "blat-o") if word in row["Input.translation"]]
        row["Answer.mistakes"] = "; ".join(f"Major mistranslation: {w}" for w in wrong) or "None"
        if protocol == "esa":
            row["Answer.score"] = 100 - 20 * len(wrong)
    result = import_answers(project=campaign.project, file=file("".join(spreadsheet_lines(*sheet))))

    assert (result.stored, result.errors) == (1, [])
    toys.run(campaign)
    marked = [each.text[m.start : m.end] for each in Rating.objects.all() for m in each.errors]
    assert sorted(marked) == ["blat-o"] * 12 + ["zork-o"] * 24


def test_adaptive_spending_buys_what_an_import_left_unrated():
    campaign = make_comparison(30, faults={"Good": {}, "Poor": toys.MISTAKES}, adaptive_percent=50)
    rows = (
        f"ann,Good,{n + 1},TGT,eng,epo,100,story {n // 6 + 1},False,[],1,2\n" for n in range(30)
    )
    import_ratings(campaign=campaign, file=file("".join(rows)))
    rate(campaign)

    rated = {each["system"]: each["segments"] for each in build_report(campaign)["ranking"]}
    assert rated["Good"] == 30
    assert 6 <= rated["Poor"] <= 15


@pytest.mark.parametrize(
    ("typed", "text", "place"),
    [
        ("missing", "The cat is missing", (11, 18)),
        ("missing", "The cat is", (None, None)),
        ("[missing]", "The cat is missing", (None, None)),
    ],
)
def test_the_word_missing_can_be_marked(typed, text, place):
    assert [mark[:2] for mark in read_typed(f"major: {typed}", text, ["major"], [])] == [place]


def test_a_document_whose_name_is_spelt_two_ways_is_one_document(tmp_path):
    assert means(MQM.replace("talk", "TALK.", 1), tmp_path) == means(MQM, tmp_path)


def test_every_standard_category_is_translated():
    with translation.override("zh-hans"):
        assert not any(re.search("[a-z]", label) for label in category_labels().values())


@pytest.mark.parametrize(("protocol", "category"), [("esa", ""), ("mqm", "Other")])
def test_an_error_within_another_is_scored_and_exported(protocol, category):
    campaign = make_comparison(protocol=protocol, controls_per_hit=0)
    typed = f"major {category}: read-o the-o; minor {category}: read-o"
    rate(campaign, lambda content: {"mistakes": typed, "score": "40"})
    exported = "".join(lines_of(campaign, ExportOptions(file_format=protocol)))
    for row in (read_mqm if protocol == "mqm" else read_ratings)(file(exported)):
        inner, outer = row.marks
        assert inner.start == outer.start
        assert [(m.end - m.start, m.severity) for m in row.marks] == [(6, "minor"), (12, "major")]
        assert penalty(row.marks) == 6
    means = {each["mean"] for each in build_report(campaign)["ranking"]}
    assert means == ({6} if protocol == "mqm" else {40})
