"""The pages that import, extend and list corpora and their sentences."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Prefetch, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from errpara.admin.corpus_forms import ColumnsForm, CorpusForm, ReadingForm, notes_on
from errpara.admin.forms import is_plain_save
from errpara.campaigns.access import campaigns_for, corpora_for
from errpara.campaigns.added_sentences import extend_languages
from errpara.campaigns.caps import cap_warnings
from errpara.corpus.additions import preview_additions
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.reader import PREVIEW_SENTENCES, Reading
from errpara.corpus.storage import delete_corpus, import_languages
from evaluation.errors import UserError
from hits.admin import ReadOnly
from hits.admin.base import EditForm


class LanguageFilter(admin.SimpleListFilter):
    """Finds a corpus by any of its target languages."""

    title, parameter_name = "target language", "target_language"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        every = Corpus.objects.with_editions(corpora_for(request.user)).exclude(target_language="")
        codes = every.order_by("target_language").values_list("target_language", flat=True)
        return [(code, code) for code in codes.distinct()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        having = Corpus.objects.filter(target_language=self.value())
        mains = having.values(main=Coalesce("edition_of", "pk"))
        return queryset.filter(pk__in=mains) if self.value() else queryset


class CorpusEditForm(EditForm[Corpus]):
    pass


@admin.register(Corpus)
class CorpusAdmin(admin.ModelAdmin[Corpus]):
    list_display = ["name", "source_language", "targets", "size", "created_at"]
    list_filter = ["source_language", LanguageFilter]
    search_fields = ["name"]
    fields = ["name", "source_language", "targets", "size", "description"]
    readonly_fields = ["source_language", "targets", "size"]
    form = CorpusEditForm
    actions = ["improve"]
    change_form_template = "errpara/corpus/change.html"

    def get_fields(self, request: HttpRequest, obj: Corpus | None = None) -> list[Any]:
        return [*super().get_fields(request, obj), *["owner"] * request.user.is_superuser]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Corpus]:
        rows = super().get_queryset(request).filter(pk__in=corpora_for(request.user))
        editions = Prefetch("editions", Corpus.objects.order_by("pk"))
        return rows.annotate(size=Count("sentences")).prefetch_related(editions)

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

    @admin.display(description="target language", ordering="target_language")
    def targets(self, corpus: Corpus) -> str:
        codes = (each.target_language for each in (corpus, *corpus.editions.all()))
        return ", ".join(filter(None, codes)) or "-"

    @admin.display(description="sentences", ordering="size")
    def size(self, corpus: Any) -> str:
        url = reverse("admin:corpus_sentence_changelist", query={"corpus__id__exact": corpus.pk})
        return format_html('<a href="{}">{}</a>', url, corpus.size)

    def has_improve_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("campaigns.add_campaign")

    @admin.action(description="Improve the translations", permissions=["improve"])
    def improve(self, request: HttpRequest, corpora: QuerySet[Corpus]) -> HttpResponse | None:
        if len(corpora) > 1:
            self.message_user(request, "Choose one corpus at a time.", "warning")
            return None
        return redirect(reverse("admin:improve", query={"corpus": corpora[0].pk}))

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.extend_view)
        return [path("<int:pk>/extend/", view, name="corpus_corpus_extend"), *super().get_urls()]

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        details = CorpusForm(request.POST or None, initial=request.GET.dict())

        def store(readings: list[Reading]) -> HttpResponse:
            assert isinstance(request.user, User)
            given = {name: details.cleaned_data[name] for name in ("name", "description")}
            corpus = import_languages(**given, readings=readings, owner=request.user)
            self.log_addition(request, corpus, [{"added": {}}])
            usual = self.response_add(request, corpus)
            if is_plain_save(request) and request.user.has_perm("campaigns.add_campaign"):
                return redirect(reverse("admin:index", query={"corpus": corpus.pk}))
            return usual

        return self._upload(request, details.instance, store, "Import a corpus", details)

    def extend_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        corpus = get_object_or_404(corpora_for(request.user), pk=pk)
        if not self.has_change_permission(request, corpus):
            raise PermissionDenied

        def store(readings: list[Reading]) -> HttpResponse:
            gained = extend_languages(corpus=corpus, readings=readings)
            for language, additions in gained.items():
                label = f"{language}: " if len(gained) > 1 else ""
                message = label + additions.summary(len(readings[0].sentences))
                self.log_change(request, corpus, message)
                self.message_user(request, message)
            campaigns = campaigns_for(request.user).filter(corpus__in=corpus.languages())
            for warning in cap_warnings(campaigns):
                self.message_user(request, warning, messages.WARNING)
            return redirect("admin:corpus_corpus_change", corpus.pk)

        return self._upload(request, corpus, store, f"Add sentences or references to {corpus}")

    def _upload(
        self,
        request: HttpRequest,
        corpus: Corpus,
        store: Callable[[list[Reading]], HttpResponse],
        title: str,
        details: CorpusForm | None = None,
    ) -> HttpResponse:
        """The page that takes files, previews them as often as asked, and has them stored."""
        holder = f"{request.user.pk}/{corpus.pk}"
        form = ReadingForm(request.POST or None, request.FILES or None, holder=holder)
        preview: dict[str, Any] = {}
        if form.is_valid() and (details is None or details.is_valid()):
            named = details.cleaned_data["target_language"] if details else None
            try:
                with form.readings(corpus, named or form.cleaned_data["languages"]) as readings:
                    if "_preview" in request.POST:
                        preview = _preview(corpus, readings)
                    else:
                        response = store(readings)
                if not preview:
                    form.discard()
                    for note in notes_on(readings):
                        self.message_user(request, note, "warning")
                    return response
            except UserError as error:
                form.add_error(None, str(error))
        context = {
            **self.admin_site.each_context(request),
            "title": title,
            "is_popup": "_popup" in request.GET or "_popup" in request.POST,
            "corpus": corpus,
            "details": details,
            "form": form,
            "columns": form.layout and ColumnsForm(form.layout, form.roles),
            **preview,
        }
        return TemplateResponse(request, "errpara/corpus/upload.html", context)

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


def _preview(corpus: Corpus, readings: list[Reading]) -> dict[str, Any]:
    """What would be stored: the first language's sentences, and each language's counts."""
    languages = []
    for each in readings:
        added, referenced = preview_additions(corpus, each) if corpus.pk else (each.sentences, [])
        counts = {
            "reading": each,
            "shown": [*added[:PREVIEW_SENTENCES], *referenced][:PREVIEW_SENTENCES],
            "added": len(added),
            "added_referenced": sum(bool(sentence.given_references) for sentence in added),
            "referenced": len(referenced),
        }
        languages.append(counts)
    several = languages if languages[1:] else []
    return languages[0] | {"languages": several, "notes": notes_on(readings)}


class VisibleCorpusFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> Any:
        return list(corpora_for(request.user).order_by("name").values_list("pk", "name"))


@admin.register(Sentence)
class SentenceAdmin(ReadOnly, admin.ModelAdmin[Sentence]):
    list_display = ["key", "text", "first_reference", "document", "corpus"]
    list_filter = [("corpus", VisibleCorpusFilter)]
    list_select_related = ["corpus"]
    search_fields = ["text", "=key", "=document"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Sentence]:
        return super().get_queryset(request).filter(corpus__in=corpora_for(request.user))

    def has_view_permission(self, request: HttpRequest, obj: Sentence | None = None) -> bool:
        return super().has_view_permission(request) or corpora_for(request.user).exists()

    @admin.display(description="first reference")
    def first_reference(self, sentence: Sentence) -> str:
        return next(iter(sentence.given_references), "")
