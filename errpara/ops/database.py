"""Brings the database up to this release before a command uses it."""

import pkgutil
from collections.abc import Collection
from importlib import import_module

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.core.management import call_command
from django.db import OperationalError, connection, transaction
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
        if connection.vendor == "sqlite" or not connection.introspection.table_names():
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
        if not (module.ispkg or module.name.startswith("_"))
    }
    return on_disk - applied.keys()


def start_database() -> None:
    """Give an empty database its tables, its permissions and the group that a migration would add.

    All go in together, since no later start would make up for one that is stopped in between.
    """
    # SQLite can alter tables in a transaction only if its checks were off beforehand.
    with connection.constraint_checks_disabled(), transaction.atomic():
        create_tables(pending_migrations())
        for app in apps.get_app_configs():
            create_permissions(app, verbosity=0)
        import_module(RESEARCHERS_GROUP).add_group(apps, None)


def create_tables(migrations: Collection[tuple[str, str]]) -> None:
    """Make the tables that these migrations end with, and mark them as applied.

    Running them one by one takes ten times as long. Those of a user's own apps are left to run.
    """
    own = {app.label for app in apps.get_app_configs() if app.name.split(".")[0] in OWN_PACKAGES}
    loader, recorder = MigrationLoader(None), MigrationRecorder(connection)
    done = [node for node in sorted(migrations) if node[0] in own]
    state = loader.project_state([node for node in done if node in loader.graph.nodes])
    with connection.schema_editor() as editor:
        editor.create_model(recorder.Migration)
        for model in state.apps.get_models():
            if model._meta.app_label in own and model._meta.can_migrate(connection):
                editor.create_model(model)
    recorder.migration_qs.bulk_create(recorder.Migration(app=app, name=name) for app, name in done)
