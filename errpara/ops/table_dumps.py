"""A table's rows as lines of JSON, exact and the same whichever database holds them.

Django's serialisers round times to milliseconds, and load a row at a time into today's models.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import ProjectState
from django.db.models import Field, JSONField, Model, TextField
from django.db.models.functions import Cast

from errpara.core.spool import batched

BATCH = 500


def applied_state(loader: MigrationLoader) -> ProjectState:
    """The models as the database has them now."""
    return loader.project_state(
        [key for key in loader.applied_migrations if key in loader.graph.nodes]
    )


def tables(state: ProjectState) -> dict[str, type[Model]]:
    """The models as they were at `state`, by the names of their tables."""
    models = state.apps.get_models(include_auto_created=True)
    return {m._meta.db_table: m for m in models if m._meta.managed and not m._meta.proxy}


def dump_rows(model: type[Model]) -> Iterator[bytes]:
    """Yield the names of the columns, and then each row."""
    fields = _fields(model)
    # As text, JSON's null stays apart from SQL's.
    values = [
        Cast(field.attname, TextField()) if isinstance(field, JSONField) else field.attname
        for field in fields.values()
    ]
    yield _line(list(fields))
    yield from map(_line, model._base_manager.order_by("pk").values_list(*values).iterator(BATCH))


def load_rows(model: type[Model], lines: Iterable[bytes]) -> int:
    """Insert what `dump_rows` gave, and return the number of rows."""
    rows, quote = map(json.loads, lines), connection.ops.quote_name
    columns, known = next(rows), _fields(model)
    fields = [known[column] for column in columns]
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES"
    blanks, count = f"({', '.join(['%s'] * len(fields))})", 0
    with connection.cursor() as cursor:
        for batch in batched(rows, BATCH):
            values = [_stored(*cell) for row in batch for cell in zip(fields, row, strict=True)]
            cursor.execute(f"{insert} {', '.join([blanks] * len(batch))}", values)
            count += len(batch)
    return count


def _fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    return {str(field.column): field for field in model._meta.local_concrete_fields}


def _line(row: Any) -> bytes:
    return f"{json.dumps(row, default=_text, separators=(',', ':'))}\n".encode()


def _text(value: Any) -> str:
    """Write a value that JSON lacks in the form that the field's `to_python` reads."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _stored(field: "Field[Any, Any]", value: Any) -> Any:
    if value is None or isinstance(field, JSONField):
        return value
    return field.get_db_prep_save(field.to_python(value), connection)
