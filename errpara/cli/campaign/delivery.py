"""Taking a campaign's translations, and having the last word on one."""

from pathlib import Path, PurePath

from errpara.cli import base
from errpara.cli.base import Options
from errpara.corpus.models import Corpus
from errpara.corpus.original_files import open_kept_file, recall_of
from errpara.formats.corpora import FORMATS, format_of
from errpara.formats.corpora.written_back import check_edits_kept
from errpara.formats.text import open_input
from errpara.studies.variants import delivery
from errpara.studies.variants.delivered_files import FILE, LINES, SHAPES, TABLE, deliver
from evaluation.errors import UserError


class DeliveryActions(base.CommandGroup):
    def add_delivery_actions(self) -> None:
        parsers = self.named_actions(self.deliver, self.overrule)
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


def _is_source(out: Path, corpus: Corpus) -> bool:
    """Lines of text come back with no trace of what they translate."""
    is_named_so = corpus.file_format == "text" and out.name == corpus.file_options.get("name")
    if not (is_named_so and out.is_file() and (first := corpus.sentences.first())):
        return False
    with open_input(out) as file:
        return file.decode().text.lstrip().startswith(first.text)


def _shape_for(out: Path | None, corpus: Corpus) -> str:
    """The name of the file asks for another shape only by naming another format."""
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
