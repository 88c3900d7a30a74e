from django.contrib import admin
from django.db.models import Count, Model, Q, QuerySet
from django.http import HttpRequest

from hits.models import HIT, Answer, Assignment, Item, Worker


class ReadOnly:
    """For rows that only the system writes."""

    def has_add_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


@admin.register(Worker)
class WorkerAdmin(ReadOnly, admin.ModelAdmin[Worker]):
    list_display = ["pseudonym", "note", "project", "channel", "is_simulated", "submitted"]
    list_filter = ["project", "channel", "is_simulated"]
    search_fields = ["pseudonym", "note"]
    readonly_fields = ["pseudonym", "project", "channel", "is_simulated", "created_at"]
    fields = [*readonly_fields, "note"]

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.has_perm("hits.change_worker")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Worker]:
        submitted = Count("assignments", filter=Q(assignments__submitted_at__isnull=False))
        return super().get_queryset(request).annotate(submitted=submitted)

    @admin.display(description="HITs submitted", ordering="submitted")
    def submitted(self, worker: Worker) -> int:
        return int(worker.submitted)  # type: ignore[attr-defined]


class ItemInline(ReadOnly, admin.TabularInline[Item, HIT]):
    model = Item


@admin.register(HIT)
class HITAdmin(ReadOnly, admin.ModelAdmin[HIT]):
    list_display = ["__str__", "batch", "slots", "unfilled_slots", "open_slots", "created_at"]
    list_filter = ["batch__project", "batch__kind"]
    list_select_related = ["batch__project"]
    inlines = [ItemInline]


class AnswerInline(ReadOnly, admin.TabularInline[Answer, Assignment]):
    model = Answer


@admin.register(Assignment)
class AssignmentAdmin(ReadOnly, admin.ModelAdmin[Assignment]):
    list_display = ["__str__", "worker", "hit", "status", "reward", "accepted_at", "submitted_at"]
    list_filter = ["worker__project", "hit__batch__kind", "status"]
    list_select_related = ["worker", "hit"]
    search_fields = ["worker__pseudonym", "worker__note"]
    inlines = [AnswerInline]
