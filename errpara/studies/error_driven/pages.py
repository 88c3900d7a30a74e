"""The study's pages: a sentence with its spans and rewrites, and supplying translations."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.db.models import Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.pages import CampaignPage
from errpara.studies.error_driven.open_work import open_requests
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.span_edits import (
    add_span,
    drop_span,
    move_span,
    showing,
    why_no_spans,
)
from errpara.studies.error_driven.supplied_translations import (
    keep_supplied,
    pending_texts,
    supply_translations,
    takes_files,
)
from errpara.studies.models import ErrorSpan, Paraphrase
from errpara.studies.models.paraphrases import with_authors
from errpara.studies.variants.sentence_page import VariantsPage, marked_pieces
from evaluation.edit_distance import alignment
from evaluation.errors import UserError
from evaluation.text.changes import mark_changes
from evaluation.text.ranges import Range
from evaluation.text.tokens import tokenize, touched
from hits.kinds.paraphrase import REASONS
from hits.models import Answer
from hits.offers import unpublished


class SupplyForm(forms.Form):
    texts = forms.FileField(label="The pending texts", help_text="As you downloaded them.")
    translations = forms.FileField(label="Their translations", help_text="Line by line.")


class Supply(CampaignPage):
    slug, title = "supply", "Supply translations"
    template = "error_driven/supply.html"

    @classmethod
    def has_tab(cls, campaign: Campaign) -> bool:
        return takes_files(campaign)

    def get(self, request: HttpRequest) -> HttpResponse:
        pending = pending_texts(self.campaign)
        if "download" not in request.GET:
            return self.show(form=SupplyForm(), pending=len(pending))
        return self.download("pending.txt", "text/plain", (f"{text}\n" for text in pending))

    def post(self, request: HttpRequest) -> HttpResponse:
        if "keep" in request.POST:
            keep_supplied(campaign=self.campaign)
            return redirect(self.campaign)
        form = SupplyForm(request.POST, request.FILES)
        if not form.is_valid():
            return self.show(form=form, pending=len(pending_texts(self.campaign)))
        files = {name: self.read(upload) for name, upload in form.cleaned_data.items()}
        count = supply_translations(campaign=self.campaign, **files)
        messages.success(request, f"Translations taken: {count}.")
        return redirect(self.campaign)


class SpansPage(VariantsPage):
    template = "error_driven/sentence.html"
    actions = {**VariantsPage.actions, "spans": lambda entry, data: SpanForm(entry, data).apply()}

    def context(self) -> dict[str, Any]:
        entry, text = self.entry, self.entry.sentence.text
        paraphrases = Paraphrase.objects.filter(part_of=None)
        paraphrases = paraphrases.prefetch_related(with_authors())
        best_first = Prefetch("paraphrases", paraphrases.order_by("-yes_votes", "pk"))
        worked_on, own = self._worked_on(), entry.first if entry.source else entry
        spans = list(worked_on.spans.filter(score__gt=0).prefetch_related(best_first))
        marked = spans if own == worked_on else own.spans.filter(score__gt=0)
        is_here = Q(item__span__entry=worked_on) | Q(item__edit_request__entry=worked_on)
        unable = Answer.objects.counted().filter(is_here, value__unable=True).order_by("pk")
        reasons: defaultdict[int | None, Counter[str]] = defaultdict(Counter)  # by span, if any
        for span_id, why in unable.values_list("item__span", "value__why"):
            reasons[span_id][REASONS.get(why, "No reason given")] += 1
        wholes = paraphrases.filter(entry=worked_on, span=None).order_by("pk")
        ends = [0, *(span.end for span in spans)]
        return super().context() | {
            "marked": marked_pieces(text, [(s.start, s.end, s.own_words) for s in marked]),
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
            "is_being_edited": open_requests(entry.campaign.main).filter(entry=worked_on).exists(),
            "span_form": self.may.change and not why_no_spans(entry) and SpanForm(entry),
        }

    def items(self) -> list[int | None]:
        entry = self._worked_on()
        return [
            *entry.spans.values_list("item", flat=True),
            *entry.edit_requests.values_list("item", flat=True),
            *entry.paraphrases.values_list("items", flat=True),
            *super().items(),
        ]

    def _worked_on(self) -> Entry:
        """The entry whose work by people is shown. A mere repeat has a link in place of that."""
        return self.entry.source or self.entry


def _cut(text: str, part: Range | None) -> str:
    return text[part.start : part.end] if part else ""


class SpanForm(forms.Form):
    """Turns the words that a researcher selects or types into a change to a sentence's spans."""

    words = forms.CharField(
        required=False, widget=forms.TextInput({"class": "long", "dir": "auto"})
    )
    occurrence = forms.IntegerField(
        required=False,
        min_value=1,
        help_text="If the words occur twice: 1 for the first, and so on.",
    )
    # Where the selection began, in code points. It is blank if the words were typed.
    start = forms.IntegerField(required=False, min_value=0, widget=forms.HiddenInput)
    span = forms.ModelChoiceField(ErrorSpan.objects.none(), required=False)
    drop = forms.ModelChoiceField(ErrorSpan.objects.none(), required=False)

    def __init__(self, entry: Entry, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(data)
        self.entry = entry
        for name in ("span", "drop"):
            field = cast("forms.ModelChoiceField[ErrorSpan]", self.fields[name])
            field.queryset = entry.spans.all()
            field.error_messages["invalid_choice"] = "This sentence has no such span."

    def spans(self) -> list[tuple[ErrorSpan, bool]]:
        """List each span, and whether it is published."""
        shown_in = {span: showing(span) for span in self.entry.spans.all()}
        return [(span, hits.count() > unpublished(hits).count()) for span, hits in shown_in.items()]

    def apply(self) -> str:
        """Make the change, and say what it was."""
        if not self.is_valid():
            raise UserError(
                " ".join(str(each) for errors in self.errors.values() for each in errors)
            )
        if span := self.cleaned_data["drop"]:
            drop_span(span=span)
            return f"Dropped the span “{span}”."
        start, end = self._locate()
        if span := self.cleaned_data["span"]:
            return f"The span is now “{move_span(span=span, start=start, end=end)}”."
        return f"Added the span “{add_span(entry=self.entry, start=start, end=end)}”."

    def _locate(self) -> tuple[int, int]:
        text = self.entry.sentence.text
        words, occurrence, start = map(self.cleaned_data.get, ("words", "occurrence", "start"))
        if not words:
            raise UserError("No words were given. Select some.")
        pattern = r"\s+".join(map(re.escape, words.split()))
        if start is not None and (selected := re.match(pattern, text[start:])):
            return _whole(text, start, start + selected.end())
        found = [
            each for each in re.finditer(pattern, text) if _whole(text, *each.span()) == each.span()
        ]
        if not found:
            raise UserError(f"“{words}” is not in the sentence. Copy whole words exactly.")
        if len(found) > 1 and not (occurrence and occurrence <= len(found)):
            raise UserError(
                f"“{words}” occurs {len(found)} times. Give the occurrence, from 1 to {len(found)}."
            )
        return found[occurrence - 1 if occurrence and len(found) > 1 else 0].span()


def _whole(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a range to the whole of any word that it cuts."""
    tokens = tokenize(text)
    inside = tokens[touched(tokens, Range(start, end))]
    return (inside[0].start, inside[-1].end) if inside else (start, end)
