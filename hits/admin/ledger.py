from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html

from hits.admin.base import Decisions, channel_label, confirm, named_by
from hits.admin.scoping import ProjectFilter
from hits.amounts import money
from hits.models import Payment
from hits.money import payouts
from hits.money.statements import Statement, of_payments

Rows = QuerySet[Payment]


def _held(rows: Rows) -> Statement:
    return of_payments(rows.filter(status=Payment.Status.HELD))


@admin.register(Payment)
class PaymentAdmin(Decisions[Payment]):
    project_path, tab = "assignment__worker__project", "money"
    list_display = ["worker", "pay", "standing", "__str__", "channel", "platform_fee", "paid_at"]
    list_display_links = ["__str__"]
    list_filter = [
        ("assignment__worker__project", ProjectFilter),
        "status",
        "kind",
        ("assignment__worker__channel", named_by(channel_label)),
    ]
    list_select_related = ["assignment__worker"]
    search_fields = ["=code", "assignment__worker__pseudonym", "assignment__worker__note"]
    actions = ["cancel", "resend", "release", "settle"]
    fields = [
        *("worker", "pay", "platform_fee", "standing", "channel", "assignment"),
        *("created_at", "paid_at", "reason"),
    ]
    list_title = "The ledger"

    @admin.display(ordering="assignment__worker")
    def worker(self, payment: Payment) -> str:
        worker = payment.assignment.worker
        return format_html(
            '<bdi>{}</bdi> <span class="whole soft">{}</span>', worker.known_as, worker
        )

    @admin.display(ordering="assignment__worker__channel")
    def channel(self, payment: Payment) -> str:
        return channel_label(payment.assignment.worker.channel)

    @admin.display(description="amount", ordering="amount")
    def pay(self, payment: Payment) -> str:
        return money(payment.amount, payment.currency)

    @admin.display(description="status", ordering="status")
    def standing(self, payment: Payment) -> str:
        if not payment.sheet:
            return payment.get_status_display()
        status = "Unpaid" if payment.status == Payment.Status.SENT else payment.status.title()
        return f"{status}, sheet\u00a0{payment.sheet}"

    @admin.display(description="fee", ordering="fee")
    def platform_fee(self, payment: Payment) -> str:
        return money(payment.fee, payment.currency)

    @admin.action(description="Cancel unpaid bonuses", permissions=["decide"])
    def cancel(self, request: HttpRequest, rows: Rows) -> HttpResponse | None:
        return confirm(
            request,
            rows,
            title="Cancel bonuses",
            explanation="These will not be paid. If any is on a payout sheet, download that again.",
            describe=lambda chosen: of_payments(chosen.unpaid_bonuses()),
            act=lambda chosen: f"Bonuses cancelled: {payouts.cancel_bonuses(payments=chosen)}.",
        )

    @admin.action(description="Send unconfirmed bonuses again", permissions=["decide"])
    def resend(self, request: HttpRequest, rows: Rows) -> HttpResponse | None:
        return confirm(
            request,
            rows,
            title="Send bonuses again",
            explanation="First check on the platform’s own site that these were not paid. "
            "If they were, the worker will be paid twice.",
            describe=lambda chosen: of_payments(payouts.unconfirmed_bonuses(chosen)),
            act=lambda chosen: f"Bonuses to be sent: {payouts.resend_bonuses(payments=chosen)}.",
        )

    @admin.action(description="Held payments: I still owe these", permissions=["decide"])
    def release(self, request: HttpRequest, rows: Rows) -> HttpResponse | None:
        return confirm(
            request,
            rows,
            title="Release held payments",
            explanation="First check the payout sheets that you paid before the restore. These "
            "go on the next sheet, so any that you have paid would be paid twice.",
            describe=_held,
            act=lambda chosen: (
                f"Now owed: {payouts.decide_held(payments=chosen, were_paid=False)}."
            ),
        )

    @admin.action(description="Held payments: I had paid these", permissions=["decide"])
    def settle(self, request: HttpRequest, rows: Rows) -> HttpResponse | None:
        return confirm(
            request,
            rows,
            title="Record held payments as paid",
            explanation="You will not be asked to pay these again.",
            describe=_held,
            act=lambda chosen: f"Now paid: {payouts.decide_held(payments=chosen, were_paid=True)}.",
        )
