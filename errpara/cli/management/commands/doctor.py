from collections.abc import Iterator
from typing import Any

import redis
from django.conf import settings
from django.core.management import CommandParser
from django.db import connection

from errpara.celery import app
from errpara.cli import base
from errpara.core.languages import normalise_language
from errpara.engines.base import summarise
from errpara.engines.diagnostics import (
    Finding,
    diagnose,
    diagnose_encoders,
    diagnose_engines,
    diagnose_gpu,
)
from errpara.engines.registry import default_translators, hosted_translators, own_translators
from errpara.ops.database import prepare_database
from evaluation.errors import UserError

PATIENCE_SECONDS = 3


class Command(base.Command):
    help = "Say what is missing, and how to get it. Fails if a campaign could not run."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--source-lang", default="en", help="default: %(default)s")
        parser.add_argument("--target-lang", default="de", help="default: %(default)s")
        parser.add_argument("--engine", default="", help="the one that you mean to use")

    def handle(self, *args: Any, **options: Any) -> None:
        source, target = (
            normalise_language(options[f"{end}_lang"]) for end in ("source", "target")
        )
        services = [_database(), *_background_work()]
        self._show("Set-up", [*services, *_site(), diagnose_gpu()])
        models = diagnose(source, target)
        engines = [each for each in models if each.name in default_translators()]
        parsers = [each for each in models if each not in engines]
        self._show(f"Engines for {source} to {target} and back (one is enough)", engines)
        others = dict.fromkeys([*hosted_translators(), *own_translators()])
        self._show(
            "Hosted engines and your own (used only if named, and counted with --engine)",
            diagnose_engines(others, source, target),
        )
        if options["engine"]:
            engines = diagnose_engines([options["engine"]], source, target)
            self._show("The engine that you named", engines)
        self._show(f"Parsers for {source} (one is enough)", parsers)
        encoders = diagnose_encoders()
        self._show("Models that find errors and judge paraphrases", encoders)
        self._show("For hiring on Prolific only", [_prolific()])

        lacking = [each.name for each in (*services, *encoders) if not each.ok]
        for name, findings in (("an engine", engines), ("a parser", parsers)):
            if not any(each.ok for each in findings):
                lacking.append(name)
        if lacking:
            raise UserError(f"A campaign cannot run without: {', '.join(lacking)}. See above.")
        self.stdout.write("A campaign can run.")

    def _show(self, title: str, findings: list[Finding]) -> None:
        self.stdout.write(self.style.MIGRATE_HEADING(title))
        for name, ok, detail in findings:
            mark = self.style.SUCCESS("ok     ") if ok else self.style.WARNING("missing")
            self.stdout.write(f"  {mark} {name}: {detail}")
        self.stdout.write("")


def _database() -> Finding:
    try:
        prepare_database()
    except UserError as error:
        return Finding("database", False, str(error))
    name = connection.settings_dict["NAME"]
    return Finding("database", True, f"{connection.display_name}, {name}")


def _background_work() -> Iterator[Finding]:
    if not settings.REDIS_URL:
        yield Finding("background work", True, "embedded in `errpara serve`")
        return
    try:
        client = redis.Redis.from_url(
            settings.REDIS_URL,
            socket_connect_timeout=PATIENCE_SECONDS,
            socket_timeout=PATIENCE_SECONDS,
        )
        client.ping()
    except (redis.RedisError, ValueError) as error:
        yield Finding("Redis", False, f"{summarise(error)}. Start it, or check REDIS_URL.")
        return
    yield Finding("Redis", True, "answers")
    count = len(app.control.ping(timeout=PATIENCE_SECONDS) or [])
    remedy = "None answers. Start `errpara worker` and `errpara beat`."
    yield Finding("Celery workers", count > 0, f"{count} answering" if count else remedy)


def _prolific() -> Finding:
    needed = {"PROLIFIC_TOKEN": settings.PROLIFIC_TOKEN, "ERRPARA_PUBLIC_URL": settings.PUBLIC_URL}
    names = " and ".join(name for name, value in needed.items() if not value)
    return Finding("Prolific", not names, f"Set {names}." if names else "has a token; not tried")


def _site() -> Iterator[Finding]:
    yield Finding("home", True, str(settings.HOME))
    yield Finding(
        "address",
        True,
        settings.PUBLIC_URL
        or "this machine only; set ERRPARA_PUBLIC_URL to invite people elsewhere",
    )
    if settings.DEBUG:
        yield Finding("safe error pages", False, "Unset ERRPARA_DEBUG before anyone else visits.")
