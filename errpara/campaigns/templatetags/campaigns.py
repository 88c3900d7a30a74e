"""Puts a campaign's heading and tabs on the pages that Django's admin makes."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django import template
from django.contrib.admin.views.main import ChangeList
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import get_text_list

from errpara.campaigns.access import Rights, campaigns_for
from errpara.campaigns.configuration import label_of
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.pages import CampaignPage
from errpara.campaigns.registry import all_settings, study_of
from errpara.campaigns.tabs import OVERVIEW, RESULTS, SECTIONS, SETTINGS, WORKERS, page_url
from errpara.core.addresses import site_url
from errpara.corpus.models import Sentence
from evaluation.text.language_names import language_name
from hits.models import HIT, Assignment, Payment, Worker

register = template.Library()
register.filter(page_url)

SHOWN_UNDER = {
    "publish": "hire",
    "settings": "change",
    "clone": "change",
    "language": "overview",
    "reading": "overview",
}

# The tab and title of each list, the filter that narrows it, and what that is to a campaign.
LISTS = {
    Assignment: ("review", "Review", "worker__project", "project__id"),
    Worker: ("workers", "Workers", "project", "project__id"),
    HIT: ("hits", "HITs", "batch__project", "project__id"),
    Payment: ("money", "Ledger", "assignment__worker__project", "project__id"),
    Entry: ("sentences", "Sentences", "campaign", "pk"),
}


class Link(NamedTuple):
    section: str
    slug: str
    title: str
    url: str


class CampaignList(NamedTuple):
    campaign: Campaign
    tab: str
    title: str
    whole: str  # the query that shows all of the campaign's rows


@register.simple_tag(takes_context=True)
def campaign_list(context: template.RequestContext, rows: ChangeList) -> CampaignList | None:
    """The campaign to which this list is filtered, if there is one that the user may see."""
    if rows.is_popup or rows.model not in LISTS:
        return None
    tab, title, path, field = LISTS[rows.model]
    ids = context.request.GET.getlist(f"{path}__id__exact")
    if len(ids) != 1 or not ids[0].isdecimal():
        return None
    campaign = campaigns_for(context.request.user).filter(**{field: ids[0]}).first()
    if not campaign:
        return None
    # So that "Clear all filters" and "Show all" stay within the campaign.
    rows.clear_all_filters_qs = f"?{path}__id__exact={ids[0]}"
    return CampaignList(
        campaign if rows.model is Entry else campaign.main, tab, title, rows.clear_all_filters_qs
    )


@register.inclusion_tag("errpara/campaign/heading.html", takes_context=True)
def campaign_heading(
    context: template.RequestContext, campaign: Campaign, tab: str
) -> dict[str, Any]:
    return {"campaign": campaign, "tab": tab, "may": Rights(context.request.user, campaign)}


@register.filter
def with_code(text: str) -> str:
    """Mark up words that were written to suit a terminal too.

    Between backticks, a setting's name becomes its label and all else is code. "See NAME at
    ADDRESS" becomes a link.
    """
    if link := re.fullmatch(rf"(See .+) at {re.escape(site_url())}(/admin/[\w/]+)", text):
        return format_html('<a href="{}">{}</a>', link[2], link[1])
    parts = text.split("`")
    return format_html_join("", "{}", ([_code(p) if at % 2 else p] for at, p in enumerate(parts)))


def _code(text: str) -> str:
    return f"“{label_of(text)}”" if text in all_settings() else format_html("<code>{}</code>", text)


@register.inclusion_tag("errpara/campaign/tabs.html")
def campaign_tabs(
    campaign: Campaign, may: Rights, slug: str, entry: Entry | None = None
) -> dict[str, Any]:
    tabs = tabs_of(campaign, may)
    slug = SHOWN_UNDER.get(slug, slug)
    here = next((own for own in tabs.values() if slug in (link.slug for link in own)), [])
    return {
        "tabs": [own[0] for own in tabs.values()],
        "here": here,
        "slug": slug,
        "campaign": campaign,
        "languages": _in_each_language(campaign, slug, entry) if campaign.has_languages else [],
    }


def _in_each_language(
    campaign: Campaign, slug: str, entry: Entry | None
) -> list[tuple[Campaign, str]]:
    """Each language that has this page, with its address. None for a page that they share."""
    languages = campaign.languages()
    if slug == "sentences":
        same = {each.campaign_id: each.get_absolute_url() for each in _same(entry, languages)}
        return [(each, same.get(each.pk) or _sentences_url(each)) for each in languages]
    page = next((each for each in study_of(campaign).pages if each.slug == slug), None)
    if page and issubclass(page, CampaignPage) and not page.is_shared:
        languages = [each for each in languages if each == campaign or page.has_tab(each)]
    elif slug not in ("report", "downloads", "change"):
        return []
    return [(each, page_url(each, slug)) for each in languages]


def _same(entry: Entry | None, languages: list[Campaign]) -> Iterable[Entry]:
    """A sentence's entry in each language that has begun on it."""
    if not entry:
        return []
    corpora = [each.corpus_id for each in languages]
    sentences = Sentence.all_releases.filter(corpus__in=corpora, key=entry.sentence.key)
    return Entry.objects.filter(campaign__in=languages, sentence__in=sentences).only("campaign")


