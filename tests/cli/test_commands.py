import csv
import io
import json
import re
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from django.core.management import call_command

from errpara.campaigns.configuration import value_of
from errpara.campaigns.models import Campaign
from errpara.cli.main import WITHOUT_DJANGO, run_without_django
from errpara.formats.row_export import spreadsheet_lines
from evaluation.errors import UserError
from hits.models import Worker
from tests.toy import NO_SPAN, ONE_SPAN, foreign

CREATE = "campaign create study --corpus news --preset error-driven --engine toy --parser toy"
SPANS = "spans en.txt --source-lang en --target-lang eo --parser toy --detector rule"


@pytest.fixture(autouse=True)
def _files(db, toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("en.txt", ONE_SPAN, "", NO_SPAN)
    write("eo.txt", foreign(ONE_SPAN), "", foreign(NO_SPAN))
    run("corpus import news en.txt --source-lang EN --target-lang eo --reference eo.txt")


def write(name, *lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))


def run(line, stream="stdout"):
    streams = {"stdout": io.StringIO(), "stderr": io.StringIO()}
    name, *options = line.split()
    if name in WITHOUT_DJANGO:
        with redirect_stdout(streams["stdout"]):
            run_without_django(name, options)
    else:
        call_command(name, *options, **streams)
    return streams[stream].getvalue()


def rows(line):
    return [json.loads(row) for row in run(line).splitlines()]


def test_the_total_and_the_cap_come_before_any_work_and_a_rehearsal_has_its_price():
    write("pay.toml", "hourly_pay = 500")
    for line in (CREATE, "campaign clone study copy", "campaign start copy"):
        assert re.search(r"a source word.*\nSpending is capped at \$6.00", run(line, "stderr"))
    assert "Raise the budget" in run("campaign configure copy pay.toml", "stderr")
    (rehearsal,) = re.findall("Simulated, .*", run("campaign run study --simulate", "stderr"))
    assert rehearsal in run("campaign report study")


def test_a_corpus_comes_back_out_and_importing_again_changes_nothing():
    run("corpus import news en.txt --source-lang en --target-lang eo --reference eo.txt")
    assert rows("corpus export news --format jsonl") == [
        {"id": "1", "text": ONE_SPAN, "references": [foreign(ONE_SPAN)]},
        {"id": "3", "text": NO_SPAN, "references": [foreign(NO_SPAN)]},
    ]


def test_a_campaign_from_creation_to_its_report():
    write("study.toml", "Paraphrase-Reward = 0.750", "votes_needed = 0", 'phrase_table = "p.tsv"')
    write("p.tsv", "a b\tc d")
    run(f"{CREATE} --config study.toml")
    assert "Send links" in run("campaign run study", "stderr")
    assert [(r["sentence"], r["text"]) for r in rows("campaign export study spans")] == [
        ("1", "the grim verdict")
    ]
    assert "when workers verify" in run("campaign export study judgments", "stderr")

    run("campaign run study --simulate")
    report = json.loads(run("campaign report study --json"))
    assert (report["state"], report["signature"]["settings"]["paraphrase_reward"]) == (
        "finished",
        "0.75",
    )
    assert "phrases:no" not in report["signature"]["components"]["terp"][0]
    assert "Mean variant (control)" in run("campaign report study")

    write("study.toml", "max_variants = 1")
    assert "study: running" in run("campaign configure study study.toml", "stderr")


def test_settings_and_the_files_they_name_are_read_as_other_files_are():
    Path("study.toml").write_text('phrase_table = "p.csv"  # café', encoding="cp1252")
    Path("p.csv").write_text("café;bar", encoding="cp1252")
    run(f"{CREATE} --config study.toml")
    assert value_of(Campaign.objects.get(), "phrase_table") == "café;bar"


def test_links_use_the_public_address(settings, client):
    settings.PUBLIC_URL = "https://lab.example"
    run(CREATE)
    links = [*run("campaign links study --count 2").split(), run("campaign links study --open")]
    paths = {link.strip().removeprefix("https://lab.example") for link in links}
    assert [client.get(path).status_code for path in paths] == [200] * 3


def test_what_you_get_is_said_once_from_creation_to_links():
    said = run(CREATE, "stderr") + run("campaign links study", "stderr")
    assert said.count("You get a translation") == 1


def test_links_can_be_named_for_the_payout_sheet():
    run(CREATE)
    named = [line.split("\t") for line in run("campaign links study --for Ana Ben").splitlines()]
    workers = Campaign.objects.get().project.workers
    assert [(workers.get(token=link.split("/")[-2]).note, name) for link, name in named] == [
        ("Ana", "Ana"),
        ("Ben", "Ben"),
    ]


