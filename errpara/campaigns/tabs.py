"""A campaign's few tabs, and the pages under each."""

from collections.abc import Iterator
from typing import NamedTuple

from django.urls import reverse

from errpara.campaigns.access import Rights
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of

OVERVIEW, WORKERS, RESULTS, SETTINGS = SECTIONS = "Overview", "Workers", "Results", "Settings"


class Link(NamedTuple):
    section: str
    slug: str
    title: str
    url: str


def page_url(campaign: Campaign, slug: str) -> str:
    return reverse(f"admin:campaigns_campaign_{slug}", args=[campaign.pk])


def tabs_of(campaign: Campaign, may: Rights) -> dict[str, list[Link]]:
    links = list(_links(campaign, may))
    sections = {name: [each for each in links if each.section == name] for name in SECTIONS}
    return {name: own for name, own in sections.items() if own}


def _links(campaign: Campaign, may: Rights) -> Iterator[Link]:
    project, is_live = campaign.project_id, not campaign.is_archive

    def page(section: str, slug: str, title: str) -> Link:
        return Link(section, slug, title, page_url(campaign, slug))

    def rows(section: str, slug: str, title: str, model: str, **query: object) -> Link:
        return Link(section, slug, title, reverse(f"admin:{model}_changelist", query=query))

    yield page(OVERVIEW, "overview", "Overview")
    yield page(RESULTS, "report", "Report")
    yield page(SETTINGS, "change", "All settings")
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
        if own.has_tab(campaign):
            yield page(own.section, own.slug, own.title)
    yield rows(
        RESULTS, "sentences", "Sentences", "campaigns_entry", campaign__id__exact=campaign.pk
    )
    yield page(RESULTS, "downloads", "Downloads")
    if may.share:
        yield page(SETTINGS, "people", "People")
