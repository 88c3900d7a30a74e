"""The page of a campaign's methods, and a sentence as each of them rewrote it."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from errpara.campaigns.models import Entry
from errpara.campaigns.pages import CampaignPage
from errpara.campaigns.study import SentencePage
from errpara.campaigns.tabs import SETTINGS
from errpara.studies.whispers.imported_methods import (
    FAMILY,
    import_method,
    remove_method,
    rename_method,
)
from errpara.studies.whispers.models import ScreeningRequest
from errpara.studies.whispers.paraphrases import finished_chains
from errpara.studies.whispers.settings import Settings
from evaluation.text.changes import mark_changes


class MethodForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Using a name again replaces its texts.")
    file = forms.FileField(help_text="A paraphrase on each sentence’s line, or a blank line.")


class Methods(CampaignPage):
    slug, title, section = "methods", "Methods", SETTINGS
    template = "whispers/methods.html"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self._show(MethodForm())

    def post(self, request: HttpRequest) -> HttpResponse:
        if name := request.POST.get("remove"):
            remove_method(campaign=self.campaign, name=name)
            return redirect(request.path)
        if name := request.POST.get("rename"):
            rename_method(campaign=self.campaign, name=name, new_name=request.POST.get("to", ""))
            return redirect(request.path)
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
            chains += [
                (each.name, " > ".join(map(str, each.links)))
                for each in Settings.of(campaign).recipes()
            ]
        return self.show(
            form=form, chains=chains, imported=campaign.method_rows.filter(family=FAMILY)
        )


class RewritesPage(SentencePage):
    template = "whispers/sentence.html"

    def context(self) -> dict[str, Any]:
        return {
            "rewrites": list(_rewrites(self.entry)),
            "failed_outputs": self.entry.outputs.exclude(failure="").select_related("step"),
        }

    def items(self) -> list[int | None]:
        return [
            *ScreeningRequest.objects.filter(entry=self.entry).values_list("item", flat=True),
            *self.entry.outputs.values_list("item", flat=True),
            *self.entry.rated_texts.values_list("showings__item", flat=True),
        ]


def _rewrites(entry: Entry) -> Iterator[dict[str, Any]]:
    """Each method's text, with what it added and dropped, and the texts on the way to it."""
    paraphrases = {each.text: each for each in entry.paraphrases.filter(span=None)}
    for method, output in finished_chains(entry, list(entry.campaign.method_rows.all())):
        paraphrase = paraphrases.get(output.text)
        yield {
            "method": method,
            "pieces": mark_changes(entry.sentence.text, output.text),
            "on_the_way": output.lineage()[:-1],
            "measures": paraphrase and paraphrase.measures,
        }
