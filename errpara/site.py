from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse

DASHBOARD_CAMPAIGNS = 10


class ResearchSite(admin.AdminSite):
    site_header = site_title = "errpara"
    index_title = "Campaigns"
    index_template = "errpara/dashboard.html"
    site_url = None
    enable_nav_sidebar = False

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        return sorted(apps, key=lambda app: app["app_label"].startswith("auth"))

    def index(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> TemplateResponse:
        # The site is made while the apps load, before models can be imported.
        from errpara.campaigns.models import Campaign
        from errpara.campaigns.progress import measure_progress

        campaigns = Campaign.objects.select_related("corpus", "project")[:DASHBOARD_CAMPAIGNS]
        visible = campaigns if request.user.has_perm("campaigns.view_campaign") else []
        standings = [(campaign, measure_progress(campaign)) for campaign in visible]
        return super().index(request, {"standings": standings, **(extra_context or {})})
