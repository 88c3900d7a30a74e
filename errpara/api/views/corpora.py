from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any

from django.db.models import Q, QuerySet
from django.http import StreamingHttpResponse
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound, PermissionDenied, ValidationError
from rest_framework.generics import ListAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from errpara.api import inputs, outputs
from errpara.api.schema import LANG
from errpara.api.sentence_rows import add_rows, import_rows, read_by_language
from errpara.api.views.base import A_FILE, ByExtension, View, blaming_the_request, download
from errpara.campaigns.access import campaigns_for, corpora_for
from errpara.campaigns.added_sentences import extend_languages
from errpara.campaigns.caps import cap_warnings
from errpara.campaigns.releases import Given, by_language, plan_update, update_corpus
from errpara.core.languages import list_languages, named_language, normalise_language
from errpara.corpus.editions import find_edition, languages_of, read_additions
from errpara.corpus.languages import read_languages
from errpara.corpus.models import SIZE, Corpus, Sentence
from errpara.corpus.reader import Reading, Upload, named_by_file, notes_on
from errpara.corpus.released_files import read_release
from errpara.corpus.storage import import_languages
from errpara.exports.tables import CorpusRow, corpus_lines
from errpara.formats.corpora.headings import MANY_COLUMNS
from errpara.formats.row_export import FORMATS


class CorpusFilter(filters.FilterSet):
    target_language = filters.CharFilter(method="in_language")

    class Meta:
        model = Corpus
        fields = ["source_language"]

    def in_language(self, corpora: QuerySet[Corpus], _: str, code: str) -> QuerySet[Corpus]:
        found = Corpus.objects.filter(target_language=code)
        return corpora.filter(Q(target_language=code) | Q(pk__in=found.values("edition_of")))


class Corpora(ListAPIView[Any], View):
    queryset = Corpus.objects.none()
    serializer_class = outputs.CorpusSerializer
    filter_backends = [filters.DjangoFilterBackend]
    filterset_class = CorpusFilter

    def get_queryset(self) -> QuerySet[Corpus]:
        return _with_size(corpora_for(self.request.user))

    @extend_schema(request=inputs.CorpusInput, responses={201: outputs.ImportSerializer})
    def post(self, request: Request) -> Response:
        """Import a corpus, all or nothing. Sending the same one again changes nothing."""
        self.require("corpus.add_corpus")
        given = self.given(inputs.CorpusInput)
        source, targets = given["source_language"], list_languages(given["target_language"])
        about = {"name": given["name"], "description": given["description"], "owner": self.user}
        if "sentences" in given:
            with blaming_the_request():
                sentences = read_by_language(given["sentences"], targets)
            corpus, readings = import_rows(sentences=sentences, source_language=source, **about), []
        else:
            read = partial(read_languages, source_language=source, target_languages=targets)
            readings = _read_files(given, read)
            corpus = import_languages(readings=readings, **about)
        return self.reply(outputs.ImportSerializer, _imported(corpus, readings), 201)


class CorpusView(View):
    @cached_property
    def corpus(self) -> Corpus:
        user, name = self.request.user, self.kwargs["name"]
        if not (corpus := _with_size(corpora_for(user)).filter(name=name).first()):
            raise NotFound(f"You have no corpus named '{name}'.")
        is_writing = self.request.method not in SAFE_METHODS
        if is_writing and not corpora_for(user, change=True).filter(pk=corpus.pk).exists():
            raise PermissionDenied(f"Only an owner of {corpus} and its campaigns may do this.")
        return corpus

    def edition(self) -> Corpus:
        """The corpus in the language that `lang` names, or else in its first."""
        if not self.lang:
            return self.corpus
        with blaming_the_request(LANG):
            found = find_edition(self.corpus, normalise_language(self.lang))
        if not found:
            raise ValidationError({LANG: f"{self.corpus} has no such target language."})
        return found


class CorpusDetail(CorpusView):
    serializer_class = outputs.CorpusSerializer

    def get(self, request: Request, name: str) -> Response:
        return self.reply(outputs.CorpusSerializer, self.corpus)


