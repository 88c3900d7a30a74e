"""The pages on which a researcher asks for better translations, and reads them."""

from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.auth.mixins import PermissionRequiredMixin
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.generic import FormView

from errpara.access import corpora_for
from errpara.campaigns.admin.entry import marked_pieces
from errpara.campaigns.admin.pages import CampaignPage
from errpara.campaigns.improvements import (
    corpus_of,
    count_selections,
    final_selections,
    start_improving,
)
from errpara.campaigns.models import Entry
from errpara.corpus.models import Corpus
from errpara.errors import UserError
from errpara.files.lines import read_lines
from errpara.files.memory import read_memory
from errpara.files.text import TextFile
from errpara.uploads import upload_text

PAGE_SIZE = 50


class ImproveForm(forms.Form):
    text = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 6, "dir": "auto"}),
        help_text="One sentence a line.",
    )
    source_language = forms.CharField(required=False, help_text="Of that text, such as en.")
    corpus = forms.ModelChoiceField(
        Corpus.objects.none(),
        label="Or a corpus",
        required=False,
        help_text="Its sentences with references, if it has any, teach what helps the engine.",
    )
    target_language = forms.CharField(required=False, help_text="Blank means the corpus’s.")
    engine = forms.CharField(required=False, help_text="Leave blank for the first that loads.")
    memory = forms.FileField(
        required=False,
        help_text="JSON Lines with text and rewrite. What your campaigns verified is always used.",
    )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if bool(given.get("text")) == bool(given.get("corpus")):
            raise forms.ValidationError("Give either some text or a corpus.")
        if given.get("text"):
            for name in ("source_language", "target_language"):
                if not given.get(name):
                    self.add_error(name, "Name the language, such as en or de.")
        return given


class Improve(PermissionRequiredMixin, FormView[ImproveForm]):
    permission_required = "campaigns.add_campaign"
    form_class = ImproveForm
    template_name = "errpara/improve.html"

    def get_form(self, form_class: Any = None) -> ImproveForm:
        form = super().get_form(form_class)
        form.initial["corpus"] = self.request.GET.get("corpus")
        cast(Any, form.fields["corpus"]).queryset = corpora_for(self.request.user)
        return form

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = admin.site.each_context(self.request) | {"title": "Improve translations"}
        return super().get_context_data(**context, **kwargs)

    def form_valid(self, form: ImproveForm) -> HttpResponse:
        given, owner = form.cleaned_data, cast(User, self.request.user)
        try:
            with transaction.atomic():
                texts = list(filter(None, read_lines(TextFile("The text", given["text"]))))
                memory = read_memory(upload_text(given["memory"])) if given["memory"] else []
                campaign = start_improving(
                    corpus=given["corpus"]
                    or corpus_of(
                        texts=texts, source_language=given["source_language"], owner=owner
                    ),
                    target_language=given["target_language"],
                    engine=given["engine"],
                    memory=[row[:2] for row in memory],
                    owner=owner,
                )
        except UserError as error:
            form.add_error(None, str(error))
            return self.form_invalid(form)
        return redirect("admin:campaigns_campaign_improvements", campaign.pk)


class Improvements(CampaignPage):
    slug, title = "improvements", "Improvements"

    def get(self, request: HttpRequest) -> HttpResponse:
        selections = final_selections(self.campaign).order_by("entry")
        total, changed = count_selections(self.campaign)
        shown, count = selections, total
        if "changed" in request.GET:
            shown, count = selections.filter(variant__number__gt=0), changed
        # Places are paged, so that the rows are not counted a second time.
        page = Paginator(range(count), PAGE_SIZE).get_page(request.GET.get("page"))
        ids = shown.values_list("pk", flat=True)[(page.number - 1) * PAGE_SIZE :][:PAGE_SIZE]
        return self.show(
            rows=[
                (each, marked_pieces(each.entry.sentence.text, each.variant.replacements))
                for each in selections.filter(pk__in=list(ids))
            ],
            paging=page,
            total=total,
            changed=changed,
            failed=self.campaign.entries.filter(stage=Entry.Stage.FAILED).count(),
            is_simulated=self.campaign.has_simulated_workers(),
        )


PAGES: list[type[CampaignPage]] = [Improvements]
