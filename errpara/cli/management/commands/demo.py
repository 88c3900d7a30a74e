import os
from typing import Any

from django.core.management import CommandParser
from django.urls import reverse

from errpara.campaigns.models import Campaign
from errpara.campaigns.reports.report import build_report
from errpara.cli import base, server
from errpara.cli.display import report_text
from errpara.cli.foreground import drive
from errpara.demo import campaigns
from errpara.studies.variants.delivery import final_selections

CHANGES_SHOWN = 5


class Command(base.Command):
    help = "Run a small campaign with real MT and a simulated crowd, then serve the site."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--no-serve", action="store_true", help="stop before serving")
        server.add_address(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = options["host"], options["port"]
        if not options["no_serve"]:
            server.listen(host, port).close()  # to fail now, not after the long work

        self.say("Loading the models. The first run downloads and converts them.")
        finished = campaigns.create_simulated()
        self.say(finished.choice_notes)
        drive(finished, crowd=campaigns.crowd_of(finished).work)
        self._show_changes(finished)
        self.say("Adding references, to measure the gain.")
        campaigns.add_references(finished)
        drive(finished)
        self.stdout.write(report_text(build_report(finished), brief=True))
        self.say("Comparing ways of making paraphrases, with a simulated crowd again.")
        whispers = campaigns.create_whispers(like=finished)
        drive(whispers, crowd=campaigns.crowd_of(whispers).work)
        self.say("Opening one more campaign, with HITs for you to try.")
        visitor = campaigns.open_to_visitor(like=finished, run=drive)

        site, login = server.address_of(host, port), server.generated_login()
        changes = reverse("admin:campaigns_campaign_improvements", args=[finished.pk])
        report, comparison = (
            reverse("admin:campaigns_campaign_report", args=[each.pk])
            for each in (finished, whispers)
        )
        self.stdout.write(f"\nAdmin:       {site}{reverse('admin:index')}")
        if login:
            self.stdout.write(f"Username:    {login.username}\nPassword:    {login.password}")
        self.stdout.write(f"Changes:     {site}{changes}")
        self.stdout.write(f"Report:      {site}{report}\nWhispers:    {site}{comparison}")
        self.stdout.write(f"Worker link: {site}{visitor.link}\n")
        self.stdout.flush()
        if options["no_serve"]:
            self.say("Run `errpara serve` to open these.")
            return
        # A new process, so that the web server does not hold the models.
        os.execv(server.PROGRAM[0], [*server.PROGRAM, "serve", f"--host={host}", f"--port={port}"])

    def _show_changes(self, campaign: Campaign) -> None:
        changed = final_selections(campaign).filter(variant__number__gt=0).order_by("entry")
        self.stdout.write("The first translations that changed, with no reference at hand:\n\n")
        for each in changed[:CHANGES_SHOWN]:
            self.stdout.write(
                f"Text:      {each.entry.sentence.text}\n"
                f"Rewritten: {each.variant.text}\n"
                f"Before:    {each.original_translation}\n"  # type: ignore[attr-defined]
                f"Delivered: {each.variant.translation}\n\n"
            )
