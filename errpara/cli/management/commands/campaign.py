import json
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from errpara.access import ROLE_CHOICES, find_user, set_role
from errpara.addresses import site_url
from errpara.campaigns import hiring, lifecycle, supplying
from errpara.campaigns.choosing import choose_components
from errpara.campaigns.cloning import clone_campaign
from errpara.campaigns.config import read_settings
from errpara.campaigns.estimates import charges_before_start
from errpara.campaigns.models import Campaign
from errpara.campaigns.progress import measure_bars, measure_progress
from errpara.campaigns.reports.downloads import report_files
from errpara.campaigns.reports.figures import build_report
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.campaigns.whispers.importing import import_method
from errpara.cli import base
from errpara.cli.base import Options
from errpara.cli.display import report_text
from errpara.cli.driving import drive
from errpara.cli.hiring import listing_lines, quote_lines, sync_with_progress
from errpara.corpus.models import Corpus
from errpara.datasets.tables import TABLES, export_lines
from errpara.engines.registry import TRANSLATORS
from errpara.errors import UserError
from errpara.languages import normalise_languages
from errpara.validation import check
from hits import publishing
from hits.amounts import money
from hits.channels import CHANNELS, PUBLISHABLE
from hits.errors import ChannelError
from hits.kinds import KINDS
from hits.posting import invite_workers, withdraw_open_slots


