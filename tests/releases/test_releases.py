"""What a release stored opens whole. It wrote the files in its folder, so never make them again.

Their text is model-written, and their workers were scripted. 7ef4dca has a campaign of each study,
and its `halfway` has a lease, unreviewed work and a paid sheet. f90cc67 has three of the default
preset and a half-done comparison. Its `halfway` has open spans, a lease, and votes out in files.
"""

import csv
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from decimal import Decimal

import psycopg2
import pytest

from tests.cli.test_study_script import run_script
from tests.cli.test_upgrading import RELEASES, trimmed, unpacked, without_flags

OWED = {"7ef4dca": Decimal("1.70"), "f90cc67": Decimal("0.80")}  # by the campaign `halfway`
THEN = {
    release: json.loads(unpacked(f"{release}/campaigns.json.gz"), object_hook=without_flags)
    for release in OWED
}
# As the changelog says, the judge has yet to choose, and the memory follows what is delivered.
for _row in THEN["7ef4dca"]["halfway"]["tables"]["sentences"]:
    _row["stage"] = _row["stage"].replace("done", "choose")
(_REMEMBERED,) = THEN["7ef4dca"]["done"]["tables"]["memory"]
ORACLES, _REMEMBERED["rewrite"] = _REMEMBERED["rewrite"], _REMEMBERED["text"]

RESULTS = {
    "funnel",
    "all_sentences",
    "against_supplied",
    "delivery",
    "methods",
    "ranking",
    "rankings",
    "workers",
}


@pytest.fixture(params=["sqlite", "postgresql"])
def program(request, errpara):
    return request.getfixturevalue("server") if request.param == "postgresql" else errpara


def inside(program, expression):
    """Its value in the program's shell, which knows the names of `inside.py`."""
    script = f"from tests.releases.inside import *; print(json.dumps({expression}, default=float))"
    command = [sys.executable, "-m", "errpara", "shell", "-v0", "-c", f"exec({script!r}, {{}})"]
    done = subprocess.run(command, env=program.env, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return json.loads(done.stdout)


def load_database(program, release):
    if url := program.env["DATABASE_URL"]:
        with closing(psycopg2.connect(url)) as database, database:
            database.cursor().execute(unpacked(f"{release}/postgresql.sql.gz"))
        program("migrate")
    else:
        (home := program.folder / "home").mkdir()
        with closing(sqlite3.connect(home / "errpara.db")) as database:
            database.executescript(unpacked(f"{release}/sqlite.sql.gz"))


def goes_on_from_7ef4dca(program):
    assert ORACLES in program("dataset print done oracle.source.txt").stdout
    assert "halfway: running" in program("campaign run halfway").stderr
    assert program("campaign deliver machine").stdout.count("\n") == 6  # with the header


def goes_on_from_f90cc67(program):
    """Campaigns that exist go on as they began, though the default preset is another now."""
    program(f"crowd import halfway {RELEASES / 'f90cc67/votes.csv'}")
    halfway, systems = inside(program, "[finish_halfway(), finish_systems()]")
    assert halfway == {
        "state": "finished",
        "has_new_hits": True,
        "terms": [["paraphrase", 3, 0.4], ["verify", 3, 0.2]],
        "votes": [3],
        "edits_and_drafts": 0,
        "cap": None,
    }
    ranking = ["Good", "Fair", "Poor"]
    assert systems == {"state": "finished", "ranking": ranking, "rewards": [1.8], "cap": None}


GOES_ON = {"7ef4dca": goes_on_from_7ef4dca, "f90cc67": goes_on_from_f90cc67}


@pytest.mark.parametrize("release", THEN)
def test_its_database_is_whole_pays_what_it_owed_once_and_goes_on(program, release):
    load_database(program, release)
    assert trimmed(inside(program, "read_all()"), THEN[release]) == THEN[release]

    sheet = csv.DictReader(program("crowd payout halfway").stdout.lstrip("\ufeff").splitlines())
    assert sum(Decimal(row["total"]) for row in sheet) == OWED[release]
    assert "Nothing is waiting" in program("crowd payout halfway", status=1).stderr
    GOES_ON[release](program)


@pytest.mark.parametrize("release", THEN)
def test_its_backup_is_whole_and_holds_what_was_owed(program, release):
    program(f"restore {RELEASES / release / 'backup.zip'}")
    now = inside(program, "read_all()")
    held = [row for row in now["halfway"]["tables"]["payments"] if row["status"] == "held"]
    assert sum(Decimal(row["amount"]) for row in held) == OWED[release]
    for name, then in THEN[release].items():
        for row in now[name]["tables"]["payments"]:
            if row["status"] == "held":
                row |= {"status": "due", "sheet": None}
        assert trimmed(now[name]["tables"], then["tables"]) == then["tables"]


def test_their_bundles_open(program):
    bundles = {f"{release}-{name}": (release, name) for release in THEN for name in THEN[release]}
    for label, (release, name) in bundles.items():
        program(f"dataset import {RELEASES / release / name}.zip --name {label}")
    opened = inside(program, "read_all()")
    for label, (release, name) in bundles.items():
        now, then = opened[label], THEN[release][name]
        report, tables = then["report"], then["tables"]
        assert {each: len(now["tables"][each]) for each in tables} == {
            each: len(rows) for each, rows in tables.items()
        }
        for part in report.keys() & RESULTS:
            assert trimmed(now["report"][part], report[part]) == report[part]


def test_7ef4dca_s_script_still_does_a_whole_study(errpara, empty_database, port):
    errpara.take_database(empty_database)
    (script := errpara.folder / "study.py").write_text(unpacked("7ef4dca/study.py.gz"))
    assert "TER of the mean_variant" in run_script(script, errpara, port)
    assert "<tu " in (errpara.folder / "pilot" / "best.tmx").read_text()
