"""A campaign's overview, worker links and report, and the pages that share or copy it."""

from base64 import b64encode
from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from errpara.admin.file_reading import ReadAgain, account_of, may_read_again
from errpara.admin.forms import CloneForm, InviteForm, MemberForm, add_refusal
from errpara.admin.job_form import WORKERS
from errpara.admin.language_pages import AddLanguage, language_rows
from errpara.campaigns import lifecycle
from errpara.campaigns.access import NO_ROLE, Rights, find_user, set_role
from errpara.campaigns.caps import Outlook
from errpara.campaigns.invitations import invitation_path, invite
from errpara.campaigns.lifecycle import clone_campaign
from errpara.campaigns.pages import CampaignPage
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports import tables
from errpara.campaigns.reports.downloads import CONTENT_TYPES, report_file
from errpara.campaigns.reports.report import build_report, latest_report
from errpara.campaigns.samples import ask_for_sample, wanted_samples
from errpara.campaigns.states import pause_campaign
from errpara.core.addresses import site_url
from errpara.exports.files import exports_of
from errpara.exports.tables import tables_of
from evaluation.errors import UserError
from hits.admin.base import ask
from hits.models import Assignment
from hits.money.statements import of_open_work
from hits.offers import invite_workers


class Overview(CampaignPage):
    slug, title = "overview", "Overview"
    is_shared = True

    def get(self, request: HttpRequest) -> HttpResponse:
        campaign, progress = self.campaign, measure_progress(self.campaign)
        return self.show(
            progress=progress,
            languages=list(language_rows(campaign, progress.languages)),
            may_remove=not campaign.is_archive and self.may.use("campaigns.delete_campaign"),
            takes_languages=study_of(campaign).takes_languages,
            account=(account := self.may.see_file and account_of(campaign)),
            may_read_again=account and may_read_again(self.may),
            outlook=Outlook(campaign),
            charges=study_of(campaign).guide.charges_before_start(),
            awaits_sample=wanted_samples().filter(campaign=campaign).exists(),
        )

    def post(self, request: HttpRequest) -> HttpResponse:
        campaign = self.campaign
        match request.POST.get("action"):
            case "start":
                lifecycle.start_campaign(campaign=campaign)
                if (then := request.GET.get("then")) in WORKERS:
                    messages.success(
                        request, "Started. The first HITs open once the text has been read."
                    )
                    return redirect(f"admin:campaigns_campaign_{then}", campaign.pk)
            case "sample" if study_of(campaign).guide.can_sample():
                ask_for_sample(campaign)
                return redirect(request.get_full_path())
            case "pause":
                pause_campaign(campaign=campaign)
            case "retry":
                count = lifecycle.retry_failed(campaign=campaign)
                messages.success(request, f"Sentences to be tried again: {count}.")
            case "withdraw":
                return self._stop_waiting(request) or redirect(campaign)
            case _:
                raise BadRequest
        return redirect(campaign)

    def _stop_waiting(self, request: HttpRequest) -> HttpResponse | None:
        study = study_of(self.campaign)
        return ask(
            request,
            title="Go on without the remaining answers",
            explanation="This withdraws these assignments for good. The campaign goes on with the "
            f"answers that it has. {study.guide.withdrawal_note()}",
            describe=lambda: of_open_work(self.campaign.project),
            act=lambda: f"HITs that no longer wait for workers: {study.stop_waiting()}.",
            carried={"action": "withdraw"},
        )


class Downloads(CampaignPage):
    slug, title = "downloads", "Downloads"

    def get(self, request: HttpRequest) -> HttpResponse:
        campaign, offered = self.campaign, tables_of(self.campaign)
        empty = [each.name for each in offered if each.why_empty(campaign)]
        return self.show(
            tables=[each.name for each in offered if each.name not in empty],
            empty_tables=empty,
            exports=[each for each in exports_of(campaign) if not each.why_empty(campaign)],
        )


