from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps
from django.db.models import Max

KEPT = [
    *("worker_id", "entry_id", "answer_id", "role", "systems", "text", "score", "marks"),
    *("is_prefilled", "started", "ended", "imported", "digest"),
]


def hand_over(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Copy the outputs, showings and assessments of comparisons into the tables that all share."""
    text, showing, rating = (
        apps.get_model("studies", n) for n in ("RatedText", "Showing", "Rating")
    )
    # Ids keep their order, and their value too where nothing was rated on a slider.
    texts_before, ratings_before = _last_id(text), _last_id(rating)
    outputs = apps.get_model("systems", "SystemOutput").objects.order_by("system")
    columns = ("entry_id", "text", "suggested", "statistics", "state")
    _store(
        text,
        (
            text(
                pk=texts_before + row.pop("pk"),
                key=(name := row.pop("system")),
                systems=[name],
                **row,
            )
            for row in outputs.values("pk", "system", *columns).iterator()
        ),
    )
    # A rating from a HIT points to the first of the equal outputs, and one from a file to its own.
    own, first, by_words = {}, {}, dict[tuple[int, str], int]()
    for pk, entry, system, words in outputs.values_list("pk", "entry", "system", "text").iterator():
        own[entry, system] = texts_before + pk
        first[entry, system] = by_words.setdefault((entry, words), texts_before + pk)

    shown = apps.get_model("systems", "ShownOutput").objects.order_by("pk")
    _store(
        showing,
        (
            showing(
                item_id=each.item_id,
                rated_text_id=first[each.entry_id, each.systems[0]],
                systems=each.systems,
                is_control=each.is_control,
            )
            for each in shown.iterator()
        ),
    )
    given = apps.get_model("systems", "Assessment").objects.filter(is_pending=False)
    _store(
        rating,
        (
            rating(
                pk=ratings_before + row.pop("pk"),
                rated_text_id=(first if row["answer_id"] else own).get(
                    (row["entry_id"], row["systems"][0])
                ),
                **row,
            )
            for row in given.values("pk", *KEPT).iterator()
        ),
    )
    for statement in schema_editor.connection.ops.sequence_reset_sql(no_style(), [text, rating]):
        schema_editor.execute(statement)
    if schema_editor.connection.vendor == "postgresql":  # it alters no table with checks pending
        schema_editor.connection.check_constraints()


def _last_id(model: Any) -> int:
    return int(model.objects.aggregate(last=Max("pk", default=0))["last"])


def _store(model: Any, rows: Iterator[Any]) -> None:
    while part := list(islice(rows, 1000)):
        model.objects.bulk_create(part)


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0007_judgments_are_votes"),
        ("systems", "0002_pending_assessments"),
    ]

    operations = [
        migrations.RunPython(hand_over),
        migrations.DeleteModel(name="Assessment"),
        migrations.DeleteModel(name="ShownOutput"),
        migrations.DeleteModel(name="SystemOutput"),
    ]
