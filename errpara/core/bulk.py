"""Reads and writes of more rows than one statement or one transaction should hold.

SQLite has one writer at a time, so a long transaction keeps every worker from saving.
"""

import json
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, TypeVar, cast

from django.db import connection, connections, transaction
from django.db.models import Field, Model
from django.db.models.lookups import In

from errpara.core.spool import batched

T = TypeVar("T")
Row = TypeVar("Row", bound=Model)

LONG_LIST = 500
ROWS_AT_ONCE = 2000
# SQLite has no queue: a writer that waits tries again every tenth of a second.
TURN_SECONDS, PAUSE_SECONDS = 1.0, 0.11


def _in_on_sqlite(lookup: In, compiler: Any, connection: Any) -> Any:
    """Send a long list as one parameter, since SQLite takes at most 32,766 in a statement."""
    if isinstance(lookup.rhs, Collection) and len(lookup.rhs) > LONG_LIST:
        column, parameters = lookup.process_lhs(compiler, connection)
        _, values = lookup.process_rhs(compiler, connection)
        listed = json.dumps(values, default=str)
        return f"{column} IN (SELECT value FROM json_each(%s))", [*parameters, listed]
    return lookup.as_sql(compiler, connection)


def allow_long_lists() -> None:
    """Let every `__in` filter take a list of any length."""
    In.as_sqlite = _in_on_sqlite  # type: ignore[attr-defined]


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as it stands at one moment, and hold up no writer."""
    if connection.in_atomic_block:
        yield
        return
    transaction.set_autocommit(False)  # `atomic` would take SQLite's write lock
    try:
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                cursor.execute("BEGIN DEFERRED")
            else:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        with transaction.atomic():  # or PostgreSQL would copy each table to hold its cursor
            yield
    finally:
        transaction.rollback()
        transaction.set_autocommit(True)


def in_parts(items: Iterable[T], size: int = 0) -> Iterator[list[T]]:
    """Yield `items` in parts, for a transaction each, with pauses that let others write."""
    since = time.monotonic()
    for part in batched(items, size or ROWS_AT_ONCE):
        yield part
        is_sharing = connection.vendor == "sqlite" and not connection.in_atomic_block
        if is_sharing and time.monotonic() - since > TURN_SECONDS:
            time.sleep(PAUSE_SECONDS)
            since = time.monotonic()


@transaction.atomic
def save_all(rows: Iterable[Model], fields: Sequence[str]) -> None:
    """Store `fields` of each row that still exists, all or nothing.

    The statement is written once. The ORM takes longer to build one a row, or bulk_update()'s CASE
    for every value, than the database takes to run them.
    """
    quote = connection.ops.quote_name
    for meta, alike in groupby(rows, key=lambda row: row._meta):
        columns = [cast("Field[Any, Any]", meta.get_field(n)) for n in (*fields, meta.pk.name)]
        *changes, where = (f"{quote(str(each.column))} = %s" for each in columns)
        with connection.cursor() as cursor:
            statement = f"UPDATE {quote(meta.db_table)} SET {', '.join(changes)} WHERE {where}"
            cursor.executemany(statement, _values(alike, columns))


class NewRows:
    """Rows that must appear all at once, made ready before their transaction begins.

    Most of bulk_create()'s time is that preparation. The rows do not learn their ids.
    """

    def __init__(self, model: type[Row], rows: Iterable[Row]) -> None:
        quote, meta = connection.ops.quote_name, model._meta
        columns = [each for each in meta.concrete_fields if not each.primary_key]
        names = ", ".join(quote(str(each.column)) for each in columns)
        self._statement = (
            f"INSERT INTO {quote(meta.db_table)} ({names}) "
            f"VALUES ({', '.join(['%s'] * len(columns))}) ON CONFLICT DO NOTHING"
        )
        self._values = _values(rows, columns)

    def insert(self) -> int:
        """Store those that repeat no stored row, and return how many they were."""
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(self._statement, self._values)
            return max(int(cursor.rowcount), 0)


def _values(rows: Iterable[Model], columns: "Sequence[Field[Any, Any]]") -> list[list[Any]]:
    database = connections["default"]  # `connection` is a proxy, and slow to go through
    return [
        [each.get_db_prep_save(each.value_from_object(row), database) for each in columns]
        for row in rows
    ]
