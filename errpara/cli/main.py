"""The entry point of `errpara` and `manage.py`."""

import atexit
import errno
import gc
import io
import os
import sys
from argparse import ArgumentParser
from importlib import import_module

from errpara.core.saving import OUT_OF_SPACE
from evaluation.errors import UserError

USAGE = """\
usage: errpara COMMAND [OPTIONS]

Find what machine translation gets wrong, have people rephrase it, and measure the gain.

  demo       Run a small campaign with a simulated crowd, then serve the site
  serve      Serve the admin, the workers' pages and the API
  doctor     Say what is missing, and how to get it
  corpus     Import, extend or export sentences
  campaign   Create, run, publish, deliver, report on or export a campaign
  settings   Print every setting of a campaign, with its default
  dataset    Export a campaign as a dataset, lattices or parallel text, or import one
  crowd      Exchange files with workers, review their work and pay them
  spans      Print the error spans of each line of a file
  improve    Translate a file, rewriting its text where that helps
  choose     Pick, for each text, the rewrite of yours that translates best
  detector   Train the learned detector
  score      Score a file of translations with TER, chrF, BLEU or COMET, or compare two
  pivot      Paraphrase a file by machine round trips, and measure their diversity
  rank       Rank systems from a file of ratings: Appraise's, Marot's or Pearmut's
  ratings    Export or import a campaign's ratings
  token      Print or revoke a user's API token
  backup     Write the database and the secret key to a file
  restore    Put a backup into the database
  move       Move the embedded database to PostgreSQL
  worker     Do background work, as a Celery worker when REDIS_URL is set
  beat       Wake the Celery workers every few seconds

`errpara COMMAND --help` gives the options. Django's own commands work too: see `errpara help`."""

SETTINGS = "errpara.settings"
OBJECTS_BETWEEN_COLLECTIONS = 100_000
# Commands that read files and print. Starting Django would take longer than their work.
WITHOUT_DJANGO = ("score", "rank")
# Django's commands that read or write rows, and so need the tables to be there.
DJANGO_COMMANDS_ON_DATA = {
    "changepassword",
    "createsuperuser",
    "dbshell",
    "drf_create_token",
    "dumpdata",
    "loaddata",
    "runserver",
    "shell",
}


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # data is the same in every locale
    # Imports make many objects and little garbage. Searching them, as they come and again at the
    # exit, would take a quarter of a short command's time.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        _run(sys.argv[1:])
        sys.stdout.flush()
    except UserError as error:
        sys.exit(f"errpara: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        _drop_output()  # the reader, such as `head`, has had enough
    except OSError as error:
        if error.errno not in OUT_OF_SPACE:
            raise
        _drop_output()
        sys.exit("errpara: The disk is full. Make room, and run the command again.")


def _run(words: list[str]) -> None:
    match words:
        case [] | ["-h" | "--help", *_]:
            print(USAGE)
        case ["--version", *_]:
            from importlib.metadata import version

            print(version("errpara"))
        case ["help", name] if name in WITHOUT_DJANGO:
            _run([name, "--help"])
        case [name, *options] if name in WITHOUT_DJANGO:
            if os.environ.get("DJANGO_SETTINGS_MODULE", SETTINGS) != SETTINGS:
                import_module("django").setup()  # a user's own apps may add metrics
            run_without_django(name, options)
        case _:
            _run_with_django(words)


def run_without_django(name: str, options: list[str]) -> None:
    from errpara.cli.arguments import refusing

    command = import_module(f"errpara.cli.{name}")
    parser = refusing(ArgumentParser(prog=f"errpara {name}", description=command.HELP))
    command.add_arguments(parser)
    command.run(vars(parser.parse_args(options)))


def _run_with_django(words: list[str]) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", SETTINGS)
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    try:
        django.setup()
        if words[0] in DJANGO_COMMANDS_ON_DATA:
            from errpara.ops.database import prepare_database

            prepare_database()
        execute_from_command_line(["errpara", *words])
    except ImproperlyConfigured as error:
        raise UserError(str(error)) from None
    except OperationalError as error:
        if any(cause in str(error) for cause in ("disk is full", "No space left on device")):
            raise OSError(errno.ENOSPC, str(error)) from None
        raise


def _drop_output() -> None:
    """Discard the unwritten output and any half-read query, so that Python exits without a word."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.unraisablehook = lambda unraisable: None
