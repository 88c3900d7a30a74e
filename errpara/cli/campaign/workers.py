"""Bringing workers to a campaign, or going on without them."""

from django.conf import settings

from errpara.campaigns import channels
from errpara.campaigns.registry import study_of
from errpara.cli import base
from errpara.cli.arguments import positive
from errpara.cli.base import Options
from errpara.cli.quotes import accept, listing_lines, quote_lines, sync_with_progress
from errpara.core.addresses import site_url
from errpara.core.languages import normalise_languages
from evaluation.errors import UserError
from hits.channels import CHANNELS, PUBLISHABLE
from hits.kinds import KINDS
from hits.listings import publication
from hits.money.statements import of_open_work
from hits.offers import invite_workers


class WorkersActions(base.CommandGroup):
    def add_workers_actions(self) -> None:
        parsers = self.named_actions(self.links, self.publish, self.stop_waiting)
        parser = parsers["publish"]
        parser.add_argument("--channel", required=True, choices=PUBLISHABLE, type=str.lower)
        parser.add_argument("--kind", choices=KINDS, default="", help="default: every kind")
        parser.add_argument("--limit", type=positive, help="at most this many HITs of a kind")
        parser.add_argument("--yes", action="store_true", help="accept the cost without asking")
        parsers["stop-waiting"].add_argument("--yes", action="store_true", help="do not ask")
        which = parsers["links"].add_mutually_exclusive_group()
        which.add_argument("--count", type=positive, default=1, help="personal links to make")
        which.add_argument("--for", nargs="+", metavar="NAME", dest="names", help="one for each")
        which.add_argument("--open", action="store_true", help="print the link open to anyone")
        parsers["links"].add_argument(
            "--languages", default="", metavar="L,L", help="that they know"
        )
        parsers["links"].add_argument("--expert", action="store_true")
        parsers["links"].add_argument("--back-only", action="store_true", help="show no original")

    def links(self, options: Options) -> None:
        """Print new personal links for your own annotators, or the open link."""
        project = (campaign := base.find_campaign(options)).project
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
            names=options["names"] or (),
        ):
            self.stdout.write("\t".join(filter(None, [site_url() + worker.link, worker.note])))
        if warning := study_of(campaign).guide.team_warning():
            self.say(f"Warning: {warning}")

    def publish(self, options: Options) -> None:
        """Offer the open HITs on a channel, once you have seen and accepted the cost."""
        campaign, channel = base.find_campaign(options), CHANNELS[options["channel"]]
        quote = channels.quote_for(
            campaign, channel=channel.name, kind=options["kind"], limit=options["limit"]
        )
        if quote.lines:
            self.emit(f"{line}\n" for line in quote_lines(quote))
            self.say(" ".join(study_of(campaign).guide.promise()))
            for warning in channels.warnings(campaign, quote):
                self.say(f"Warning: {warning}")
            accepted = accept(self, quote, options, "Spend up to {}?")
            publication.publish(quote=quote, accepted=accepted)
        elif not campaign.listings().filter(channel=channel.name, is_withdrawn=False).exists():
            raise UserError(f"{campaign} has no open HITs. Run it first.")
        # With nothing new to publish, this still completes a publication that was cut short.
        sync_with_progress(campaign, channel.name)
        self.emit(f"{line}\n" for line in listing_lines(campaign))

    def stop_waiting(self, options: Options) -> None:
        """Withdraw, for good, the assignments that nobody has taken, and go on without them."""
        study = study_of(base.find_campaign(options))
        self.show(of_open_work(study.campaign.project))
        if not options["yes"]:
            self.confirm("Go on without the remaining answers?")
        self.say(f"HITs that no longer wait for workers: {study.stop_waiting()}.")
