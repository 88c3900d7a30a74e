from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from errpara.corpus.forms import CorpusUploadForm
from errpara.corpus.importing import import_corpus
from errpara.corpus.models import Corpus, Sentence
from hits.admin import ReadOnly


@admin.register(Corpus)
class CorpusAdmin(admin.ModelAdmin[Corpus]):
    list_display = ["name", "source_language", "target_language", "size", "created_at"]
    list_filter = ["source_language", "target_language"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Corpus]:
        return super().get_queryset(request).annotate(size=Count("sentences"))

    @admin.display(description="sentences", ordering="size")
    def size(self, corpus: Any) -> str:
        url = reverse("admin:corpus_sentence_changelist", query={"corpus__id__exact": corpus.pk})
        return format_html('<a href="{}">{}</a>', url, corpus.size)

    def get_fields(self, request: HttpRequest, obj: Corpus | None = None) -> list[Any]:
        files = ["size"] if obj else ["source", "references", "translation", "encoding"]
        return ["name", "source_language", "target_language", *files, "description"]

    def get_readonly_fields(self, request: HttpRequest, obj: Corpus | None = None) -> list[Any]:
        return ["source_language", "target_language", "size"] if obj else []

    def get_form(
        self, request: HttpRequest, obj: Corpus | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        if obj is None:
            kwargs["form"] = CorpusUploadForm
        return super().get_form(request, obj, change, **kwargs)

    def save_model(self, request: HttpRequest, obj: Corpus, form: Any, change: bool) -> None:
        if change:
            obj.save()
            return
        obj.pk = import_corpus(
            name=obj.name,
            sentences=form.cleaned_data["sentences"],
            source_language=obj.source_language,
            target_language=obj.target_language,
            description=obj.description,
        ).pk

    def response_post_save_add(self, request: HttpRequest, obj: Corpus) -> HttpResponseRedirect:
        if not request.user.has_perm("campaigns.add_campaign"):
            return super().response_post_save_add(request, obj)
        query = {"corpus": obj.pk, "target_language": obj.target_language}
        return redirect(reverse("admin:campaigns_campaign_add", query=query))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Sentences cannot be deleted one by one, but they go with their corpus.
        _, counts, _, protected = super().get_deleted_objects(objs, request)
        return [str(corpus) for corpus in objs], counts, set(), protected


@admin.register(Sentence)
class SentenceAdmin(ReadOnly, admin.ModelAdmin[Sentence]):
    list_display = ["key", "text", "first_reference", "corpus"]
    list_filter = ["corpus"]
    search_fields = ["text", "=key"]

    @admin.display(description="first reference")
    def first_reference(self, sentence: Sentence) -> str:
        return next(iter(sentence.given_references), "")
