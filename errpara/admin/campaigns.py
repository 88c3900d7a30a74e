"""The list of campaigns, the form of their settings, and the addresses of their pages."""

from functools import partial
from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.html import format_html

from errpara.admin import campaign_pages, crowd_pages
from errpara.admin.settings_form import (
    CAMPAIGN_FIELDS,
    DROP,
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
from errpara.campaigns.templatetags.campaigns import language_names
from errpara.corpus.models import Corpus
from evaluation.errors import UserError
from evaluation.text.language_names import language_name
from hits.access import Role
from hits.admin.base import badge, created
from hits.admin.scoping import ScopedAdmin


@admin.display(description="preset")
def preset_label(campaign: Campaign) -> str:
    return preset_choices()[campaign.preset]


class PresetFilter(admin.SimpleListFilter):
    title, parameter_name = "preset", "preset__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(preset_choices().items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(preset=self.value()) if self.value() else queryset


class CorpusFilter(admin.SimpleListFilter):
    """Finds a corpus's campaigns, whichever of its languages they begin with."""

    title, parameter_name = "corpus", "corpus__id__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[Any, str]]:
        used = Corpus.objects.used_by(model_admin.get_queryset(request))
        return list(used.values_list("pk", "name"))

    def has_output(self) -> bool:
        return len(self.lookup_choices) > 1

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.value():
            return queryset
        chosen = [pk for pk, _ in self.lookup_choices if str(pk) == self.value()]
        return queryset.filter(Q(corpus__in=chosen) | Q(corpus__edition_of__in=chosen))


@admin.register(Campaign)
class CampaignAdmin(ScopedAdmin[Campaign]):
    project_path, role_to_view = "project", Role.VIEWER
    list_display = ["overview", "corpus_name", "languages", "engines", "standing", created]
    list_display_links = None
    list_filter = ["state", PresetFilter, CorpusFilter]
    list_select_related = ["corpus__edition_of"]
    search_fields = ["name", "corpus__name"]
    view_on_site = False

    @admin.display(description="name", ordering="name")
    def overview(self, campaign: Campaign) -> str:
        return format_html('<a href="{}">{}</a>', campaign.get_absolute_url(), campaign.name)

    @admin.display(description="corpus", ordering="corpus")
    def corpus_name(self, campaign: Campaign) -> str:
        return campaign.corpus.main.name

    @admin.display(description="target language")
    def languages(self, campaign: Campaign) -> str:
        codes = (each.target_language for each in (campaign, *campaign.editions.all()))
        return ", ".join(map(language_name, filter(None, codes)))

    @admin.display(description="engine")
    def engines(self, campaign: Campaign) -> str:
        engines = dict.fromkeys(each.engine for each in (campaign, *campaign.editions.all()))
        return ", ".join(filter(None, engines))

    @admin.display(description="state", ordering="state")
    def standing(self, campaign: Campaign) -> str:
        return badge(campaign.get_state_display(), campaign.state)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Campaign]:
        """An address may name any of a campaign's languages, but the list has it once."""
        rows = super().get_queryset(request)
        if request.resolver_match and request.resolver_match.kwargs:
            return rows
        editions = Prefetch("editions", Campaign.objects.order_by("pk"))
        return rows.filter(edition_of=None).prefetch_related(editions)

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

        grouped = sections(settings.values())
        ordered = [setting for members in grouped.values() for setting in members]
        if obj and obj.edition_of_id:
            own = [row for each in ordered if each.by_language for row in rows(each)]
            return [(None, {"fields": own})]
        preset = preset_label if is_read_only or "preset" in fixed else "preset"
        # Django would link to the corpus's edition, which has no page.
        is_named = obj and obj.corpus.edition_of_id and (is_read_only or "corpus" in fixed)
        basis = ["corpus_name" if is_named else "corpus", preset]
        main = [row for each in ordered if each.is_main for row in rows(each)]
        advanced = {"Text and study": basis if obj else []} | {
            title: [row for each in members if not each.is_main for row in rows(each)]
            for title, members in grouped.items()
        }
        return [
            (None, {"fields": ["name", *([] if obj else basis), *main]}),
            *((title, {"fields": fields}) for title, fields in advanced.items() if fields),
        ]

    def render_change_form(self, request: Any, context: Any, *args: Any, **kwargs: Any) -> Any:
        form = context["adminform"]
        context["has_advanced_error"] = form.errors.keys() - form.fieldsets[0][1]["fields"]
        return super().render_change_form(request, context, *args, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: Campaign | None = None) -> list[Any]:
        fixed = [name for name in (fixed_fields(obj) if obj else []) if name in CAMPAIGN_FIELDS]
        return [*fixed, "corpus_name", preset_label, *map(shown_as_text, all_settings().values())]

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        fieldsets = self.get_fieldsets(request, obj)
        form = with_settings([name for _, section in fieldsets for name in section["fields"]])
        form.refusal = getattr(request, "refusal", None)
        return super().get_form(request, obj, change, **kwargs | {"form": form})

    def changeform_view(
        self, request: Any, object_id: Any = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """Show on the form what saving refuses, such as one language of several.

        It leaves out Django's transaction, which would last while a corpus is copied for each.
        """
        view = partial(self._changeform_view, request, object_id, form_url)  # type: ignore[attr-defined]
        try:
            return cast("HttpResponse", view(extra_context))
        except UserError as error:
            request.refusal = error
            return cast("HttpResponse", view(extra_context))

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "corpus":
            kwargs["queryset"] = corpora_for(request.user)
            # Those who work on the shared campaigns may use the shared corpora.
            if any(request.user.has_perm(self.permission(verb)) for verb in ("view", "change")):
                used = Corpus.objects.used_by(self.get_queryset(request))
                kwargs["queryset"] |= Corpus.objects.shared() | used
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
            obj.refresh_from_db()  # the form has written its changes on it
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
        messages.success(request, "The campaign is a draft. Check its cost, then start it.")
        return redirect(obj)

    def response_change(self, request: HttpRequest, obj: Campaign) -> HttpResponse:
        messages.success(request, "The settings are saved.")
        return redirect(obj.main)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        protected = [why for each in objs if each == each.main and (why := each.why_kept())]
        lacking = {"campaign" for each in objs if not self.has_delete_permission(request, each)}
        names = [
            f"{each}, in {language_names(each)}" if each.has_languages else str(each)
            for each in objs
        ]
        return names, {"campaigns": len(objs)}, lacking, protected

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        """Delete a campaign, or at the address of a further language remove only that."""
        language = self.get_object(request, object_id)
        if not (main := language.edition_of):
            return super().delete_view(request, object_id, extra_context)
        if not self.has_delete_permission(request, language):
            raise PermissionDenied
        name = language_name(language.target_language)
        if request.method == "POST":
            lifecycle.remove_language(campaign=main, language=language.target_language)
            self.message_user(request, f"Removed: {name}.", messages.SUCCESS)
            return redirect(main)
        context = {"title": f"Remove {name} from {main}?", "campaign": main, "name": name}
        context |= self.admin_site.each_context(request)
        return render(request, "errpara/campaign/remove_language.html", context)

    def delete_model(self, request: HttpRequest, obj: Campaign) -> None:
        lifecycle.delete_campaign(campaign=obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Campaign]) -> None:
        for campaign in queryset:
            lifecycle.delete_campaign(campaign=campaign)
