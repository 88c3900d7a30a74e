"""Backs the database up, or moves it. A backup is a zip: a manifest, and each table's rows."""

import json
import os
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from errpara.core.bulk import snapshot
from errpara.core.saving import saving
from errpara.engines.base import summarise
from errpara.ops.site_in_use import require_stopped
from errpara.ops.table_dumps import applied_state, dump_rows, tables
from evaluation.errors import UserError

FORMAT = 1
MANIFEST = "manifest.json"


class Manifest(NamedTuple):
    format: int
    errpara: str
    made_at: str
    secret_key: str
    migrations: list[str]  # as "app.name": they say what shape the tables had
    rows: dict[str, int]


def back_up(*, path: Path, replace: bool = False) -> Manifest:
    """Write the database as it stands at one moment, migrated or not, while others use it."""
    if path.exists() and not (replace and path.is_file()):
        raise UserError(f"{path} exists. Name a new file, or pass --replace to write over one.")
    try:
        with (
            saving(path, is_secret=True) as file,
            ZipFile(file, "w", ZIP_DEFLATED) as archive,
            snapshot(),
        ):
            return _write(archive)
    except DatabaseError as error:
        raise UserError(
            f"Cannot read the database: {summarise(error)}. Check DATABASE_URL and ERRPARA_HOME."
        ) from None


def member(table: str) -> str:
    return f"tables/{table}.jsonl"


def _write(archive: ZipFile) -> Manifest:
    made_at, loader = timezone.now(), MigrationLoader(connection)
    applied = sorted(key for key in loader.applied_migrations if key[0] in loader.migrated_apps)
    if not applied:
        raise UserError("The database is empty. Check DATABASE_URL and ERRPARA_HOME.")
    if set(applied) - loader.disk_migrations.keys():
        raise UserError("A later errpara has upgraded this database. Back it up with that one.")

    rows = {}
    for table, model in tables(applied_state(loader)).items():
        with archive.open(member(table), "w", force_zip64=True) as file:
            rows[table] = sum(1 for line in dump_rows(model) if file.write(line)) - 1
    manifest = Manifest(
        format=FORMAT,
        errpara=version("errpara"),
        made_at=made_at.isoformat(sep=" ", timespec="seconds"),
        secret_key=settings.SECRET_KEY,
        migrations=[".".join(key) for key in applied],
        rows=rows,
    )
    archive.writestr(MANIFEST, json.dumps(manifest._asdict(), indent=1))
    return manifest


def move_database(*, url: str, replace: bool = False) -> Path:
    """Copy everything, then set the embedded file aside, as two live copies would pay twice."""
    if connection.vendor != "sqlite":
        raise UserError("This moves the embedded database. Unset DATABASE_URL until it is done.")
    if urlsplit(url).scheme not in ("postgres", "postgresql"):
        raise UserError(
            "That is not PostgreSQL's address. Write postgres://USER:PASSWORD@HOST/NAME."
        )
    require_stopped()
    with tempfile.TemporaryDirectory(dir=settings.HOME) as folder:
        back_up(path=(backup := Path(folder, "backup")))
        # Migrations write to the default database, so the new one needs a process of its own.
        command = [sys.executable, "-m", "errpara", "restore", str(backup), "--current"]
        done = subprocess.run(
            command + ["--replace"] * replace,
            env=os.environ | {"DATABASE_URL": url},
            capture_output=True,
            text=True,
        )
    if done.returncode:
        raise UserError(done.stderr.strip().removeprefix("errpara: "))
    connection.close()
    embedded = Path(connection.settings_dict["NAME"])
    return embedded.rename(embedded.with_name(f"{embedded.name}.moved"))
