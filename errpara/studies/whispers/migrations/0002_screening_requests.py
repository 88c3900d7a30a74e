"""Copy a column of `Entry` to the study's own table, before `campaigns` drops it."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0023_basis_of_kept_figures"),
        ("hits", "0016_followers"),
        ("whispers", "0001_initial"),
    ]

    run_before = [("campaigns", "0024_drop_screening_item")]

    operations = [
        migrations.CreateModel(
            name="ScreeningRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="screening_request",
                        to="campaigns.entry",
                    ),
                ),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="screening_request",
                        to="hits.item",
                    ),
                ),
            ],
        ),
        migrations.RunSQL(
            "INSERT INTO whispers_screeningrequest (entry_id, item_id) "
            "SELECT id, screening_item_id FROM campaigns_entry WHERE screening_item_id IS NOT NULL"
        ),
    ]
