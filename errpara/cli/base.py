"""What errpara's commands share. Data goes to standard output, and all else to standard error."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from django.core.management import BaseCommand, CommandParser
from django.db.models import Model

from errpara.campaigns.models import Campaign
from errpara.cli.arguments import open_text, refusing
from errpara.core.saving import save_files
from errpara.engines.registry import TRANSLATORS
from errpara.formats.glossary import parse_glossary
from errpara.formats.row_export import FORMATS
from errpara.functions import arguments
from errpara.ops.database import prepare_database
from evaluation.errors import UserError
from evaluation.metrics import judging_metrics
from evaluation.text.protected import NO_GLOSSARY, Glossary
from hits.money.statements import Statement

Named = TypeVar("Named", bound=Model)
Options = dict[str, Any]


class Command(BaseCommand):
    needs_database: ClassVar[bool] = True
    requires_system_checks = ()
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return refusing(super().create_parser(prog_name, subcommand, **kwargs))

    def execute(self, *args: Any, **options: Any) -> Any:
        if self.needs_database:
            prepare_database()
        return super().execute(*args, **options)

    def say(self, message: str) -> None:
        self.stderr.write(message, style_func=str)

    def show(self, statement: Statement) -> None:
        for line in statement.lines:
            self.say(f"  {line}")

    def confirm(self, question: str) -> None:
        self.stdout.flush()
        self.stderr.write(f"{question} [y/N] ", style_func=str, ending="")
        self.stderr.flush()
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise UserError("Not confirmed, so nothing was done. Answer y, or pass --yes.")

    def emit(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.stdout.write(line, ending="")

    def write_bytes(self, path: Path | None, chunks: Iterable[bytes]) -> None:
        """Write to a file, or to standard output if there is no `path`."""
        if path:
            save_files({path: chunks})
        elif buffer := getattr(self.stdout, "buffer", None):
            buffer.writelines(chunks)
        else:
            self.emit(chunk.decode() for chunk in chunks)


class CommandGroup(Command):
    """A command with actions, as in `errpara corpus import`."""

    def add_arguments(self, parser: CommandParser) -> None:
        self._actions = parser.add_subparsers(required=True, metavar="ACTION")
        self.add_actions()

    def add_actions(self) -> None:
        raise NotImplementedError

    def action(self, name: str, run: Callable[[Options], None]) -> CommandParser:
        """Add an action, which takes its help from the docstring of `run`."""
        parser = self._actions.add_parser(name, help=run.__doc__, description=run.__doc__)
        parser.set_defaults(run=run)
        return refusing(parser)

    def named_actions(self, *runs: Callable[[Options], None]) -> dict[str, CommandParser]:
        """Add actions that each take the name of a campaign, and return their parsers."""
        parsers = {}
        for run in runs:
            name = run.__name__.rstrip("_").replace("_", "-")
            parsers[name] = self.action(name, run)
            parsers[name].add_argument("name", help="of the campaign")
        return parsers

    def handle(self, *args: Any, **options: Any) -> None:
        options["run"](options)


def add_translator(parser: CommandParser) -> None:
    parser.add_argument("--source-lang", required=True, metavar="L")
    parser.add_argument("--target-lang", required=True, metavar="L")
    parser.add_argument("--engine", default="", help=f"one of {', '.join(TRANSLATORS)}")


def add_glossary(parser: CommandParser) -> None:
    parser.add_argument("--glossary", metavar="FILE", help="CSV or TBX: terms to keep or to fix")


def add_judge(parser: CommandParser) -> None:
    parser.add_argument(
        "--judge", choices=judging_metrics(), default="", help="default: errpara's own judge"
    )


def read_glossary(options: Options, source: str, target: str) -> Glossary:
    if not options["glossary"]:
        return NO_GLOSSARY
    return parse_glossary(open_text(options["glossary"], options["encoding"]), source, target)


def add_format(parser: CommandParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="jsonl", type=str.lower)


def find(model: type[Named], name: str) -> Named:
    rows = model._default_manager.all()
    if found := rows.filter(name=name).first():
        return found
    rows = rows.filter(edition_of=None) if hasattr(model, "edition_of") else rows
    known = ", ".join(rows.order_by("-pk").values_list("name", flat=True)[:10])
    remedy = f"Use one of: {known}." if known else "None has been made yet."
    raise UserError(f"There is no {model._meta.verbose_name} '{name}'. {remedy}")


def find_campaign(options: Options) -> Campaign:
    """Find the campaign that an action's `name` argument names, in its `--lang` if it has one."""
    campaign = find(Campaign, options["name"])
    return campaign.in_language(options["lang"]) if options.get("lang") else campaign


def add_language(*parsers: CommandParser) -> None:
    for parser in parsers:
        parser.add_argument("--lang", metavar="L", help="which of several target languages")


def language_pair(options: Options) -> tuple[str, str]:
    return arguments.language_pair(options["source_lang"], options["target_lang"])
