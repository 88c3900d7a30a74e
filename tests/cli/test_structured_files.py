"""Commands that read lines, given model-written files that are not lines."""

import json
from pathlib import Path

import pytest
import sacrebleu

from evaluation.errors import UserError
from tests.cli.test_commands import rows, run

OURS = ["El zorro duerme.\n\nHace frío.", "La gallina come maíz."]
THEIRS = ["El zorro está dormido.\n\nHace frío.", "Come maíz la gallina."]
SCORE = "score --lang es --metric chrf --json"


def objects(name, *values):
    Path(name).write_text("".join(json.dumps(each) + "\n" for each in values))


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs = zip("abcd", [*OURS, "Nada.", "Niente."], strict=True)
    objects("hyp.jsonl", *({"doc_id": key, "hypothesis": text} for key, text in pairs))


def chrf(*references):
    return pytest.approx(sacrebleu.corpus_chrf(OURS, references).score)


def test_a_test_set_is_matched_by_id_and_language(capsys):
    def row(key, language, *texts):
        refs = {f"ref{number}": {"ref": text} for number, text in enumerate(texts)}
        return {"doc_id": key, "tgt_lang": language, "src_text": "So.", "refs": refs}

    found = [row("b", "es_ES", THEIRS[1], "Come."), row("a", "es_ES", THEIRS[0])]
    objects("set.jsonl", row("d", "it_IT", "Nulla."), row("c", "es_ES"), *found)
    assert rows(f"{SCORE} hyp.jsonl set.jsonl")[0]["corpus"] == chrf(THEIRS, [None, "Come."])
    assert "no reference, left out: 2." in capsys.readouterr().err


def test_tables_and_lines_go_together_in_order():
    Path("a.csv").write_text(f'en,es,fuzzy\nSo.,"{OURS[0]}",True\nSo.,{OURS[1]},True\n')
    Path("ref.es").write_text("".join(" ".join(each.split()) + "\n" for each in THEIRS))
    assert rows(f"{SCORE} a.csv ref.es")[0]["corpus"] == chrf(THEIRS)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{SCORE} unclear.jsonl hyp.jsonl", "not clear which of a, b holds the hypotheses"),
        (f"{SCORE} hyp.jsonl other.jsonl", "has the id 'z', which hyp.jsonl lacks"),
        (f"{SCORE} a.po a.po", "a.po is gettext PO"),
        ("spans hyp.jsonl --source-lang es --target-lang en", "hyp.jsonl is JSON Lines"),
        ("pivot hyp.jsonl --source-lang es --via en", "hyp.jsonl is JSON Lines"),
    ],
)
def test_what_is_not_clear_is_refused_by_name(db, line, message):
    objects("unclear.jsonl", {"a": "Uno.", "b": "Dos."})
    objects("other.jsonl", {"doc_id": "z", "ref": "Uno."})
    Path("a.po").write_text('msgid "One."\nmsgstr "Uno."\n')
    with pytest.raises(UserError, match=message):
        run(line)
