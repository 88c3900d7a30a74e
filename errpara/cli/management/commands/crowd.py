from errpara.campaigns.channels import import_answers, part_for, quote_for
from errpara.campaigns.models import Campaign
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.registry import study_of
from errpara.cli import base
from errpara.cli.arguments import add_encoding, open_file, positive
from errpara.cli.base import Options
from errpara.cli.foreground import drive
from errpara.cli.quotes import accept, listing_lines, quote_lines, sync_with_progress
from errpara.core.languages import normalise_languages
from errpara.formats.row_export import spreadsheet_lines
from evaluation.errors import UserError
from hits import open_link
from hits.amounts import money
from hits.channels import PUBLISHABLE
from hits.channels.files import items
from hits.listings import publication
from hits.models import Assignment, Project, Worker
from hits.money import payouts, statements
from hits.names import name_key
from hits.offers import open_in_files
from hits.quality import review


class Command(base.CommandGroup):
    help = "Exchange files with workers, review their work and pay them."

    def add_actions(self) -> None:
        parsers = self.named_actions(
            *(self.send, self.receive, self.sync, self.withdraw, self.export, self.import_),
            *(self.sent, self.take_back, self.approve, self.payout),
            *(self.block, self.exclude, self.readmit, self.vouch, self.erase),
        )
        parsers["send"].add_argument("--limit", type=positive, help="HITs of each kind")
        parsers["withdraw"].add_argument("--channel", required=True, choices=PUBLISHABLE)
        for parser in (parsers["send"], parsers["export"]):
            parser.add_argument("--layout", choices=items.LAYOUTS, default="items")
            parser.add_argument("--worker", default="", help="keep a slot of each HIT for them")
            parser.add_argument("--languages", default="", metavar="L,L", help="only these")
            parser.add_argument("--back-only", action="store_true", help="translating back")
            parser.add_argument("--expert", action="store_true", help="experts' work")
        parsers["take-back"].add_argument("--worker", default="", help="default: the unnamed file")
        for parser in (parsers["receive"], parsers["import"]):
            parser.add_argument("file")
            parser.add_argument("--worker", default="", help="for rows with no WorkerId")
            add_encoding(parser)
        parsers["approve"].add_argument(
            "--flagged", action="store_true", help="all other waiting work too"
        )
        parsers["payout"].add_argument("--sheet", type=positive, help="print this one again")
        parsers["payout"].add_argument(
            "--paid", type=positive, metavar="SHEET", help="record it as paid"
        )
        parsers["payout"].add_argument(
            "--unpaid", type=positive, metavar="SHEET", help="take --paid back"
        )
        for action in ("block", "exclude", "readmit", "vouch", "erase"):
            parsers[action].add_argument("worker", help="a pseudonym, a name or an id on a channel")
        for action in ("send", "approve", "erase"):
            parsers[action].add_argument("--yes", action="store_true", help="do not ask")

    def send(self, options: Options) -> None:
        """Set the open HITs aside for a vendor, once you accept the cost, and print them as CSV."""
        campaign = base.find_campaign(options).main
        file = _file(campaign.project, options)
        quote = part_for(file, quote_for(campaign, channel="files"), limit=options["limit"])
        if quote.lines and campaign.state == Campaign.State.RUNNING:
            for line in quote_lines(quote):
                self.say(line)
            if (least := study_of(campaign).guide.least_team()) > 1:
                self.say(f"To finish, the campaign needs at least {least} different people.")
            accepted = accept(self, quote, options, "Send them, for up to {}?")
            publication.publish(quote=quote, accepted=accepted)
        self.emit(spreadsheet_lines(*file.send()))
        if people := items.people_needed(open_in_files(campaign.project).filter(sent_at=None)):
            self.say(f"People still to be sent a file, each with their own --worker: {people}.")

    def sent(self, options: Options) -> None:
        """Print as CSV who has been sent files, and how many assignments are awaited from them."""
        columns = ["worker", "hits", "awaited", "sent_at"]
        rows = (
            each._asdict() | {"worker": each.name, "sent_at": each.sent_at.isoformat()}
            for each in items.receivers(_project(options))
        )
        self.emit(spreadsheet_lines(columns, rows))

    def take_back(self, options: Options) -> None:
        """Open the slots that are kept for a file, so that its work can go to someone else."""
        project, name = _project(options), options["worker"]
        self.show(statements.of_allotments(items.kept_for(project, name)))
        count = items.take_back(project=project, worker=name)
        self.say(f"Assignments that are open again: {count:,}.")

    def receive(self, options: Options) -> None:
        """Import a vendor's answers, and run the campaign on until it needs people again."""
        campaign = base.find_campaign(options).main
        self.import_(options)
        if campaign.state != Campaign.State.PAUSED:
            drive(campaign)
        self.say(f"{campaign}: {campaign.state}. {measure_progress(campaign).next_action}")

    def sync(self, options: Options) -> None:
        """Deliver decisions to the platforms, read their records, and print every mismatch."""
        self._sync(base.find_campaign(options).main)

    def withdraw(self, options: Options) -> None:
        """Take the campaign off a channel. Those already at work may finish."""
        campaign = base.find_campaign(options).main
        self.show(statements.of_withdrawal(campaign.project, options["channel"]))
        publication.withdraw(project=campaign.project, channel=options["channel"])
        self._sync(campaign)

    def export(self, options: Options) -> None:
        """Print as CSV the items that are published to `files`, keeping slots for any --worker."""
        self.emit(spreadsheet_lines(*_file(_project(options), options).export()))

    def import_(self, options: Options) -> None:
        """Import answers, as CSV or xlsx. Importing them again changes nothing."""
        with open_file(options["file"], options["encoding"]) as file:
            result = import_answers(project=_project(options), file=file, worker=options["worker"])
        self.stdout.write(str(result))
        for error in result.first_errors:
            self.say(error)
        if result.errors:
            raise UserError(f"Mend those rows of {file.name}, and import it again.")

    def approve(self, options: Options) -> None:
        """Approve the waiting work of workers who have no flag. The admin has finer control."""
        campaign = base.find_campaign(options).main
        undecided = Assignment.objects.undecided().filter(worker__project=campaign.project)
        clean = review.unsuspicious(campaign.project)  # which brings the flags up to date
        waiting = undecided if options["flagged"] else clean
        chosen = Assignment.objects.filter(pk__in=list(waiting.values_list("pk", flat=True)))
        self.show(statement := statements.of_review(chosen))
        if statement.lines and not options["yes"]:
            total = statement.total
            self.confirm(f"Approve {chosen.count():,} assignments, for {total} before fees?")
        count = review.approve(assignments=chosen)
        self.say(f"Assignments approved: {count:,}.")
        if left := undecided.count():
            self.say(
                f"Still waiting, as their workers are flagged or they do not count: {left:,}. "
                "Look at them under Review in the admin, or add --flagged."
            )
            self.show(statements.of_review(undecided))
        self._sync(campaign)

    def payout(self, options: Options) -> None:
        """Put what you owe link and file workers on a new sheet, and print it as CSV."""
        project = _project(options)
        if sheet := options["paid"] or options["unpaid"]:
            payments = payouts.on_sheet(project, sheet, are_paid=not options["paid"])
            self.show(statements.of_payments(payments))
        if options["paid"]:
            count = payouts.settle_sheet(project=project, number=options["paid"])
            total = money(payouts.sheet_total(project, options["paid"]), project.currency)
            self.say(f"Payments recorded as paid: {count:,}. The sheet comes to {total}.")
            return
        if options["unpaid"]:
            count = payouts.unsettle_sheet(project=project, number=options["unpaid"])
            self.say(f"Payments owed again: {count:,}.")
            return
        number = options["sheet"] or payouts.open_sheet(project=project)
        rows = list(payouts.sheet_rows(project, number))
        self.emit(spreadsheet_lines(payouts.SHEET_COLUMNS, rows))
        if payouts.is_settled(project, number):
            self.say(f"Sheet {number} has been paid. Do not pay it again.")
        else:
            self.say(f"This is sheet {number}. Once it is paid, record that with --paid {number}.")
        if note := payouts.held_note(project):
            self.say(note)

    def block(self, options: Options) -> None:
        """Give a worker no more HITs."""
        self._set_standing(options, Worker.Standing.BLOCKED)

    def exclude(self, options: Options) -> None:
        """Block a worker, take their answers out of the results, and reopen their slots."""
        self._set_standing(options, Worker.Standing.EXCLUDED)

    def readmit(self, options: Options) -> None:
        """Undo a block or an exclusion."""
        self._set_standing(options, Worker.Standing.ACTIVE)

    def vouch(self, options: Options) -> None:
        """Let a worker from the open link judge the work of others at their address."""
        open_link.vouch(workers=Worker.objects.filter(pk=(worker := _worker(options)).pk))
        self.say(f"Vouched for {worker}.")

    def erase(self, options: Options) -> None:
        """Forget who a worker is. Their answers stay, under their pseudonym."""
        worker = _worker(options)
        if not options["yes"]:
            self.confirm(f"Erase the identity of {worker} for good?")
        review.erase(worker=worker)
        self.say(f"Erased {worker}.")

    def _set_standing(self, options: Options, standing: Worker.Standing) -> None:
        review.set_standing(workers=[worker := _worker(options)], standing=standing)
        worker.refresh_from_db()
        self.say(f"{worker} is {worker.standing}. The results follow when the campaign next runs.")

    def _sync(self, campaign: Campaign) -> None:
        sync_with_progress(campaign)
        self.emit(f"{line}\n" for line in listing_lines(campaign))


def _project(options: Options) -> Project:
    return base.find_campaign(options).project


def _file(project: Project, options: Options) -> items.VendorFile:
    return items.VendorFile(
        project,
        layout=options["layout"],
        worker=options["worker"],
        languages=normalise_languages(options["languages"]),
        is_blind=options["back_only"],
        is_expert=options["expert"],
    )


def _worker(options: Options) -> Worker:
    name, workers = options["worker"], list(_project(options).workers.all())
    found = (
        [each for each in workers if each.pseudonym == name]
        or [each for each in workers if name_key(each.external_id) == name_key(name)]
        or [each for each in workers if name_key(each.note) == name_key(name)]
    )
    if len(found) != 1 or not name:
        raise UserError(f"'{name}' names no single worker. Use an id from the workers export.")
    return found[0]
