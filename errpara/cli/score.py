"""`errpara score`, which starts without Django."""

import sys
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from errpara.cli.arguments import add_encoding, open_file, open_text
from errpara.core.languages import normalise_language
from errpara.formats.corpora.aligned_files import read_for_scoring
from errpara.formats.phrases import parse_phrases
from errpara.formats.row_export import json_line
from errpara.formats.text import InputFile
from errpara.functions.results import Comparison, Score
from errpara.functions.scores import score
from evaluation.metrics import METRICS

HELP = "Score a file of translations against references."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("hypotheses", metavar="HYP", help="plain text, a table or JSON Lines")
    parser.add_argument("references", metavar="REF", nargs="*")
    parser.add_argument("--source", metavar="FILE", help="for COMET and CometKiwi")
    parser.add_argument(
        "--baseline", metavar="FILE", help="another system, to compare by a paired bootstrap"
    )
    parser.add_argument("--lang", required=True, metavar="L")
    parser.add_argument("--metric", choices=METRICS, default="ter", type=str.lower)
    parser.add_argument(
        "--tokenized", action="store_true", help="for TER and TERp: split at spaces only"
    )
    parser.add_argument("--phrase-table", metavar="FILE", help="for TERp")
    parser.add_argument("--json", action="store_true", help="give each sentence's score too")
    add_encoding(parser)


def run(options: dict[str, Any]) -> None:
    with ExitStack() as stack:

        def opened(path: str) -> InputFile:
            return stack.enter_context(open_file(path, options["encoding"]))

        given = [key for key in ("hypotheses", "source", "baseline") if options[key]]
        lines, references = read_for_scoring(
            {key: opened(options[key]) for key in given},
            list(map(opened, options["references"])),
            normalise_language(options["lang"]),
        )
    table = options["phrase_table"]
    result = score(
        lines["hypotheses"],
        *references,
        lang=options["lang"],
        metric=options["metric"],
        sources=lines.get("source"),
        baseline=lines.get("baseline"),
        tokenized=options["tokenized"],
        phrases=parse_phrases(open_text(table, options["encoding"])) if table else None,
    )
    sys.stdout.write(json_line(result.as_dict()) if options["json"] else f"{_summary(result)}\n")


def _summary(result: Score) -> str:
    line = f"{result.corpus:.2f} ({result.signature})"
    if not isinstance(result, Comparison):
        return line
    return (
        f"{line}\nThe baseline has {result.baseline:.2f}. The difference is "
        f"{result.difference:+.2f} [{result.low:+.2f}, {result.high:+.2f}], p = {result.p:.3f}."
    )
