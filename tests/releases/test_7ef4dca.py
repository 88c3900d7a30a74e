"""What release 7ef4dca stored opens whole. It wrote these files, so never make them again.

They hold a campaign of each study, on model-written text with scripted workers. `halfway` has a
lease, unreviewed work, a paid sheet and $1.70 that it still owes.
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
from tests.cli.test_upgrading import RELEASES, trimmed, unpacked

THEN = json.loads(unpacked("7ef4dca/campaigns.json.gz"))
# As the changelog says, the judge has yet to choose, and the memory follows what is delivered.
for _row in THEN["halfway"]["tables"]["sentences"]:
    _row["stage"] = _row["stage"].replace("done", "choose")
(_REMEMBERED,) = THEN["done"]["tables"]["memory"]
ORACLES, _REMEMBERED["rewrite"] = _REMEMBERED["rewrite"], _REMEMBERED["text"]
READ_ALL = """
import json
from errpara.campaigns.models import Campaign
from errpara.campaigns.reports.report import build_report
from errpara.exports.tables import TABLES, export_lines

def tables(campaign):
    for name, table in TABLES.items():
        lines = export_lines(table.serializer, table.rows(campaign), "jsonl")
        yield name, [json.loads(line) for line in lines]

print(json.dumps({
    each.name: {"report": build_report(each), "tables": dict(tables(each))}
    for each in Campaign.objects.all()
}))
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def program(request, errpara):
    return request.getfixturevalue("server") if request.param == "postgresql" else errpara


def campaigns(program):
    command = [sys.executable, "-m", "errpara", "shell", "-v0", "-c", f"exec({READ_ALL!r}, {{}})"]
    done = subprocess.run(command, env=program.env, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return json.loads(done.stdout)


def load_database(program):
    if url := program.env["DATABASE_URL"]:
        with closing(psycopg2.connect(url)) as database, database:
            database.cursor().execute(unpacked("7ef4dca/postgresql.sql.gz"))
        program("migrate")
    else:
        (home := program.folder / "home").mkdir()
        with closing(sqlite3.connect(home / "errpara.db")) as database:
            database.executescript(unpacked("7ef4dca/sqlite.sql.gz"))


def test_its_database_is_whole_pays_what_it_owed_once_and_goes_on(program):
    load_database(program)
    assert trimmed(campaigns(program), THEN) == THEN
    assert ORACLES in program("dataset print done oracle.source.txt").stdout

    sheet = csv.DictReader(program("crowd payout halfway").stdout.lstrip("\ufeff").splitlines())
    assert sum(Decimal(row["total"]) for row in sheet) == Decimal("1.70")
    assert "Nothing is waiting" in program("crowd payout halfway", status=1).stderr
    assert "halfway: running" in program("campaign run halfway").stderr
    assert program("campaign deliver machine").stdout.count("\n") == 6  # with the header


def test_its_backup_is_whole_and_holds_what_was_owed(program):
    program(f"restore {RELEASES / '7ef4dca/backup.zip'}")
    now = campaigns(program)
    held = [row for row in now["halfway"]["tables"]["payments"] if row["status"] == "held"]
    assert sum(Decimal(row["amount"]) for row in held) == Decimal("1.70")
    for row in held:
        row |= {"status": "due", "sheet": None}
    for name, then in THEN.items():
        assert trimmed(now[name]["tables"], then["tables"]) == then["tables"]


def test_its_bundles_open(program):
    for name in THEN:
        program(f"dataset import {RELEASES / '7ef4dca' / name}.zip --name {name}")
    for name, now in campaigns(program).items():
        report, tables = THEN[name]["report"], THEN[name]["tables"]
        assert {each: len(now["tables"][each]) for each in tables} == {
            each: len(rows) for each, rows in tables.items()
        }
        for part in report.keys() & {"funnel", "all_sentences", "methods", "rankings", "workers"}:
            assert trimmed(now["report"][part], report[part]) == report[part]


def test_its_script_still_does_a_whole_study(errpara, empty_database, port):
    errpara.take_database(empty_database)
    (script := errpara.folder / "study.py").write_text(unpacked("7ef4dca/study.py.gz"))
    assert "TER of the mean_variant" in run_script(script, errpara, port)
    assert "<tu " in (errpara.folder / "pilot" / "best.tmx").read_text()
