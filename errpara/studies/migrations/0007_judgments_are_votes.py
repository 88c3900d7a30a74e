from itertools import islice

import django.db.models.deletion
from django.core.management.color import no_style
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def move_slider_ratings(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Turn each judgment on a slider into a rating with the same id. The votes stay."""
    rating, texts = apps.get_model("studies", "Rating"), apps.get_model("studies", "RatedText")
    texts.objects.filter(state="unsampled").update(state="spared")
    given = apps.get_model("studies", "Judgment").objects.exclude(candidate=None)
    rows = given.values_list(
        *(
            "pk",
            "worker",
            "candidate__entry",
            "candidate",
            "answer",
            "is_control",
            "scale",
            "value",
        ),
        *("answer__assignment__accepted_at", "answer__assignment__submitted_at"),
    ).iterator()
    while part := list(islice(rows, 1000)):
        rating.objects.bulk_create(
            rating(
                pk=pk,
                worker_id=worker,
                entry_id=entry,
                rated_text_id=text,
                answer_id=answer,
                role="control" if is_control else "rating",
                scale=scale,
                score=value,
                started=started.timestamp() if started else 0,
                ended=ended.timestamp() if ended else 0,
            )
            for pk, worker, entry, text, answer, is_control, scale, value, started, ended in part
        )
    given.delete()
    # Those that were kept lack the figures from ratings.
    apps.get_model("campaigns", "KeptFigures").objects.all().delete()
    for statement in schema_editor.connection.ops.sequence_reset_sql(no_style(), [rating]):
        schema_editor.execute(statement)
    if schema_editor.connection.vendor == "postgresql":  # it alters no table with checks pending
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("studies", "0006_one_way_to_rate")]

    operations = [
        migrations.RunPython(move_slider_ratings),
        migrations.RemoveConstraint(
            model_name="judgment",
            name="one_judgment",
        ),
        migrations.RemoveConstraint(
            model_name="judgment",
            name="one_rating",
        ),
        migrations.RemoveField(
            model_name="judgment",
            name="candidate",
        ),
        migrations.RemoveField(
            model_name="judgment",
            name="is_control",
        ),
        migrations.RemoveField(
            model_name="judgment",
            name="scale",
        ),
        migrations.AlterField(
            model_name="judgment",
            name="answer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="judgments",
                to="hits.answer",
            ),
        ),
        migrations.AlterField(
            model_name="judgment",
            name="paraphrase",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="judgments",
                to="studies.paraphrase",
            ),
        ),
        migrations.AlterField(
            model_name="judgment",
            name="value",
            field=models.SmallIntegerField(help_text="1 for Yes, and 0 for No."),
        ),
        migrations.AddConstraint(
            model_name="judgment",
            constraint=models.UniqueConstraint(
                fields=("paraphrase", "worker"), name="one_judgment"
            ),
        ),
    ]
