"""The pages that take a corpus's files: to import it, to add to it, and for its next release."""

from functools import cached_property
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views import View

from errpara.admin.corpus_forms import ColumnsForm, CorpusForm, ReadingForm
from errpara.admin.forms import add_refusal
from errpara.campaigns.access import campaigns_for, corpora_for
from errpara.campaigns.added_sentences import extend_languages
from errpara.campaigns.caps import cap_warnings
from errpara.campaigns.releases import by_language, plan_update, update_corpus
from errpara.corpus.additions import preview_additions
from errpara.corpus.editions import read_additions
from errpara.corpus.languages import read_languages
from errpara.corpus.models import Corpus
from errpara.corpus.reader import PREVIEW_SENTENCES, Reading, notes_on
from errpara.corpus.released_files import read_release
from errpara.corpus.storage import import_languages
from errpara.formats.corpora import FORMATS
from evaluation.errors import UserError
from evaluation.text.language_names import language_name


class Upload(View):
    """Takes files, previews them as often as asked, and stores them."""

    http_method_names = ["get", "post"]
    template = "errpara/corpus/upload.html"
    title = ""  # {} is the corpus
    model_admin: "admin.ModelAdmin[Corpus]" = None  # type: ignore[assignment]
    details: CorpusForm | None = None

    @cached_property
    def corpus(self) -> Corpus:
        corpus = get_object_or_404(corpora_for(self.request.user), pk=self.kwargs["pk"])
        if not self.model_admin.has_change_permission(self.request, corpus):
            raise PermissionDenied
        return corpus

    def read(self, **given: Any) -> list[Reading]:
        raise NotImplementedError

    def store(self, readings: list[Reading]) -> HttpResponse:
        raise NotImplementedError

    def preview(self, readings: list[Reading]) -> dict[str, Any]:
        """Say what would be stored: the first language's sentences, and each language's counts."""
        corpus, languages = self.corpus, []
        for each in readings:
            added, referenced = (
                preview_additions(corpus, each) if corpus.pk else (each.sentences, [])
            )
            counts = {
                "reading": each,
                "format_label": FORMATS[each.file_format].label,
                "shown": [*added[:PREVIEW_SENTENCES], *referenced][:PREVIEW_SENTENCES],
                "added": len(added),
                "added_referenced": sum(bool(sentence.given_references) for sentence in added),
                "referenced": len(referenced),
            }
            languages.append(counts)
        return languages[0] | {"languages": languages if languages[1:] else []}

    def get(self, request: HttpRequest, **_: Any) -> HttpResponse:
        corpus, details, preview = self.corpus, self.details, {}
        holder = f"{request.user.pk}/{corpus.pk}"
        form = ReadingForm(request.POST or None, request.FILES or None, holder=holder)
        if form.is_valid() and (details is None or details.is_valid()):
            named = details.cleaned_data["target_language"] if details else None
            languages = named or form.cleaned_data["languages"]
            try:
                with form.readings(corpus, languages, self.read) as readings:
                    if "_preview" in request.POST:
                        preview = self.preview(readings) | {"notes": notes_on(readings)}
                    else:
                        response = self.store(readings)
                if not preview:
                    form.discard()
                    for note in notes_on(readings):
                        messages.warning(request, note)
                    return response
            except UserError as error:
                add_refusal(form, error)
        context = {
            **self.model_admin.admin_site.each_context(request),
            "title": self.title.format(corpus),
            "corpus": corpus,
            "details": details,
            "form": form,
            "columns": form.layout and ColumnsForm(form.layout, form.roles),
            **preview,
        }
        return TemplateResponse(request, self.template, context)

    post = get

    def tell(self, change: str) -> None:
        self.model_admin.log_change(self.request, self.corpus, change)
        messages.success(self.request, change)


class Import(Upload):
    title = "Import a corpus"

    @cached_property
    def corpus(self) -> Corpus:
        if not self.model_admin.has_add_permission(self.request):
            raise PermissionDenied
        self.details = CorpusForm(self.request.POST or None, initial=self.request.GET.dict())
        return self.details.instance

    def read(self, **given: Any) -> list[Reading]:
        return read_languages(source_language=self.corpus.source_language, **given)

    def store(self, readings: list[Reading]) -> HttpResponse:
        request, given = self.request, self.corpus
        assert isinstance(request.user, User)
        corpus = import_languages(
            name=given.name, description=given.description, readings=readings, owner=request.user
        )
        self.model_admin.log_addition(request, corpus, [{"added": {}}])
        usual = self.model_admin.response_add(request, corpus)
        if request.user.has_perm("campaigns.add_campaign"):
            return redirect(reverse("admin:index", query={"corpus": corpus.pk}))
        return usual


class Extend(Upload):
    title = "Add sentences or references to {}"

    def read(self, **given: Any) -> list[Reading]:
        return read_additions(self.corpus, **given)

    def store(self, readings: list[Reading]) -> HttpResponse:
        gained = extend_languages(corpus=self.corpus, readings=readings)
        for language, additions in gained.items():
            label = f"{language_name(language)}: " if len(gained) > 1 else ""
            self.tell(label + additions.summary(len(readings[0].sentences)))
        campaigns = campaigns_for(self.request.user).filter(corpus__in=self.corpus.languages())
        for warning in cap_warnings(campaigns):
            messages.warning(self.request, warning)
        return redirect("admin:corpus_corpus_change", self.corpus.pk)


class Update(Upload):
    title, template = "The next release of {}", "errpara/corpus/release.html"

    def read(self, **given: Any) -> list[Reading]:
        del given["target_languages"]  # a release is for them all
        return read_release(self.corpus, **given)

    def preview(self, readings: list[Reading]) -> dict[str, Any]:
        plan = plan_update(corpus=self.corpus, given=by_language(self.corpus, readings))
        return {"plan": plan, "shown": plan.release.differences(PREVIEW_SENTENCES)}

    def store(self, readings: list[Reading]) -> HttpResponse:
        plan = update_corpus(corpus=self.corpus, given=by_language(self.corpus, readings))
        self.tell(f"The corpus is at release {self.corpus.release}. {plan.release.summary}")
        if len(plan.costs) == 1:
            return redirect(plan.costs[0].campaign)
        return redirect("admin:corpus_corpus_change", self.corpus.pk)
