"""The base classes of a campaign's pages in the admin, which studies extend with their own."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header

from errpara.campaigns.access import Rights
from errpara.campaigns.configuration import for_a_page
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import studies, study_of
from errpara.campaigns.tabs import Tab
from errpara.corpus.uploads import uploaded
from errpara.formats.text import InputFile, TextFile
from evaluation.errors import UserError


class CampaignPage(Tab):
    """A page of one campaign. Looking needs leave to view it, and acting leave to change it."""

    template: ClassVar[str] = ""  # by default, errpara/campaign/SLUG.html
    permission_to_look: ClassVar[str] = "campaigns.view_campaign"
    back_to: ClassVar[str] = ""  # where an error is shown, if not on this page
    is_shared: ClassVar[bool] = False  # by all the campaign's languages, as people and money are
    campaign: Campaign
    may: Rights

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        campaigns = admin.site.get_model_admin(Campaign)
        language = cast("Campaign", campaigns.get_object(request, kwargs["pk"]))
        self.campaign = language.main if self.is_shared else language
        self.may = Rights(request.user, self.campaign)
        if self.is_for_some_studies() and type(self) not in study_of(self.campaign).pages:
            raise Http404
        if not self.is_allowed():
            raise PermissionDenied
        try:
            return super().dispatch(request)
        except UserError as error:
            messages.error(request, for_a_page(error))
            return redirect(f"admin:campaigns_campaign_{self.back_to or self.slug}", kwargs["pk"])

    @classmethod
    def is_for_some_studies(cls) -> bool:
        return any(cls in study.pages for study in studies())

    def is_allowed(self) -> bool:
        acting = self.request.method == "POST"
        return self.may.change if acting else self.may.use(self.permission_to_look)

    def show(self, template: str = "", /, **context: Any) -> HttpResponse:
        context |= admin.site.each_context(self.request)
        context |= {
            "campaign": self.campaign,
            "guide": study_of(self.campaign).guide,
            "settings": study_of(self.campaign).settings,
            "may": self.may,
            "page": self,
            "tab": self.slug,
            "title": self.campaign.main.name,
        }
        default = self.template or f"errpara/campaign/{self.slug}.html"
        return render(self.request, template or default, context)

    @contextmanager
    def reading(self, upload: Any, encoding: str = "") -> Iterator[InputFile]:
        """Open an upload, and afterwards show the notes on how it was read."""
        yield (file := uploaded(upload, encoding))
        for note in file.notes:
            messages.warning(self.request, note)

    def read(self, upload: Any) -> TextFile:
        with self.reading(upload) as file:
            return file.decode()

    def download(self, name: str, content_type: str, lines: Iterable[str]) -> HttpResponse:
        disposition = content_disposition_header(True, f"{self.campaign}-{name}")
        return HttpResponse(
            lines,
            content_type=f"{content_type}; charset=utf-8",
            headers={"Content-Disposition": disposition},
        )


class FollowUpPage(CampaignPage):
    """A button that makes a new campaign from this one's results, and goes there."""

    back_to = "report"

    @classmethod
    def has_tab(cls, campaign: Campaign) -> bool:
        return False

    def is_allowed(self) -> bool:
        return self.may.clone

    def follow_up(self, owner: User) -> Campaign:
        raise NotImplementedError

    def get(self, request: HttpRequest) -> HttpResponse:
        return redirect(f"admin:campaigns_campaign_{self.back_to}", self.campaign.pk)

    def post(self, request: HttpRequest) -> HttpResponse:
        campaign = self.follow_up(cast("User", request.user))
        for gap in study_of(campaign).guide.foreseen_gaps():
            messages.warning(request, gap)
        return redirect(campaign)
