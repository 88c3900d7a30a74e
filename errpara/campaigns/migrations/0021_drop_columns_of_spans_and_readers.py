"""Drop the columns that `error_driven` has copied to its own tables."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0020_hidden_while_unfinished"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="entry",
            name="choosing_item",
        ),
        migrations.RemoveField(
            model_name="entry",
            name="marking_item",
        ),
        migrations.RemoveField(
            model_name="entry",
            name="proposals",
        ),
    ]
