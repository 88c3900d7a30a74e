"""The pages of a comparison: its sentences with their ratings and marks, and fixing a system."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

from django import forms
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse

from errpara.campaigns.models import Campaign
from errpara.campaigns.pages import CampaignPage, FollowUpPage
from errpara.campaigns.study import SentencePage
from errpara.studies.models import Rating, Showing
from errpara.studies.rating.raters import Rater, kept_raters
from errpara.studies.systems.fixes import fix_errors
from errpara.studies.systems.outputs import system_names
from errpara.studies.systems.results import Credit, credits_of
from errpara.studies.systems.settings import Settings
from evaluation.error_marks import Mark, stretches
from hits.models import Worker

SEGMENTS_ON_A_PAGE = 15


class Marked(NamedTuple):
    credit: Credit
    rater: Worker
    pieces: list[tuple[str, str]]
    errors: list[tuple[str, str, str]]  # the severity, the category and the words


def _marked(credits: Iterable[Credit], raters: Iterable[Rater], source: str) -> list[Marked]:
    """Prepare these ratings for a page, the best first."""
    rows, workers = [], {each.worker.pk: each.worker for each in raters}
    for credit in sorted(credits, key=lambda each: (-each.value, each.system)):
        rating, marks = credit.rating, credit.rating.errors
        errors = [
            (m.severity, m.kind, (rating.text_under(m) or source)[m.start or 0 : m.end or 0])
            for m in marks
        ]
        pieces = stretches(rating.text, (m for m in marks if not m.is_in_source))
        rows.append(Marked(credit, workers[rating.worker_id], pieces, errors))
    return rows


class SegmentFilter(forms.Form):
    system = forms.ChoiceField(required=False)
    severity = forms.ChoiceField(required=False)
    category = forms.ChoiceField(required=False)

    def __init__(self, data: Any, systems: Iterable[str], raters: Iterable[Rater]) -> None:
        super().__init__(data)
        marked = [each for rater in raters for each in rater.test.marked]
        for name, found in {
            "system": set(systems),
            "severity": {severity for severity, _ in marked},
            "category": {category for _, category in marked},
        }.items():
            options = [("", "Any"), *((each, each) for each in sorted(found))]
            cast("forms.ChoiceField", self.fields[name]).choices = options

    def admits(self, systems: Sequence[str], marks: Iterable[Mark]) -> bool:
        system, severity, category = (self.cleaned_data.get(name, "") for name in self.fields)
        found = (severity in ("", each.severity) and category in ("", each.kind) for each in marks)
        return system in ("", *systems) and (not (severity or category) or any(found))

    def search(self, ratings: QuerySet[Rating]) -> list[int]:
        """Find the ids of the sentences that have a rating which is admitted. It reads no text."""
        rows = ratings.values_list("entry", "systems", "marks").iterator()
        found = {pk for pk, own, marks in rows if self.admits(own, (Mark(*m) for m in marks or ()))}
        return sorted(found)


class Segments(CampaignPage):
    slug, title = "segments", "Ratings and errors"
    template = "systems/segments.html"

    def get(self, request: HttpRequest) -> HttpResponse:
        campaign, weights = self.campaign, Settings.of(self.campaign).weights
        raters = [each for each in kept_raters(campaign, weights) if each.counts]
        counted = Rating.objects.filter(
            role=Rating.Role.RATING, worker__in=[each.worker for each in raters]
        )
        (form := SegmentFilter(request.GET, system_names(campaign), raters)).is_valid()
        rated = campaign.entries.filter(Exists(counted.filter(entry=OuterRef("pk"))))
        every = rated.order_by("pk").values_list("pk", flat=True)
        ids = form.search(counted) if any(form.cleaned_data.values()) else every
        listed = Paginator(ids, SEGMENTS_ON_A_PAGE).get_page(request.GET.get("page"))
        by_entry = defaultdict(list)
        shown = counted.filter(entry__in=list(listed)).order_by("ended", "pk")
        for credit in credits_of(shown, raters, weights):
            if form.admits([credit.system], credit.rating.errors):
                by_entry[credit.rating.entry_id or 0].append(credit)
        entries = campaign.entries.filter(pk__in=by_entry).select_related("sentence")
        segments = [
            (e, _marked(by_entry[e.pk], raters, e.sentence.text)) for e in entries.order_by("pk")
        ]
        return self.show(form=form, listed=listed, segments=segments)


class OutputsPage(SentencePage):
    template = "systems/sentence.html"

    def context(self) -> dict[str, Any]:
        entry, weights = self.entry, Settings.of(self.entry.campaign).weights
        ratings = list(entry.ratings.order_by("ended", "pk"))
        raters = kept_raters(entry.campaign, weights, {each.worker_id for each in ratings})
        credits = credits_of(ratings, raters, weights)
        unrated = entry.rated_texts.exclude(key__in=[each.system for each in credits])
        return {
            "marked": _marked(credits, raters, entry.sentence.text),
            "unrated": unrated.order_by("key"),
        }

    def items(self) -> list[int | None]:
        showings = Showing.objects.filter(rated_text__entry=self.entry)
        return list(showings.values_list("item", flat=True))


class FixErrors(FollowUpPage):
    slug = "fix"

    def follow_up(self, owner: User) -> Campaign:
        system, engine = (self.request.POST.get(name, "") for name in ("system", "engine"))
        return fix_errors(campaign=self.campaign, system=system, engine=engine, owner=owner)
