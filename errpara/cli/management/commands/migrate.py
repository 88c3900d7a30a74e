from typing import Any

from django.core.management.commands import migrate
from django.db import connection

from errpara.ops.database import start_database

PARTIAL = ("app_label", "fake", "plan", "check_unapplied", "prune")


class Command(migrate.Command):
    """Django's `migrate`, which makes the tables of an empty database at once."""

    def handle(self, *args: Any, **options: Any) -> None:
        if not (any(map(options.get, PARTIAL)) or connection.introspection.table_names()):
            start_database()
        super().handle(*args, **options)
