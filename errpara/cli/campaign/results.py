"""Taking a campaign's results, overruling one, and handing in texts made elsewhere."""

import json
from collections.abc import Callable
from pathlib import Path

from errpara.campaigns.models import Campaign
from errpara.campaigns.reports.downloads import report_files
from errpara.campaigns.reports.report import build_report
from errpara.cli import base
from errpara.cli.arguments import add_encoding, open_text
from errpara.cli.base import Options
from errpara.cli.campaign.deliveries import source_for, translations_for
from errpara.cli.display import report_text
from errpara.core.languages import LANG
from errpara.core.saving import save_files
from errpara.studies.error_driven.supplied_translations import (
    awaits_translations,
    pending_texts,
    supply_translations,
    takes_files,
)
from errpara.studies.variants import delivery
from errpara.studies.variants.delivered_files import SHAPES
from errpara.studies.whispers.imported_methods import import_method
from evaluation.errors import UserError


class ResultsActions(base.CommandGroup):
    def add_results_actions(self) -> None:
        parsers = self.named_actions(
            *(self.deliver, self.overrule, self.report, self.export),
            *(self.pending, self.supply, self.import_method),
        )
        base.add_language(*(each for name, each in parsers.items() if name != "import-method"))
        parsers["deliver"].add_argument(
            "--out",
            type=Path,
            metavar="FILE",
            help="default: print. {lang} in it gives one for each language, and .zip all in one",
        )
        parsers["deliver"].add_argument(
            "--source", action="store_true", help="with the verified rewrites as its source texts"
        )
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
        parsers["export"].add_argument(
            "table", type=str.lower, help="such as sentences, improvements or ratings"
        )
        base.add_format(parsers["export"])
        parsers["supply"].add_argument("texts", help="the file that `pending` gave")
        parsers["supply"].add_argument("translations", help="their translations, line by line")
        add_encoding(parsers["supply"])
        parsers["import-method"].add_argument("method")
        parsers["import-method"].add_argument("file", help="line-aligned with the corpus")
        add_encoding(parsers["import-method"])

    def deliver(self, options: Options) -> None:
        """Give back the file that was imported, with its translations or its improved source."""
        campaign, out, shape = base.find_campaign(options), options["out"], options["shape"]
        if options["source"] and options["lang"]:
            raise UserError("The improved source serves every language. Leave --lang out.")
        if options["source"]:
            files, notices = source_for(campaign, out, shape)
        else:
            files, notices = translations_for(campaign, out, shape, is_alone=bool(options["lang"]))
        if out:
            save_files({path: chunks for path, chunks in files.items() if path})
        else:
            self.write_bytes(None, files[None])
        for notice in notices:
            self.say(notice)
        for path in files if LANG in str(out) else ():
            self.say(f"Wrote {path}.")

    def overrule(self, options: Options) -> None:
        """Choose which variant of a sentence is delivered, and print its translation."""
        campaign, key = _one_language(options), options["sentence"]
        if not (entry := campaign.entries.filter(sentence__key=key).first()):
            raise UserError(f"{campaign.main} has no sentence with the id '{key}'. Check the id.")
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
        from errpara.exports.tables import TABLES, export_lines  # slow to import

        if not (table := TABLES.get(name := options["table"])):
            raise UserError(f"There is no table '{name}'. Use one of: {', '.join(TABLES)}.")
        campaign = base.find_campaign(options)
        self.emit(export_lines(table.serializer, table.rows(campaign), options["format"]))
        if why_empty := table.why_empty(campaign):
            self.say(why_empty)

    def pending(self, options: Options) -> None:
        """Print the texts that your own system is to translate, with the engine `file`."""
        campaign = self._supplied_language(options)
        texts = pending_texts(campaign)
        self.emit(f"{text}\n" for text in texts)
        self.say(f"Texts waiting for your translation: {len(texts)}.")

    def supply(self, options: Options) -> None:
        """Hand in your system's translations, with the engine `file`."""
        count = supply_translations(
            campaign=self._supplied_language(options),
            texts=open_text(options["texts"], options["encoding"]),
            translations=open_text(options["translations"], options["encoding"]),
        )
        self.say(f"Translations taken: {count}. Go on with `errpara campaign run`.")

    def _supplied_language(self, options: Options) -> Campaign:
        campaign = _one_language(options, awaits_translations, takes_files)
        if campaign.has_languages and not options["lang"]:
            self.say(f"This is for {campaign.target_language}.")
        return campaign

    def import_method(self, options: Options) -> None:
        """Add paraphrases made elsewhere to a Whispers campaign, as one more method."""
        file = open_text(options["file"], options["encoding"])
        count = import_method(
            campaign=base.find_campaign(options), name=options["method"], file=file
        )
        self.say(f"Paraphrases imported: {count:,}. Go on with `errpara campaign run`.")


def _one_language(options: Options, *prefer: Callable[[Campaign], bool]) -> Campaign:
    """Find the language that --lang names, or else the only one that passes a test in `prefer`."""
    campaign = base.find_campaign(options)
    if options["lang"] or not campaign.has_languages:
        return campaign
    languages = campaign.languages()
    fitting = next(filter(None, (list(filter(test, languages)) for test in prefer)), languages)
    if fitting[1:]:
        choices = " or ".join(f"--lang {each.target_language}" for each in fitting)
        raise UserError(f"{campaign.main} has several languages. Say which, with {choices}.")
    return fitting[0]
