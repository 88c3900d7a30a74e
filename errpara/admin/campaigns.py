"""The list of campaigns, the form of their settings, and the addresses of their pages."""

from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.html import format_html

from errpara.admin import campaign_pages, colleague_pages, crowd_pages
from errpara.admin.forms import choice_filter, is_plain_save
from errpara.admin.settings_form import (
    CAMPAIGN_FIELDS,
    DROP,
    MAIN_SECTION,
    sections,
    shown_as_text,
    with_settings,
)
from errpara.campaigns import lifecycle
from errpara.campaigns.access import corpora_for
from errpara.campaigns.caps import cap_warnings
from errpara.campaigns.configuration import fixed_fields
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import all_settings, gather, preset_choices, study_of
from errpara.campaigns.setting_groups import Setting
from errpara.corpus.models import Corpus
from hits.access import Role
from hits.admin.scoping import ScopedAdmin


@admin.display(description="preset")
def preset_label(campaign: Campaign) -> str:
    return preset_choices()[campaign.preset]


@admin.register(Campaign)
class CampaignAdmin(ScopedAdmin[Campaign]):
    project_path, role_to_view = "project", Role.VIEWER
    list_display = ["overview", "corpus", "target_language", "engine", "state", "created_at"]
    list_display_links = None
    list_filter = [
        "state",
        choice_filter("preset", preset_choices),
        ("corpus", admin.RelatedOnlyFieldListFilter),
    ]
    list_select_related = ["corpus"]
    search_fields = ["name", "corpus__name"]
    view_on_site = False

    @admin.display(description="name", ordering="name")
    def overview(self, campaign: Campaign) -> str:
        return format_html('<a href="{}">{}</a>', campaign.get_absolute_url(), campaign.name)

    def get_urls(self) -> list[URLPattern]:
        own = [
            path(
                f"<int:pk>/{page.slug}/",
                self.admin_site.admin_view(page.as_view()),
                name=f"campaigns_campaign_{page.slug}",
            )
            for page in (
                *campaign_pages.PAGES,
                *crowd_pages.PAGES,
                *colleague_pages.PAGES,
                *gather(lambda study: ((each.slug, each) for each in study.pages)).values(),
            )
        ]
        return own + super().get_urls()

    def get_fieldsets(self, request: HttpRequest, obj: Campaign | None = None) -> Any:
        fixed = fixed_fields(obj) if obj else []
        settings = (
            study_of(obj).settings_class.declared if obj and "preset" in fixed else all_settings()
        )
        is_read_only = obj and not self.has_change_permission(request, obj)

        def rows(setting: Setting[Any]) -> list[Any]:
            if is_read_only or setting.name in fixed:
                return [] if setting.is_file else [shown_as_text(setting)]
            can_drop = setting.is_file and obj and setting.read(obj)
            return [setting.name, DROP.format(setting.name)] if can_drop else [setting.name]

        preset = preset_label if is_read_only or "preset" in fixed else "preset"
        fieldsets: list[Any] = [(None, {"fields": ["name", "corpus", preset]})]
        for title, members in sections(settings.values()).items():
            fields = [row for setting in members for row in rows(setting)]
            if title == MAIN_SECTION:
                fieldsets[0][1]["fields"] += fields
            elif fields:
                classes = [] if members[0].group.is_open else ["collapse"]
                fieldsets.append((title, {"fields": fields, "classes": classes}))
        return fieldsets

    def get_readonly_fields(self, request: HttpRequest, obj: Campaign | None = None) -> list[Any]:
        fixed = [name for name in (fixed_fields(obj) if obj else []) if name in CAMPAIGN_FIELDS]
        return [*fixed, preset_label, *map(shown_as_text, all_settings().values())]

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        fieldsets = self.get_fieldsets(request, obj)
        form = with_settings([name for _, section in fieldsets for name in section["fields"]])
        return super().get_form(request, obj, change, **kwargs | {"form": form})

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "corpus":
            kwargs["queryset"] = corpora_for(request.user)
            # Those who work on the shared campaigns may use the shared corpora.
            if any(request.user.has_perm(self.permission(verb)) for verb in ("view", "change")):
                shared = self.get_queryset(request).values("corpus")
                kwargs["queryset"] |= Corpus.objects.shared() | Corpus.objects.filter(pk__in=shared)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return not (obj and obj.is_archive) and super().has_change_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: Campaign, form: Any, change: bool) -> None:
        if change:
            if late := [name for name in fixed_fields(obj) if name in request.POST]:
                note = (
                    f"The campaign has begun meanwhile, so {len(late)} settings stay as they were."
                )
                self.message_user(request, note, messages.WARNING)
            lifecycle.configure(campaign=obj, settings=form.changes)
            if obj.state != Campaign.State.DRAFT:  # whose overview says so
                for warning in cap_warnings([obj]):
                    self.message_user(request, warning, messages.WARNING)
        else:
            lifecycle.create_campaign(campaign=obj, owner=cast("User", request.user))
        if not obj.is_prepared:
            for gap in study_of(obj).guide.foreseen_gaps():
                self.message_user(request, gap, messages.WARNING)

    def response_add(self, request: HttpRequest, obj: Campaign, *args: Any) -> HttpResponse:
        usual = super().response_add(request, obj, *args)
        return redirect(obj) if is_plain_save(request) else usual

    def response_change(self, request: HttpRequest, obj: Campaign) -> HttpResponse:
        usual = super().response_change(request, obj)
        return redirect(obj) if is_plain_save(request) else usual

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        protected = [reason for each in objs if (reason := each.why_kept())]
        lacking = {"campaign" for each in objs if not self.has_delete_permission(request, each)}
        return [str(each) for each in objs], {"campaigns": len(objs)}, lacking, protected

    def delete_model(self, request: HttpRequest, obj: Campaign) -> None:
        lifecycle.delete_campaign(campaign=obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Campaign]) -> None:
        for campaign in queryset:
            lifecycle.delete_campaign(campaign=campaign)