class Sentences(ListAPIView[Any], CorpusView):
    queryset = Sentence.objects.none()
    serializer_class = CorpusRow
    filter_backends = [filters.DjangoFilterBackend]
    filterset_fields = ["document"]
    by_language = True

    def get_queryset(self) -> QuerySet[Sentence]:
        return self.edition().sentences.all()

    @extend_schema(request=inputs.SentencesInput, responses=outputs.ImportSerializer)
    def post(self, request: Request, name: str) -> Response:
        """Add sentences, a language, or references. The campaigns follow. Safe to repeat."""
        corpus, given, readings = self.corpus, self.given(inputs.SentencesInput), []
        with blaming_the_request(LANG):
            targets = list_languages(self.lang)
        if "sentences" in given:
            # One that names no language stays free for any, whatever its one campaign has.
            own = languages_of(corpus) if corpus.target_language or corpus.editions.exists() else []
            with blaming_the_request():
                sentences = read_by_language(given["sentences"], targets or own)
            add_rows(corpus=corpus, sentences=sentences)
        else:
            readings = _read_files(given, partial(read_additions, corpus, target_languages=targets))
            extend_languages(corpus=corpus, readings=readings)
        campaigns = campaigns_for(request.user).filter(corpus__in=corpus.languages())
        return self.reply(
            outputs.ImportSerializer, _imported(corpus, readings, cap_warnings(campaigns))
        )


class Releases(CorpusView):
    @extend_schema(request=inputs.ReleaseInput, responses=outputs.ReleaseSerializer)
    def post(self, request: Request, name: str) -> Response:
        """Put the next release in place of the last, or preview that. Safe to repeat."""
        corpus, sent, readings = self.corpus, self.given(inputs.ReleaseInput), []
        if "sentences" in sent:
            with blaming_the_request():
                rows = read_by_language(sent["sentences"], languages_of(corpus))
            given = {language: Given(sentences) for language, sentences in rows.items()}
        else:
            readings = _read_files(sent, partial(read_release, corpus))
            given = by_language(corpus, readings)
        plan = (plan_update if sent["preview"] else update_corpus)(corpus=corpus, given=given)
        notes = [*notes_on(readings), *plan.notes]
        return self.reply(outputs.ReleaseSerializer, plan._replace(notes=notes))


class SentencesFile(CorpusView):
    content_negotiation_class = ByExtension
    by_language = True

    @extend_schema(responses=A_FILE, operation_id="corpora_sentences_download")
    def get(self, request: Request, name: str, extension: str) -> StreamingHttpResponse:
        lines = corpus_lines(edition := self.edition(), extension)
        return download(f"{edition}.{extension}", FORMATS[extension].content_type, lines)


def _with_size(corpora: QuerySet[Corpus]) -> QuerySet[Corpus]:
    return Corpus.objects.filter(pk__in=corpora).annotate(size=SIZE)


def _imported(corpus: Corpus, readings: Sequence[Reading], warnings: Iterable[str] = ()) -> Corpus:
    notes = [*notes_on(readings), *warnings]
    vars(corpus).update(size=corpus.sentences.count(), notes=notes)
    return corpus


@blaming_the_request()
def _read_files(given: dict[str, Any], read: Callable[..., list[Reading]]) -> list[Reading]:
    roles = ("id", "text", "translation", "document")
    columns = {role: [name] for role in roles if (name := given[f"{role}_column"])}
    for role in MANY_COLUMNS:
        if names := given[f"{role.removesuffix('s')}_columns"]:
            columns[role] = [*filter(None, names)]
    return read(
        files=[Upload.of(file) for file in given["file"]],
        references=[_labelled(Upload.of(file)) for file in given["references"]],
        translations=[_labelled(Upload.of(file)) for file in given["translation"]],
        systems=named_by_file([Upload.of(file) for file in given["systems"]]),
        file_format=given["format"],
        encoding=given["encoding"],
        columns=columns,
    )


def _labelled(file: Upload) -> tuple[str, Upload]:
    """Take the language from a name such as `de=news.txt`. It is blank for any other name."""
    label, _, name = file.name.partition("=")
    return (label, file._replace(name=name)) if name and named_language(label) else ("", file)