class Links(CampaignPage):
    slug, title = "links", "Worker links"
    is_shared = True
    # A link lets its holder answer as that worker.
    permission_to_look = "campaigns.change_campaign"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self._show(InviteForm())

    def post(self, request: HttpRequest) -> HttpResponse:
        form = InviteForm(request.POST)
        if not form.is_valid():
            return self._show(form)
        invite_workers(project=self.campaign.project, **form.cleaned_data)
        return redirect(request.path)

    def _show(self, form: InviteForm) -> HttpResponse:
        form.fields["languages"].widget.attrs["placeholder"] = self.campaign.project.language
        done = Count("assignments", filter=Q(assignments__status__in=Assignment.HANDED_IN))
        workers = self.campaign.project.workers.filter(channel="link").annotate(done=done)
        return self.show(
            form=form,
            workers=workers.order_by("pk"),
            site=site_url(self.request),
            is_public=bool(settings.PUBLIC_URL),
        )


class Report(CampaignPage):
    slug, title = "report", "Report"

    def get(self, request: HttpRequest) -> HttpResponse:
        if name := request.GET.get("file"):
            # A file cannot say that it is behind, so it never is.
            report = build_report(self.campaign, reuse=True)
            if (text := report_file(self.campaign, report, name)) is None:
                raise Http404
            return self.download(name, CONTENT_TYPES[name.rpartition(".")[2]], [text])
        if not (latest := latest_report(self.campaign)):
            return self.show(is_awaited=True)
        report, reporter = latest.report, study_of(self.campaign).reporter
        return self.show(
            as_of=latest.as_of,
            plots=[
                (plot, b64encode(plot.svg.encode()).decode())
                for plot in reporter.plots(self.campaign, report)
            ],
            warnings=tables.warnings(report),
            opening=tables.opening(report),
            caveats=tables.caveats(report),
            languages=tables.language_tables(report),
            introduction=tables.introduction(report),
            scores=tables.score_tables(report),
            details=tables.detail_tables(report),
            signature=tables.signature_lines(report),
        )


class People(CampaignPage):
    slug, title = "people", "People"
    is_shared = True

    def is_allowed(self) -> bool:
        return self.may.share

    def get(self, request: HttpRequest) -> HttpResponse:
        return self._show(MemberForm())

    def post(self, request: HttpRequest) -> HttpResponse:
        if leaving := request.POST.get("remove"):
            set_role(campaign=self.campaign, user=find_user(leaving), role=NO_ROLE)
        elif not (form := MemberForm(request.POST)).is_valid():
            return self._show(form)
        elif "invite" in request.POST:
            invite(campaign=self.campaign, **form.cleaned_data)
        else:
            user = find_user(form.cleaned_data["username"])
            set_role(campaign=self.campaign, user=user, role=form.cleaned_data["role"])
            if not (user.is_staff and user.is_active):
                messages.warning(request, f"{user} needs to be active staff to log in here.")
        is_still_owner = Rights(request.user, self.campaign).share
        return redirect(request.path if is_still_owner else "admin:index")

    def _show(self, form: MemberForm) -> HttpResponse:
        members = self.campaign.project.memberships.select_related("user")
        ordered = members.order_by("role", "user__username")
        issuer = cast("User", self.request.user)
        rows = [(each, invitation_path(each.user, issuer=issuer)) for each in ordered]
        return self.show(form=form, members=rows, site=site_url(self.request))


class Clone(CampaignPage):
    slug, title = "clone", "Clone"
    is_shared = True

    def is_allowed(self) -> bool:
        return self.may.clone

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show(form=CloneForm(initial={"name": f"{self.campaign} (copy)"}))

    def post(self, request: HttpRequest) -> HttpResponse:
        form, owner = CloneForm(request.POST), cast("User", request.user)
        if form.is_valid():
            try:
                copy = clone_campaign(campaign=self.campaign, owner=owner, **form.cleaned_data)
            except UserError as error:
                add_refusal(form, error)
            else:
                messages.success(request, "This is the copy. Check its settings, then start it.")
                return redirect(copy)
        return self.show(form=form)


PAGES: list[type[CampaignPage]] = [
    Overview,
    Downloads,
    Links,
    Report,
    AddLanguage,
    ReadAgain,
    People,
    Clone,
]
