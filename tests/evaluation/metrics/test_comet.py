"""The real library, on untrained models. So these show the plumbing, and nothing of quality."""

import json
import subprocess
from pathlib import Path

import pytest

import errpara
from errpara.campaigns.reports.report import build_report
from errpara.improving.judge import Judge, Option
from evaluation.metrics import METRICS
from tests import toy as toys
from tests.campaigns.opening import headline
from tests.parts import need

pytestmark = pytest.mark.slow

PYTHON = Path(__file__).parents[3] / ".venv-comet" / "bin" / "python"
ROWS = [
    {"src": "The cat sleeps.", "mt": "Die Katze schläft.", "ref": "Die Katze ruht."},
    {"src": "The cat sleeps.", "mt": "Es regnet 😀", "ref": "Die Katze schläft gern."},
]


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comet")
    need(PYTHON.exists(), "`make comet`")
    command = [PYTHON, "-I", Path(__file__).with_name("tiny_comet.py"), folder, json.dumps(ROWS)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    with pytest.MonkeyPatch.context() as patch:
        for name in ("comet", "cometkiwi"):
            path = folder / name / "checkpoints" / "model.ckpt"
            patch.setenv(f"ERRPARA_{name.upper()}_MODEL", str(path))
        yield json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("metric", ["comet", "cometkiwi"])
def test_the_scores_are_the_librarys(theirs, metric):
    sources, outputs, references = ([row[key] for row in ROWS] for key in ROWS[0])
    given = [references] if metric == "comet" else []
    ours = errpara.score(outputs, *given, sources=sources, lang="de", metric=metric)
    assert ours.sentences == pytest.approx([100 * each for each in theirs[metric]], abs=1e-3)
    assert ours.corpus == pytest.approx(sum(ours.sentences) / 2)


def test_the_scores_are_the_same_where_torch_sees_apple_silicon(theirs, tmp_path, monkeypatch):
    python = tmp_path / "python"
    python.write_text(
        f"#!{PYTHON} -I\nimport runpy, sys, torch\n"
        "torch.backends.mps.is_available = lambda: True\n"
        "del sys.argv[:2]\nrunpy.run_path(sys.argv[0], run_name='__main__')\n"
    )
    python.chmod(0o755)
    monkeypatch.setenv("ERRPARA_COMET_PYTHON", str(python))
    sources, outputs, references = ([row[key] for row in ROWS] for key in ROWS[0])
    ours = errpara.score(outputs, references, sources=sources, lang="de", metric="comet")
    assert ours.sentences == pytest.approx([100 * each for each in theirs["comet"]], abs=1e-3)


def test_a_metric_with_no_reference_can_judge(theirs, toy):
    judge = Judge(language="en", metric=METRICS["cometkiwi"]("de"))
    original, rewrite = (
        Option(ROWS[0]["src"], ROWS[0]["mt"]),
        Option("The cat naps.", ROWS[1]["mt"]),
    )
    [ruling] = judge.rule(original, [rewrite])
    before, after = theirs["cometkiwi"]
    assert ruling.margin == pytest.approx(after - before, abs=1e-5)


def test_a_campaign_is_measured_by_it(theirs, db, toy):
    references = [["Ŝi legis."], ["Ŝi legis ĝin."]]
    campaign = toys.run(toys.make_campaign(toys.ONE_SPAN, references=references, metric="comet"))
    toys.paraphrase(campaign, *[{"the grim verdict": "the bad ruling"}] * 3)
    toys.verify(campaign, [], [], [])
    report = build_report(campaign)
    assert "COMET goes from" in headline(report)[1]
    assert report["all_sentences"]["oracle"]["comet_change"]["value"] >= 0


def test_without_the_library_the_remedy_is_named(monkeypatch):
    monkeypatch.setenv("ERRPARA_COMET_PYTHON", "/no/such/python")
    with pytest.raises(errpara.UserError, match="make comet"):
        errpara.score(["a"], sources=["b"], lang="de", metric="cometkiwi")