def _sentences_url(campaign: Campaign) -> str:
    return reverse("admin:campaigns_entry_changelist", query={"campaign__id__exact": campaign.pk})


@register.filter
def language_names(campaign: Campaign) -> str:
    names = [language_name(each.target_language) for each in campaign.languages()]
    return str(get_text_list(names, "and"))


@register.filter
def translated_languages(campaign: Campaign) -> list[Campaign]:
    return [each for each in campaign.languages() if each.has_translated()]


@register.filter
def lang_query(campaign: Campaign) -> str:
    """What asks the API for this one of a campaign's languages."""
    return f"?lang={campaign.target_language}" * campaign.has_languages


def tabs_of(campaign: Campaign, may: Rights) -> dict[str, list[Link]]:
    links = list(_links(campaign, may))
    sections = {name: [each for each in links if each.section == name] for name in SECTIONS}
    return {name: own for name, own in sections.items() if own}


def _links(campaign: Campaign, may: Rights) -> Iterator[Link]:
    project, is_live = campaign.project_id, not campaign.is_archive
    languages = dict.fromkeys([campaign, *campaign.languages()])

    def page(section: str, slug: str, title: str, of: Campaign = campaign.main) -> Link:
        return Link(section, slug, title, page_url(of, slug))

    def rows(section: str, slug: str, title: str, model: str, **query: object) -> Link:
        return Link(section, slug, title, reverse(f"admin:{model}_changelist", query=query))

    yield page(OVERVIEW, "overview", "Overview")
    yield page(RESULTS, "report", "Report", campaign)
    yield page(SETTINGS, "change", "All settings", campaign)
    if study_of(campaign).guide.has_crowd():
        if may.change and is_live:
            yield page(WORKERS, "links", "Worker links")
            yield page(WORKERS, "hire", "Hire")
        if may.review and is_live:
            waiting = {"worker__project__id__exact": project, "queue": "waiting"}
            yield rows(WORKERS, "review", "Review", "hits_assignment", **waiting)
        if may.change and is_live:
            yield page(WORKERS, "money", "Money")
        if may.manage_workers:
            yield rows(WORKERS, "workers", "All workers", "hits_worker", project__id__exact=project)
        if may.preview:
            yield rows(WORKERS, "hits", "HITs", "hits_hit", batch__project__id__exact=project)
    for own in study_of(campaign).pages:
        if language := next(filter(own.has_tab, languages), None):
            yield page(own.section, own.slug, own.title, language)
    yield Link(RESULTS, "sentences", "Sentences", _sentences_url(campaign))
    yield page(RESULTS, "downloads", "Downloads", campaign)
    if may.share:
        yield page(SETTINGS, "people", "People")


@register.filter
def pairs(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """A mapping's sorted items. In a template, `.items` would find a user's key of that name."""
    return sorted(mapping.items())
