"""A database that a release wrote, with model-written text and a simulated crowd, opens whole."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

RELEASES = Path(__file__).parent.parent / "releases"


def unpacked(name):
    return gzip.decompress((RELEASES / name).read_bytes()).decode()


def trimmed(now, then):
    """`now` without the keys that have been added since."""
    if isinstance(then, dict):
        return {key: trimmed(now[key], value) for key, value in then.items()}
    if isinstance(then, list):
        return [trimmed(*pair) for pair in zip(now, then, strict=True)]
    return now


def test_the_first_database_is_migrated_and_goes_on(errpara):
    (home := errpara.folder / "home").mkdir()
    with closing(sqlite3.connect(home / "errpara.db")) as database:
        database.executescript(unpacked("first.sql.gz"))
    reports = json.loads(unpacked("first.reports.json.gz"))
    for name, then in reports.items():
        del then["signature"]["errpara"]
        assert trimmed(json.loads(errpara(f"campaign report {name} --json").stdout), then) == then
    assert "open: finished" in errpara("campaign run open --simulate").stderr


def test_marks_choices_and_proposals_move_to_their_own_tables(errpara):
    (home := errpara.folder / "home").mkdir()
    with closing(sqlite3.connect(home / "errpara.db")) as database, database:
        database.executescript(unpacked("f90cc67/sqlite.sql.gz"))
        database.execute(
            "UPDATE campaigns_entry SET marking_item_id = 2, choosing_item_id = 3, "
            "stage = 'pick-spans', proposals = '[[0, 3, 0.5]]' WHERE id = 1"
        )
    errpara("migrate")
    with closing(sqlite3.connect(home / "errpara.db")) as database:
        marks, choices, [(entry, spans)] = (
            database.execute(
                f"SELECT entry_id, {column} FROM error_driven_{table} WHERE entry_id = 1"
            ).fetchall()
            for table, column in (
                ("markrequest", "item_id"),
                ("choicerequest", "item_id"),
                ("proposedspans", "spans"),
            )
        )
    assert (marks, choices, entry, json.loads(spans)) == ([(1, 2)], [(1, 3)], 1, [[0, 3, 0.5]])