def test_prolific_is_priced_before_the_site_is_online(settings):
    settings.PUBLIC_URL = ""
    run(CREATE), run("campaign run study")
    with pytest.raises(UserError, match=r"would cost \$0.21.*ERRPARA_PUBLIC_URL"):
        run("campaign publish study --channel prolific --yes")


def test_a_campaign_can_stop_waiting():
    run(CREATE), run("campaign run study"), run("campaign stop-waiting study --yes")
    assert "study: finished" in run("campaign run study", "stderr")


def test_run_does_not_override_a_pause():
    run(CREATE), run("campaign start study"), run("campaign pause study")
    with pytest.raises(UserError, match="study is paused"):
        run("campaign run study")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("corpus import x none.txt --source-lang en", "Cannot read none.txt"),
        ("corpus import x en.txt --source-lang englush", "not a language code"),
        ("corpus import news eo.txt --source-lang en", "different corpus is already named"),
        ("corpus import a/b en.txt --source-lang en", "name: Start with a letter"),
        ("corpus import x en.txt", "required: --source-lang"),
        ("campaign create x --corpus olds", "no corpus 'olds'. Use one of: news"),
        ("campaign create x --corpus news --engine babel", "no engine 'babel'"),
        ("campaign create x --corpus news --target-lang fr", "translations are in eo"),
        ("campaign report x", "no campaign 'x'"),
        ("campaign links x --count 0", "above zero"),
        ("score en.txt eo.txt --lang en --phrase-table en.txt", "table has no pairs"),
    ],
)
def test_mistakes_name_their_cause(line, message):
    with pytest.raises(UserError, match=message):
        run(line)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("vote_needed = 1", "Did you mean votes_needed"),
        ("votes_needed = 1.5", "votes_needed must be a whole number"),
        ("votes_needed = 4", "more than the 3 who verify"),
        ("verify_reward = 0.001", "2 decimal places"),
        ("votes_needed: 1", "is not TOML"),
    ],
)
def test_a_bad_setting_creates_nothing(setting, message):
    write("study.toml", setting)
    with pytest.raises(UserError, match=message):
        run(f"{CREATE} --config study.toml")
    assert not Campaign.objects.exists()


def test_spans_prints_a_line_for_each_line():
    first, blank, last = rows(f"{SPANS} --engine toy")
    assert first == {
        "text": ONE_SPAN,
        "translation": "She-o read-o the-o zork-o blat-o.",
        "back_translation": "She read the zork blat.",
        "spans": [{"start": 9, "end": 25, "text": "the grim verdict"}],
    }
    assert (blank["text"], blank["spans"], last["spans"]) == ("", [], [])


def test_spans_translates_only_what_it_is_not_given(toy):
    assert not rows(f"{SPANS} --engine toy --translation eo.txt")[0]["spans"]
    assert ONE_SPAN not in toy.seen
    write("back.txt", "She read the other thing.", "", "")
    first, _, last = rows(f"{SPANS} --translation eo.txt --back-translation back.txt")
    assert (len(first["spans"]), last["spans"], "error" in last) == (1, [], True)


def test_a_language_with_no_parser_can_still_have_spans():
    write("zh.txt", "我们今天去公园散步。"), write("back.txt", "我们今天去商店散步。")
    line = (
        "spans zh.txt --source-lang zh --target-lang en --back-translation back.txt --parser Words"
    )
    assert rows(line)[0]["spans"] == [{"start": 5, "end": 7, "text": "公园"}]


@pytest.mark.parametrize(
    ("hypothesis", "reference", "options", "expected"),
    [
        ("我喜欢狗", "我喜欢猫", "--lang zh_CN", 25),
        ("the cars stopped", "the automobile stops", "--lang en", 200 / 3),
        ("the cars stopped", "the automobile stops", "--lang en --metric terp", 0),
        ("", "a b", "--lang en", 100),
    ],
)
def test_score(hypothesis, reference, options, expected):
    write("hyp", hypothesis), write("ref", reference)
    (result,) = rows(f"score hyp ref {options} --json")
    assert [result["corpus"], *result["sentences"]] == pytest.approx([expected] * 2)


def reply(monkeypatch, text):
    monkeypatch.setattr("sys.stdin", io.StringIO(text))


