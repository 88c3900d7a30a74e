from typing import Any

from django.core.management import CommandParser

from errpara.cli import base
from errpara.ops.backups import move_database


class Command(base.Command):
    help = "Move the embedded database to PostgreSQL. Stop the site first."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url", help="such as postgres://USER:PASSWORD@HOST/NAME")
        parser.add_argument("--replace", action="store_true", help="discard what is there")

    def handle(self, *args: Any, **options: Any) -> None:
        kept = move_database(url=options["url"], replace=options["replace"])
        self.say(f"Moved. Set DATABASE_URL to that address. The old database is now {kept}.")
