from decimal import Decimal

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

COLUMNS = """
    adaptive aggregation alternatives_per_original back_engine budget candidates_per_task
    chains choose_workers comparisons_per_hit confidence_percent consent_text
    controls_per_task currency detector engine gold_per_hit hourly_pay keep_own_words
    mark_workers max_span_tokens max_variants memory methods min_run mturk_approval_percent
    mturk_approved_hits mturk_countries offers_suggestions paraphrase_minutes
    paraphrase_reward paraphrase_workers paraphrasers parser pass_percent phrase_table
    pivots prolific_filters qualification_test rating_minutes rating_reward rating_tasks
    ratings_per_task reading_minutes reading_reward scales screening screening_reward search
    seed shows_score span_money span_percent spans_per_hit specialist_reward target_language
    tasks_per_rater texts_per_hit translations_per_hit use_supplied_translations
    verify_minutes verify_reward verify_wait_minutes verify_workers votes_needed
    writing_minutes writing_reward
""".split()  # noqa: SIM905


def gather_settings(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    campaigns = apps.get_model("campaigns", "Campaign").objects
    for row in list(campaigns.values("pk", *COLUMNS)):
        settings = {n: str(row[n]) if isinstance(row[n], Decimal) else row[n] for n in COLUMNS}
        campaigns.filter(pk=row["pk"]).update(settings=settings)
    # PostgreSQL alters no table that has checks waiting for the commit.
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0010_twins_and_records")]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="settings",
            field=models.JSONField(
                blank=True,
                default=dict,
                editable=False,
                help_text="By name. Read them through a Group.",
            ),
        ),
        migrations.RunPython(gather_settings),
        # Django's own RemoveField would build every related model again for each column.
        migrations.SeparateDatabaseAndState(
            database_operations=[
                migrations.RunSQL(
                    [f'ALTER TABLE campaigns_campaign DROP COLUMN "{name}"' for name in COLUMNS]
                )
            ],
            state_operations=[
                *(migrations.RemoveField("campaign", name) for name in COLUMNS),
                migrations.AlterField(
                    model_name="campaign",
                    name="preset",
                    field=models.CharField(
                        default="targeted",
                        max_length=20,
                    ),
                ),
                migrations.AlterField(
                    model_name="entry",
                    name="stage",
                    field=models.CharField(
                        default="new",
                        max_length=20,
                    ),
                ),
            ],
        ),
    ]
