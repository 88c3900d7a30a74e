"""Brings the database up to this release before a command uses it."""

import pkgutil
from importlib import import_module

from django.apps import apps
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from errpara.core.locks import lock
from errpara.engines.base import summarise
from evaluation.errors import UserError

# Packages whose migrations put no row in an empty database, but for the group of researchers.
OWN_PACKAGES = ("errpara", "hits", "django", "axes", "rest_framework")
RESEARCHERS_GROUP = "errpara.campaigns.migrations.0003_researchers_group"


def prepare_database() -> None:
    """Migrate the embedded database, or a new one. Upgrading a server's is the user's decision."""
    if not pending_migrations():
        return
    with lock("migrate", wait=True):
        if is_new := not connection.introspection.table_names():
            create_tables()
        if is_new or connection.vendor == "sqlite":
            call_command("migrate", verbosity=0, interactive=False)
        elif pending_migrations():
            raise UserError(
                "The database needs an upgrade. Back it up, then run `errpara migrate`."
            )


def pending_migrations() -> set[tuple[str, str]]:
    """The app and name of each migration that is not applied.

    Only the files' names are read, since importing them would slow every command by a tenth.
    """
    try:
        applied = MigrationRecorder(connection).applied_migrations()
    except OperationalError as error:
        raise UserError(
            f"Cannot open the database: {summarise(error)}. Check DATABASE_URL and ERRPARA_HOME."
        ) from None
    on_disk = {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([f"{app.path}/migrations"])
        if not module.name.startswith("_")
    }
    return on_disk - applied.keys()


def create_tables() -> None:
    """Give an empty database the tables that the migrations end with, and mark those as applied.

    Running them one by one takes ten times as long. Those of a user's own apps are left to run.
    """
    own = {app.label for app in apps.get_app_configs() if app.name.split(".")[0] in OWN_PACKAGES}
    loader, recorder = MigrationLoader(None), MigrationRecorder(connection)
    migrations = [node for node in loader.disk_migrations if node[0] in own]
    migrated = loader.project_state([n for n in loader.graph.leaf_nodes() if n[0] in own]).apps
    with connection.schema_editor() as editor:
        editor.create_model(recorder.Migration)
        for model in migrated.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        recorder.migration_qs.bulk_create(
            recorder.Migration(app=app, name=name) for app, name in migrations
        )
        import_module(RESEARCHERS_GROUP).add_group(migrated, editor)
