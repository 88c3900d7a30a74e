"""Queries whose SQL is written once, for the requests that every worker makes for every HIT.

Django takes several times longer to write such a query than the database takes to answer it. So
the decorated function is called once, with a `Blank` for each keyword argument, and later calls
fill the blanks in. Positional arguments may shape the query: each set of them gets its own SQL.

This is the only module that knows Django's SQL compiler.
"""

from collections.abc import Callable, Hashable
from copy import copy
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.models.expressions import SQLiteNumericMixin
from django.db.models.sql import Query, UpdateQuery
from django.db.models.sql.compiler import SQLCompiler

Row = TypeVar("Row", bound=models.Model)
Changes = tuple[models.QuerySet[Any], dict[str, Any]]

FIELDS: "dict[type, type[models.Field[Any, Any]]]" = {
    int: models.BigIntegerField,
    float: models.FloatField,
    str: models.CharField,
    Decimal: models.DecimalField,
    datetime: models.DateTimeField,
}


class Blank(SQLiteNumericMixin, models.Expression):
    """Stands for a value of one of the types in `FIELDS`."""

    def __init__(self, name: str, kind: type) -> None:
        super().__init__(FIELDS[kind]())
        self.name = name

    def as_sql(self, compiler: SQLCompiler, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def select(build: Callable[..., models.QuerySet[Row]]) -> Callable[..., list[Row]]:
    """Turn a function that returns a queryset of models into one that returns its rows."""
    compiler_for = _written_once(lambda *shape, **blanks: build(*shape, **blanks).query)

    def run(*shape: Hashable, **values: Any) -> list[Row]:
        compiler = compiler_for(*shape, **values)
        query: Any = SimpleNamespace(get_compiler=lambda using: compiler)
        return list(models.QuerySet(compiler.query.model, query, DEFAULT_DB_ALIAS))

    return run


def update(build: Callable[..., Changes]) -> Callable[..., int]:
    """`build` returns rows of one table, and their changes. The result counts the rows changed."""

    def write(**blanks: Blank) -> Query:
        rows, changes = build(**blanks)
        query = cast(UpdateQuery, rows.query.chain(UpdateQuery))
        query.add_update_values(changes)
        return query

    compiler_for = _written_once(write)

    def run(**values: Any) -> int:
        compiler = compiler_for(**values)
        with transaction.mark_for_rollback_on_error(), compiler.connection.cursor() as cursor:
            cursor.execute(*compiler.as_sql())
            return int(cursor.rowcount)

    return run


def _written_once(write: Callable[..., Query]) -> Callable[..., SQLCompiler]:
    @lru_cache(maxsize=256)
    def compile_for(vendor: str, /, *shape: Hashable, **kinds: type) -> tuple[SQLCompiler, Any]:
        blanks = {name: Blank(name, kind) for name, kind in kinds.items()}
        compiler = write(*shape, **blanks).get_compiler(DEFAULT_DB_ALIAS)
        written = compiler.as_sql()
        if compiler.select:
            converters = compiler.get_converters([column for column, *_ in compiler.select])
            vars(compiler).update(get_converters=lambda columns: converters)
        return compiler, written

    def fill_in(*shape: Hashable, **values: Any) -> SQLCompiler:
        """A compiler for this thread's connection, with nothing left to compile."""
        connection = connections[DEFAULT_DB_ALIAS]
        kinds: dict[str, Any] = {name: type(value) for name, value in values.items()}
        shared, (sql, slots) = compile_for(connection.vendor, *shape, **kinds)
        params = [
            slot.output_field.get_db_prep_value(values[slot.name], connection)
            if isinstance(slot, Blank)
            else slot
            for slot in slots
        ]
        compiler = copy(shared)
        vars(compiler).update(connection=connection, as_sql=lambda: (sql, params))
        return compiler

    return fill_in
