"""Copy three columns of `Entry` to the study's own tables, before `campaigns` drops them."""

import django.db.models.deletion
from django.db import migrations, models

COPIES = [
    "INSERT INTO error_driven_markrequest (entry_id, item_id) "
    "SELECT id, marking_item_id FROM campaigns_entry WHERE marking_item_id IS NOT NULL",
    "INSERT INTO error_driven_choicerequest (entry_id, item_id) "
    "SELECT id, choosing_item_id FROM campaigns_entry WHERE choosing_item_id IS NOT NULL",
    "INSERT INTO error_driven_proposedspans (entry_id, spans) "
    "SELECT id, proposals FROM campaigns_entry WHERE stage = 'pick-spans'",
]


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0020_hidden_while_unfinished"),
        ("error_driven", "0003_subjects"),
        ("hits", "0015_hidden_while_unfinished"),
    ]

    run_before = [("campaigns", "0021_drop_columns_of_spans_and_readers")]

    operations = [
        migrations.CreateModel(
            name="ChoiceRequest",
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
                        related_name="choice_request",
                        to="campaigns.entry",
                    ),
                ),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="choice_request",
                        to="hits.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MarkRequest",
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
                        related_name="mark_request",
                        to="campaigns.entry",
                    ),
                ),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mark_request",
                        to="hits.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ProposedSpans",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("spans", models.JSONField(help_text="[start, end, score] each.")),
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposed",
                        to="campaigns.entry",
                    ),
                ),
            ],
        ),
        *map(migrations.RunSQL, COPIES),
    ]
