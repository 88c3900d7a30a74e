"""The page of a campaign's raters, where ratings also go in and out as files."""

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from errpara.campaigns.models import Campaign
from errpara.campaigns.pages import CampaignPage
from errpara.campaigns.registry import has_settings
from errpara.campaigns.tabs import WORKERS
from errpara.formats.rating_files import RATING_FORMATS
from errpara.studies.models import Scale
from errpara.studies.rating.files import ExportOptions
from errpara.studies.rating.raters import choose_rater
from errpara.studies.rating.sliders.settings import RatingSettings
from errpara.studies.rating.study import import_ratings, rated_study

CHOICES = {"count": True, "drop": False, "check": None}


class RatingsOutForm(forms.Form):
    scale = forms.ChoiceField(choices=Scale)
    columns = forms.TypedChoiceField(choices=[(9, "9"), (11, "11")], coerce=int)


class RatingsInForm(forms.Form):
    file = forms.FileField(
        help_text=f"{RATING_FORMATS}, with this campaign’s systems and sentences."
    )


class SliderRatingsInForm(forms.Form):
    scale = forms.ChoiceField(choices=Scale)
    file = forms.FileField(
        help_text="Appraise’s CSV, with this campaign’s systems and sentence ids."
    )


class Raters(CampaignPage):
    slug, title, section = "raters", "Raters", WORKERS
    template = "studies/raters.html"

    @classmethod
    def has_tab(cls, campaign: Campaign) -> bool:
        is_optional = has_settings(campaign, RatingSettings)
        return not is_optional or bool(RatingSettings.of(campaign).rating_scales)

    def get(self, request: HttpRequest) -> HttpResponse:
        study = rated_study(self.campaign)
        if not has_settings(self.campaign, RatingSettings):
            return self.show(raters=study.raters(), in_form=RatingsInForm())
        if (form := RatingsOutForm(request.GET)).is_valid():
            options = ExportOptions(**form.cleaned_data)
            if lines := list(study.rating_lines(options)):
                return self.download(f"{options.scale}.csv", "text/csv", lines)
            messages.warning(request, f"No rater who counts has rated {options.scale} yet.")
        out_form = RatingsOutForm(auto_id="out_%s")
        return self.show(raters=study.raters(), in_form=SliderRatingsInForm(), out_form=out_form)

    def post(self, request: HttpRequest) -> HttpResponse:
        has_scales = has_settings(self.campaign, RatingSettings)
        form = (SliderRatingsInForm if has_scales else RatingsInForm)(request.POST, request.FILES)
        if "choose" in request.POST:
            self._choose(request.POST["choose"])
        elif form.is_valid():
            scale = form.cleaned_data.get("scale", "")
            with self.reading(form.cleaned_data["file"]) as file:
                count = import_ratings(campaign=self.campaign, file=file, scale=scale)
            messages.success(request, f"New ratings: {count:,}.")
        else:
            messages.error(request, "Choose a file of ratings that is not empty.")
        return redirect(request.path)

    def _choose(self, pressed: str) -> None:
        """Act on a button in the list of raters."""
        choice, _, pseudonym = pressed.partition(" ")
        if choice not in CHOICES:
            raise BadRequest
        worker = get_object_or_404(self.campaign.project.workers, pseudonym=pseudonym)
        choose_rater(worker=worker, counts=CHOICES[choice])
