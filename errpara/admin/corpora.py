"""The pages that list corpora and their sentences."""

from typing import Any, cast

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from errpara.admin.corpus_uploads import Extend, Import, Update
from errpara.campaigns.access import corpora_for
from errpara.corpus.models import SIZE, Corpus, Sentence
from errpara.corpus.storage import delete_corpus
from evaluation.text.language_names import language_name
from hits.admin.base import EditForm, ReadOnly, created, named_by


class LanguageFilter(admin.SimpleListFilter):
    """Finds a corpus by any of its target languages."""

    title, parameter_name = "target language", "target_language"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        every = Corpus.objects.with_editions(corpora_for(request.user)).exclude(target_language="")
        codes = every.order_by("target_language").values_list("target_language", flat=True)
        return [(code, language_name(code)) for code in codes.distinct()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        having = Corpus.objects.filter(target_language=self.value())
        mains = having.values(main=Coalesce("edition_of", "pk"))
        return queryset.filter(pk__in=mains) if self.value() else queryset


@admin.register(Corpus)
class CorpusAdmin(admin.ModelAdmin[Corpus]):
    list_display = ["name", "source", "targets", "size", created]
    list_filter = [("source_language", named_by(language_name)), LanguageFilter]
    search_fields = ["name"]
    fields = ["source", "targets", "size", "release", "name", "description"]
    readonly_fields = ["source", "targets", "size", "release"]
    form = EditForm[Corpus]
    actions = ["improve"]
    change_form_template = "errpara/corpus/change.html"

    def get_fields(self, request: HttpRequest, obj: Corpus | None = None) -> list[Any]:
        shown = [each for each in self.fields if each != "release" or (obj and obj.release > 1)]
        return [*shown, *["owner"] * request.user.is_superuser]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Corpus]:
        rows = super().get_queryset(request).filter(pk__in=corpora_for(request.user))
        editions = Prefetch("editions", Corpus.objects.order_by("pk"))
        return rows.annotate(size=SIZE).prefetch_related(editions)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return super().has_module_permission(request) or self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Corpus | None = None) -> bool:
        visible = corpora_for(request.user)
        if obj:
            return visible.filter(pk=obj.pk).exists()
        return super().has_view_permission(request) or visible.exists()

    def has_change_permission(self, request: HttpRequest, obj: Corpus | None = None) -> bool:
        if obj:
            return corpora_for(request.user, change=True).filter(pk=obj.pk).exists()
        return super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Corpus | None = None) -> bool:
        is_theirs = obj is None or self.has_change_permission(request, obj)
        owned = Corpus.objects.filter(owner=request.user.pk)
        is_owner = owned.contains(obj) if obj else owned.exists()
        return (is_owner or super().has_delete_permission(request)) and is_theirs

    @admin.display(description="source language", ordering="source_language")
    def source(self, corpus: Corpus) -> str:
        return language_name(corpus.source_language)

    @admin.display(description="target language", ordering="target_language")
    def targets(self, corpus: Corpus) -> str:
        codes = (each.target_language for each in (corpus, *corpus.editions.all()))
        return ", ".join(map(language_name, filter(None, codes))) or "-"

    @admin.display(description="sentences", ordering="size")
    def size(self, corpus: Any) -> str:
        url = reverse("admin:corpus_sentence_changelist", query={"corpus__id__exact": corpus.pk})
        return format_html('<a href="{}">{}</a>', url, f"{corpus.size:,}")

    def has_improve_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("campaigns.add_campaign")

    @admin.action(description="Improve the translations", permissions=["improve"])
    def improve(self, request: HttpRequest, corpora: QuerySet[Corpus]) -> HttpResponse | None:
        if len(corpora) > 1:
            self.message_user(request, "Choose one corpus at a time.", "warning")
            return None
        return redirect(reverse("admin:improve", query={"corpus": corpora[0].pk}))

    def get_urls(self) -> list[URLPattern]:
        own = [
            path(
                f"<int:pk>/{slug}/",
                self.admin_site.admin_view(page.as_view(model_admin=self)),
                name=f"corpus_corpus_{slug}",
            )
            for slug, page in (("extend", Extend), ("update", Update))
        ]
        return own + super().get_urls()

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        return cast("HttpResponse", Import.as_view(model_admin=self)(request))

    def delete_model(self, request: HttpRequest, obj: Corpus) -> None:
        delete_corpus(corpus=obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Corpus]) -> None:
        for corpus in queryset:
            delete_corpus(corpus=corpus)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        counts = {"corpora": len(objs), "sentences": sum(each.size for each in objs)}
        editions = (edition for each in objs for edition in each.languages())
        users = dict.fromkeys(used.main for each in editions for used in each.campaigns.all())
        protected = [f"Campaign: {used}" for used in users]
        # The action on a list leaves the check of each corpus to this method.
        if not all(self.has_delete_permission(request, corpus) for corpus in objs):
            raise PermissionDenied
        return [str(corpus) for corpus in objs], counts, set(), protected


class VisibleCorpusFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> Any:
        return list(corpora_for(request.user).order_by("name").values_list("pk", "name"))


@admin.register(Sentence)
class SentenceAdmin(ReadOnly, admin.ModelAdmin[Sentence]):
    list_display = fields = ("key", "text", "first_reference", "document", "corpus")
    list_filter = [("corpus", VisibleCorpusFilter)]
    list_display_links = None
    list_select_related = ["corpus"]
    search_fields = ["text", "=key", "=document"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Sentence]:
        return super().get_queryset(request).filter(corpus__in=corpora_for(request.user))

    def has_view_permission(self, request: HttpRequest, obj: Sentence | None = None) -> bool:
        return super().has_view_permission(request) or corpora_for(request.user).exists()

    @admin.display(description="first reference")
    def first_reference(self, sentence: Sentence) -> str:
        return next(iter(sentence.given_references), "")
