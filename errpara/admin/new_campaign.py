"""The pages that make a campaign: from a job, from a bundle, or from a file of ratings."""

import re
from typing import Any, TypeVar, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.mixins import PermissionRequiredMixin
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.generic import FormView

from errpara.admin.file_reading import account_of
from errpara.admin.forms import add_refusal
from errpara.admin.job_form import LANGUAGES, JobForm, engine_choices
from errpara.campaigns.registry import jobs, study_of
from errpara.campaigns.study import Job
from errpara.core.languages import named_language
from errpara.core.validation import validate_name
from errpara.corpus.uploads import uploaded
from errpara.engines.diagnostics import named_engines, working_engines
from errpara.exports.archives import import_bundle
from errpara.formats.corpora.base import TableError
from errpara.studies.systems.imports import campaign_from_ratings
from evaluation.errors import UserError

Form = TypeVar("Form", bound=forms.Form)


class MakingPage(PermissionRequiredMixin, FormView[Form]):
    """A form that makes a campaign. A refusal is shown on the form."""

    permission_required = "campaigns.add_campaign"

    def make(self, form: Form, owner: User) -> HttpResponse:
        raise NotImplementedError

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**admin.site.each_context(self.request) | kwargs)

    def form_valid(self, form: Form) -> HttpResponse:
        try:
            return self.make(form, cast("User", self.request.user))
        except UserError as error:
            add_refusal(form, error, **getattr(form, "shown_in", {}))
            context = self.get_context_data(form=form, needs_columns=isinstance(error, TableError))
            return self.render_to_response(context)


class NewCampaign(MakingPage[JobForm]):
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
        is_pair = source and target and not re.search("[,;]", request.GET["to"])
        engines = working_engines(source, target) if is_pair else named_engines()
        return JsonResponse({"engines": engine_choices(engines, by_file=self.job.takes_files)})

    def get_form_kwargs(self) -> dict[str, Any]:
        initial = {"corpus": self.request.GET.get("corpus")}
        own = {"job": self.job, "user": self.request.user, "initial": initial}
        return super().get_form_kwargs() | own

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        own = {"title": self.job.title, "job": self.job, "languages": LANGUAGES}
        return super().get_context_data(**own, **kwargs)

    def make(self, form: JobForm, owner: User) -> HttpResponse:
        campaign = form.save()
        account = account_of(campaign)  # which the draft's page shows
        if form.read_as and not account:
            messages.info(self.request, form.read_as)
        untold = [note for note in form.notes if not (account and note in account.notes)]
        for note in (*untold, *study_of(campaign).guide.foreseen_gaps()):
            messages.warning(self.request, note)
        if then := form.cleaned_data.get("workers"):
            return redirect(f"{campaign.get_absolute_url()}?then={then}")
        if campaign.state == campaign.State.DRAFT:
            return redirect(campaign)
        page = study_of(campaign).guide.result_page
        return redirect(f"admin:campaigns_campaign_{page}", campaign.pk)


class BundleForm(forms.Form):
    file = forms.FileField(label="Bundle", widget=forms.FileInput({"accept": ".zip"}))
    name = forms.CharField(
        required=False,
        max_length=100,
        validators=[validate_name],
        help_text="Leave blank to keep the bundle’s.",
    )


class ImportDataset(MakingPage[BundleForm]):
    form_class = BundleForm
    template_name = "errpara/datasets/import.html"
    extra_context = {"title": "Import a dataset"}

    def make(self, form: BundleForm, owner: User) -> HttpResponse:
        upload, name = form.cleaned_data["file"], form.cleaned_data["name"]
        campaign = import_bundle(stream=upload.file, name=name, owner=owner)
        messages.success(self.request, f"The dataset is here as the archive {campaign}.")
        return redirect(campaign)


class RatingsForm(forms.Form):
    file = forms.FileField(label="Ratings")
    name = forms.CharField(max_length=100, help_text="For the new campaign.")
    source_language = forms.CharField(
        required=False, help_text="MQM’s and Pearmut’s files do not name it."
    )
    target_language = forms.CharField(required=False)


class ImportRatings(MakingPage[RatingsForm]):
    form_class = RatingsForm
    template_name = "systems/import.html"
    extra_context = {"title": "Import ratings"}

    def make(self, form: RatingsForm, owner: User) -> HttpResponse:
        given = form.cleaned_data
        given["file"] = uploaded(given["file"])
        campaign = campaign_from_ratings(**given, owner=owner)
        for note in given["file"].notes:
            messages.warning(self.request, note)
        return redirect("admin:campaigns_campaign_report", campaign.pk)
