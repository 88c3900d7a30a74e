from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from django.core.management import CommandParser

from errpara.campaigns.hosted_charges import Leg, characters_along, describe
from errpara.campaigns.reporter import Cell, Table, number_cell
from errpara.campaigns.translation_cache import CachedTranslator
from errpara.cli import base
from errpara.cli.arguments import add_encoding, open_text
from errpara.cli.display import in_chunks, table_text
from errpara.core.languages import normalise_language
from errpara.engines.faults import find_fault
from errpara.engines.registry import choose_translator
from errpara.formats.corpora.aligned_files import as_lines
from errpara.formats.lines import read_lines
from errpara.formats.row_export import json_line
from errpara.improving.choice import choose_rewrites
from errpara.improving.judge import Judge
from errpara.studies.whispers.chains import parse_chain
from errpara.studies.whispers.figures import diversity
from errpara.studies.whispers.paraphrases import measure
from evaluation.metrics.overlap import Bleu

CHUNK_SIZE = 200
REFUSED = "not approved"


class Command(base.Command):
    help = "Paraphrase each line of a file by machine round trips, and measure their diversity."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file")
        parser.add_argument("--source-lang", required=True, metavar="L")
        parser.add_argument(
            "--via",
            action="append",
            required=True,
            metavar="L[,L...]",
            help="a pivot, or several in a row; may be repeated",
        )
        parser.add_argument("--engine", default="", help="default: the first that loads each pair")
        add_encoding(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        language = normalise_language(options["source_lang"])
        lines = read_lines(as_lines(open_text(options["file"], options["encoding"])))
        legs = {via: self._choose(via, language, options["engine"]) for via in options["via"]}
        for sentence in describe(characters_along(legs.values(), lines)):
            self.say(sentence)
        routes = {via: [CachedTranslator.load(*leg) for leg in legs[via]] for via in legs}
        bleu = Bleu(language)
        Judge(language=language).load()  # before a hosted engine is paid
        measures: dict[str, list[dict[str, Any]]] = {via: [] for via in routes}

        for texts in in_chunks(lines, CHUNK_SIZE, "Paraphrase"):
            results = {via: _travel(texts, engines) for via, engines in routes.items()}
            for via, (first, *_) in routes.items():
                judge = Judge(language=language, target=legs[via][0].target)
                _judge(texts, results[via], judge, first)
            for number, text in enumerate(texts):
                made = []
                for via in routes if text else ():
                    row = {"via": via, **results[via][number]}
                    if "text" in row:
                        measures[via].append(measured := measure(text, row["text"], language, bleu))
                        row |= {key: measured[key] for key in ("edits", "flags")}
                        row["flags"] = [*row["flags"], *[REFUSED] * (not row["approved"])]
                    made.append(row)
                self.emit([json_line({"text": text, "paraphrases": made})])
        self.say(
            table_text(_summary({via: diversity(each, bleu) for via, each in measures.items()}))
        )

    def _choose(self, via: str, language: str, engine: str) -> list[Leg]:
        links = parse_chain(
            " > ".join(f"mt:{code}" for code in (*via.split(","), "back")), language, {}
        )
        legs = []
        for pair in pairwise([language, *(link.language for link in links)]):
            choice = choose_translator(engine, *pair, round_trip=False)
            if not engine:
                self.say(f"{' to '.join(pair)}: {choice.reason}")
            legs.append(Leg(choice.name, *pair))
        return legs


def _travel(texts: Sequence[str], engines: Sequence[CachedTranslator]) -> list[dict[str, Any]]:
    """Translate each text along the route, to its end or to the `error` that stops it."""
    results: list[dict[str, Any]] = [{"text": text} for text in texts]
    for engine in engines:
        going = [result for result in results if result.get("text")]
        for result, output in zip(going, engine.translate([r["text"] for r in going]), strict=True):
            fault = find_fault(result.pop("text"), output)
            result |= {"error": fault} if fault else {"text": output}
    return results


def _judge(
    texts: Sequence[str], results: list[dict[str, Any]], judge: Judge, engine: CachedTranslator
) -> None:
    """Say of each paraphrase whether it translates into the pivot better than its text does."""
    made = [(text, each) for text, each in zip(texts, results, strict=True) if each.get("text")]
    rows = [(text, [each["text"]]) for text, each in made]
    choices = choose_rewrites(rows, judge=judge, translate=engine.translate)
    for (_, result), choice in zip(made, choices, strict=True):
        result |= {"approved": bool(choice.changes), "why": choice.why}


def _summary(figures: dict[str, dict[str, Any]]) -> Table:
    rows = [
        (
            via,
            [
                Cell(f"{row['paraphrases']:,}"),
                number_cell(row["edits"], 2),
                number_cell(row["bleu"]),
            ],
        )
        for via, row in figures.items()
    ]
    return Table("Diversity", ["Via", "Texts", "Edits ↑", "BLEU ↓"], rows)
