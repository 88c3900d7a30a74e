"""Restores a backup: rebuilds the tables as it had them, fills them, and migrates from there.

All of it is one transaction, so a migration must not need to run outside one. An older state does
not know what has been paid since, so its debts are held until they are checked.
"""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from django.apps import apps
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import ProjectState
from django.utils import timezone

from errpara.campaigns.models import Campaign
from errpara.campaigns.states import pause_campaign
from errpara.core.home import store_secret
from errpara.engines.base import summarise
from errpara.ops.backups import FORMAT, MANIFEST, Manifest, member
from errpara.ops.database import create_tables
from errpara.ops.table_dumps import applied_state, load_rows, tables
from evaluation.errors import UserError
from hits.channels import PLATFORMS
from hits.models import Assignment, Payment, Project, StandingOrder
from hits.money import payouts

DAMAGE = (
    *(BadZipFile, EOFError, NotImplementedError, zlib.error),
    *(LookupError, StopIteration, TypeError, ValidationError, ValueError),
)
FILLED_BY_MIGRATIONS = {
    "auth_group",
    "auth_group_permissions",
    "auth_permission",
    "django_content_type",
    "django_migrations",
}


class Restored(NamedTuple):
    manifest: Manifest
    warnings: list[str]


def restore(*, path: Path, replace: bool = False, is_current: bool = False) -> Restored:
    """Put a backup into the database, pause its campaigns and hold their debts.

    `is_current` says that nothing has happened since the backup, so nothing need be held.
    """
    with _explained(path), ZipFile(path) as archive:
        manifest = _read_manifest(archive)
        # SQLite can alter tables in a transaction only if its checks were off beforehand.
        with connection.constraint_checks_disabled(), transaction.atomic():
            _clear(replace)
            create_tables([name.partition(".")[::2] for name in manifest.migrations])
            _migrate(only=manifest.migrations)  # those of a user's own apps
            _load(archive, manifest, applied_state(MigrationLoader(connection)))
            _migrate()
            call_command("migrate", verbosity=0, interactive=False)  # for new models' permissions
            warnings = [] if is_current else list(hold_what_may_be_paid(since=manifest.made_at))
    store_secret("secret-key", manifest.secret_key)
    return Restored(manifest, warnings)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except DatabaseError as error:
        raise UserError(f"The database refused: {summarise(error)}. Nothing changed.") from None
    except DAMAGE as error:
        raise UserError(
            f"{path} is damaged, or is not a backup: {summarise(error)}. Nothing changed."
        ) from None


def _read_manifest(archive: ZipFile) -> Manifest:
    entries = json.loads(archive.read(MANIFEST))
    known = map(".".join, MigrationExecutor(connection).loader.disk_migrations)
    if entries["format"] > FORMAT or set(entries["migrations"]).difference(known):
        raise UserError(f"A later errpara ({entries['errpara']}) made this backup. Upgrade first.")
    manifest = Manifest(**entries)
    if os.environ.get("ERRPARA_SECRET_KEY", "") not in ("", manifest.secret_key):
        raise UserError(
            f"ERRPARA_SECRET_KEY is not the backup's key. Unset it, or take it from {MANIFEST} "
            "in the backup."
        )
    return manifest


def _clear(replace: bool) -> None:
    """Drop errpara's tables, of whatever release, and leave any others."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    ours = {name for name in connection.introspection.table_names() if name.startswith(prefixes)}
    if not replace and any(map(_has_rows, ours - FILLED_BY_MIGRATIONS)):
        raise UserError("The database is not empty. Pass --replace to discard what it holds.")
    cascade = "CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in ours:
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)} {cascade}")


def _has_rows(table: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
        return cursor.fetchone() is not None


def _migrate(only: list[str] | None = None) -> None:
    def settle(*progress: Any) -> None:
        # PostgreSQL alters no table that has checks waiting for the commit.
        if connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, settle)
    latest = executor.loader.graph.leaf_nodes()
    plan = [step for step in executor.migration_plan(latest) if not only or str(step[0]) in only]
    executor.migrate(latest, plan)


def _load(archive: ZipFile, manifest: Manifest, state: ProjectState) -> None:
    models = tables(state)
    if models.keys() != manifest.rows.keys():
        raise ValueError("its tables are not those of its migrations")
    connection.check_constraints()
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(models)))
    for table, model in models.items():
        with archive.open(member(table)) as lines:
            if load_rows(model, lines) != manifest.rows[table]:
                raise ValueError(f"{table} lacks rows")
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def hold_what_may_be_paid(*, since: str) -> Iterator[str]:
    """Pause the campaigns and hold their debts. Yields what the researcher must check."""
    yield f"All that happened after {since} is forgotten, including payments."
    problem = f"Restored to {since}. Check what was paid and published since, then resume."
    for language in (running := list(Campaign.objects.filter(state=Campaign.State.RUNNING))):
        pause_campaign(campaign=language, problem=problem)
    for campaign in dict.fromkeys(each.main for each in running):
        yield f"{campaign} is paused. Check what was paid and published since, then start it."
    StandingOrder.objects.all().delete()  # their totals may have been spent since
    Project.objects.update(restored_at=timezone.now())
    for project in Project.objects.exclude(status=Project.Status.ARCHIVED):
        yield from _hold_debts(project)


def _hold_debts(project: Project) -> Iterator[str]:
    # Marked as sent, a bonus is looked for on its platform before anything else is done with it.
    bonuses = payouts.ledger(project).filter(
        kind=Payment.Kind.BONUS,
        status__in=Payment.OUTSTANDING,
        assignment__worker__channel__in=PLATFORMS,
    )
    if count := bonuses.update(status=Payment.Status.SENT, may_resend=False):
        yield f"{project}: bonuses held until they are checked against the platform: {count}."
    sheet = payouts.open_sheet(project=project) if payouts.unsheeted(project).exists() else None
    if count := payouts.hold_outstanding(project=project):
        yield f"{project}: direct payments held until you say under Money if you paid: {count}."
    if sheet:
        yield f"{project}: those that were on no sheet are on payout sheet {sheet}."
    waiting = Assignment.objects.undecided().filter(worker__project=project, reward__gt=0)
    if count := waiting.exclude(worker__channel__in=PLATFORMS).count():
        yield f"{project}: assignments whose pay will be held, as you may have paid it: {count}."
