"""The pages that show what is delivered and why, and that take your own translations."""

from typing import Any

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from errpara.campaigns.models import Campaign
from errpara.campaigns.pages import CampaignPage, FollowUpPage
from errpara.studies.models import Selection
from errpara.studies.variants.delivered_files import FILE, shape_of
from errpara.studies.variants.delivery import (
    count_selections,
    delivery_notices,
    final_selections,
    only_suggested,
    suggestion_notice,
)
from errpara.studies.variants.gain_rating import rate_gain
from errpara.studies.variants.improved_source import (
    choose_rewrites,
    source_notices,
    unwritten_rewrites,
)
from evaluation.text.changes import mark_changes

PAGE_SIZE = 50


class Improvements(CampaignPage):
    slug, title = "improvements", "Improvements"
    template = "studies/improvements.html"

    def get(self, request: HttpRequest) -> HttpResponse:
        selections = final_selections(self.campaign).order_by("entry")
        counts = count_selections(self.campaign)
        shown, count = selections, counts.chosen
        if "changed" in request.GET:
            shown, count = selections.filter(variant__number__gt=0), counts.changed
        # Places are paged, so that the rows are not counted a second time.
        page = Paginator(range(count), PAGE_SIZE).get_page(request.GET.get("page"))
        ids = shown.values_list("pk", flat=True)[(page.number - 1) * PAGE_SIZE :][:PAGE_SIZE]
        suggested = only_suggested(self.campaign)
        return self.show(
            suggested=suggested,
            rows=[_row(each) for each in selections.filter(pk__in=list(ids))],
            paging=page,
            counts=counts,
            notices=delivery_notices(self.campaign) + suggestion_notice(len(suggested)),
            failed=self.campaign.failed_entries().count(),
        )


class ImprovedSource(CampaignPage):
    slug, title = "source", "Improved source"
    template = "studies/source.html"
    is_shared = True

    def get(self, request: HttpRequest) -> HttpResponse:
        campaign = self.campaign.main
        rewrites = choose_rewrites(campaign)
        shape = shape_of(campaign, "", may_see_file=self.may.see_file)
        unwritten = unwritten_rewrites(campaign, rewrites) if shape == FILE else set()
        sentences = campaign.corpus.sentences.filter(key__in=list(rewrites))
        page = Paginator(sentences, PAGE_SIZE).get_page(request.GET.get("page"))
        return self.show(
            rows=[
                (each, rewrites[each.key], mark_changes(each.text, rewrites[each.key].text))
                for each in page
            ],
            paging=page,
            total=campaign.corpus.sentences.count(),
            unwritten=unwritten,
            notices=source_notices(campaign, unwritten, shape) if rewrites else [],
        )


def _row(selection: Any) -> dict[str, Any]:
    variant = selection.variant
    return {
        "selection": selection,
        "source": mark_changes(selection.entry.sentence.text, variant.text),
        "translation": mark_changes(selection.original_translation, selection.translation),
        "reasons": _reasons(selection),
    }


def _reasons(selection: Selection) -> list[tuple[str, list[str]]]:
    """Give each reason once, with the new words that it is for. The selection's own comes first."""
    words: dict[str, dict[str, None]] = {selection.why: {}}
    for change in selection.changes:
        if (why := str(change["why"])) != selection.why:
            words.setdefault(why, {})[str(change["to"]).strip()] = None
    return [(why, list(filter(None, own))) for why, own in words.items()]


class RateGain(FollowUpPage):
    slug = "rate-gain"

    def follow_up(self, owner: User) -> Campaign:
        return rate_gain(campaign=self.campaign, owner=owner)
