"""A chat model's reply that was cut off had been cached as one with no replacements."""

from django.db import migrations
from django.db.migrations.state import StateApps


def forget(apps: StateApps, schema_editor: object) -> None:
    cached = apps.get_model("campaigns", "Translation").objects
    cached.filter(signature__contains=" paraphrase:", output="[]").delete()


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0016_edit_in_rounds")]

    operations = [migrations.RunPython(forget, migrations.RunPython.noop)]
