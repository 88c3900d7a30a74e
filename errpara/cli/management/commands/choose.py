from typing import Any

from django.core.management import CommandParser

from errpara.cli import base
from errpara.cli.arguments import add_encoding, open_text
from errpara.cli.session import terminal_session
from errpara.formats.rewrites import read_rewrites
from errpara.formats.row_export import json_line
from errpara.functions.rewrites import choose


class Command(base.Command):
    help = "Print a JSON line for each text, with the rewrite that translates best, or the text."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="JSON lines, each with a text and a list of rewrites")
        base.add_translator(parser)
        base.add_judge(parser)
        base.add_glossary(parser)
        add_encoding(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        source, target = base.language_pair(options)
        rows = read_rewrites(open_text(options["file"], options["encoding"]))
        with terminal_session(self.say) as session:
            results = choose(
                [text for text, _ in rows],
                [rewrites for _, rewrites in rows],
                source=source,
                target=target,
                engine=options["engine"],
                glossary=base.read_glossary(options, source, target),
                judge=options["judge"],
                session=session,
            )
        self.emit(json_line(each.as_dict()) for each in results)
        changed = sum(each.chosen != each.text for each in results)
        self.say(f"Texts for which a rewrite was chosen: {changed:,} of {len(rows):,}.")
