"""A campaign's tables, as pages and as files."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError as FieldError
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from errpara.api import inputs
from errpara.api.schema import AutoSchema
from errpara.api.views.base import A_FILE, ByExtension, CampaignView, download
from errpara.campaigns.exports import Table
from errpara.campaigns.models import Campaign
from errpara.exports.files import EXPORTS, why_not_offered
from errpara.exports.tables import TABLES, export_lines
from errpara.formats.row_export import FORMATS
from errpara.studies.error_driven import span_edits
from errpara.studies.error_driven.tables import SpanRow
from errpara.studies.models import ErrorSpan


class TableSchema(AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        table = TABLES[self.view.table]  # type: ignore[attr-defined]
        return [
            OpenApiParameter(name, description=f"Only the rows with this {name}.")
            for name in (_paths(table) if self.method == "GET" else ())
        ]


class TableView(CampaignView):
    tag = "tables"
    queryset = Campaign.objects.none()

    def filtered(self, table: str) -> QuerySet[Any]:
        self.heeded.update(_paths(TABLES[table]))
        return _filter_rows(TABLES[table], self.campaign, self.request.query_params)


class TablePages(ListAPIView[Any], TableView):
    """One of a campaign's tables, a page at a time."""

    schema = TableSchema()
    table = ""

    def get_serializer_class(self) -> type[Serializer[Any]]:
        return TABLES[self.table].serializer

    def get_queryset(self) -> QuerySet[Any]:
        return self.filtered(self.table)


class SpanPages(TablePages):
    write_needs_lang = False  # people are shown the main campaign's spans

    @extend_schema(request=inputs.SpanInput, responses={201: SpanRow})
    def post(self, request: Request, name: str) -> Response:
        """Add a span to a sentence."""
        given = self.given(inputs.SpanInput)
        entry = self.entry(given.pop("sentence"))
        return self.reply(SpanRow, span_edits.add_span(entry=entry, **given), 201)


class SpanDetail(TableView):
    serializer_class = SpanRow
    by_language = False

    @extend_schema(request=inputs.PlaceInput)
    def put(self, request: Request, name: str, id: str) -> Response:
        """Move a span that is not yet published."""
        span, given = self._span(id), self.given(inputs.PlaceInput)
        return self.reply(SpanRow, span_edits.move_span(span=span, **given))

    def delete(self, request: Request, name: str, id: str) -> Response:
        """Drop a span that is not yet published."""
        self.given_nothing()
        span_edits.drop_span(span=self._span(id))
        return Response(status=204)

    def _span(self, pk: str) -> ErrorSpan:
        return get_object_or_404(ErrorSpan.objects.of(self.campaign), pk=pk)


class TableFile(TableView):
    content_negotiation_class = ByExtension

    @extend_schema(
        operation_id="campaigns_table_download",
        parameters=[
            OpenApiParameter("table", enum=list(TABLES), location="path"),
            OpenApiParameter("extension", enum=list(FORMATS), location="path"),
            OpenApiParameter("sentence", description="The filters of its pages all work."),
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, name: str, table: str, extension: str) -> StreamingHttpResponse:
        """One of a campaign's tables, streamed as a file. If it is empty, a 404 says why."""
        if why_empty := TABLES[table].why_empty(self.campaign):
            raise NotFound(why_empty, code="empty")
        lines = export_lines(TABLES[table].serializer, self.filtered(table), extension)
        named = f"{self.campaign}-{table}.{extension}"
        return download(named, FORMATS[extension].content_type, lines)


class ExportFile(TableView):
    content_negotiation_class = ByExtension

    @extend_schema(
        parameters=[OpenApiParameter("file", enum=list(EXPORTS), location="path")], responses=A_FILE
    )
    def get(self, request: Request, name: str, file: str) -> StreamingHttpResponse:
        """Lattices, parallel text or the dataset bundle. If it is empty, a 404 says why."""
        export = EXPORTS[file]
        if why_empty := why_not_offered(export, self.campaign) or export.why_empty(self.campaign):
            raise NotFound(why_empty, code="empty")
        return download(
            f"{self.campaign}-{file}", export.content_type, export.chunks(self.campaign)
        )


def _filter_rows(table: Table, campaign: Campaign, query: Mapping[str, Any]) -> QuerySet[Any]:
    rows, paths = table.rows(campaign), _paths(table)
    for name in dict.fromkeys(["sentence", *paths]):
        if not (value := query.get(name)):
            continue
        impossible = ValidationError({name: f"No row of this table can have this {name}."})
        if name not in paths or "\0" in value:
            raise impossible
        try:
            rows = rows.filter(**{paths[name]: value})
        except (ValueError, FieldError):
            raise impossible from None
    return rows


def _paths(table: Table) -> dict[str, str]:
    """The query parameters that narrow a table, each with the field that it compares."""
    by_sentence = {"sentence": f"{table.path_to_sentence}__key"} if table.path_to_sentence else {}
    return by_sentence | dict(table.filters)
