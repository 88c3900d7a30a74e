"""Tables as Parquet. Its columns are typed, so no reader takes the id 007 for a number."""

import json
from collections.abc import Iterator, Mapping
from typing import IO, Any, get_type_hints

import pyarrow as pa
from pyarrow.json import ParseOptions, ReadOptions, read_json
from pyarrow.parquet import ParquetWriter
from rest_framework import serializers

from errpara.core.spool import batched
from errpara.formats.row_export import Row
from errpara.studies.tables import ChangesField, ReplacementsField, SignalsField

ROWS_A_GROUP = 5000

TYPES = {
    serializers.BooleanField: pa.bool_(),
    serializers.IntegerField: pa.int64(),
    serializers.PrimaryKeyRelatedField: pa.int64(),
    serializers.FloatField: pa.float64(),
    serializers.CharField: pa.string(),
    serializers.ChoiceField: pa.string(),
    serializers.DecimalField: pa.string(),
    serializers.DateTimeField: pa.string(),
    # A column has one type, so a mixed list and an open-ended mapping become lists of records.
    ReplacementsField: pa.list_(
        pa.struct({"start": pa.int64(), "end": pa.int64(), "text": pa.string()})
    ),
    ChangesField: pa.list_(
        pa.struct(
            {"start": pa.int64(), "end": pa.int64()}
            | dict.fromkeys(["from", "to", "why"], pa.string())
        )
    ),
    SignalsField: pa.list_(
        pa.struct({"signal": pa.string(), "shown": pa.int64(), "cases": pa.int64()})
    ),
}
HINTED_TYPES = {bool: pa.bool_(), str: pa.string(), list[str]: pa.list_(pa.string())}


def write_parquet(file: IO[bytes], fields: Mapping[str, Any], rows: Iterator[Row]) -> int:
    """Write `rows` with a column for each of a serializer's `fields`, and count them."""
    count = 0
    schema = pa.schema({name: _type(field) for name, field in fields.items()})
    with ParquetWriter(file, schema) as writer:
        for group in batched(rows, ROWS_A_GROUP):
            records = [{name: _value(f, row[name]) for name, f in fields.items()} for row in group]
            writer.write_table(_table(records, schema))
            count += len(group)
    return count


def _table(records: list[dict[str, Any]], schema: Any) -> Any:
    """Make a table by way of JSON. Given Python's values, Arrow loads pandas, which takes 50 MB."""
    lines = "\n".join(map(json.dumps, records)).encode()
    whole = ReadOptions(use_threads=False, block_size=len(lines))
    return read_json(pa.BufferReader(lines), whole, ParseOptions(explicit_schema=schema))


def _type(field: Any) -> Any:
    if isinstance(field, serializers.ListField | serializers.ListSerializer):
        return pa.list_(_type(field.child))
    if isinstance(field, serializers.Serializer):
        return pa.struct({name: _type(each) for name, each in field.fields.items()})
    if isinstance(field, serializers.SerializerMethodField):
        return HINTED_TYPES[get_type_hints(getattr(field.parent, field.method_name))["return"]]
    return next(TYPES[kind] for kind in type(field).__mro__ if kind in TYPES)


def _value(field: Any, value: Any) -> Any:
    if isinstance(field, ReplacementsField):
        return [{"start": start, "end": end, "text": text} for start, end, text in value]
    if isinstance(field, SignalsField):
        return [
            {"signal": signal, "shown": shown, "cases": cases}
            for signal, (shown, cases) in sorted(value.items())
        ]
    return value
