"""Where each of a campaign's languages stands, and the page that adds more."""

from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Sum
from django.db.models.functions import Length
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from errpara.admin.forms import LanguagesField, add_refusal
from errpara.admin.job_form import LANGUAGES
from errpara.campaigns.access import corpora_for
from errpara.campaigns.editions import draft_edition
from errpara.campaigns.lifecycle import add_language
from errpara.campaigns.models import Campaign
from errpara.campaigns.pages import CampaignPage
from errpara.campaigns.progress import Standing
from errpara.campaigns.registry import study_of
from errpara.core.languages import by_language
from errpara.core.unseen import discard_hidden, hide, unseen
from errpara.core.validation import as_validation_error
from errpara.corpus.editions import edition_for
from errpara.corpus.reader import Upload
from errpara.corpus.uploads import ManyFilesField, uploaded
from errpara.engines.diagnostics import named_engines
from errpara.formats.corpora import FORMATS
from errpara.studies.variants.delivery import count_selections
from evaluation.errors import UserError
from evaluation.text.language_names import language_name


def language_rows(campaign: Campaign, standings: Sequence[Standing]) -> Iterator[dict[str, Any]]:
    """Add to each language's standing its counts, and the page that mends what holds it up."""
    for language, standing in zip(campaign.languages(), standings, strict=False):
        is_waiting = standing.problem and not language.problem
        awaited = study_of(language).guide.awaited_from_researcher() if is_waiting else None
        yield standing._asdict() | {
            "campaign": language,
            "page": awaited.page if awaited else "",
            "counts": count_selections(language),
            "failed": language.failed_entries().count(),
        }


class LanguageForm(forms.Form):
    target_language = LanguagesField(
        label="Language",
        widget=forms.TextInput({"list": "languages"}),
        help_text="One or several, such as French, pt-BR.",
    )
    engine = forms.CharField(
        required=False,
        widget=forms.TextInput({"list": "engines"}),
        help_text="Blank takes the first language’s if that knows this one, or else the best that "
        "runs on this machine. Several may each have their own: de=t5,es=apertium.",
    )
    glossary = forms.FileField(
        required=False, help_text="CSV or TBX. With none, it takes what applies of the campaign’s."
    )
    catalogue = forms.FileField(
        label="Its catalogue",
        required=False,
        help_text="If it has one already. Only the gaps in it will be filled.",
    )
    references = ManyFilesField(
        required=False, help_text="Human translations, for scores. They can be added later."
    )

    def __init__(self, *args: Any, campaign: Campaign, takes_files: bool) -> None:
        """Files go into the corpus, so `takes_files` is for those who may change that."""
        super().__init__(*args)
        self.campaign = campaign
        file_format = FORMATS.get(campaign.corpus.main.file_format)
        if not (takes_files and file_format and file_format.blank):
            del self.fields["catalogue"]
        if not takes_files:
            del self.fields["references"]

    def clean_target_language(self) -> list[str]:
        languages: list[str] = self.cleaned_data["target_language"]
        taken = [each.target_language for each in self.campaign.languages()]
        for language in languages:
            if language in (self.campaign.source_language, *taken):
                raise forms.ValidationError(
                    f"The campaign has {language_name(language)} already. Name another language."
                )
        if languages[1:] and self.files.keys() & {"catalogue", "references"}:
            raise forms.ValidationError("A catalogue or references go with one language at a time.")
        return languages

    def clean_glossary(self) -> str:
        with as_validation_error():
            file = self.cleaned_data["glossary"]
            return uploaded(file).decode().text if file else ""

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.errors:
            with as_validation_error("engine"):
                engines = by_language(given["engine"], given["target_language"])
            self.settings = {
                language: _given(engine=engine, glossary=given["glossary"])
                for language, engine in engines.items()
            }
        return given

    def save(self) -> None:
        """Add all the languages, or raise UserError and store nothing."""
        campaign, catalogue = self.campaign, self.cleaned_data.get("catalogue")
        files = _given(
            catalogue=catalogue and Upload.of(catalogue),
            references=[Upload.of(each) for each in self.cleaned_data.get("references", ())],
        )
        made = edition_for(campaign.corpus, next(iter(self.settings)), **files) if files else None
        try:
            with unseen():
                for language, settings in self.settings.items():
                    draft_edition(campaign, language, settings)
        except UserError:
            if made:
                hide(made)
                discard_hidden()
            raise
        for language, settings in self.settings.items():
            add_language(campaign=campaign, language=language, settings=settings)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


class AddLanguage(CampaignPage):
    slug, title = "language", "Add a language"
    is_shared = True
    permission_to_look = "campaigns.change_campaign"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self._show(self._form())

    def post(self, request: HttpRequest) -> HttpResponse:
        if not (form := self._form(request.POST, request.FILES)).is_valid():
            return self._show(form)
        try:
            form.save()
        except UserError as error:
            add_refusal(form, error)
            return self._show(form)
        messages.success(request, f"Added: {', '.join(map(language_name, form.settings))}.")
        return redirect(self.campaign)

    def _form(self, *data: Any) -> LanguageForm:
        if self.campaign.is_archive or not study_of(self.campaign).takes_languages:
            raise Http404
        is_theirs = corpora_for(self.request.user, change=True).contains(self.campaign.corpus.main)
        return LanguageForm(*data, campaign=self.campaign, takes_files=is_theirs)

    def _show(self, form: LanguageForm) -> HttpResponse:
        size = self.campaign.corpus.sentences.aggregate(characters=Sum(Length("text"), default=0))
        return self.show(form=form, languages=LANGUAGES, engines=named_engines(), **size)
