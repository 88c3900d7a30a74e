from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from errpara.cli import base
from errpara.ops.database import pending_migrations
from errpara.ops.restore import restore
from errpara.ops.site_in_use import require_stopped


class Command(base.Command):
    help = "Put a backup into the database, with its campaigns paused and their debts held."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="discard what is there")
        parser.add_argument(
            "--current",
            action="store_true",
            help="the site has been stopped ever since the backup, so pause and hold nothing",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        pending_migrations()  # says why, if the database cannot be opened
        require_stopped()
        manifest, warnings = restore(
            path=options["file"], replace=options["replace"], is_current=options["current"]
        )
        self.say(f"Restored {sum(manifest.rows.values()):,} rows and the secret key.")
        for warning in warnings:
            self.say(warning)