class Command(base.CommandGroup):
    help = "Create, run, publish, report on or export a campaign."

    def add_actions(self) -> None:
        self.action("list", self.list)
        parsers = self.named_actions(
            *(self.create, self.configure, self.run, self.start, self.pause, self.retry),
            *(self.links, self.publish, self.status, self.report, self.export),
            *(self.pending, self.supply, self.import_method, self.stop_waiting),
            *(self.clone, self.share),
        )
        parser = parsers["create"]
        parser.add_argument("--corpus", required=True, metavar="NAME")
        parser.add_argument("--preset", choices=Campaign.Preset.values, default="error-driven")
        parser.add_argument("--target-lang", dest="target_language", metavar="L")
        parser.add_argument("--engine", help=f"{', '.join(TRANSLATORS)} or file")
        parser.add_argument("--back-engine", help="default: the same engine")
        parser.add_argument("--parser", help="stanza, spacy:MODEL, chunks or words")
        parser.add_argument("--detector", choices=Campaign.Detector.values, help="default: rule")
        parser.add_argument("--config", metavar="FILE", help="settings in TOML")

        for action in ("create", "clone"):
            parsers[action].add_argument("--owner", metavar="USER", help="make it theirs alone")
        parsers["clone"].add_argument("new", help="name of the copy")
        parsers["share"].add_argument("user")
        parsers["share"].add_argument("--role", required=True, choices=ROLE_CHOICES, type=str.lower)
        parsers["configure"].add_argument("config", metavar="FILE", help="settings in TOML")
        parsers["run"].add_argument(
            "--simulate", action="store_true", help="have a simulated crowd answer the HITs"
        )
        parsers["run"].add_argument(
            "--on-workers", action="store_true", help="leave the work to the running workers"
        )
        parser = parsers["publish"]
        parser.add_argument("--channel", required=True, choices=PUBLISHABLE, type=str.lower)
        parser.add_argument("--kind", choices=KINDS, default="", help="default: every kind")
        parser.add_argument("--limit", type=base.positive, help="at most this many HITs of a kind")
        parser.add_argument("--yes", action="store_true", help="accept the cost without asking")
        parsers["stop-waiting"].add_argument("--yes", action="store_true", help="do not ask")
        which = parsers["links"].add_mutually_exclusive_group()
        which.add_argument("--count", type=base.positive, default=1, help="personal links to make")
        which.add_argument("--open", action="store_true", help="print the link open to anyone")
        parsers["links"].add_argument(
            "--languages", default="", metavar="L,L", help="that they know"
        )
        parsers["links"].add_argument("--expert", action="store_true")
        parsers["links"].add_argument("--back-only", action="store_true", help="show no original")
        parsers["import-method"].add_argument("method")
        parsers["import-method"].add_argument("file", help="line-aligned with the corpus")
        base.add_encoding(parsers["import-method"])
        parsers["report"].add_argument("--json", action="store_true")
        parsers["report"].add_argument(
            "--out", type=Path, metavar="FOLDER", help="save tables and plots"
        )
        parsers["export"].add_argument("table", choices=TABLES, type=str.lower)
        base.add_format(parsers["export"])
        parsers["supply"].add_argument("texts", help="the file that `pending` gave")
        parsers["supply"].add_argument("translations", help="their translations, line by line")
        base.add_encoding(parsers["supply"])

    def list(self, options: Options) -> None:
        """Print the name, corpus and state of each campaign."""
        for row in Campaign.objects.values_list("name", "corpus__name", "state"):
            self.stdout.write("\t".join(row))

    def create(self, options: Options) -> None:
        """Create a campaign, and load its engines to see that they work."""
        flags = ("target_language", "engine", "back_engine", "parser", "detector")
        campaign = Campaign(
            name=options["name"],
            corpus=base.find(Corpus, options["corpus"]),
            preset=options["preset"],
            **_settings(options["config"])
            | {name: options[name] for name in flags if options[name]},
        )
        owner = _owner(options)
        check(campaign)
        choose_components(campaign)
        lifecycle.create_campaign(campaign=campaign, owner=owner)
        for note in (*campaign.choice_notes.splitlines(), *charges_before_start(campaign)):
            self.say(note)
        self.say(f"Created {campaign}. Start it with `errpara campaign run`.")

    def clone(self, options: Options) -> None:
        """Make a draft with the same corpus and settings."""
        campaign, owner = _campaign(options), _owner(options)
        copy = clone_campaign(campaign=campaign, name=options["new"], owner=owner)
        self.say(f"Created {copy}. Start it with `errpara campaign run`.")

    def share(self, options: Options) -> None:
        """Make a user an owner or a viewer, or neither, and print the members."""
        campaign = _campaign(options)
        set_role(campaign=campaign, user=find_user(options["user"]), role=options["role"])
        members = campaign.project.memberships.order_by("pk")
        for row in members.values_list("user__username", "role"):
            self.stdout.write("\t".join(row))

    def configure(self, options: Options) -> None:
        """Change settings, and recompute what depended on them."""
        campaign, given = _campaign(options), _settings(options["config"])
        lifecycle.configure(campaign=campaign, settings=given)
        self._say_next(campaign)

    def run(self, options: Options) -> None:
        """Do all machine work that is due, then return."""
        campaign = _campaign(options)
        self._say_charges(campaign)
        crowd = SimulatedCrowd(campaign).work if options["simulate"] else None
        if not options["on_workers"]:
            self._sync(campaign)
        drive(campaign, on_workers=options["on_workers"], crowd=crowd)
        self._say_next(campaign)

    def publish(self, options: Options) -> None:
        """Offer the open HITs on a channel, once you have seen and accepted the cost."""
        campaign, channel = _campaign(options), CHANNELS[options["channel"]]
        quote = hiring.quote_for(
            campaign, channel=channel.name, kind=options["kind"], limit=options["limit"]
        )
        if quote.lines:
            self.emit(f"{line}\n" for line in quote_lines(quote))
            for warning in hiring.warnings(campaign, quote):
                self.say(f"Warning: {warning}")
            if not options["yes"]:
                self.confirm(f"Spend up to {money(quote.total, campaign.currency)}?")
            publishing.publish(quote=quote)
        elif not campaign.listings().filter(channel=channel.name, is_withdrawn=False).exists():
            raise UserError(f"{campaign} has no open HITs. Run it first.")
        # With nothing new to publish, this still completes a publication that was cut short.
        sync_with_progress(campaign, channel.name)
        self.emit(f"{line}\n" for line in listing_lines(campaign))

    def start(self, options: Options) -> None:
        """Start or resume a campaign, leaving the work to `serve` or the Celery workers."""
        self._say_charges(campaign := _campaign(options))
        lifecycle.start_campaign(campaign=campaign)
        self._sync(campaign)
        self._say_next(campaign)

    def pause(self, options: Options) -> None:
        """Stop machine work and hand out no more HITs."""
        lifecycle.pause_campaign(campaign=(campaign := _campaign(options)))
        self._sync(campaign)
        self._say_next(campaign)

    def retry(self, options: Options) -> None:
        """Try the failed sentences again."""
        count = lifecycle.retry_failed(campaign=_campaign(options))
        self.say(f"Sentences to be tried again: {count}.")

    def stop_waiting(self, options: Options) -> None:
        """Withdraw, for good, the assignments that nobody has taken, and go on without them."""
        project = _campaign(options).project
        if not options["yes"]:
            self.confirm("Go on without the remaining answers?")
        self.say(f"HITs that no longer wait for workers: {withdraw_open_slots(project=project)}.")

    def links(self, options: Options) -> None:
        """Print new personal links for your own annotators, or the open link."""
        project = _campaign(options).project
        if not settings.PUBLIC_URL:
            self.say(f"These assume {site_url()}. Set ERRPARA_PUBLIC_URL if the site is elsewhere.")
        if options["open"]:
            self.stdout.write(site_url() + project.open_link)
            return
        for worker in invite_workers(
            project=project,
            count=options["count"],
            languages=normalise_languages(options["languages"]),
            is_expert=options["expert"],
            is_blind=options["back_only"],
        ):
            self.stdout.write(site_url() + worker.link)

    def status(self, options: Options) -> None:
        """Print how far each step has come."""
        campaign = _campaign(options)
        for bar in measure_bars(campaign):
            self.stdout.write(f"{bar.label}: {bar.done} of {bar.total} {bar.unit}")
        self._say_charges(campaign)
        self._say_next(campaign)

    def report(self, options: Options) -> None:
        """Print the funnel, the scores and what stands behind them."""
        report = build_report(campaign := _campaign(options))
        if options["out"]:
            base.save_files(options["out"], report_files(campaign, report))
        if options["json"]:
            self.stdout.write(json.dumps(report, indent=2, ensure_ascii=False))
        else:
            self.stdout.write(report_text(report))

    def export(self, options: Options) -> None:
        """Print one of the campaign's tables."""
        campaign, table = _campaign(options), TABLES[options["table"]]
        self.emit(export_lines(table.serializer, table.rows(campaign), options["format"]))
        if why_empty := table.why_empty(campaign):
            self.say(why_empty)

    def pending(self, options: Options) -> None:
        """With the engine `file`, print the texts that your own system is to translate."""
        texts = supplying.pending_texts(_campaign(options))
        self.emit(f"{text}\n" for text in texts)
        self.say(f"Texts waiting for your translation: {len(texts)}.")

    def supply(self, options: Options) -> None:
        """With the engine `file`, hand in your system's translations."""
        count = supplying.supply_translations(
            campaign=_campaign(options),
            texts=base.open_text(options["texts"], options["encoding"]),
            translations=base.open_text(options["translations"], options["encoding"]),
        )
        self.say(f"Translations taken: {count}. Go on with `errpara campaign run`.")

    def import_method(self, options: Options) -> None:
        """Add paraphrases made elsewhere to a Whispers campaign, as one more method."""
        file = base.open_text(options["file"], options["encoding"])
        count = import_method(campaign=_campaign(options), name=options["method"], file=file)
        self.say(f"Paraphrases imported: {count:,}. Go on with `errpara campaign run`.")

    def _sync(self, campaign: Campaign) -> None:
        """A platform that is down holds up nothing else."""
        try:
            hiring.sync_campaign(campaign=campaign)
        except ChannelError as error:
            self.say(f"Warning: {error}")

    def _say_charges(self, campaign: Campaign) -> None:
        for line in charges_before_start(campaign):
            self.say(line)

    def _say_next(self, campaign: Campaign) -> None:
        progress = measure_progress(campaign)
        if campaign.problem:
            self.say(f"Problem: {campaign.problem}")
        if progress.failed:
            self.say(f"Sentences that failed: {progress.failed}. Their pages say why.")
        if progress.mismatches:
            self.say(
                f"Mismatches with a platform: {progress.mismatches}. See `errpara crowd sync`."
            )
        self.say(f"{campaign}: {campaign.state}. {progress.next_action}")


def _campaign(options: Options) -> Campaign:
    return base.find(Campaign, options["name"])


def _owner(options: Options) -> User | None:
    return find_user(options["owner"]) if options["owner"] else None


def _settings(path: str | None) -> dict[str, Any]:
    if not path:
        return {}
    folder = Path(path).parent
    return read_settings(
        base.open_text(path), open_beside=lambda name: base.open_text(folder / name)
    )
