"""The review queue."""

import secrets
from decimal import Decimal
from functools import partial
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from hits.admin.base import Decisions, badge, channel_label, confirm, kind_label, named_by
from hits.admin.scoping import ProjectFilter
from hits.admin.workers import flag_filter, set_standing
from hits.amounts import CENT, AmountField, money
from hits.kinds import KINDS
from hits.models import Answer, Assignment, Worker
from hits.money import statements
from hits.quality import review, signals

Rows = QuerySet[Assignment]


class RejectForm(forms.Form):
    feedback = forms.CharField(
        label="Message to the worker",
        widget=forms.Textarea(attrs={"rows": 5}),
        help_text="Say what was wrong. Prolific needs at least 100 characters.",
    )


class BonusForm(forms.Form):
    amount = AmountField(min_value=CENT, max_digits=6, decimal_places=2)
    reason = forms.CharField(max_length=500, help_text="The worker may see this.")
    # Sending this form twice gives one bonus.
    order = forms.CharField(widget=forms.HiddenInput, initial=secrets.token_urlsafe, max_length=60)

    def __init__(self, *args: Any, currency: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        amount = cast("AmountField", self.fields["amount"])
        amount.currency, amount.label = currency, f"Amount for each assignment, in {currency}"


class QueueFilter(admin.SimpleListFilter):
    title, parameter_name = "review", "queue"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("waiting", "Waiting for review"), *Assignment.Decision.choices[1:]]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        if self.value() == "waiting":
            return queryset.undecided()
        return queryset.filter(decision=self.value()) if self.value() else queryset


@admin.register(Assignment)
class AssignmentAdmin(Decisions[Assignment]):
    project_path, tab = "worker__project", "review"
    list_display = ["id", "who", "given", "took", "pay", "standing"]
    list_filter = [
        ("worker__project", ProjectFilter),
        QueueFilter,
        flag_filter("worker__flags"),
        ("hit__batch__kind", named_by(kind_label)),
        ("worker__channel", named_by(channel_label)),
        "status",
    ]
    search_fields = ["worker__pseudonym", "worker__note", "=worker__external_id", "=external_id"]
    list_per_page = 30
    list_title = "Review work"
    actions = ["approve", "reject", "bonus", "block", "exclude_workers"]
    fields = [
        *("who", "hit", "standing", "accepted_at", "submitted_at", "took", "pay"),
        *("listing", "external_id", "feedback", "given"),
    ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        waiting = Assignment.objects.undecided()
        signals.check_new_raters(
            waiting.filter(worker__project__in=self.projects(request, "change"))
        )
        return super().changelist_view(request, extra_context)

    def get_queryset(self, request: HttpRequest) -> Rows:
        answers = Answer.objects.select_related("item").order_by("item__position")
        rows = super().get_queryset(request).select_related("worker__project", "hit__batch")
        return rows.prefetch_related(Prefetch("answers", answers))

    @admin.display(description="worker", ordering="worker__flags")
    def who(self, assignment: Assignment) -> str:
        return render_to_string("hits/admin/worker.html", {"worker": assignment.worker})

    @admin.display(description="status", ordering="status")
    def standing(self, assignment: Assignment) -> str:
        status, decision = assignment.get_status_display(), assignment.decision
        is_decided = decision != Assignment.Decision.PENDING
        return badge(f"{status}, {decision}" if is_decided else status, f"flags {decision}")

    @admin.display(description="answers")
    def given(self, assignment: Assignment) -> str:
        batch = assignment.hit.batch
        return KINDS[batch.kind].render_review(assignment.answers.all(), batch.language)

    @admin.display(description="took", ordering="seconds")
    def took(self, assignment: Assignment) -> str | None:
        return None if assignment.seconds is None else f"{assignment.seconds:.0f}\u00a0s"

    @admin.display(description="reward", ordering="reward")
    def pay(self, assignment: Assignment) -> str:
        return money(assignment.reward, assignment.worker.project.currency)

    @admin.action(description="Approve", permissions=["decide"])
    def approve(self, request: HttpRequest, rows: Rows) -> HttpResponse | None:
        def act(chosen: Rows) -> str:
            return f"Assignments approved: {review.approve(assignments=chosen)}."

        return confirm(
            request,
            rows,
            title="Approve work",
            explanation="These workers will be paid. This cannot be undone.",
            describe=statements.of_review,
            act=act,
        )

    @admin.action(description="Reject", permissions=["decide"])
    def reject(self, request: HttpRequest, rows: Rows) -> HttpResponse | None:
        def act(chosen: Rows, feedback: str) -> str:
            return f"Assignments rejected: {review.reject(assignments=chosen, feedback=feedback)}."

        return confirm(
            request,
            rows,
            title="Reject work",
            explanation="These workers will not be paid these sums. Their answers "
            "leave the results, and their slots reopen. A rejection harms a worker’s record and "
            "cannot be undone here. If the work was honest but poor, "
            "approve it and exclude the worker instead.",
            describe=lambda chosen, **_: statements.of_review(chosen),
            act=act,
            form_class=RejectForm,
        )

    @admin.action(description="Give a bonus", permissions=["decide"])
    def bonus(self, request: HttpRequest, rows: Rows) -> HttpResponse | None:
        def act(chosen: Rows, amount: Decimal, reason: str, order: str) -> str:
            count = review.give_bonus(assignments=chosen, amount=amount, reason=reason, order=order)
            return f"Bonuses entered in the ledger: {count}."

        currency, *others = {*rows.values_list("worker__project__currency", flat=True)} or [""]
        if others:
            self.message_user(request, "Choose work that is paid in one currency.", messages.ERROR)
            return None
        return confirm(
            request,
            rows,
            title="Give a bonus",
            explanation="Each assignment gets the amount, and a platform adds its fee. A bonus "
            "goes on a payout sheet once its work is approved.",
            describe=lambda chosen, amount=None, **_: statements.of_bonus(chosen, amount),
            act=act,
            form_class=partial(BonusForm, currency=currency),
        )

    @admin.action(description="Block their workers", permissions=["decide"])
    def block(self, request: HttpRequest, rows: Rows) -> HttpResponse | None:
        return set_standing(request, rows, Worker.Standing.BLOCKED, "worker")

    @admin.action(description="Exclude their workers from the results", permissions=["decide"])
    def exclude_workers(self, request: HttpRequest, rows: Rows) -> HttpResponse | None:
        return set_standing(request, rows, Worker.Standing.EXCLUDED, "worker")