def test_nothing_is_published_until_the_cost_is_accepted(monkeypatch, settings, mturk):
    settings.PUBLIC_URL = "https://lab.example"
    run(CREATE), run("campaign run study")
    for answer in ("", "n\n"):
        reply(monkeypatch, answer)
        with pytest.raises(UserError, match="Not confirmed"):
            run("campaign publish study --channel mturk")
    assert mturk.hits == {}

    reply(monkeypatch, "y\n")
    out, err = io.StringIO(), io.StringIO()
    call_command("campaign", "publish", "study", "--channel=mturk", stdout=out, stderr=err)
    assert "3 assignments at $0.05, plus $0.03 in fees: $0.18" in out.getvalue()
    for warning in ("closed Mechanical Turk", "$3.00 an hour", "no gold", "Spend up to $6.00?"):
        assert warning in err.getvalue()
    run("campaign publish study --channel mturk")
    assert len(mturk.hits) == 1


def test_a_campaign_through_files_from_export_to_payout():
    run(CREATE), run("campaign run study")

    def annotate(names, column, answer):
        run("campaign publish study --channel files --yes")
        for name in names:
            sheet = run(f"crowd export study --worker {name}").removeprefix("\ufeff")
            items = [row | {column: answer} for row in csv.DictReader(io.StringIO(sheet))]
            Path("done.csv").write_text("".join(spreadsheet_lines(list(items[0]), items)))
            assert run("crowd import study done.csv") == "Assignments: 1 stored.\n"
        run("campaign run study")

    annotate(["w1", "w2", "w3"], "Answer.text", "the news")
    annotate(["w4", "w5", "w6"], "Answer.vote", "Yes")
    assert rows("campaign export study variants")[-1]["text"] == "She read the news."

    Worker.objects.filter(external_id="w1").update(flags="speed")
    approved, held = run("crowd approve study --yes", "stderr").split("do not count: 1.")
    assert f"w2 {Worker.objects.get(external_id='w2')}: $0.02 for 1 assignment\n" in approved
    assert "$0.02 for 1 assignment (flagged: speed)" in held
    run("crowd approve study --yes --flagged")
    sheet = list(csv.DictReader(io.StringIO(run("crowd payout study"))))
    assert sorted((row["name"], row["total"]) for row in sheet)[2:4] == [
        ("w3", "0.02"),
        ("w4", "0.01"),
    ]
    run("crowd payout study --paid 1"), run("crowd erase study W1 --yes")
    assert "w1" not in run("crowd payout study --sheet 1")

    run("crowd exclude study w6")
    assert "study: finished" in run("campaign run study", "stderr")  # two Yes votes are enough
    run("crowd exclude study w5")
    assert "study: running" in run("campaign run study", "stderr")
    run("crowd readmit study w5"), run("crowd readmit study w6")
    assert "study: finished" in run("campaign run study", "stderr")


def test_pivot_paraphrases_a_file_with_no_campaign():
    line = "pivot en.txt --source-lang en --via fr --via de,es --engine toy"
    first, blank, _ = rows(line)
    verdict = {"approved": False, "why": "Kept, since no rewrite changes the translation."}
    same = {"text": "She read the zork blat.", "edits": 2, "flags": ["not approved"], **verdict}
    assert first["paraphrases"] == [{"via": via, **same} for via in ("fr", "de,es")]
    assert blank == {"text": "", "paraphrases": []}
    assert re.search(r"de,es +2 +1\.00", run(line, "stderr"))


def test_a_whispers_campaign_from_a_toml_file():
    write(
        "study.toml",
        'pivots = ["fr", "tlh"]',
        'methods = ["NMT", "Expert"]',
        'scales = ["adequacy"]',
        "[chains]",
        'Twice = ["NMT French", "rewrite"]',
    )
    created = run(
        "campaign create study --corpus news --preset whispers --engine toy --config study.toml",
        "stderr",
    )
    assert "No engine serves en to tlh" in created
    # Two sentences: a fifth of a rewriter's $2 and of an expert's $4, and 4 times 18 ratings at 4¢.
    assert "for $4.08 before fees" in created
    run("campaign run study"), run("campaign import-method study Ours en.txt")
    assert "finished" in run("campaign run study --simulate", "stderr")
    assert "Twice" in run("campaign report study --out tables")
    assert Path("tables/by-pivot.tex").read_text().count("French") == 1
    assert len(run("ratings export study --scale adequacy").splitlines()) >= 4 * 2 * 4
    marks = {row["step"]: row["simulated"] for row in rows("campaign export study outputs")}
    assert [step for step, simulated in marks.items() if simulated] == [
        "rewrite:expert",
        "mt:fr > mt:en > rewrite",
    ]
    assert {"Ours" in row["methods"] for row in rows("campaign export study paraphrases")} == {
        True,
        False,
    }
    assert rows("campaign export study ratings")[0]["simulated"]
