"""The page of one sentence: its alignment, spans, paraphrases and ranked variants."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Prefetch, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html

from errpara.campaigns.models import Entry, Paraphrase, Variant
from errpara.campaigns.whispers.crediting import finished_chains
from evaluation import alignment
from evaluation.changes import mark_changes
from evaluation.ranges import Range
from hits.admin import ReadOnly
from hits.models import Answer


class Piece(NamedTuple):
    text: str
    is_marked: bool


@admin.register(Entry)
class EntryAdmin(ReadOnly, admin.ModelAdmin[Entry]):
    list_display = ["key", "text", "span_count", "oracle_gain", "stage", "campaign"]
    list_display_links = ["key", "text"]
    list_filter = ["campaign", "stage", "is_capped"]
    list_select_related = ["sentence", "campaign"]
    search_fields = ["sentence__text", "translation", "=sentence__key"]
    ordering = ["pk"]

    def has_view_permission(self, request: HttpRequest, obj: Entry | None = None) -> bool:
        return request.user.has_perm("campaigns.view_campaign")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        return super().get_queryset(request).annotate(span_count=Count("spans"))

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

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not (entry := self.get_object(request, object_id)):
            raise Http404
        context = self.admin_site.each_context(request) | _describe(entry)
        return render(request, "errpara/campaign/sentence.html", context)


def _describe(entry: Entry) -> dict[str, Any]:
    text = entry.sentence.text
    best_first = Paraphrase.objects.prefetch_related("answers__assignment__worker").order_by(
        "-yes_votes", "pk"
    )
    spans = list(entry.spans.prefetch_related(Prefetch("paraphrases", best_first)))
    unable = Answer.objects.counted().filter(item__span__entry=entry, value__unable=True)
    unable_by_item = dict(unable.values_list("item").annotate(Count("pk")))
    ends = [0, *(span.end for span in spans)]
    siblings = entry.campaign.entries.order_by("pk")
    return {
        "title": entry.campaign.name,
        "campaign": entry.campaign,
        "entry": entry,
        "marked": _pieces(text, [(span.start, span.end, span.own_words) for span in spans]),
        "columns": [
            (column, _cut(text, column.reference), _cut(entry.back_translation, column.hypothesis))
            for column in alignment.from_json(entry.alignment)
        ],
        "spans": [
            (text[end : span.start], span, unable_by_item.get(span.item_id, 0))
            for end, span in zip(ends, spans, strict=False)
        ],
        "failed_outputs": entry.outputs.exclude(failure="").select_related("step"),
        "tail": text[ends[-1] :],
        "variants": list(_ranked(text, list(entry.variants.order_by("number")))),
        "rewrites": list(_rewrites(entry)),
        "is_simulated": entry.campaign.has_simulated_workers(),
        "previous": siblings.filter(pk__lt=entry.pk).last(),
        "next": siblings.filter(pk__gt=entry.pk).first(),
    }


def _rewrites(entry: Entry) -> Iterator[dict[str, Any]]:
    """Each method's text, with what it added and dropped, and the texts on the way to it."""
    paraphrases = {each.text: each for each in entry.paraphrases.filter(span=None)}
    for method, output in finished_chains(entry, list(entry.campaign.method_rows.all())):
        paraphrase = paraphrases.get(output.text)
        yield {
            "method": method,
            "pieces": mark_changes(entry.sentence.text, output.text),
            "on_the_way": output.lineage()[:-1],
            "measures": paraphrase and paraphrase.measures,
        }


def _cut(text: str, part: Range | None) -> str:
    return text[part.start : part.end] if part else ""


def _pieces(text: str, replacements: Iterable[Sequence[Any]]) -> list[Piece]:
    pieces, position = [], 0
    for start, end, new in replacements:
        pieces += [Piece(text[position:start], False), Piece(new, True)]
        position = end
    return [*pieces, Piece(text[position:], False)]


def _ranked(text: str, variants: list[Variant]) -> Iterator[tuple[Variant, list[Piece], Any]]:
    """Lowest TER first, each with its change from the original."""
    baseline = variants[0].ter if variants else None
    for variant in sorted(variants, key=lambda each: (each.ter is None, each.ter or 0)):
        change = None if baseline is None or variant.ter is None else variant.ter - baseline
        yield variant, _pieces(text, variant.replacements), change
