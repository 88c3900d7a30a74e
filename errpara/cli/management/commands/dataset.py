from pathlib import Path

from errpara.cli import base
from errpara.cli.base import Options
from errpara.exports.archives import import_bundle, open_bundle
from errpara.exports.bundle_writer import save_bundle
from errpara.exports.files import EXPORTS, why_not_offered
from evaluation.errors import UserError

TEXT_FILES = [name for name in EXPORTS if not name.endswith(".zip")]


class Command(base.CommandGroup):
    help = "Export or import a dataset bundle, or print lattices and best variants."

    def add_actions(self) -> None:
        parsers = self.named_actions(self.export, self.print)
        parsers["export"].add_argument("out", type=Path, help="a .zip file, or else a new folder")
        parsers["print"].add_argument("file", choices=TEXT_FILES)
        base.add_language(parsers["print"])
        importing = self.action("import", self.import_)
        importing.add_argument("path", type=Path, help="a bundle’s .zip file or folder")
        importing.add_argument("--name", default="", help="for the campaign (default: its own)")

    def export(self, options: Options) -> None:
        """Save all of a campaign's tables with its report and a dataset card."""
        campaign = base.find_campaign(options).main
        if why_empty := EXPORTS["dataset.zip"].why_empty(campaign):
            raise UserError(why_empty)
        save_bundle(campaign, options["out"])
        self.say(f"Saved {options['out']}. Name a licence in its README.md before you publish it.")

    def print(self, options: Options) -> None:
        """Print the paraphrase lattices, or the best variants as parallel text or TMX."""
        campaign, export = base.find_campaign(options), EXPORTS[options["file"]]
        if refusal := why_not_offered(export, campaign):
            raise UserError(refusal)
        for chunk in export.chunks(campaign):
            self.stdout.write(chunk.decode(), ending="")
        if why_empty := export.why_empty(campaign):
            self.say(why_empty)
        elif campaign.has_simulated_workers():
            self.say("Simulated workers had a hand in this campaign.")

    def import_(self, options: Options) -> None:
        """Build a campaign again from a bundle, as an archive that never runs or pays."""
        with open_bundle(options["path"]) as stream:
            campaign = import_bundle(stream=stream, name=options["name"])
        self.say(f"The dataset is here as the archive '{campaign}'. See `errpara campaign report`.")
