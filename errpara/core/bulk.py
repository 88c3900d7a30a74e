"""Reads and writes of more rows than one statement or one transaction should hold."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, cast

from django.db import connection, transaction
from django.db.models import Field, Model
from django.db.models.lookups import In

LONG_LIST = 500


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
        values = [
            [each.get_db_prep_save(each.value_from_object(row), connection) for each in columns]
            for row in alike
        ]
        with connection.cursor() as cursor:
            statement = f"UPDATE {quote(meta.db_table)} SET {', '.join(changes)} WHERE {where}"
            cursor.executemany(statement, values)
