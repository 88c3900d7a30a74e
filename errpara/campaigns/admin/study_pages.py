"""The pages of a campaign's methods and raters."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from errpara.campaigns.admin.forms import MethodForm, RatingsInForm, RatingsOutForm
from errpara.campaigns.admin.pages import CampaignPage
from errpara.campaigns.rating.exchange import export_ratings, import_ratings
from errpara.campaigns.rating.raters import check_raters, choose_rater
from errpara.campaigns.whispers.importing import import_method
from errpara.campaigns.whispers.planning import methods_left_out
from errpara.files.appraise import rating_lines
from evaluation.rating_tasks import plan

CHOICES = {"count": True, "drop": False, "check": None}


class Methods(CampaignPage):
    slug, title = "methods", "Methods"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self._show(MethodForm())

    def post(self, request: HttpRequest) -> HttpResponse:
        form = MethodForm(request.POST, request.FILES)
        if not form.is_valid():
            return self._show(form)
        name, file = form.cleaned_data["name"], self.read(form.cleaned_data["file"])
        count = import_method(campaign=self.campaign, name=name, file=file)
        messages.success(request, f"Paraphrases imported: {count}.")
        return redirect(request.path)

    def _show(self, form: MethodForm) -> HttpResponse:
        campaign = self.campaign
        chains = list(campaign.method_rows.values_list("name", "last_step__path"))
        if not campaign.is_prepared:
            chains += [(each.name, " > ".join(map(str, each.links))) for each in campaign.recipes()]
        return self.show(form=form, chains=chains, left_out=methods_left_out(campaign))


class Raters(CampaignPage):
    slug, title = "raters", "Raters"

    def get(self, request: HttpRequest) -> HttpResponse:
        campaign = self.campaign
        if (form := RatingsOutForm(request.GET)).is_valid():
            scale, columns = form.cleaned_data["scale"], form.cleaned_data["columns"]
            if rows := list(export_ratings(campaign, scale)):
                return self.download(
                    f"{scale}.csv", "text/csv", rating_lines(rows, columns=columns)
                )
            messages.warning(request, f"No rater who counts has rated {scale} yet.")
        full_size = plan(
            tasks=campaign.rating_tasks,
            candidates_per_task=campaign.candidates_per_task,
            redundancy=campaign.ratings_per_task,
            tasks_per_rater=campaign.tasks_per_rater,
        )
        forms = {"out_form": RatingsOutForm(), "in_form": RatingsInForm(prefix="in")}
        return self.show(raters=check_raters(campaign), plan=full_size, **forms)

    def post(self, request: HttpRequest) -> HttpResponse:
        choice, _, pseudonym = request.POST.get("choose", "").partition(" ")
        if choice in CHOICES:
            worker = get_object_or_404(self.campaign.project.workers, pseudonym=pseudonym)
            choose_rater(worker=worker, counts=CHOICES[choice])
        elif (form := RatingsInForm(request.POST, request.FILES, prefix="in")).is_valid():
            scale, file = form.cleaned_data["scale"], self.read(form.cleaned_data["file"])
            count = import_ratings(campaign=self.campaign, scale=scale, file=file)
            messages.success(request, f"New ratings: {count}.")
        else:
            messages.error(request, "Choose a file of ratings that is not empty.")
        return redirect(request.path)


PAGES: list[type[CampaignPage]] = [Methods, Raters]
