"""The admin site: its first page, its own addresses, and the guard on every form."""

from functools import partial, wraps
from typing import Any, cast

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path

from errpara.campaigns import registry
from errpara.campaigns.access import Rights, campaigns_for
from errpara.campaigns.configuration import for_a_page
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.repeats import submit_once
from evaluation.errors import UserError

DASHBOARD_CAMPAIGNS = 10
WORK_LISTS = {"Campaign": "Campaigns", "Corpus": "Corpora"}
ACCOUNT_LISTS = {
    "User": "Users",
    "Group": "Groups",
    "TokenProxy": "Users’ API tokens",
    "AccessAttempt": "Failed logins",
}


class ResearchSite(admin.AdminSite):
    site_header = site_title = "errpara"
    index_title = "Home"
    index_template = "errpara/dashboard.html"
    site_url = None
    enable_nav_sidebar = False

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        """Wrap a view, so that its form is safe to send twice and a refusal shows as a message."""

        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if request.method != "POST":
                return cast("HttpResponseBase", view(request, *args, **kwargs))
            try:
                return submit_once(request, partial(view, request, *args, **kwargs))
            except UserError as error:
                messages.error(request, for_a_page(error))
                return redirect(request.get_full_path())

        return super().admin_view(guarded, cacheable)

    def index(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> TemplateResponse:
        campaigns = campaigns_for(request.user).select_related("corpus", "project")
        mains = campaigns.filter(edition_of=None)
        page = Paginator(mains, DASHBOARD_CAMPAIGNS).get_page(request.GET.get("page"))
        standings = [(each, measure_progress(each), Rights(request.user, each)) for each in page]
        jobs = {slug: job for slug, job in registry.jobs().items() if job.has_crowd}
        context = {"standings": standings, "page": page, "jobs": jobs, **(extra_context or {})}
        return super().index(request, context)

    def app_index(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return redirect("admin:index")

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        """Add the label and address of each list that is not reached through a campaign's tabs."""
        context = super().each_context(request)
        models = (model for app in context["available_apps"] for model in app["models"])
        urls = {model["object_name"]: model["admin_url"] for model in models}
        for key, lists in (("work_lists", WORK_LISTS), ("account_lists", ACCOUNT_LISTS)):
            context[key] = [(label, urls[name]) for name, label in lists.items() if urls.get(name)]
        titles = {url: label for label, url in context["account_lists"]}
        return context | {"account_title": titles.get(request.path)}

    def get_urls(self) -> list[URLPattern | URLResolver]:
        # Imported late, since `accounts` registers with this site, which must exist by then.
        from errpara.admin.accounts import AcceptInvitation, own_token
        from errpara.admin.new_campaign import ImportDataset, ImportRatings, NewCampaign

        new_campaign = self.admin_view(NewCampaign.as_view())
        return [
            path("token/", self.admin_view(own_token), name="token"),
            path("dataset/", self.admin_view(ImportDataset.as_view()), name="import_dataset"),
            path("ratings/", self.admin_view(ImportRatings.as_view()), name="import_ratings"),
            path("new/<slug:job>/", new_campaign, name="new_campaign"),
            path("improve/", new_campaign, {"job": "machine"}, name="improve"),
            path(
                "invited/<int:issuer>/<uidb64>/<token>/", AcceptInvitation.as_view(), name="invited"
            ),
            *super().get_urls(),
        ]
