"""The list of a campaign's sentences, and the page of one, which its study fills in."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from errpara.admin.forms import choice_filter
from errpara.campaigns.access import Rights
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.registry import gather, stage_choices, study_of
from errpara.studies.models import ErrorSpan
from evaluation.errors import UserError
from hits.access import Role
from hits.admin import ReadOnly
from hits.admin.scoping import ProjectFilter, ScopedAdmin
from hits.models import HIT


class CampaignFilter(ProjectFilter):
    """Names each campaign once. The heading leads to its other languages."""

    project_path = "project"

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> Any:
        choices = super().field_choices(field, request, model_admin)
        editions = set(Campaign.objects.exclude(edition_of=None).values_list("pk", flat=True))
        self.has_choice = len(choices) > 1
        return [(pk, name) for pk, name in choices if pk not in editions]

    def has_output(self) -> bool:
        return self.has_choice  # Django does not apply a filter that it does not show


@admin.register(Entry)
class EntryAdmin(ReadOnly, ScopedAdmin[Entry]):
    project_path, role_to_view, governed_by = "campaign__project", Role.VIEWER, Campaign
    list_display = ["key", "text", "span_count", "oracle_gain", "stage_label", "campaign_name"]
    list_display_links = ["key", "text"]
    list_filter = [("campaign", CampaignFilter), choice_filter("stage", stage_choices), "is_capped"]
    list_select_related = ["sentence", "campaign__edition_of"]
    search_fields = ["sentence__text", "translation", "=sentence__key"]
    ordering = ["pk"]

    def get_urls(self) -> list[URLPattern]:
        own = [
            path(
                f"<int:pk>/{slug}/",
                self.admin_site.admin_view(require_POST(self.action_view)),
                {"action": action},
                name=f"campaigns_entry_{slug}",
            )
            for slug, action in gather(lambda study: study.sentence_page.actions.items()).items()
        ]
        return own + super().get_urls()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        # A subquery is run for the page's rows alone, where a join would group every sentence.
        spans = ErrorSpan.objects.filter(entry=OuterRef("pk")).order_by().values("entry")
        count = Coalesce(Subquery(spans.annotate(count=Count("pk")).values("count")), 0)
        return super().get_queryset(request).annotate(span_count=count)

    @admin.display(description="id", ordering="pk")
    def key(self, entry: Entry) -> str:
        return entry.sentence.key

    @admin.display(description="text")
    def text(self, entry: Entry) -> str:
        return format_html('<bdi class="plain">{}</bdi>', entry.sentence.text)

    @admin.display(description="spans", ordering="span_count")
    def span_count(self, entry: Any) -> int:
        return int(entry.span_count)

    @admin.display(description="oracle gain", ordering="gain")
    def oracle_gain(self, entry: Entry) -> str | None:
        return None if entry.gain is None else f"{entry.gain:.1f}"

    @admin.display(description="stage", ordering="stage")
    def stage_label(self, entry: Entry) -> str:
        return "Gone" if entry.sentence.is_gone else stage_choices().get(entry.stage, entry.stage)

    @admin.display(description="campaign", ordering="campaign")
    def campaign_name(self, entry: Entry) -> str:
        campaign = entry.campaign
        return f"{campaign.main}" + f" ({campaign.target_language})" * (campaign != campaign.main)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        entry = self.get_object(request, object_id)
        may = Rights(request.user, entry.campaign)
        page, siblings = study_of(entry.campaign).sentence_page(entry, may), entry.campaign.entries
        hits = HIT.objects.filter(items__in=set(page.items() if may.preview else []) - {None})
        context = {
            **self.admin_site.each_context(request),
            "title": entry.campaign.main.name,
            "campaign": entry.campaign,
            "settings": study_of(entry.campaign).settings,
            "entry": entry,
            "stage": self.stage_label(entry),
            "may": may,
            "tab": "sentences",
            "hits": hits.select_related("batch").distinct().order_by("pk"),
            "is_simulated": entry.campaign.has_simulated_workers(),
            "previous": siblings.filter(pk__lt=entry.pk).order_by("pk").last(),
            "next": siblings.filter(pk__gt=entry.pk).order_by("pk").first(),
        }
        return render(request, page.template, context | page.context())

    def action_view(
        self, request: HttpRequest, pk: int, action: Callable[[Entry, QueryDict], str]
    ) -> HttpResponse:
        entry = self.get_object(request, str(pk))
        if not self.may(request, "change", entry):
            raise PermissionDenied
        try:
            messages.success(request, action(entry, request.POST))
        except UserError as error:
            messages.error(request, str(error))
        back = request.POST.get("next", "")
        return redirect(
            back if url_has_allowed_host_and_scheme(back, None) and back[0] == "/" else entry
        )
