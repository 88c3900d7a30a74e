import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def check_stopped_studies(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Earlier releases took a full study for stopped, and it may have been hiring since."""
    studies = apps.get_model("hits", "Listing").objects.filter(channel="prolific", state="stopped")
    studies.exclude(external_id="").update(sync_due_at=django.utils.timezone.now())


class Migration(migrations.Migration):
    dependencies = [
        ("hits", "0012_forget_those_who_never_agreed"),
    ]

    operations = [
        migrations.AddField(
            model_name="allotment",
            name="receiver",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="allotments",
                to="hits.worker",
            ),
        ),
        migrations.AddField(
            model_name="allotment",
            name="sent_at",
            field=models.DateTimeField(
                blank=True, help_text="When it went out in a file.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="allotment",
            name="created_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name="listing",
            name="state",
            field=models.CharField(
                choices=[
                    ("pending", "Being published"),
                    ("live", "Live"),
                    ("full", "Full"),
                    ("paused", "Paused"),
                    ("stopped", "Stopped"),
                ],
                default="pending",
                max_length=10,
            ),
        ),
        migrations.RunPython(check_stopped_studies, migrations.RunPython.noop),
    ]
