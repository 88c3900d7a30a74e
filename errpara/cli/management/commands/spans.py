from argparse import ArgumentTypeError
from contextlib import suppress
from typing import Any

from django.core.management import CommandParser

from errpara.cli import base
from errpara.cli.arguments import add_encoding, open_text, positive
from errpara.cli.session import terminal_session
from errpara.formats.corpora.aligned_files import as_lines
from errpara.formats.lines import read_parallel
from errpara.formats.phrases import parse_phrases
from errpara.formats.row_export import json_line
from errpara.functions.spans import MAX_TOKENS, MIN_RUN, SHARE, find_spans
from errpara.nlp.detectors import DETECTORS
from evaluation.errors import UserError

RULE_OPTIONS = ("back_translation", "min_run", "phrase_table")


class Command(base.Command):
    help = "Print a JSON line for each line of a file, with its translation and its error spans."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file")
        base.add_translator(parser)
        parser.add_argument(
            "--parser", default="", help="stanza, spacy:MODEL, chunks, phrases or words"
        )
        parser.add_argument("--translation", metavar="FILE", help="instead of translating")
        parser.add_argument(
            "--back-translation", metavar="FILE", help="instead of translating back"
        )
        parser.add_argument(
            "--detector",
            choices=["rule", *DETECTORS],
            help="default: learned, or rule if an option of the rule is given",
        )
        parser.add_argument(
            "--share",
            type=_share,
            help=f"of the file's words to mark at most, for learned and random (default: {SHARE})",
        )
        parser.add_argument("--seed", type=int, default=0, help="for random")
        parser.add_argument(
            "--min-run",
            type=positive,
            help=f"for the rule (default: {MIN_RUN})",
        )
        parser.add_argument("--max-tokens", type=positive, default=MAX_TOKENS)
        parser.add_argument("--phrase-table", metavar="FILE", help="phrases that mean the same")
        base.add_glossary(parser)
        add_encoding(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        source, target = base.language_pair(options)
        is_for_rule = any(options[name] for name in RULE_OPTIONS) and options["share"] is None
        name = options["detector"] or ("rule" if is_for_rule else "learned")
        by_rule = name == "rule"
        if by_rule and options["share"] is not None:
            raise UserError("The rule has no scores, so no --share. Leave it or --detector out.")
        if options["phrase_table"] and not by_rule:
            raise UserError("Only the rule reads --phrase-table. Add --detector rule.")
        keys = [key for key in ("file", "translation", "back_translation") if options[key]]
        files = [as_lines(open_text(options[key], options["encoding"])) for key in keys]
        rows = read_parallel(files)
        given = {key: [row[place] for row in rows] for place, key in enumerate(keys)}
        table = options["phrase_table"]
        with terminal_session(self.say) as session:
            results = find_spans(
                given["file"],
                source=source,
                target=target,
                translations=given.get("translation"),
                back_translations=given.get("back_translation"),
                detector=name,
                share=options["share"] or SHARE,
                min_run=options["min_run"] or MIN_RUN,
                phrases=parse_phrases(open_text(table, options["encoding"])) if table else None,
                glossary=base.read_glossary(options, source, target),
                session=session,
                **{key: options[key] for key in ("engine", "parser", "max_tokens", "seed")},
            )
        self.emit(json_line(each.as_dict()) for each in results)


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 < (share := float(text)) <= 1:
            return share
    raise ArgumentTypeError(f"'{text}' is not a number above 0 and at most 1")
