from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.db.models import Count, QuerySet
from django.http import StreamingHttpResponse
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.generics import ListAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from errpara.api import inputs, outputs
from errpara.api.views.base import A_FILE, ByExtension, View, blaming_the_request, download
from errpara.campaigns.access import campaigns_for, corpora_for
from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.caps import cap_warnings
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.reader import Reading, Upload, named_by_file, read_corpus, read_rows
from errpara.corpus.storage import import_corpus
from errpara.exports.tables import CorpusRow, corpus_lines
from errpara.formats.corpora.headings import MANY_COLUMNS
from errpara.formats.row_export import FORMATS


class Corpora(ListAPIView[Any], View):
    queryset = Corpus.objects.none()
    serializer_class = outputs.CorpusSerializer
    filter_backends = [DjangoFilterBackend]
    filterset_fields = ["source_language", "target_language"]

    def get_queryset(self) -> QuerySet[Corpus]:
        return _with_size(corpora_for(self.request.user))

    @extend_schema(request=inputs.CorpusInput, responses={201: outputs.ImportSerializer})
    def post(self, request: Request) -> Response:
        """Import a corpus, all or nothing. Sending the same one again changes nothing."""
        self.require("corpus.add_corpus")
        given = self.given(inputs.CorpusInput)
        source = given["source_language"]
        sentences, reading = _read(given, source, given["target_language"])
        corpus = import_corpus(
            name=given["name"],
            sentences=sentences,
            source_language=source,
            target_language=reading.target_language if reading else given["target_language"],
            reading=reading,
            description=given["description"],
            owner=self.user,
        )
        return self.reply(outputs.ImportSerializer, _imported(corpus, reading), 201)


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


class CorpusDetail(CorpusView):
    serializer_class = outputs.CorpusSerializer

    def get(self, request: Request, name: str) -> Response:
        return self.reply(outputs.CorpusSerializer, self.corpus)


class Sentences(ListAPIView[Any], CorpusView):
    queryset = Sentence.objects.none()
    serializer_class = CorpusRow
    filter_backends = [DjangoFilterBackend]
    filterset_fields = ["document"]

    def get_queryset(self) -> QuerySet[Sentence]:
        return self.corpus.sentences.all()

    @extend_schema(request=inputs.SentencesInput, responses=outputs.ImportSerializer)
    def post(self, request: Request, name: str) -> Response:
        """Add sentences, or references for the same ones. The campaigns follow. Safe to repeat."""
        corpus, given = self.corpus, self.given(inputs.SentencesInput)
        sentences, reading = _read(given, corpus.source_language, corpus.target_language)
        extend_corpus(corpus=corpus, sentences=sentences, reading=reading)
        reply = _imported(corpus, reading)
        reply["notes"] += cap_warnings(campaigns_for(request.user).filter(corpus=corpus))
        return self.reply(outputs.ImportSerializer, reply)


class SentencesFile(CorpusView):
    content_negotiation_class = ByExtension

    @extend_schema(responses=A_FILE, operation_id="corpora_sentences_download")
    def get(self, request: Request, name: str, extension: str) -> StreamingHttpResponse:
        lines = corpus_lines(self.corpus, extension)
        return download(f"{name}.{extension}", FORMATS[extension].content_type, lines)


def _with_size(corpora: QuerySet[Corpus]) -> QuerySet[Corpus]:
    return Corpus.objects.filter(pk__in=corpora).annotate(size=Count("sentences"))


def _imported(corpus: Corpus, reading: Reading | None) -> dict[str, Any]:
    notes = reading.notes if reading else []
    return {**vars(corpus), "size": corpus.sentences.count(), "notes": notes}


@blaming_the_request()
def _read(
    given: dict[str, Any], source: str, target: str
) -> tuple[Sequence[Sentence], Reading | None]:
    """Read the sentences, and their file if they came in one."""
    if "sentences" in given:
        return read_rows(given["sentences"]), None

    roles = ("id", "text", "translation", "document")
    columns = {role: [name] for role in roles if (name := given[f"{role}_column"])}
    for role in MANY_COLUMNS:
        if names := given[f"{role.removesuffix('s')}_columns"]:
            columns[role] = [*filter(None, names)]
    reading = read_corpus(
        source=Upload.of(given["file"]),
        references=[Upload.of(file) for file in given["references"]],
        translation=Upload.of(given["translation"]) if "translation" in given else None,
        systems=named_by_file([Upload.of(file) for file in given["systems"]]),
        source_language=source,
        target_language=target,
        file_format=given["format"],
        encoding=given["encoding"],
        columns=columns or None,
    )
    return reading.sentences, reading
