"""A sentence's alignment, its spans with their paraphrases, and its rewrites."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Prefetch, Q
from django.http import QueryDict

from errpara.campaigns.models import Entry
from errpara.studies.error_driven.open_work import open_requests
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.span_edits import why_no_spans
from errpara.studies.error_driven.span_form import SpanForm
from errpara.studies.models import Paraphrase
from errpara.studies.models.paraphrases import with_authors
from errpara.studies.variants.sentence_page import VariantsPage, marked_pieces
from evaluation.edit_distance import alignment
from evaluation.text.changes import mark_changes
from evaluation.text.ranges import Range
from hits.kinds.paraphrase import REASONS
from hits.models import Answer


def edit_spans(entry: Entry, data: QueryDict) -> str:
    return SpanForm(entry, data).apply()


class SpansPage(VariantsPage):
    template = "error_driven/sentence.html"
    actions = {**VariantsPage.actions, "spans": edit_spans}

    def context(self) -> dict[str, Any]:
        entry, text = self.entry, self.entry.sentence.text
        paraphrases = Paraphrase.objects.filter(part_of=None)
        paraphrases = paraphrases.prefetch_related(with_authors())
        best_first = Prefetch("paraphrases", paraphrases.order_by("-yes_votes", "pk"))
        spans = list(entry.spans.filter(score__gt=0).prefetch_related(best_first))
        is_here = Q(item__span__entry=entry) | Q(item__edit_request__entry=entry)
        unable = Answer.objects.counted().filter(is_here, value__unable=True).order_by("pk")
        reasons: defaultdict[int | None, Counter[str]] = defaultdict(Counter)  # by span, if any
        for span_id, why in unable.values_list("item__span", "value__why"):
            reasons[span_id][REASONS.get(why, "No reason given")] += 1
        wholes = paraphrases.filter(entry=entry, span=None).order_by("pk")
        ends = [0, *(span.end for span in spans)]
        return super().context() | {
            "marked": marked_pieces(text, [(s.start, s.end, s.own_words) for s in spans]),
            "columns": [
                (each, _cut(text, each.reference), _cut(entry.back_translation, each.hypothesis))
                for each in alignment.from_json(entry.alignment)
            ],
            "spans": [
                (text[end : span.start], span, reasons[span.pk].most_common())
                for end, span in zip(ends, spans, strict=False)
            ],
            "tail": text[ends[-1] :],
            "has_span_work": not Settings.of(entry.campaign).edit_percent
            or any(span.paraphrases.all() for span in spans),
            "rewrites": [(each, mark_changes(text, each.text)) for each in wholes],
            "left_as_it_is": reasons[None].most_common(),
            "is_being_edited": open_requests(entry.campaign).filter(entry=entry).exists(),
            "span_form": self.may.change and not why_no_spans(entry) and SpanForm(entry),
        }

    def items(self) -> list[int | None]:
        return [
            *self.entry.spans.values_list("item", flat=True),
            *self.entry.edit_requests.values_list("item", flat=True),
            *self.entry.paraphrases.values_list("items", flat=True),
            *super().items(),
        ]


def _cut(text: str, part: Range | None) -> str:
    return text[part.start : part.end] if part else ""
