"""The pages of a comparison: its segments with their marks, its raters, and fixing a system."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from errpara.campaigns.models import Campaign
from errpara.campaigns.pages import CampaignPage, FollowUpPage
from errpara.campaigns.study import SentencePage
from errpara.campaigns.tabs import WORKERS
from errpara.studies.rating.pages import take_choice
from errpara.studies.systems.figures import category_of
from errpara.studies.systems.fixes import fix_errors
from errpara.studies.systems.imports import import_assessments
from errpara.studies.systems.results import Credit, Results
from evaluation.error_marks import stretches

SEGMENTS_ON_A_PAGE = 15


class Marked(NamedTuple):
    credit: Credit
    pieces: list[tuple[str, str]]
    errors: list[tuple[str, str, str]]  # the severity, the category and the words


def _marked(credits: Iterable[Credit], source: str) -> list[Marked]:
    """The best first."""
    rows = []
    for credit in sorted(credits, key=lambda each: (-each.value, each.system)):
        text, marks = credit.assessment.text, credit.assessment.errors
        errors = [
            (
                m.severity,
                category_of(m),
                (credit.assessment.text_under(m) or source)[m.start or 0 : m.end or 0],
            )
            for m in marks
        ]
        rows.append(
            Marked(credit, stretches(text, (m for m in marks if not m.is_in_source)), errors)
        )
    return rows


class SegmentFilter(forms.Form):
    system = forms.ChoiceField(required=False)
    severity = forms.ChoiceField(required=False)
    category = forms.ChoiceField(required=False)

    def __init__(self, data: Any, credits: list[Credit]) -> None:
        super().__init__(data)
        marks = [mark for each in credits for mark in each.assessment.errors]
        for name, found in {
            "system": {each.system for each in credits},
            "severity": {mark.severity for mark in marks},
            "category": set(map(category_of, marks)),
        }.items():
            options = [("", "Any"), *((each, each) for each in sorted(found))]
            cast("forms.ChoiceField", self.fields[name]).choices = options

    def admits(self, credit: Credit) -> bool:
        system, severity, category = (self.cleaned_data.get(name, "") for name in self.fields)
        is_found = any(
            severity in ("", mark.severity) and category in ("", category_of(mark))
            for mark in credit.assessment.errors
        )
        return system in ("", credit.system) and (is_found or not (severity or category))


class Segments(CampaignPage):
    slug, title = "segments", "Ratings and errors"
    template = "systems/segments.html"

    def get(self, request: HttpRequest) -> HttpResponse:
        credits = Results(self.campaign).credits
        (form := SegmentFilter(request.GET, credits)).is_valid()
        by_entry = defaultdict(list)
        for credit in filter(form.admits, credits):
            by_entry[credit.assessment.entry_id or 0].append(credit)
        listed = Paginator(sorted(by_entry), SEGMENTS_ON_A_PAGE).get_page(request.GET.get("page"))
        entries = self.campaign.entries.filter(pk__in=listed).select_related("sentence")
        segments = [(e, _marked(by_entry[e.pk], e.sentence.text)) for e in entries.order_by("pk")]
        return self.show(form=form, listed=listed, segments=segments)


class OutputsPage(SentencePage):
    template = "systems/sentence.html"

    def context(self) -> dict[str, Any]:
        entry = self.entry
        own = [c for c in Results(entry.campaign).credits if c.assessment.entry_id == entry.pk]
        unrated = entry.system_outputs.exclude(system__in=[each.system for each in own])
        return {"marked": _marked(own, entry.sentence.text), "unrated": unrated.order_by("system")}

    def items(self) -> list[int | None]:
        return list(self.entry.shown_outputs.values_list("item", flat=True))


class RatingsForm(forms.Form):
    file = forms.FileField(
        help_text="Appraise’s CSV or MQM’s TSV, with this campaign’s systems and sentence ids."
    )


class RatersPage(CampaignPage):
    slug, title, section = "assessors", "Raters", WORKERS
    template = "systems/raters.html"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show(raters=Results(self.campaign).raters, form=RatingsForm())

    def post(self, request: HttpRequest) -> HttpResponse:
        if "choose" in request.POST:
            take_choice(self.campaign, request.POST["choose"])
        elif (form := RatingsForm(request.POST, request.FILES)).is_valid():
            with self.reading(form.cleaned_data["file"]) as file:
                count = import_assessments(campaign=self.campaign, file=file)
            messages.success(request, f"New ratings: {count:,}.")
        else:
            messages.error(request, "Choose a file of ratings that is not empty.")
        return redirect(request.path)


class FixErrors(FollowUpPage):
    slug = "fix"

    def follow_up(self, owner: User) -> Campaign:
        system, engine = (self.request.POST.get(name, "") for name in ("system", "engine"))
        return fix_errors(campaign=self.campaign, system=system, engine=engine, owner=owner)
