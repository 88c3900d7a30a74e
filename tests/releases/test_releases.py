"""What a release stored opens whole.

Each release wrote the files in its folder with its own code, from model-written text, Apertium or
the toys of `user.py`, and scripted workers who scored as those of `vendor.py` do. The reports,
tables and files that it gave are in `campaigns.json.gz`. Never write them with later code.

Both releases have these campaigns:

    halfway   a lease, unreviewed work and money owed. In f90cc67, also votes that are out in files
    sliders   Whispers, with screening, imported ratings, a rater counted and one left out by choice
    rated     error-driven, with readers' choices, and ratings of translation adequacy
    marking   error-driven, while its errors are being marked

f90cc67 adds:

    systems, marks   comparisons. `marks` has two owners, such raters, and WMT's tutorial rows
    marks-fix-toy    its follow-up, overruled, while readers choose. The other owner has a draft
    proven-gain      the finished comparison that follows `proven`
    errors           made from a file in MQM's TSV

Those in `UNREAD` each have controls or gold where their HITs take any, a lease, an open slot or
more, answers that the campaign has yet to read, and approved work and a bonus that are not paid.
"""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from copy import deepcopy
from decimal import Decimal

import psycopg2
import pytest

from tests.cli.test_study_script import run_script
from tests.cli.test_upgrading import RELEASES, unpacked
from tests.releases import vendor
from tests.releases.user import ENVIRONMENT, differences

UNREAD = {
    "7ef4dca": ["sliders", "rated", "marking"],
    "f90cc67": ["sliders", "rated", "marking", "marks", "marks-fix-toy"],
}
THEN = {release: json.loads(unpacked(f"{release}/campaigns.json.gz")) for release in UNREAD}
for _campaign in (each for campaigns in THEN.values() for each in campaigns.values()):
    for _row in _campaign["tables"]["paraphrases"]:
        _row["workers"].sort()  # as `inside.py` does
(_ORACLES_ROW,) = THEN["7ef4dca"]["done"]["tables"]["memory"]
ORACLES = _ORACLES_ROW["rewrite"]

# What has changed on purpose, as the changelog says. The memory follows what is delivered.
for _campaign in THEN["7ef4dca"].values():
    _chosen = {row["sentence"]: row["chosen"] for row in _campaign["tables"]["improvements"]}
    for _row in _campaign["tables"]["memory"]:
        _row["rewrite"] = _chosen[_row["sentence"]]
# The stricter check of raters counts once a text that two systems gave.
for _rater in THEN["f90cc67"]["marks"]["report"]["ratings"]["raters"][1:]:
    _rater["ratings"] -= 1
# The rated gain gives the comparison's figures in place of a sentence about them.
_gain = THEN["f90cc67"]["proven"]["report"]["rated_gain"]
_means = {row["system"]: row["mean"] for row in THEN["f90cc67"]["proven-gain"]["report"]["ranking"]}
_gain["finding"] = {key: _gain.pop(key) for key in ("sentences", "simulated")}
_gain["finding"] |= {"before": _means["Original"], "after": _means["Delivered"]}
# MQM's TSV names every document, or Marot would take one segment for several.
for _name, _corpus in {"errors": "errors", "marks": "outputs"}.items():
    for _lines in THEN["f90cc67"][_name]["files"].values():
        if _lines and str(_lines[0]).startswith("system\tdoc\t"):
            _lines[:] = (re.sub(r"^(\w+\t)\t", rf"\1{_corpus}\t", line) for line in _lines)

RATING_KINDS = {"adequacy", "fluency", "translation-adequacy", "esa"}
DATABASE_IDS = ("id", "span", "paraphrase", "parent", "hit", "assignment")
RATER = re.compile(r"\b(ann|bo|boris|w-[0-9a-f]{10})\b")


@pytest.fixture(params=["sqlite", "postgresql"])
def program(request, errpara):
    errpara.env |= ENVIRONMENT | {"PYTHONPATH": str(RELEASES.parents[1])}
    return request.getfixturevalue("server") if request.param == "postgresql" else errpara


