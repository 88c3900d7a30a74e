"""Reads and writes of more rows than one statement or one transaction should hold.

SQLite has one writer at a time, so a long transaction keeps every worker from saving.
"""

import json
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import groupby
from typing import Any, TypeVar, cast

from django.apps import apps
from django.db import DatabaseError, IntegrityError, connection, connections, transaction
from django.db.models import CASCADE, PROTECT, Field, Manager, ManyToOneRel, Model, QuerySet
from django.db.models.lookups import In

from errpara.core.locks import lock
from errpara.core.spool import batched
from evaluation.errors import UserError

T = TypeVar("T")
Row = TypeVar("Row", bound=Model)

LONG_LIST = 500
ROWS_AT_ONCE = 2000
# SQLite has no queue: a writer that waits tries again every tenth of a second.
TURN_SECONDS, PAUSE_SECONDS = 1.0, 0.11


def _in_on_sqlite(lookup: In, compiler: Any, connection: Any) -> Any:
    """Sends a long list as one parameter, since SQLite takes at most 32,766 in a statement."""
    if lookup.rhs_is_direct_value() and len(lookup.rhs) > LONG_LIST:
        column, parameters = lookup.process_lhs(compiler, connection)
        _, values = lookup.process_rhs(compiler, connection)
        listed = json.dumps(values, default=str)
        return f"{column} IN (SELECT value FROM json_each(%s))", [*parameters, listed]
    return lookup.as_sql(compiler, connection)


def allow_long_lists() -> None:
    """Let every `__in` filter take a list of any length."""
    In.as_sqlite = _in_on_sqlite  # type: ignore[attr-defined]


def in_parts(items: Iterable[T], size: int = 0) -> Iterator[list[T]]:
    """For a transaction each. Now and then it pauses between two, so that others get to write."""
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


class Unseen:
    """The rows that an `unseen` block has made. Their models have a `name` and `is_whole`."""

    def __init__(self, locks: ExitStack) -> None:
        self._locks, self._names = locks, dict[Any, str]()

    def add(self, row: Any) -> None:
        """Save `row` hidden. Its lock tells other processes that it has not been abandoned."""
        name = row.name
        with transaction.atomic():
            hide(row)
            self._locks.enter_context(_hold(row))
        self._names[row] = row.name = name

    def show(self) -> None:
        try:
            with transaction.atomic():
                for row, name in self._names.items():
                    row.name, row.is_whole = name, True
                    row.save(update_fields=["name", "is_whole"])
        except IntegrityError:
            raise UserError(f"The name '{name}' was taken just now. Try again.") from None
        for row in self._names:
            row.refresh_from_db()  # or it would keep related rows as they were while hidden

    def discard(self) -> None:
        with suppress(DatabaseError):  # then the next block does it
            for row in reversed(self._names):
                delete_in_parts(type(row)._base_manager.filter(pk=row.pk))


_block: ContextVar[Unseen | None] = ContextVar("unseen", default=None)


@contextmanager
def unseen() -> Iterator[Unseen]:
    """All or nothing, for new corpora and campaigns, with no long transaction.

    What the block adds is hidden, with all that belongs to it, until the outermost block ends.
    It is deleted if the block raises, and by a later block if the process is killed.
    """
    if outer := _block.get():
        yield outer
        return
    transaction.on_commit(discard_hidden)
    with ExitStack() as stack:
        block = Unseen(stack)
        stack.callback(_block.reset, _block.set(block))
        try:
            yield block
            block.show()
        except Exception:
            block.discard()
            raise


class WholeRows(Manager[Row]):
    """Leaves out hidden rows, except within an `unseen` block."""

    def get_queryset(self) -> QuerySet[Row]:
        rows = super().get_queryset()
        return rows if _block.get() else rows.filter(is_whole=True)


def hide(row: Any) -> None:
    """Save `row` where no user sees it, under a name that no user can give."""
    row.name, row.is_whole = f"({secrets.token_hex(8)})", False
    row.save()


def discard_hidden() -> None:
    """Delete the hidden rows that no process is filling, with all that belongs to them."""
    for model in (each for each in apps.get_models() if hasattr(each, "is_whole")):
        hidden = model._base_manager.filter(is_whole=False)
        for row in list(hidden):
            with _hold(row) as held:
                if held:
                    delete_in_parts(hidden.filter(pk=row.pk))


def _hold(row: Model) -> AbstractContextManager[bool]:
    return lock(f"unseen/{row._meta.label}/{row.pk}", wait=False)


def delete_in_parts(rows: QuerySet[Any]) -> None:
    """For hidden rows. Each goes after all that refers to it, even if that protects it."""
    links = [
        each
        for each in rows.model._meta.get_fields(include_hidden=True)
        if isinstance(each, ManyToOneRel) and each.on_delete in (CASCADE, PROTECT)
    ]
    for ids in in_parts(list(rows.values_list("pk", flat=True))):
        for link in links:
            referring = link.field.model._base_manager
            delete_in_parts(referring.filter(**{f"{link.field.name}__in": ids}))
        rows.model._base_manager.filter(pk__in=ids).delete()
