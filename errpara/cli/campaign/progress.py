"""Running and adjusting a campaign. These actions say what to do next."""

from errpara.campaigns import channels, lifecycle
from errpara.campaigns.caps import Outlook
from errpara.campaigns.models import Campaign
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.registry import study_of
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.campaigns.states import pause_campaign
from errpara.cli import base
from errpara.cli.base import Options
from errpara.cli.campaign.setup import outlook_text, settings_in
from errpara.cli.foreground import drive
from hits.errors import ChannelError


class ProgressActions(base.CommandGroup):
    def add_progress_actions(self) -> None:
        parsers = self.named_actions(
            self.configure, self.run, self.start, self.pause, self.retry, self.status
        )
        parsers["configure"].add_argument("config", metavar="FILE", help="settings in TOML")
        base.add_language(parsers["configure"])
        parsers["run"].add_argument(
            "--simulate", action="store_true", help="have a simulated crowd answer the HITs"
        )
        parsers["run"].add_argument(
            "--on-workers", action="store_true", help="leave the work to the running workers"
        )

    def configure(self, options: Options) -> None:
        """Change settings, and recompute what depended on them."""
        campaign, given = base.find_campaign(options), settings_in(options["config"])
        lifecycle.configure(campaign=campaign, settings=given)
        self.say(outlook_text(campaign))
        self._say_next(campaign)

    def run(self, options: Options) -> None:
        """Do all machine work that is due, then return."""
        campaign = base.find_campaign(options).main
        self._say_charges(campaign)
        crowd = SimulatedCrowd(campaign).work if options["simulate"] else None
        if not options["on_workers"]:
            self._sync(campaign)
        drive(campaign, on_workers=options["on_workers"], crowd=crowd)
        self._say_next(campaign)

    def start(self, options: Options) -> None:
        """Start or resume a campaign, leaving the work to `serve` or the Celery workers."""
        self._say_charges(campaign := base.find_campaign(options))
        lifecycle.start_campaign(campaign=campaign)
        self._sync(campaign)
        self._say_next(campaign)

    def pause(self, options: Options) -> None:
        """Stop machine work and hand out no more HITs."""
        pause_campaign(campaign=(campaign := base.find_campaign(options)))
        self._sync(campaign)
        self._say_next(campaign)

    def retry(self, options: Options) -> None:
        """Try the failed sentences again."""
        count = lifecycle.retry_failed(campaign=base.find_campaign(options))
        self.say(f"Sentences to be tried again: {count}.")

    def status(self, options: Options) -> None:
        """Print how far each step has come."""
        campaign = base.find_campaign(options)
        for bar in study_of(campaign).guide.bars():
            self.stdout.write(f"{bar.label}: {bar.done} of {bar.total} {bar.unit}")
        if campaign.state != Campaign.State.DRAFT and (sharing := Outlook(campaign).sharing):
            self.say(sharing)
        self._say_charges(campaign)
        self._say_next(campaign)

    def _sync(self, campaign: Campaign) -> None:
        """Sync with the platforms. One that is down gives a warning, and holds up nothing else."""
        try:
            channels.sync_campaign(campaign=campaign)
        except ChannelError as error:
            self.say(f"Warning: {error}")

    def _say_charges(self, campaign: Campaign) -> None:
        if campaign.state == Campaign.State.DRAFT:
            self.say(outlook_text(campaign))
        for line in study_of(campaign).guide.charges_before_start():
            self.say(line)

    def _say_next(self, campaign: Campaign) -> None:
        progress = measure_progress(campaign)
        if campaign.problem and not progress.languages:
            self.say(f"Problem: {campaign.problem}")
        for each in progress.languages:
            self.say(f"{each.language}: {each.hindrance or each.state}. {each.problem}".strip())
        for charge in progress.doubtful_charges:
            self.say(charge)
        if progress.failed:
            self.say(f"Sentences that failed: {progress.failed}. Their pages say why.")
        if progress.mismatches:
            self.say(
                f"Mismatches with a platform: {progress.mismatches}. See `errpara crowd sync`."
            )
        if progress.rehearsal:
            self.say(progress.rehearsal)
        self.say(f"{campaign}: {campaign.state}. {progress.next_action}")
        hint = study_of(campaign).guide.closing_hint()
        if hint and campaign.state == Campaign.State.FINISHED:
            self.say(hint)
