from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

PERMISSIONS = [("campaigns", "campaign"), ("corpus", "corpus")]


def add_group(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Its members make corpora and campaigns of their own, and see nobody else's."""
    group, is_new = apps.get_model("auth", "Group").objects.get_or_create(name="Researchers")
    if not is_new:  # the installation's own, whose members must not gain anything
        return
    for app_label, model in PERMISSIONS:
        # In a new database, Django makes these rows only after the last migration.
        content_type, _ = apps.get_model("contenttypes", "ContentType").objects.get_or_create(
            app_label=app_label, model=model
        )
        permission, _ = apps.get_model("auth", "Permission").objects.get_or_create(
            content_type=content_type,
            codename=f"add_{model}",
            defaults={"name": f"Can add {model}"},
        )
        group.permissions.add(permission)


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("campaigns", "0002_imported_archives"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    operations = [migrations.RunPython(add_group, migrations.RunPython.noop)]
