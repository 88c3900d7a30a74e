from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import Count, Model, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from hits import open_link
from hits.admin.base import Decisions, EditForm, channel_label, confirm, named_by
from hits.admin.scoping import ProjectFilter
from hits.amounts import hourly, money
from hits.models import Assignment, Worker
from hits.money.payouts import with_hourly_pay
from hits.money.statements import of_workers
from hits.quality import review
from hits.quality.signals import CONTROLS, SIGNALS, share

Standing = Worker.Standing


def flag_filter(path: str) -> type[admin.SimpleListFilter]:
    """A filter on the flags of the worker at `path`."""

    class FlagFilter(admin.SimpleListFilter):
        title, parameter_name = "flags", "flagged"

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [("yes", "Flagged"), ("no", "Not flagged")]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            unflagged = Q(**{path: ""})
            return queryset.filter(
                {"yes": ~unflagged, "no": unflagged}.get(self.value() or "", Q())
            )

    return FlagFilter


def set_standing(
    request: HttpRequest, rows: QuerySet[Any], standing: Standing, path: str = "pk"
) -> HttpResponse | None:
    """Confirm a change to the workers at `path` from `rows`."""

    def workers(rows: QuerySet[Any]) -> QuerySet[Worker]:
        return Worker.objects.filter(pk__in=rows.values(path))

    def act(rows: QuerySet[Any]) -> str:
        review.set_standing(workers=workers(rows), standing=standing)
        return f"Workers now {standing}: {workers(rows).filter(standing=standing).count()}."

    verb, explanation = {
        Standing.BLOCKED: (
            "Block",
            "They get no more HITs. Their answers still count, unless they are excluded.",
        ),
        Standing.EXCLUDED: (
            "Exclude",
            "They get no more HITs, their answers leave the results, and their slots reopen for "
            "others, at a further cost. They are still paid unless you reject their work. "
            "Readmitting them undoes this.",
        ),
        Standing.ACTIVE: (
            "Readmit",
            "They may work again, and their answers count. Any who failed the test may retake it.",
        ),
    }[standing]
    return confirm(
        request,
        rows,
        title=f"{verb} workers",
        explanation=explanation,
        describe=lambda chosen: of_workers(workers(chosen)),
        act=act,
    )


def _signal_column(name: str) -> Callable[[Worker], str]:
    @admin.display(description=SIGNALS[name].label)
    def column(worker: Worker) -> str:
        value = share(worker.signals, name)
        return "-" if value is None else f"{value:.0%} of {worker.signals[name][1]}"

    column.__name__ = f"signal_{name}"
    return column


@admin.register(Worker)
class WorkerAdmin(Decisions[Worker]):
    project_path, tab, form = "project", "workers", EditForm[Worker]
    list_display = [
        *("name", "standing", "work", "hourly_pay", "flags"),
        *(_signal_column(name) for name in SIGNALS if name != CONTROLS),
    ]
    list_filter = [
        ("project", ProjectFilter),
        flag_filter("flags"),
        "standing",
        ("channel", named_by(channel_label)),
        "is_stranger",
        "is_simulated",
    ]
    list_select_related = ["project"]
    search_fields = ["pseudonym", "note", "=external_id"]
    ordering = ["pk"]
    list_title = "Workers and their signals"
    actions = ["block", "exclude_workers", "readmit", "vouch", "erase"]
    readonly_fields = [
        *("came_by", "external_id", "standing", "work", "hourly_pay", "flags"),
        *("consented_at", "test_percent", "erased_at"),
    ]
    fields = ["note", "languages", "is_expert", "is_blind", *readonly_fields]

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return self.may(request, "change", obj)

    def save_model(self, request: HttpRequest, obj: Worker, form: Any, change: bool) -> None:
        obj.save(update_fields=form.changed_data)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Worker]:
        # Not a join, under which the sums of pay would be taken again for every assignment.
        turns = Assignment.objects.filter(worker=OuterRef("pk"), status__in=Assignment.HANDED_IN)
        handed_in = Coalesce(Subquery(turns.values("worker").annotate(n=Count("*")).values("n")), 0)
        return with_hourly_pay(super().get_queryset(request)).annotate(handed_in=handed_in)

    @admin.display(description="worker", ordering="pseudonym")
    def name(self, worker: Worker) -> str:
        template = '<span class="whole">{}</span> <span class="soft">{}</span>'
        return format_html(template, worker.pseudonym, worker.known_as or worker.channel)

    def came_by(self, worker: Worker) -> str:
        if worker.is_stranger:
            return "The open link, and is not vouched for"
        return "Simulation" if worker.is_simulated else channel_label(worker.channel)

    @admin.display(description="HITs", ordering="handed_in")
    def work(self, worker: Any) -> str:
        url = reverse("admin:hits_assignment_changelist", query={"q": worker.pseudonym})
        return format_html('<a href="{}">{}</a>', url, worker.handed_in)

    @admin.display(description="an hour")
    def hourly_pay(self, worker: Any) -> str | None:
        if not worker.timed_seconds:
            return None
        return money(hourly(worker.timed_pay, worker.timed_seconds), worker.project.currency)

    @admin.action(description="Block", permissions=["decide"])
    def block(self, request: HttpRequest, rows: QuerySet[Worker]) -> HttpResponse | None:
        return set_standing(request, rows, Standing.BLOCKED)

    @admin.action(description="Exclude from the results", permissions=["decide"])
    def exclude_workers(self, request: HttpRequest, rows: QuerySet[Worker]) -> HttpResponse | None:
        return set_standing(request, rows, Standing.EXCLUDED)

    @admin.action(description="Readmit", permissions=["decide"])
    def readmit(self, request: HttpRequest, rows: QuerySet[Worker]) -> HttpResponse | None:
        return set_standing(request, rows, Standing.ACTIVE)

    @admin.action(description="Vouch that they are separate people", permissions=["decide"])
    def vouch(self, request: HttpRequest, rows: QuerySet[Worker]) -> HttpResponse | None:
        return confirm(
            request,
            rows,
            title="Vouch for workers",
            explanation="They came by the open link. From now on they may judge the work of others "
            "at their address, so first check who they are.",
            describe=lambda chosen: of_workers(chosen.filter(is_stranger=True)),
            act=lambda chosen: f"Workers vouched for: {open_link.vouch(workers=chosen)}.",
        )

    @admin.action(description="Erase identity", permissions=["decide"])
    def erase(self, request: HttpRequest, rows: QuerySet[Worker]) -> HttpResponse | None:
        @transaction.atomic
        def act(workers: QuerySet[Worker]) -> str:
            for worker in workers:
                review.erase(worker=worker)
            return f"Workers erased: {len(workers)}."

        explanation = (
            "Their id, your note and your messages to them are deleted, and their link stops "
            "working. Their answers and payments stay, under a pseudonym. This cannot be undone."
        )
        return confirm(
            request,
            rows,
            title="Erase workers",
            explanation=explanation,
            describe=of_workers,
            act=act,
        )
