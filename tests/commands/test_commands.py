import io
import json
from pathlib import Path

import pytest
from django.core.management import call_command

from errpara.campaigns.models import Campaign
from errpara.errors import UserError
from tests.toy import NO_SPAN, ONE_SPAN, foreign

CREATE = "campaign create study --corpus news --engine toy --parser toy"
SPANS = "spans en.txt --source-lang en --target-lang eo --parser toy"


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
    call_command(*line.split(), **streams)
    return streams[stream].getvalue()


def rows(line):
    return [json.loads(row) for row in run(line).splitlines()]


def test_a_corpus_comes_back_out_and_importing_again_changes_nothing():
    run("corpus import news en.txt --source-lang en --target-lang eo --reference eo.txt")
    assert rows("corpus export news --format jsonl") == [
        {"id": "1", "text": ONE_SPAN, "references": [foreign(ONE_SPAN)]},
        {"id": "3", "text": NO_SPAN, "references": [foreign(NO_SPAN)]},
    ]


def test_a_campaign_from_creation_to_its_report():
    write("study.toml", "Paraphrase-Reward = 0.75", "votes_needed = 0", 'phrase_table = "p.tsv"')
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


def test_links_use_the_public_address(settings, client):
    settings.PUBLIC_URL = "https://lab.example"
    run(CREATE)
    links = [*run("campaign links study --count 2").split(), run("campaign links study --open")]
    paths = {link.strip().removeprefix("https://lab.example") for link in links}
    assert [client.get(path).status_code for path in paths] == [200] * 3


def test_run_does_not_override_a_pause():
    run(CREATE), run("campaign start study"), run("campaign pause study")
    with pytest.raises(UserError, match="study is paused"):
        run("campaign run study")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("corpus import x none.txt --source-lang en", "Cannot read none.txt"),
        ("corpus import x en.txt --source-lang english", "not a language code"),
        ("corpus import news eo.txt --source-lang en", "different corpus is already named"),
        ("corpus import a/b en.txt --source-lang en", "name: Start with a letter"),
        ("corpus import x en.txt", "required: --source-lang"),
        ("campaign create x --corpus olds", "no corpus 'olds'. Use one of: news"),
        ("campaign create x --corpus news --engine babel", "no engine 'babel'"),
        ("campaign create x --corpus news --target-lang fr", "translations are in eo"),
        ("campaign report x", "no campaign 'x'"),
        ("campaign links x --count 0", "above zero"),
        ("score en.txt eo.txt --lang en --phrase-table en.txt", "Add --metric terp"),
    ],
)
def test_mistakes_name_their_cause(line, message):
    with pytest.raises(UserError, match=message):
        run(line)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("vote_needed = 1", "Did you mean votes_needed"),
        ("votes_needed = 1.5", "votes_needed cannot be 1.5"),
        ("votes_needed = 4", "only 3 votes"),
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
