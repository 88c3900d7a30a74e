"""Ratings from Marot and Pearmut give one result, whether they are ranked or imported."""

import hashlib
import json

import pytest

import errpara
from errpara.campaigns.reports.report import build_report
from errpara.formats.mqm import mqm_lines, read_mqm
from errpara.formats.rating_files import read_any_ratings
from errpara.studies.models import Rating
from errpara.studies.rating.study import import_ratings
from errpara.studies.systems.imports import campaign_from_ratings
from errpara.studies.systems.settings import Settings
from evaluation.error_marks import Mark
from evaluation.errors import UserError
from tests import toy as toys
from tests.studies.systems.comparison import make_comparison, rate
from tests.studies.systems.test_files import exported, file, means

pytestmark = pytest.mark.django_db

HEADER = "system|doc|docSegId|globalSegId|rater|source|target|category|severity|metadata|# Help"
ROWS = [
    'A|menu|1|1|ann|Soup|<v>Seife</v>|Accuracy/Mistranslation|Major|{"note":"soap","side":1}',
    "A|menu|1|1|bob|Soup|Seife|No-error|No-error|{}",
    "A|menu|2|2|ann|Tea|Tee<v>!</v>|Punctuation|minor|{}",
    "A|sign|1|3|ann|Tea|<v>Tee</v>|Style|Minor|{}",
    "B|menu|1|1|ann|Soup|<v>Eintopf</v>|Accuracy/Creative Reinterpretation|Major|{}",
    "B|menu|2|2|ann|Tea|<v>Tees</v>|Fluency/Grammar|Minor|{}",
    "B|sign|1|3|ann|Tea|Tee|no_error||{}",
]
PENALTIES = [("B", 0.33), ("A", 1.2)]


def tsv(*rows):
    return "".join(row.replace("|", "\t") + "\n" for row in rows)


def with_cell(index, value):
    cells = [row.split("|") for row in ROWS]
    return ["|".join([*c[:index], value(n, c), *c[index + 1 :]]) for n, c in enumerate(cells)]


def imported(text):
    languages = {"source_language": "en", "target_language": "de"}
    return toys.run(campaign_from_ratings(name="old", file=file(text), **languages))


def reported(campaign):
    return [(each["system"], round(each["mean"], 2)) for each in build_report(campaign)["ranking"]]


def as_marot_sees(text):
    """The sources under each document and place."""
    sources = {}
    for cells in (line.split("\t") for line in text.splitlines()[1:]):
        sources.setdefault((cells[1], cells[2]), set()).add(cells[5])
    return list(sources.values())


LAYOUTS = {
    "header": [HEADER, *ROWS],
    "no header": ROWS,
    "joined files": [*ROWS[:3], "\ufeff" + HEADER, *ROWS[3:]],
    "nine columns": [row.rpartition("|")[0] for row in ROWS],
    "unnamed notes": [HEADER.partition("|meta")[0], *with_cell(9, lambda n, cells: "why")],
    "constant id": with_cell(3, lambda n, cells: "0"),
    "blank id": with_cell(3, lambda n, cells: ""),
    "an id for each row": with_cell(3, lambda n, cells: str(n)),
    "numbered documents": with_cell(2, lambda n, cells: "7"),
    "no documents": with_cell(1, lambda n, cells: ""),
    "attention tests": [
        "A|menu|1|1|bob|Soup|<v>Sxfe</v>|Missed|HOTW-test|{}",
        "B|sign|1|3|cy|Tea|<v>Txx</v>|Found|HOTW-test|{}",
        *ROWS,
    ],
    "metadata": ['C|menu|1|1||Soup|Suppe|||{"segment":{"metrics":{"X":1}}}'] * 30 + ROWS,
    "a model's errors": [*ROWS, "B|sign|1|3|AutoMQM-1|Tea|<v>Tee</v>|Other|Major|{}"],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_marots_layouts_give_one_result(layout, tmp_path):
    campaign = imported(text := tsv(*LAYOUTS[layout]))
    out = exported(campaign)

    assert means(text, tmp_path) == reported(campaign) == means(out, tmp_path) == PENALTIES
    assert as_marot_sees(out) == [{"Soup"}, {"Tea"}, {"Tea"}]
    assert import_ratings(campaign=campaign, file=file(text)) == 0


def test_a_rater_who_only_met_an_attention_test_found_no_error(tmp_path):
    text = tsv(ROWS[0], "A|menu|1|1|bob|Soup|Seife|Found|HOTW-test|{}")
    assert means(text, tmp_path) == [("A", 2.5)]


@pytest.mark.parametrize("note", ["soap", "null", "5", '{"note": 1}', "{ odd"])
def test_a_note_comes_back_and_is_never_other_json_than_an_object(note):
    rating = read_mqm(file(tsv(ROWS[0])))[0]
    assert rating.marks[0].comment == "soap"
    text = "".join(mqm_lines([rating._replace(marks=(Mark(0, 1, "minor", comment=note),))]))
    assert read_mqm(file(text))[0].marks[0].comment == note
    assert not text.endswith(("\tnull\n", "\t5\n"))


def test_a_rating_keeps_the_digest_with_which_releases_stored_it():
    campaign_from_ratings(name="old", file=file("ann,A,7,TGT,eng,hin,10,3,4\n"))
    row = ["ann", "A", "7", "TGT", "eng", "hin", 10.0, 3.0, 4.0, "", False, 0, None, []]
    assert Rating.objects.get().digest == hashlib.sha256(json.dumps(row).encode()).hexdigest()


def test_a_file_without_ids_finds_a_campaigns_sentences():
    rate(first := make_comparison(protocol="mqm"))
    rows = [line.split("\t") for line in exported(first).splitlines()[1:]]
    text = "\n".join("\t".join([*cells[:3], "0", *cells[4:]]) for cells in rows)
    second = make_comparison(name="second", protocol="mqm")
    import_ratings(campaign=second, file=file(text))
    assert reported(toys.run(second)) == reported(first)


SOUP = {"src": "Hot\nsoup", "ref": "Heiße Suppe", "tgt": {"A": "😀 Seife", "B": "Suppe"}}
TEA = {"src": "Tea", "tgt": {"A": "Tee", "B": "Tees"}}
SALT = {"src": "Salt", "tgt": {"B": "Salz"}}


def span(first, last, severity="Major"):
    return {"start_i": first, "end_i": last, "severity": severity, "category": "Accuracy/Omission"}


def entry(rater, page, items, *scores, spans=(), action="submit"):
    annotation = [
        {
            system: {"score": score, "error_spans": list(spans) * (system == "A")}
            for system, score in zip(item["tgt"], own, strict=True)
        }
        for item, own in zip(items, scores, strict=True)
    ]
    actions = [{"time": 10.5, "action": "load"}, {"time": 20.5, "action": action}]
    said = {"annotation": annotation, "actions": actions, "item": items}
    return said | {"user_id": rater, "item_i": page}


LOG = [
    {"user_id": "ann", "item_i": "welcome_0", "annotation": [3], "item": [{"form": "number"}]},
    entry("ann", "welcome_1", [SALT], [0]),
    entry("ann", 0, [SOUP, TEA], [0, 0], [0, 0]),
    entry("bob", 1, [SALT], [0]),
    {"user_id": "bob", "annotation": "__RESET__"},
    entry("ann", 1, [SALT | {"validation": {"B": {"score": [0, 5]}}}], [0]),
    entry("ann", 0, [SOUP, TEA], [20, 90], [60, 70]),
    entry("bob", 2, [SOUP | {"instructions": "Go"}, TEA], [40, 100], [None, None]),
    entry("ann", 0, [SOUP, TEA], [None, None], [None, None], action="submit_skip"),
    entry("cy", 5, [SALT], [0]),
    {"user_id": None, "item_i": 5, "annotation": "__RESET__"},
]


def jsonl(*entries):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in entries)


