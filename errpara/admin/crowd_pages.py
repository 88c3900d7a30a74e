"""The pages on which a researcher hires and pays a crowd."""

from collections.abc import Callable
from decimal import Decimal

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Count, F, Q, QuerySet, Sum
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.http import urlencode

from errpara.admin.forms import ItemsForm, PublishForm, ResultsForm
from errpara.campaigns import channels
from errpara.campaigns.pages import CampaignPage
from errpara.formats.row_export import spreadsheet_lines
from evaluation.errors import UserError
from hits import budget
from hits.admin.base import ask
from hits.amounts import ZERO
from hits.channels import CHANNELS, PUBLISHABLE
from hits.channels.files.items import VendorFile, kept_for, receivers, take_back
from hits.listings import publication
from hits.models import Payment
from hits.money import payouts, statements
from hits.money.quotes import Quote, get_quote
from hits.quality import review


class CrowdPage(CampaignPage):
    is_shared = True
    permission_to_look = "campaigns.change_campaign"


class Hire(CrowdPage):
    slug, title = "hire", "Hire"

    def get(self, request: HttpRequest) -> HttpResponse:
        if "layout" in request.GET and (form := ItemsForm(request.GET)).is_valid():
            sheet = VendorFile(self.campaign.project, **form.cleaned_data).send()
            return self.download("items.csv", "text/csv", spreadsheet_lines(*sheet))
        listings = self.campaign.listings().annotate(
            offered=Sum("allotments__slots"),
            untaken=Sum("allotments__open_slots"),
            cost=Sum(F("allotments__slots") * F("allotments__unit_cost")),
        )
        listed = [
            (
                CHANNELS[name],
                [listing for listing in listings if listing.channel == name],
                budget.left_of_order(self.campaign.project_id, name),
            )
            for name in PUBLISHABLE
        ]
        on_offer = {each.channel for each in listings if each.state != each.State.STOPPED}
        return self.show(
            channels=listed,
            on_offer=on_offer,
            for_vendor=get_quote(project=self.campaign.project, channel="files", site_url="")
            if self.campaign.state == "running"
            else None,
            items_form=ItemsForm(),
            receivers=receivers(self.campaign.project),
            results_form=ResultsForm(),
        )

    def post(self, request: HttpRequest) -> HttpResponse:
        if "sync" in request.POST:
            review.request_sync(self.campaign.listings())
            messages.success(request, "The platforms will be checked in a moment.")
        elif "send" in request.POST:
            return self._send(request)
        elif "take_back" in request.POST:
            return self._take_back(request, request.POST["take_back"]) or redirect(request.path)
        elif channel := request.POST.get("withdraw"):
            return self._withdraw(request, channel) or redirect(request.path)
        else:
            self._import(request)
        return redirect(request.path)

    def _send(self, request: HttpRequest) -> HttpResponse:
        """Sets aside the open HITs that suit the receiver, and goes on to their file."""
        if not (form := ItemsForm(request.POST)).is_valid():
            raise UserError(
                " ".join(str(each) for errors in form.errors.values() for each in errors)
            )
        if self.campaign.state == self.campaign.State.RUNNING:
            file = VendorFile(self.campaign.project, **form.cleaned_data)
            quote = channels.part_for(file, channels.quote_for(self.campaign, channel="files"))
            if quote.total > (_total_shown(request) or ZERO) and not quote.is_accepted:
                raise UserError("The open HITs have changed. Check the cost, and send them again.")
            publication.publish(quote=quote)
        chosen = {name: value for name, value in form.cleaned_data.items() if value}
        return redirect(f"{request.path}?{urlencode(chosen)}")

    def _take_back(self, request: HttpRequest, name: str) -> HttpResponse | None:
        project = self.campaign.project
        return ask(
            request,
            title="Take a file back",
            explanation="Its work can then go to someone else. Answers that still come count only "
            "if a slot is free.",
            describe=lambda: statements.of_allotments(kept_for(project, name)),
            act=lambda: f"Assignments open again: {take_back(project=project, worker=name):,}.",
            carried={"take_back": name},
        )

    def _withdraw(self, request: HttpRequest, channel: str) -> HttpResponse | None:
        if channel not in PUBLISHABLE:
            raise BadRequest

        def act() -> str:
            publication.withdraw(project=self.campaign.project, channel=channel)
            return "Withdrawn. Those who are already at work may finish."

        return ask(
            request,
            title=f"Withdraw from {CHANNELS[channel].title}",
            explanation="Nobody new will be given this work there, and its money comes back to "
            "the budget. Those who hold a HIT may finish it. Answers that still come in files "
            "count only if a slot is free.",
            describe=lambda: statements.of_withdrawal(self.campaign.project, channel),
            act=act,
            carried={"withdraw": channel},
        )

    def _import(self, request: HttpRequest) -> None:
        form = ResultsForm(request.POST, request.FILES)
        if not form.is_valid():
            messages.error(request, "Choose a file of answers that is not empty.")
            return
        given = form.cleaned_data
        with self.reading(given["file"], given["encoding"]) as file:
            result = channels.import_answers(
                project=self.campaign.project, file=file, worker=given["name"]
            )
        messages.add_message(
            request, messages.WARNING if result.errors else messages.SUCCESS, str(result)
        )
        for error in result.first_errors:
            messages.error(request, error)


