"""The list of a campaign's sentences, and the page of one, which its study fills in."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import Any, cast

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.html import format_html, format_html_join
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from errpara.campaigns.access import Rights, campaigns_for
from errpara.campaigns.configuration import for_a_page
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.registry import gather, has_settings, stage_choices, study_of
from errpara.studies.models import ErrorSpan
from errpara.studies.models.variants import TranslationStage
from errpara.studies.variants.delivery import as_delivered, delivered
from errpara.studies.variants.sentence_page import marked_pieces
from errpara.studies.variants.settings import TranslationSettings
from evaluation.errors import UserError
from hits.access import Role
from hits.admin.base import ReadOnly, badge
from hits.admin.scoping import ProjectFilter, ScopedAdmin
from hits.models import HIT
from hits.templatetags.hits import written_in

Stage = Entry.Stage

CAMPAIGN = "campaign__id__exact"
# The stages that a researcher needs to tell apart. All others are errpara's own work.
PLAIN_STAGES: dict[str, str] = {
    Stage.NEW: "Not begun",
    TranslationStage.AWAIT_FILE: "Waiting for your translation",
    Stage.CROWD: "With people",
    Stage.DONE: "Done",
    Stage.FAILED: "Failed",
    Stage.DISCARDED: "Discarded",
}
WORKING = "In progress"


def _campaign_listed(request: Any) -> Campaign | None:
    """The one campaign whose sentences are asked for, if the user may see it."""
    if not hasattr(request, "campaign_listed"):
        ids = request.GET.getlist(CAMPAIGN)
        is_one = len(ids) == 1 and ids[0].isdecimal()
        found = campaigns_for(request.user).filter(pk=ids[0]).first() if is_one else None
        request.campaign_listed = found
    return cast("Campaign | None", request.campaign_listed)


def _add_spans(entries: Collection[Any]) -> None:
    """Give each entry its `hints`, in one query. A repeat has those of the sentence it repeats."""
    owners, hints = [each.twin_of_id or each.pk for each in entries], defaultdict(list)
    for span in ErrorSpan.objects.filter(entry__in=owners, score__gt=0):
        hints[span.entry_id].append(span)
    for entry, owner in zip(entries, owners, strict=True):
        entry.hints = hints[owner]


def _written(text: str, language: str) -> str:
    return format_html("<div {}>{}</div>", written_in(language), text)


class StatusFilter(admin.SimpleListFilter):
    """Offers the stages at which the campaign has sentences, and whether they changed."""

    title, parameter_name = "status", "stage__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(self._choices(_campaign_listed(request)))

    def _choices(self, campaign: Campaign | None) -> Iterator[tuple[str, str]]:
        found = set(stage_choices())
        if campaign:
            stages = campaign.entries.values_list("stage", flat=True).distinct()
            found = {self.value() or "", *stages}
            if has_settings(campaign, TranslationSettings):
                yield from (("changed", "Changed"), ("unchanged", "Unchanged"))
        if found & (stage_choices().keys() - PLAIN_STAGES.keys() | {"working"}):
            yield "working", WORKING
        yield from ((stage, label) for stage, label in PLAIN_STAGES.items() if stage in found)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        wanted = {
            "": Q(),
            "changed": Q(variant_number__gt=0),
            "unchanged": Q(variant_number=0),
            "working": ~Q(stage__in=list(PLAIN_STAGES)),
        }
        return queryset.filter(wanted.get(value := self.value() or "", Q(stage=value)))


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
    list_display_links = ["key", "text"]
    list_filter = [("campaign", CampaignFilter), StatusFilter]
    list_select_related = ["sentence", "campaign__corpus", "campaign__edition_of"]
    list_per_page = 50
    search_fields = ["sentence__text", "translation", "=sentence__key"]
    ordering = ["pk"]
    sortable_by = ["key", "oracle_gain"]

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

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """List the corpus's sentences until the campaign has begun, and has its own."""
        campaign = _campaign_listed(request)
        if not campaign or campaign.entries.exists():
            response = super().changelist_view(request, extra_context)
            if listed := getattr(response, "context_data", {}).get("cl"):
                _add_spans(listed.result_list)
            return response
        sentences = campaign.corpus.sentences.only("corpus", "key", "text")
        if query := request.GET.get("q", "").replace("\0", "").strip():
            sentences = sentences.filter(Q(text__icontains=query) | Q(key=query))
        context = self.admin_site.each_context(request) | {
            "campaign": campaign,
            "page": Paginator(sentences, self.list_per_page).get_page(request.GET.get("p")),
            "query": query,
            "params": {CAMPAIGN: campaign.pk},
        }
        return render(request, "errpara/campaign/draft_sentences.html", context)

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        if not (campaign := _campaign_listed(request)):
            return ["key", "text", "result", "status", "campaign_name"]
        if not has_settings(campaign, TranslationSettings):
            return ["key", "text", "status"]
        gain = ["oracle_gain"] * campaign.entries.filter(gain__isnull=False).exists()
        return ["key", "text", "result", "status", *gain]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        # A subquery is run for the page's rows alone, where a join would group every sentence.
        rows = super().get_queryset(request)
        return rows.annotate(
            variant_number=delivered("variant__number"), result=delivered(as_delivered("variant__"))
        )

    @admin.display(description="id", ordering="pk")
    def key(self, entry: Entry) -> str:
        return entry.sentence.key

    @admin.display(description="sentence")
    def text(self, entry: Any) -> str:
        text = entry.sentence.text
        spans = [(span.start, span.end, text[span.start : span.end]) for span in entry.hints]
        pieces = (
            (format_html("<mark>{}</mark>", words) if is_marked else words,)
            for words, is_marked in marked_pieces(text, spans)
        )
        return _written(format_html_join("", "{}", pieces), entry.campaign.source_language)

    @admin.display(description="translation")
    def result(self, entry: Any) -> str | None:
        text = entry.result or entry.translation
        return _written(text, entry.campaign.target_language) if text else None

    @admin.display
    def status(self, entry: Any) -> str:
        if entry.sentence.is_gone:
            return badge("Gone")
        stage = badge(PLAIN_STAGES.get(entry.stage, WORKING), entry.stage)
        if entry.variant_number is None:
            return stage
        outcome = badge("Changed", "changed") if entry.variant_number else badge("Unchanged")
        return outcome if entry.stage == Stage.DONE else format_html("{} {}", outcome, stage)

    @admin.display(description="possible gain", ordering="gain")
    def oracle_gain(self, entry: Entry) -> str | None:
        return None if entry.gain is None else f"{entry.gain:.1f}"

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
            "stage": "Gone" if entry.sentence.is_gone else stage_choices().get(entry.stage),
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
            messages.error(request, for_a_page(error))
        back = request.POST.get("next", "")
        return redirect(
            back if url_has_allowed_host_and_scheme(back, None) and back[0] == "/" else entry
        )