def inside(program, expression):
    """Its value in the program's shell, which knows the names of `inside.py`."""
    script = f"from tests.releases.inside import *; show({expression})"
    command = [sys.executable, "-m", "errpara", "shell", "-v0", "-c", f"exec({script!r}, {{}})"]
    done = subprocess.run(
        command, cwd=program.folder, env=program.env, capture_output=True, text=True
    )
    assert not done.returncode, done.stderr
    return json.loads(done.stdout)


def read(program, campaigns):
    return inside(
        program, f"read({ {name: [*each['files']] for name, each in campaigns.items()} })"
    )


def assert_same(then, now):
    """Columns and keys may have been added since."""
    changes = [line for line in differences(then, now) if ": '(absent)' -> " not in line]
    assert not changes, "\n".join(changes)


def migrated(release):
    """What a release's campaigns give in place. Unlike an archive's, their work goes on."""
    campaigns = deepcopy(THEN[release])
    # Where there are both, the ids of assessments now follow those of the ratings on sliders.
    tables = [each["tables"] for each in campaigns.values()]
    last = max(row["id"] for each in tables for row in each.get("ratings", []))
    for row in (row for each in tables for row in each.get("assessments", [])):
        row["id"] += last
    if release == "7ef4dca":  # it had no judge, which now has yet to choose
        for row in campaigns["halfway"]["tables"]["sentences"]:
            row["stage"] = row["stage"].replace("done", "choose")
    return campaigns


def load_database(program, release):
    if url := program.env["DATABASE_URL"]:
        with closing(psycopg2.connect(url)) as database, database:
            database.cursor().execute(unpacked(f"{release}/postgresql.sql.gz"))
        program("migrate")
    else:
        (home := program.folder / "home").mkdir()
        with closing(sqlite3.connect(home / "errpara.db")) as database:
            database.executescript(unpacked(f"{release}/sqlite.sql.gz"))


def owed(campaign):
    due = (row for row in campaign["tables"]["payments"] if row["status"] == "due")
    return sum(Decimal(row["amount"]) for row in due)


def assert_pays_what_it_owed_once(program, campaigns):
    debts = {name: owed(each) for name, each in campaigns.items() if owed(each)}
    assert len(debts) >= 4
    sheets = inside(program, f"[pay(name) for name in {[*debts]}]")
    assert [Decimal(total) for total, _ in sheets] == [*debts.values()]
    assert all("Nothing is waiting" in again for _, again in sheets)


def assert_ratings_went_on(then, now):
    """The old ratings stay, the unread ones are read, and each is of the texts that were shown."""
    old, new = [], []
    for table in ("ratings", "assessments"):
        old += (kept := then.get(table, []))
        new += now[table][len(kept) :]
        assert_same(kept, now[table][: len(kept)])

    work = (row for row in now["assignments"] if row["status"] == "submitted")
    raters = {row["worker"] for row in work if row["kind"] in RATING_KINDS}
    assert {row["worker"] for row in new} == raters - {row["worker"] for row in old}

    sources = {row["id"]: row["text"] for row in now["sentences"]}
    for row in new:
        if row.get("role") == "rating":
            assert row["score"] == vendor.quality(sources[row["sentence"]], row["text"]), row
        elif row.get("is_control") is False:
            assert row["value"] == vendor.score(row["scale"], row["source"], row["text"]), row


def goes_on_from_7ef4dca(program):
    assert ORACLES in program("dataset print done oracle.source.txt").stdout
    assert "halfway: running" in program("campaign run halfway").stderr
    assert program("campaign deliver machine").stdout.count("\n") == 6  # with the header


