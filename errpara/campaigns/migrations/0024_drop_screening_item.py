"""Drop the column that `whispers` has copied to its own table, and rename another."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0023_basis_of_kept_figures"),
    ]

    operations = [
        migrations.RenameField("entry", "has_candidates", "is_offered"),
        migrations.RemoveField(
            model_name="entry",
            name="screening_item",
        ),
        migrations.AlterField(
            model_name="entry",
            name="is_offered",
            field=models.BooleanField(
                default=False, help_text="Its texts have been offered for rating."
            ),
        ),
    ]
