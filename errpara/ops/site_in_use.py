"""Whether the site is running, for the commands that must have its database to themselves."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

from evaluation.errors import UserError


@contextmanager
def announce_serving() -> Iterator[None]:
    """Mark the site as running. Afterwards SQLite's one file holds all that was written."""
    with ExitStack() as stack:
        with suppress(Timeout):  # another server has announced it
            stack.enter_context(_serving().acquire(blocking=False))
        yield
    if connection.vendor == "sqlite":  # the threads' connections are never closed
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def require_stopped() -> None:
    if _is_served() if connection.vendor == "sqlite" else _has_other_clients():
        raise UserError("The database is in use. Stop `errpara serve` and its workers first.")


def _serving() -> FileLock:
    return FileLock(settings.HOME / "locks" / "serving")


def _is_served() -> bool:
    try:
        with _serving().acquire(blocking=False):
            return False
    except Timeout:
        return True


def _has_other_clients() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
            "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        return cursor.fetchone() is not None
