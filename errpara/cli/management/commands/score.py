from collections.abc import Sequence
from typing import Any

from django.core.management import CommandParser

from errpara.cli import base
from errpara.errors import UserError
from errpara.files.lines import read_parallel
from errpara.files.phrases import parse_phrases
from errpara.files.tables import json_line
from errpara.languages import normalise_language
from evaluation.phrases import PhraseTable

Rows = Sequence[tuple[str, ...]]


class Command(base.Command):
    help = "Score a file of translations against references, in percent. Lower is better."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("hypotheses", metavar="HYP")
        parser.add_argument("references", metavar="REF", nargs="+")
        parser.add_argument("--lang", required=True, metavar="L")
        parser.add_argument("--metric", choices=["ter", "terp"], default="ter", type=str.lower)
        parser.add_argument("--tokenized", action="store_true", help="split at spaces only")
        parser.add_argument("--phrase-table", metavar="FILE", help="for TERp")
        parser.add_argument("--json", action="store_true", help="give each sentence's score too")
        base.add_encoding(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        language, encoding = normalise_language(options["lang"]), options["encoding"]
        paths = [options["hypotheses"], *options["references"]]
        rows = read_parallel([base.open_text(path, encoding) for path in paths])
        if not rows:
            raise UserError(f"{paths[0]} has no text. Give a file with one translation a line.")
        if options["metric"] == "terp":
            table = options["phrase_table"]
            phrases = parse_phrases(base.open_text(table, encoding)) if table else None
            result = _terp(rows, language, phrases, options["tokenized"])
        elif options["phrase_table"]:
            raise UserError("TER takes no phrase table. Add --metric terp.")
        else:
            result = _ter(rows, language, options["tokenized"])
        summary = f"{result['corpus']:.2f} ({result['signature']})"
        self.stdout.write(json_line(result) if options["json"] else summary)


def _ter(rows: Rows, language: str, tokenized: bool) -> dict[str, Any]:
    from evaluation import ter  # --help need not wait for numba

    metric = ter.Ter(language, tokenized=tokenized)
    counts = [metric.statistics(hypothesis, references) for hypothesis, *references in rows]
    scores = [each.score for each in counts]
    return {"corpus": ter.corpus_score(counts), "sentences": scores, "signature": metric.signature}


def _terp(
    rows: Rows, language: str, phrases: PhraseTable | None, tokenized: bool
) -> dict[str, Any]:
    from evaluation import terp

    metric = terp.Terp(language, phrases=phrases, tokenized=tokenized)
    closest = [
        min((metric.align(each, hypothesis) for each in references), key=lambda each: each.score)
        for hypothesis, *references in rows
    ]
    scores = [each.score for each in closest]
    return {
        "corpus": terp.corpus_score(closest),
        "sentences": scores,
        "signature": metric.signature,
    }
