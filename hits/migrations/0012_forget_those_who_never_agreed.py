from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q
from django.utils import timezone

from hits.models.people import new_token


def forget(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Earlier releases stored a newcomer before asking. Anyone who still wants to can join anew."""
    came_unasked = Q(is_stranger=True) | Q(channel__in=["mturk", "prolific"])
    workers = apps.get_model("hits", "Worker").objects.exclude(project__consent_text="")
    unasked = workers.filter(came_unasked, standing="active", consented_at=None, erased_at=None)
    for worker in unasked.filter(test_percent=None, assignments=None):
        worker.external_id = worker.note = worker.origin = ""
        worker.token, worker.erased_at = new_token(), timezone.now()
        worker.save()


class Migration(migrations.Migration):
    dependencies = [("hits", "0011_standing_orders")]

    operations = [migrations.RunPython(forget, migrations.RunPython.noop)]
