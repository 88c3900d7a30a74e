import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import sacrebleu

import errpara
from errpara.functions.arguments import memory_of
from tests.parts import need
from tests.standins import hosted
from tests.toy import NO_SPAN, ONE_SPAN, foreign

serve = hosted.serve
ROOT = Path(__file__).parents[2]
TOY = {"source": "English", "target": "eo", "engine": "toy"}
BETTER = "She read the grim verdicts."


@pytest.mark.slow
def test_the_example_in_the_docs_runs_without_django(tmp_path):
    need(list(Path("/usr/share/apertium/modes").glob("eng-spa.mode")), "Apertium")
    code = "\n".join(
        re.findall(r"```python\n(.*?)```", (ROOT / "docs/reference/python.md").read_text(), re.S)
    )
    before = "import sys, errpara; assert 'numpy' not in sys.modules\n"
    after = "\nassert 'django' not in sys.modules"
    done = subprocess.run(
        [sys.executable, "-c", before + code + after], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Aplazamos" in done.stdout


def test_spans_go_into_pandas_and_show_marked(toy):
    found = errpara.find_spans(
        pd.Series([f"{ONE_SPAN} <3 $"]), detector="rule", parser="toy", **TOY
    )
    assert pd.DataFrame(found).spans[0] == [{"start": 9, "end": 25, "text": "the grim verdict"}]
    assert re.search(r"<mark [^>]*>the grim verdict</mark>\. &lt;3", found._repr_html_())


def test_a_choice_shows_as_a_diff(toy):
    kept, changed = errpara.choose([NO_SPAN, ONE_SPAN], [[], [BETTER]], **TOY)
    assert (kept.chosen, changed.chosen, changed.error) == (NO_SPAN, BETTER, None)
    assert re.search(r"<del [^>]*> verdict</del><ins [^>]*> verdicts</ins>", changed._repr_html_())


def test_a_rewriter_proposes_and_the_judge_chooses(real_models, toy, serve):
    def reply(_, user):
        span = json.loads(user)["span"]
        return json.dumps([span.replace("verdict", "verdicts"), f"murky {span}"]), "stop"

    serve(hosted.CHAT).reply = reply
    [result] = errpara.improve([ONE_SPAN], rewriter=hosted.CHAT, share=1, **TOY)
    assert (result.chosen, result.translation) == (BETTER, foreign(BETTER).replace("grim", "zork"))
    assert "a machine" in result.changes[0]["why"]


def test_a_glossary_may_be_a_dict(toy):
    [result] = errpara.improve(["tea"], glossary={"tea": "teo", "jam": float("nan")}, **TOY)
    assert result.translation == "teo"


def test_a_memory_may_be_pairs_rows_or_a_file(tmp_path):
    row = {"text": "u r", "rewrite": "you are", "simulated": False}
    (path := tmp_path / "memory.jsonl").write_text(json.dumps(row))
    for given in ({"u r": "you are"}, [("u r", "you are")], [row], pd.DataFrame([row]), path):
        assert memory_of(given) == [("u r", "you are")]


@pytest.mark.parametrize("metric", ["chrf", "bleu", "ter"])
def test_scores_are_sacrebleus(metric):
    outputs = ["the cat sat on the old mat", "it rains a lot here in May"]
    references = [
        ["the cat sat on a mat", "it rains a lot in May"],
        ["a cat sat on the old mat", "no"],
    ]
    theirs = getattr(sacrebleu, f"corpus_{metric}")(outputs, references).score
    assert errpara.score(outputs, *references, lang="en", metric=metric).corpus == pytest.approx(
        theirs
    )


@pytest.mark.parametrize(("lang", "text"), [("th", "เขาเป็นคนใจดีมาก"), ("yue", "佢係一個好人")])
def test_bleu_can_score_scripts_without_spaces(lang, text):
    assert errpara.score([text], [text], lang=lang, metric="bleu").corpus == pytest.approx(100)


def test_two_systems_are_compared_on_the_same_resamples():
    right = [f"one two three {number}" for number in range(30)]
    worse = [text.replace("two", "six") for text in right]
    clear = errpara.score(right, right, baseline=worse, lang="en")
    assert (clear.baseline, clear.difference, clear.low, clear.high) == (25, -25, -25, -25)
    even = errpara.score(
        right[:15] + worse[15:], right, baseline=worse[:15] + right[15:], lang="en"
    )
    assert clear.p < 0.01 < 0.9 < even.p
    assert even.low < 0 < even.high
    assert errpara.score(right[:4], right[:4], baseline=worse[:4], lang="en").p == 1 / 8


def test_ratings_may_be_a_data_frame():
    rows = [
        ("r", system, n, score + n) for n in range(9) for system, score in (("A", 50), ("B", 80))
    ]
    ranked = errpara.rank(pd.DataFrame(rows, columns=["rater", "system", "segment", "score"]))
    assert [(each.system, each.mean, each.rank) for each in ranked] == [
        ("B", 84, "1"),
        ("A", 54, "2"),
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: errpara.improve("Hello.", **TOY), "as a list of strings"),
        (lambda: errpara.improve(["a", float("nan")], **TOY), r"texts\[1\] is float"),
        (lambda: errpara.choose(["a", "b"], [["c"]], **TOY), "for each of the 2 texts"),
        (lambda: errpara.choose(["a"], ["b"], judge="bleu", **TOY), "cannot judge"),
        (lambda: errpara.score(["a"], ["a", "b"], lang="en"), "2 references for 1 texts"),
        (lambda: errpara.score(["a"], ["a"], lang="en", metric="comet"), "needs the source"),
        (lambda: errpara.improve(pd.DataFrame({"text": ["a"]}), **TOY), "one column"),
        (lambda: errpara.improve(["a"], memory=["ab"], **TOY), r"memory\[0\] is not a text"),
        (lambda: errpara.improve(["a"], glossary=["Acme"], **TOY), "as a file, or as a dict"),
        (lambda: errpara.improve(["a"], glossary="nope.csv", **TOY), "Cannot read nope.csv"),
        (lambda: errpara.score({"a": "x"}, {"a": "y"}, lang="en"), "a dict’s values"),
        (lambda: errpara.choose(["a"], {"a": ["b"]}, **TOY), "rewrites as a list of lists"),
        (lambda: errpara.improve(["a"], examples={"a": "b"}, **TOY), "as a list of pairs"),
        (lambda: errpara.choose(["a"], ["b"], **TOY | {"engine": str.upper}), "engine is method"),
        (lambda: errpara.find_spans(["a"], **TOY | {"engine": {"eo": foreign}}), "BaseTranslator"),
        (lambda: errpara.improve(["a"], **TOY | {"source": None}), "source is NoneType"),
        (lambda: errpara.improve(["a"], rewriter=foreign, **TOY), "rewriter is function"),
        (lambda: errpara.improve(["a"], share="20%", **TOY), "a share above 0"),
        (lambda: errpara.improve(["a"], examples=["ab"], **TOY), "each example as a pair"),
        (lambda: errpara.improve(["a"], examples=[("a", None)], **TOY), "references as a list"),
        (lambda: errpara.choose(["a"], ["b"], judge=foreign, **TOY), "judge is function"),
        (lambda: errpara.find_spans(["a"], parser=foreign, **TOY), "parser is function"),
        (lambda: errpara.find_spans(["a"], max_tokens="7", **TOY), "max_tokens is str"),
        (lambda: errpara.find_spans(["a"], phrases="phrases.txt", **TOY), "phrases is str"),
        (lambda: errpara.rank(None), "ratings as a list"),
        (lambda: errpara.rank("nope.csv"), "Cannot read nope.csv"),
        (lambda: errpara.rank([{"system": "A"}]), "lacks a rater"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(errpara.UserError, match=message):
        call()
