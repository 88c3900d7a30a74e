"""Results that leave a campaign, and texts made elsewhere that enter it."""

import json
from pathlib import Path

from errpara.campaigns.reports.downloads import report_files
from errpara.campaigns.reports.report import build_report
from errpara.cli import base
from errpara.cli.base import Options
from errpara.cli.display import report_text
from errpara.core.saving import save_files
from errpara.exports.tables import TABLES, export_lines
from errpara.studies.variants import supplied_translations
from errpara.studies.whispers.imported_methods import import_method


class FilesActions(base.CommandGroup):
    def add_files_actions(self) -> None:
        parsers = self.named_actions(
            self.report, self.export, self.pending, self.supply, self.import_method
        )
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
        """With the engine `file`, print the texts that your own system is to translate."""
        texts = supplied_translations.pending_texts(base.find_campaign(options))
        self.emit(f"{text}\n" for text in texts)
        self.say(f"Texts waiting for your translation: {len(texts)}.")

    def supply(self, options: Options) -> None:
        """With the engine `file`, hand in your system's translations."""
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
