"""The page on which a researcher sets a job up."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.mixins import PermissionRequiredMixin
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.generic import FormView

from errpara.admin.job_form import LANGUAGES, JobForm, engine_choices
from errpara.campaigns.registry import jobs, study_of
from errpara.campaigns.study import Job
from errpara.core.languages import named_language
from errpara.engines.diagnostics import named_engines, working_engines
from errpara.formats.corpora.base import TableError
from evaluation.errors import UserError


class NewCampaign(PermissionRequiredMixin, FormView[JobForm]):
    permission_required = "campaigns.add_campaign"
    form_class = JobForm
    template_name = "errpara/new_campaign.html"

    @property
    def job(self) -> Job:
        if self.kwargs["job"] not in jobs():
            raise Http404
        return jobs()[self.kwargs["job"]]

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "engines" not in request.GET:
            return super().get(request, *args, **kwargs)
        source, target = (named_language(request.GET.get(end, "")) for end in ("from", "to"))
        engines = working_engines(source, target) if source and target else named_engines()
        return JsonResponse({"engines": engine_choices(engines, by_file=self.job.takes_files)})

    def get_form_kwargs(self) -> dict[str, Any]:
        own = {"job": self.job, "user": self.request.user}
        return (
            super().get_form_kwargs()
            | own
            | {"initial": {"corpus": self.request.GET.get("corpus")}}
        )

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        own = {"title": self.job.title, "job": self.job, "languages": LANGUAGES}
        return super().get_context_data(**admin.site.each_context(self.request) | own, **kwargs)

    def form_valid(self, form: JobForm) -> HttpResponse:
        try:
            campaign = form.save()
        except UserError as error:
            form.add_error(None, str(error))
            needs_columns = isinstance(error, TableError)
            return self.render_to_response(
                self.get_context_data(form=form, needs_columns=needs_columns)
            )
        for note in (*form.notes, *study_of(campaign).guide.foreseen_gaps()):
            messages.warning(self.request, note)
        if then := form.cleaned_data.get("workers"):
            return redirect(f"{campaign.get_absolute_url()}?then={then}")
        if campaign.state == campaign.State.DRAFT:
            return redirect(campaign)
        page = study_of(campaign).guide.result_page
        return redirect(f"admin:campaigns_campaign_{page}", campaign.pk)