class Publish(CrowdPage):
    slug, title = "publish", "Publish"
    back_to = "hire"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self._show(*self._quote(request))

    def post(self, request: HttpRequest) -> HttpResponse:
        form, quote = self._quote(request)
        if not quote.lines or request.POST.get("total") != str(quote.total):
            messages.warning(request, "The open HITs have changed. Nothing more was published.")
            return self._show(form, quote)
        publication.publish(quote=quote, accepted=_total_shown(request, "in_all"))
        messages.success(request, f"Publishing to {quote.channel.title}.")
        return redirect("admin:campaigns_campaign_hire", self.campaign.pk)

    def _quote(self, request: HttpRequest) -> tuple[PublishForm, Quote]:
        kinds = set(self.campaign.project.batches.values_list("kind", flat=True))
        form = PublishForm(request.GET, kinds=kinds)
        if not form.is_valid():
            raise BadRequest
        return form, channels.quote_for(self.campaign, **form.cleaned_data)

    def _show(self, form: PublishForm, quote: Quote) -> HttpResponse:
        warnings = list(channels.warnings(self.campaign, quote))
        return self.show(
            form=form,
            quote=quote,
            total=str(quote.total),
            in_all=str(quote.total_in_all),
            warnings=warnings,
        )


class Money(CrowdPage):
    slug, title = "money", "Money"
    buttons = ("settle", "unsettle", "paid", "unpaid")

    def get(self, request: HttpRequest) -> HttpResponse:
        project = self.campaign.project
        if number := _number(request.GET, "sheet"):
            lines = spreadsheet_lines(payouts.SHEET_COLUMNS, payouts.sheet_rows(project, number))
            return self.download(f"payout-{number}.csv", "text/csv", lines)
        sheets = (
            payouts.ledger(project)
            .exclude(sheet=None)
            .values(number=F("sheet"))
            .annotate(
                total=Sum("amount", filter=~Q(status=Payment.Status.CANCELLED), default=ZERO),
                unpaid=Count("pk", filter=Q(status=Payment.Status.SENT)),
                held=Count("pk", filter=Q(status=Payment.Status.HELD)),
            )
        )
        return self.show(
            spending=payouts.spending(project),
            left=budget.left(project),
            sheets=sheets.order_by("number"),
            unsheeted=payouts.unsheeted(project).aggregate(total=Sum("amount"))["total"],
            held=list(payouts.held_rows(project)),
        )

    def post(self, request: HttpRequest) -> HttpResponse:
        project = self.campaign.project
        project.refuse_if_archive()
        if sheet := _number(request.POST, "settle"):
            return self._ask(
                f"Have you paid sheet {sheet}?",
                "errpara moves no money for a sheet. It records that you did, and stops counting "
                "this as owed.",
                payouts.on_sheet(project, sheet, are_paid=False),
                lambda _: f"Now paid: {payouts.settle_sheet(project=project, number=sheet)}.",
            )
        if number := _number(request.POST, "unsettle"):
            return self._ask(
                f"Is sheet {number} not paid after all?",
                "These will count as owed again.",
                payouts.on_sheet(project, number, are_paid=True),
                lambda _: f"Owed again: {payouts.unsettle_sheet(project=project, number=number)}.",
            )
        if pseudonym := request.POST.get("paid") or request.POST.get("unpaid"):
            theirs = payouts.held(project).filter(assignment__worker__pseudonym=pseudonym)
            were_paid = "paid" in request.POST
            return self._ask(
                "Had you paid this?" if were_paid else "Do you still owe this?",
                "It will count as paid." if were_paid else "It will go on the next sheet.",
                theirs,
                lambda _: f"Decided: {payouts.decide_held(payments=theirs, were_paid=were_paid)}.",
            )
        if {"settle", "unsettle"} & request.POST.keys():
            raise BadRequest
        return self._ask(
            "Make a payout sheet",
            "These go on a new sheet, from which you pay them yourself.",
            payouts.unsheeted(project),
            lambda total: f"Sheet {payouts.open_sheet(project=project, expected=total)} is ready.",
        )

    def _ask(
        self,
        title: str,
        explanation: str,
        payments: QuerySet[Payment],
        act: Callable[[Decimal], str],
    ) -> HttpResponse:
        """Ask for confirmation of these payments, then call `act` with the confirmed total."""
        request, statement = self.request, statements.of_payments(payments)
        page = ask(
            request,
            title=title,
            explanation=explanation,
            describe=lambda: statement,
            act=lambda: act(sum(statement.sums.values(), ZERO)),
            carried={name: request.POST[name] for name in self.buttons if name in request.POST},
        )
        return page or redirect(request.path)


def _number(data: QueryDict, name: str) -> int | None:
    text = data.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 19 else None


def _total_shown(request: HttpRequest, name: str = "total") -> Decimal | None:
    try:
        total: Decimal | None = forms.DecimalField(required=False).clean(request.POST.get(name))
    except forms.ValidationError:
        raise BadRequest from None
    return total


PAGES: list[type[CampaignPage]] = [Hire, Publish, Money]
