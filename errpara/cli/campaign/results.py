"""Taking a campaign's results, overruling one, and handing in texts made elsewhere."""

import json
from pathlib import Path, PurePath

from errpara.campaigns.reports.downloads import report_files
from errpara.campaigns.reports.report import build_report
from errpara.cli import base
from errpara.cli.base import Options
from errpara.cli.display import report_text
from errpara.core.saving import save_files
from errpara.corpus.models import Corpus
from errpara.corpus.original_files import open_kept_file, recall_of
from errpara.exports.tables import TABLES, export_lines
from errpara.formats.corpora import FORMATS, format_of
from errpara.formats.corpora.written_back import check_edits_kept
from errpara.formats.text import open_input
from errpara.studies.error_driven import supplied_translations
from errpara.studies.variants import delivery
from errpara.studies.variants.delivered_files import FILE, LINES, SHAPES, TABLE, deliver
from errpara.studies.whispers.imported_methods import import_method
from evaluation.errors import UserError


class ResultsActions(base.CommandGroup):
    def add_results_actions(self) -> None:
        parsers = self.named_actions(
            *(self.deliver, self.overrule, self.report, self.export),
            *(self.pending, self.supply, self.import_method),
        )
        parsers["deliver"].add_argument("--out", type=Path, metavar="FILE", help="default: print")
        parsers["deliver"].add_argument(
            "--shape",
            choices=SHAPES,
            help="default: by the name of --out, or as the corpus came in",
        )
        parsers["overrule"].add_argument("sentence", help="its id")
        which = parsers["overrule"].add_mutually_exclusive_group(required=True)
        which.add_argument("--chosen", metavar="TEXT", help="deliver the variant with this text")
        which.add_argument("--original", action="store_true", help="deliver the original")
        which.add_argument("--undo", action="store_true", help="take your choice back")
        parsers["report"].add_argument("--json", action="store_true")
        parsers["report"].add_argument(
            "--out", type=Path, metavar="FOLDER", help="save tables and plots"
        )
        parsers["export"].add_argument("table", choices=TABLES, type=str.lower)
        base.add_format(parsers["export"])
        parsers["supply"].add_argument("texts", help="the file that `pending` gave")
        parsers["supply"].add_argument("translations", help="their translations, line by line")
        base.add_encoding(parsers["supply"])
        parsers["import-method"].add_argument("method")
        parsers["import-method"].add_argument("file", help="line-aligned with the corpus")
        base.add_encoding(parsers["import-method"])

    def deliver(self, options: Options) -> None:
        """Give back the file that was imported, with its translations filled in."""
        campaign, out = base.find_campaign(options), options["out"]
        corpus = campaign.corpus
        if out and _is_source(out, corpus):
            raise UserError(f"{out} would lose its source text. Give --out another file.")
        file = deliver(campaign, shape := options["shape"] or _shape_for(out, corpus))
        if out and shape in ("", FILE) and corpus.file_parts.exists():
            recall = recall_of(corpus, is_delivery=True)
            with (kept := open_kept_file(corpus, campaign.target_language)).stream:
                check_edits_kept(out, kept, corpus.file_format, recall)
        self.write_bytes(out, file.chunks)
        for notice in file.notices:
            self.say(notice)
        changed = delivery.count_selections(campaign).changed
        self.say(f"Translations changed: {changed:,} of {campaign.entries.count():,}.")

    def overrule(self, options: Options) -> None:
        """Choose which variant of a sentence is delivered, and print its translation."""
        campaign, key = base.find_campaign(options), options["sentence"]
        if not (entry := campaign.entries.filter(sentence__key=key).first()):
            raise UserError(f"{campaign} has no sentence with the id '{key}'. Check the id.")
        text = entry.sentence.text if options["original"] else options["chosen"]
        delivery.overrule(entry=entry, text=text)
        self.stdout.write(delivery.delivered_translation(entry))

    def report(self, options: Options) -> None:
        """Print the funnel, the scores and what stands behind them."""
        report = build_report(campaign := base.find_campaign(options))
        if folder := options["out"]:
            files = report_files(campaign, report)
            save_files({folder / name: [text.encode()] for name, text in files.items()})
        if options["json"]:
            self.stdout.write(json.dumps(report, indent=2, ensure_ascii=False))
        else:
            self.stdout.write(report_text(report))

    def export(self, options: Options) -> None:
        """Print one of the campaign's tables."""
        campaign, table = base.find_campaign(options), TABLES[options["table"]]
        self.emit(export_lines(table.serializer, table.rows(campaign), options["format"]))
        if why_empty := table.why_empty(campaign):
            self.say(why_empty)

    def pending(self, options: Options) -> None:
        """Print the texts that your own system is to translate, with the engine `file`."""
        texts = supplied_translations.pending_texts(base.find_campaign(options))
        self.emit(f"{text}\n" for text in texts)
        self.say(f"Texts waiting for your translation: {len(texts)}.")

    def supply(self, options: Options) -> None:
        """Hand in your system's translations, with the engine `file`."""
        count = supplied_translations.supply_translations(
            campaign=base.find_campaign(options),
            texts=base.open_text(options["texts"], options["encoding"]),
            translations=base.open_text(options["translations"], options["encoding"]),
        )
        self.say(f"Translations taken: {count}. Go on with `errpara campaign run`.")

    def import_method(self, options: Options) -> None:
        """Add paraphrases made elsewhere to a Whispers campaign, as one more method."""
        file = base.open_text(options["file"], options["encoding"])
        count = import_method(
            campaign=base.find_campaign(options), name=options["method"], file=file
        )
        self.say(f"Paraphrases imported: {count:,}. Go on with `errpara campaign run`.")


def _is_source(out: Path, corpus: Corpus) -> bool:
    """Whether `out` is the corpus's own text file, which lines of translations would destroy."""
    is_named_so = corpus.file_format == "text" and out.name == corpus.file_options.get("name")
    if not (is_named_so and out.is_file() and (first := corpus.sentences.first())):
        return False
    with open_input(out) as file:
        return file.decode().text.lstrip().startswith(first.text)


def _shape_for(out: Path | None, corpus: Corpus) -> str:
    """Choose the shape that the name of `out` asks for: blank, unless it names another format."""
    if (
        not out
        or out.suffix.lower() == PurePath(corpus.file_options.get("name", "")).suffix.lower()
    ):
        return ""
    wanted = format_of(out.name)
    if wanted == corpus.file_format and corpus.file_parts.exists():
        return ""
    if wanted not in ("text", "csv"):
        raise UserError(
            f"No {FORMATS[wanted].label} file of {corpus} is kept, so none can be written. "
            "Name a .csv file for a table, or a .txt file for lines."
        )
    return LINES if wanted == "text" else TABLE
