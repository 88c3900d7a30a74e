"""Reads and writes of more rows than one statement or one transaction should hold.

SQLite has one writer at a time, so a long transaction keeps every worker from saving.
"""

import json
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, groupby
from operator import attrgetter, call, itemgetter
from typing import Any, TypeVar, cast

from django.db import connection, connections, transaction
from django.db.models import (
    BooleanField,
    CharField,
    Field,
    ForeignKey,
    IntegerField,
    Model,
    TextField,
)
from django.db.models.lookups import In

from errpara.core.spool import batched

T = TypeVar("T")
Row = TypeVar("Row", bound=Model)

LONG_LIST = 500
ROWS_AT_ONCE = 2000
MOST_PARAMETERS = 999  # of a statement, in any SQLite
# SQLite has no queue: a writer that waits tries again every tenth of a second.
TURN_SECONDS, PAUSE_SECONDS = 1.0, 0.11

_DEFAULT = object()
# The type that each kind of column takes as it is.
_READY = {CharField: str, TextField: str, IntegerField: int, ForeignKey: int, BooleanField: bool}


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
            some = list(alike)
            values = (_preparer(each)(map(attrgetter(each.attname), some)) for each in columns)
            cursor.executemany(statement, list(zip(*values, strict=True)))


class NewRows:
    """Rows that must appear all at once, made ready before their transaction begins.

    Most of bulk_create()'s time is that preparation. A row is a model or, faster, a dict of the
    attributes that differ from their defaults. All get the attributes in `alike`. The rows do not
    learn their ids.
    """

    def __init__(
        self, model: type[Row], rows: Iterable[Row | dict[str, Any]], **alike: Any
    ) -> None:
        quote, meta = connection.ops.quote_name, model._meta
        columns = [each for each in meta.concrete_fields if not each.primary_key]
        names = ", ".join(quote(str(each.column)) for each in columns)
        self._start = f"INSERT INTO {quote(meta.db_table)} ({names}) VALUES "
        self._marks = f"({', '.join(['%s'] * len(columns))})"
        default = {each.attname: _DEFAULT for each in columns}
        values, ready = itemgetter(*default), list(map(_preparer, columns))
        self._batches: list[tuple[int, list[Any]]] = []
        for batch in batched(rows, max(MOST_PARAMETERS // len(columns), 1)):
            given = (
                values({**default, **(row if isinstance(row, dict) else vars(row)), **alike})
                for row in batch
            )
            prepared = zip(*map(call, ready, zip(*given, strict=True)), strict=True)
            self._batches.append((len(batch), list(chain.from_iterable(prepared))))

    def insert(self, *, may_repeat: bool = True) -> int:
        """Store those that repeat no stored row, and return how many they were.

        Unless they `may_repeat`, such a row is an error. A statement has many rows, since
        PostgreSQL's driver waits for each one.
        """
        end, stored = " ON CONFLICT DO NOTHING" if may_repeat else "", 0
        with transaction.atomic(), connection.cursor() as cursor:
            for size, alike in groupby(self._batches, key=itemgetter(0)):
                statement = self._start + ", ".join([self._marks] * size) + end
                cursor.executemany(statement, [values for _, values in alike])
                stored += max(int(cursor.rowcount), 0)
        return stored


def _preparer(column: "Field[Any, Any]") -> Callable[[Iterable[Any]], list[Any]]:
    """Make the function that turns a column's values into those that the database takes."""
    database = connections["default"]  # `connection` is a proxy, and slow to go through
    prepare = partial(column.get_db_prep_save, connection=database)
    default = prepare(column.get_default())
    ready = next((kind for field, kind in _READY.items() if isinstance(column, field)), None)
    return lambda values: [
        default if each is _DEFAULT else each if type(each) is ready else prepare(each)
        for each in values
    ]
