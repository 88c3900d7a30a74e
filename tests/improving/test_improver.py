import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

from errpara.improving.improver import Improver
from evaluation.errors import UserError
from tests.toy import foreign

PAIR = ("It was grim news.", "It was bleak news.")


def test_with_nothing_learned_each_text_is_translated_once_and_stays(toy):
    improver = Improver(language="en", translate=lambda texts: toy.translate(texts, "en", "eo"))
    same = ("u ok", "u ok", "u-o ok-o", "u-o ok-o", [])
    found = [each[:5] for each in improver.improve(["u ok", "", "u ok"])]
    assert found == [same, ("", "", "", "", []), same]
    assert toy.seen == ["u ok"]


@pytest.fixture
def improve(db, toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("errpara.cli.base.prepare_database", lambda: None)
    Path("in.txt").write_text("A grim day for us.\n\nWe like tea.\n\n")

    def run(options):
        out, err = StringIO(), StringIO()
        line = f"improve in.txt --source-lang en --target-lang eo --engine toy {options}"
        call_command(*line.split(), stdout=out, stderr=err)
        return [json.loads(each) for each in out.getvalue().splitlines()], err.getvalue()

    return run


def test_the_command_prints_a_row_for_every_line_and_warns_of_simulated_rewrites(improve):
    Path("a.jsonl").write_text(json.dumps({"text": PAIR[0], "rewrite": PAIR[1], "simulated": True}))
    Path("b.jsonl").write_text(json.dumps({"text": "I like jam.", "rewrite": "I enjoy jam."}))
    rows, said = improve("--memory a.jsonl --memory b.jsonl")
    # Clean text is not restyled where the translation gains nothing.
    assert [row["chosen"] for row in rows] == ["A bleak day for us.", "", "We like tea.", ""]
    why = "people wrote “bleak” for “grim” in the only case"
    assert rows[0] == {
        "text": "A grim day for us.",
        "chosen": "A bleak day for us.",
        "translation": foreign("A bleak day for us."),
        "original_translation": foreign("A zork day for us."),
        "why": "Rewritten, since its translation matches the source better.",
        "changes": [{"start": 2, "end": 6, "from": "grim", "to": "bleak", "why": why}],
    }
    assert "a.jsonl: rewrites by simulated workers, not people: 1 of 1" in said
    assert "b.jsonl" not in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--examples in.txt", "Give a --reference"),
        ("--reference in.txt", "Give --examples too"),
        ("--memory - --memory -", "read only once"),
        ("--memory in.txt", "in.txt, line 1, is not a JSON object"),
    ],
)
def test_mistakes_are_refused_before_anything_is_translated(improve, toy, options, message):
    with pytest.raises(UserError, match=message):
        improve(options)
    assert not toy.seen