def goes_on_from_f90cc67(program):
    """Campaigns that exist go on as they began, though the default preset is another now."""
    program(f"crowd import halfway {RELEASES / 'f90cc67/votes.csv'}")
    program.write("wait.toml", "verify_wait_minutes = 5")  # which renews the terms
    assert "Spending has no cap." in program("campaign configure halfway wait.toml").stderr
    halfway, systems = inside(program, "finish(['halfway', 'systems'])").values()

    def terms(tables):
        work = (row for row in tables["assignments"] if row["status"] == "submitted")
        return {(row["kind"], row["reward"]) for row in work}

    def hits(tables):
        return {row["hit"] for row in tables["assignments"]}

    assert hits(halfway) > hits(THEN["f90cc67"]["halfway"]["tables"])
    assert terms(halfway) == {("paraphrase", "0.40"), ("verify", "0.20")}
    assert {row["votes"] for row in halfway["paraphrases"]} == {3}
    assert all(row["span"] for row in halfway["paraphrases"])  # none is an edit or draft
    assert terms(systems) == {("esa", "1.80")}
    ranking = json.loads(program("campaign report systems --json").stdout)["ranking"]
    assert [each["system"] for each in ranking] == ["Good", "Fair", "Poor"]


GOES_ON = {"7ef4dca": goes_on_from_7ef4dca, "f90cc67": goes_on_from_f90cc67}


@pytest.mark.parametrize("release", THEN)
def test_its_database_is_whole_pays_what_it_owed_once_and_goes_on(program, release):
    load_database(program, release)
    assert_same(then := migrated(release), read(program, then))
    assert_pays_what_it_owed_once(program, then)
    for name, now in inside(program, f"finish({UNREAD[release]})").items():
        assert_ratings_went_on(then[name]["tables"], now)
    GOES_ON[release](program)


@pytest.mark.parametrize("release", THEN)
def test_its_backup_is_whole_and_holds_what_was_owed(program, release):
    program(f"restore {RELEASES / release / 'backup.zip'}")
    then = migrated(release)
    for each in then.values():
        each["report"]["state"] = each["report"]["state"].replace("running", "paused")
        for row in each["tables"]["payments"]:
            if row["status"] == "due":
                row["status"] = "held"
                del row["sheet"]  # holding puts it on one
    assert_same(then, read(program, then))


def portable(campaign):
    """A copy without what an import gives anew: database ids, raters' names, a corpus's number.

    Ids and names become their places in order, so that rows must still point to the same rows.
    """
    campaign = json.loads(re.sub(r" \(\d\)", "", json.dumps(campaign)))
    for rows in campaign["tables"].values():
        for column in DATABASE_IDS:
            having = [row for row in rows if isinstance(row.get(column), int)]
            ids = sorted({row[column] for row in having})
            for row in having:
                row[column] = ids.index(row[column])
    for command, lines in campaign["files"].items():
        text = "\n".join(lines)
        for place, name in enumerate(dict.fromkeys(RATER.findall(text))):
            text = re.sub(rf"\b{name}\b", f"rater {place}", text)
        if "--batch-info" in command:
            text = re.sub(r"(?m),\d+(,\d+)$", r"\1", text)  # the HIT's id
        campaign["files"][command] = text.splitlines()
    return campaign


@pytest.mark.parametrize("release", THEN)
def test_its_bundles_are_whole(program, release):
    paths = {name: RELEASES / release / f"{name}.zip" for name in THEN[release]}
    paths = {name: str(path) for name, path in paths.items() if path.exists()}
    inside(program, f"import_bundles({paths})")
    then = {name: portable(THEN[release][name]) for name in paths}
    for each in then.values():
        each["report"].pop("rated_gain", None)  # it came from another campaign's rows
    assert_same(then, {name: portable(each) for name, each in read(program, then).items()})


@pytest.mark.parametrize(
    ("release", "system"), [("7ef4dca", "mean_variant"), ("f90cc67", "oracle")]
)
def test_its_script_still_does_a_whole_study(errpara, empty_database, port, release, system):
    errpara.take_database(empty_database)
    (script := errpara.folder / "study.py").write_text(unpacked(f"{release}/study.py.gz"))
    assert f"TER of the {system}" in run_script(script, errpara, port)
    assert "<tu " in (errpara.folder / "pilot" / "best.tmx").read_text()