@pytest.mark.parametrize("text", [jsonl(*LOG), json.dumps({"pilot": LOG, "new": []}, indent=1)])
def test_pearmuts_log_and_download_give_one_result(text, tmp_path):
    campaign = imported(text)

    assert means(text, tmp_path) == reported(campaign) == [("B", 82.5), ("A", 45)]
    assert means(exported(campaign), tmp_path) == reported(campaign)
    assert Settings.of(campaign).protocol == "da"
    soup, tea = campaign.corpus.sentences.all()
    assert (soup.references, tea.text, tea.outputs) == (["Heiße Suppe"], "Tea", TEA["tgt"])
    assert import_ratings(campaign=campaign, file=file(text)) == 0
    assert import_ratings(campaign=campaign, file=file(jsonl(entry("di", 0, [TEA], [0, 0])))) == 2
    assert reported(campaign) == [("B", 65), ("A", 30)]


@pytest.mark.parametrize(
    ("scores", "protocol", "expected"),
    [([30, 90], "esa", [("B", 90), ("A", 30)]), ([None, None], "mqm", [("B", 0), ("A", 6)])],
)
def test_pearmuts_spans_mark_their_words(scores, protocol, expected, tmp_path):
    spans = [span(3, 7), span(8, 8, "Minor")]
    campaign = imported(text := jsonl(entry("ann", 0, [SOUP], scores, spans=spans)))

    assert means(text, tmp_path) == reported(campaign) == expected
    assert Settings.of(campaign).protocol == protocol
    rating = Rating.objects.get(systems=["A"])
    word, omission = rating.errors
    assert (rating.text[word.start : word.end], omission.start) == ("Seife", None)


def test_campaigns_of_one_download_are_ranked_apart(tmp_path):
    bare = {"user_id": "ann", "item_i": 0, "annotation": {"A": {"sliders": {"x": 1, "y": 4}}}}
    text = json.dumps({"en-DE": [entry("ann", 0, [TEA], [1, 2])], "en-FR": [bare]})
    (path := tmp_path / "annotations.json").write_text(text)
    found = [(each.pair, each.system, each.mean) for each in errpara.rank(path)]
    assert found == [("en-DE", "B", 2), ("en-DE", "A", 1), ("en-FR", "A", 2.5)]
    with pytest.raises(UserError, match="several of Pearmut's campaigns"):
        imported(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (jsonl(*LOG)[:-9], "line 11, is not whole JSON"),
        ('{"campaign_id": "pilot", "data": []}', "without a user_id"),
        (jsonl(entry("ann", 0, [SALT], ["good"])), "row 1, has scores"),
        (jsonl(entry("ann", 0, [TEA], [1, 2], spans=[span(-1, 2)])), "row 1, has scores"),
        (tsv("A|menu|1|1|ann|Soup", *ROWS), "row 1, has no severity"),
        (tsv(*ROWS, ROWS[0].replace("Soup", "So|up")), "row 8, has too many cells"),
    ],
)
def test_a_damaged_file_is_refused_by_its_cause(text, message):
    with pytest.raises(UserError, match=message):
        read_any_ratings(file(text))


def test_two_spellings_of_a_system_are_told():
    read_any_ratings(given := file(tsv(*ROWS, "a" + ROWS[0][1:])))
    assert "has the systems 'A' and 'a'" in given.notes[0]
