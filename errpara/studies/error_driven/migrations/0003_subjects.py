from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import OuterRef, Subquery

# What points at an item, by which field, and where its entry is.
SOURCES = [
    ("studies.ErrorSpan", "item", "entry"),
    ("studies.EditRequest", "item", "entry"),
    ("studies.Paraphrase", "items", "entry"),
    ("campaigns.Entry", "choosing_item", "pk"),
]


def name_subjects(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A writer is kept from HITs on their sentences by the items' subjects, which were blank."""
    items = apps.get_model("hits", "Item").objects.filter(subject=None)
    for model, item, entry in SOURCES:
        rows = apps.get_model(model).objects.order_by()
        own = rows.filter(**{item: OuterRef("pk")}).values(entry)[:1]
        items.filter(pk__in=rows.values(item)).update(subject=Subquery(own))


class Migration(migrations.Migration):
    dependencies = [
        ("error_driven", "0002_edit_in_rounds"),
        ("studies", "0002_edit_in_rounds"),
    ]

    operations = [migrations.RunPython(name_subjects, migrations.RunPython.noop)]
