"""Where a page stands among a campaign's tabs, and its address."""

from typing import ClassVar

from django.urls import reverse
from django.views import View

from errpara.campaigns.models import Campaign

OVERVIEW, WORKERS, RESULTS, SETTINGS = SECTIONS = "Overview", "Workers", "Results", "Settings"


class Tab(View):
    """What the menus and addresses need of a campaign's page. Pages subclass `CampaignPage`."""

    slug: ClassVar[str]
    title: ClassVar[str] = ""
    section: ClassVar[str] = RESULTS  # the tab under which a study's own page stands

    @classmethod
    def has_tab(cls, campaign: Campaign) -> bool:
        """Whether the menu offers this page. Only a study's own pages are asked."""
        return True


def page_url(campaign: Campaign, slug: str) -> str:
    return reverse(f"admin:campaigns_campaign_{slug}", args=[campaign.pk])
