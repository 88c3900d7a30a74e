import shlex

from errpara.campaigns.access import find_user
from errpara.campaigns.models import Campaign
from errpara.cli import base
from errpara.cli.arguments import add_encoding, open_file
from errpara.cli.base import Options
from errpara.cli.foreground import drive
from errpara.studies.models import Scale
from errpara.studies.rating.files import ExportOptions
from errpara.studies.rating.raters import ratings_of
from errpara.studies.rating.study import import_ratings, rated_study
from errpara.studies.systems.imports import campaign_from_ratings


class Command(base.CommandGroup):
    help = "Exchange a campaign's ratings in Appraise's CSV or MQM's TSV."

    def add_actions(self) -> None:
        parsers = self.named_actions(self.export, self.import_)
        for parser in parsers.values():
            parser.add_argument("--scale", choices=Scale.values, default="", help="not for systems")
        parser = parsers["export"]
        parser.add_argument("--format", choices=["appraise", "mqm"], default="", type=str.lower)
        parser.add_argument("--columns", type=int, choices=[9, 11, 12], default=0)
        parser.add_argument("--batch-info", action="store_true", help="add Appraise's two columns")
        parser = parsers["import"]
        parser.add_argument("file")
        add_encoding(parser)
        group = parser.add_argument_group("for a new campaign")
        group.add_argument("--source-lang", default="", metavar="L", help="default: the file's")
        group.add_argument("--target-lang", default="", metavar="L", help="default: the file's")
        group.add_argument("--owner", metavar="USER", help="make it theirs alone")

    def export(self, options: Options) -> None:
        """Print the ratings of the raters who count."""
        chosen = (options[name] for name in ("scale", "format", "columns", "batch_info"))
        layout = ExportOptions(*chosen)._replace(with_names=True)
        self.emit(lines := list(rated_study(base.find_campaign(options).main).rating_lines(layout)))
        if not lines:
            self.say(f"Empty. No rater who counts has rated {layout.scale or 'anything'} yet.")

    def import_(self, options: Options) -> None:
        """Add ratings that were collected elsewhere. A new name makes a comparison of systems."""
        name = options["name"]
        with open_file(options["file"], options["encoding"]) as file:
            if options["scale"] or Campaign.objects.filter(name=name).exists():
                count = import_ratings(
                    campaign=base.find_campaign(options).main, file=file, scale=options["scale"]
                )
                self.say(f"New ratings: {count:,}.")
                return
            campaign = campaign_from_ratings(
                name=name,
                file=file,
                source_language=options["source_lang"],
                target_language=options["target_lang"],
                owner=find_user(options["owner"]) if options["owner"] else None,
            )
        drive(campaign)
        self.say(
            f"Created {campaign}, with {ratings_of(campaign).count():,} ratings. "
            f"`errpara campaign report {shlex.quote(name)}` prints its ranking."
        )
