import argparse
import logging
import time
from typing import Any, NoReturn

from django.conf import settings
from django.core.management import CommandParser
from django.db import DatabaseError, close_old_connections, connections

from errpara.campaigns.tasks import sweep
from errpara.celery import app
from errpara.cli import base, server
from errpara.cli.arguments import positive
from errpara.core.watchdog import watchdog

logger = logging.getLogger(__name__)


class Command(base.Command):
    help = "Do background work: as a Celery worker when REDIS_URL is set, and otherwise in a loop."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--concurrency",
            type=positive,
            default=1,
            help="Celery processes, each with its own copy of the models (default: 1)",
        )
        parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *args: Any, **options: Any) -> None:
        watchdog.seconds = settings.STALL_SECONDS
        if options["child"]:
            server.end_with_parent()
        if not settings.REDIS_URL:
            self._sweep_forever()
        connections.close_all()
        # Workers have nothing to tell each other, and mingling delays each reconnection.
        alone = ["--without-gossip", "--without-mingle"]
        app.worker_main(["worker", f"--concurrency={options['concurrency']}", *alone])

    def _sweep_forever(self) -> NoReturn:
        while True:
            started = time.monotonic()
            close_old_connections()
            try:
                sweep()
            except DatabaseError:
                logger.exception("The sweep could not read the database")
            time.sleep(max(0, started + settings.SWEEP_SECONDS - time.monotonic()))
