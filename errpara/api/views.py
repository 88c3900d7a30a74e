from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from errpara.api.serializers import CampaignSerializer
from errpara.api.tables import TABLES, export_lines
from errpara.campaigns.models import Campaign
from errpara.campaigns.reports.figures import build_report
from errpara.files.tables import FORMATS

BY_SENTENCE = OpenApiParameter("sentence", description="Only this sentence's rows.")


class CampaignViewSet(viewsets.ReadOnlyModelViewSet[Campaign]):
    queryset = Campaign.objects.select_related("corpus")
    serializer_class = CampaignSerializer
    filterset_fields = ["state"]
    lookup_field = "name"
    lookup_value_regex = "[^/]+"

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def report(self, request: Request, name: str) -> Response:
        return Response(build_report(self.get_object()))


@extend_schema(parameters=[BY_SENTENCE])
class TablePages(generics.ListAPIView[Any]):
    """One of a campaign's tables, a page at a time."""

    table = ""
    filter_backends = ()

    def get_serializer_class(self) -> type[Serializer[Any]]:
        return TABLES[self.table].serializer

    def get_queryset(self) -> QuerySet[Any]:
        campaign = get_object_or_404(Campaign, name=self.kwargs["name"])
        return _rows(self.request, campaign, self.table)


class ByExtension(DefaultContentNegotiation):
    """The address names the format, whatever the client says it accepts."""

    def get_accept_list(self, request: Request) -> list[str]:
        return ["*/*"]


class TableFile(APIView):
    """One of a campaign's tables, streamed as a file."""

    content_negotiation_class = ByExtension

    @extend_schema(parameters=[BY_SENTENCE], responses={(200, "*/*"): OpenApiTypes.STR})
    def get(self, request: Request, name: str, table: str, extension: str) -> StreamingHttpResponse:
        campaign = get_object_or_404(Campaign, name=name)
        if why_empty := TABLES[table].why_empty(campaign):
            raise NotFound(why_empty, code="empty")
        disposition = content_disposition_header(True, f"{campaign}-{table}.{extension}")
        return StreamingHttpResponse(
            export_lines(TABLES[table].serializer, _rows(request, campaign, table), extension),
            content_type=FORMATS[extension].content_type,
            headers={"Content-Disposition": disposition},
        )


def no_such_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": "No such route. /api/v1/schema/ lists them."}, status=404)


def _rows(request: Request, campaign: Campaign, table: str) -> QuerySet[Any]:
    rows, path = TABLES[table].rows(campaign), TABLES[table].path_to_sentence
    if not (key := request.query_params.get("sentence")):
        return rows
    if not path or "\0" in key:
        raise ValidationError({"sentence": f"No row of {table} can have this sentence."})
    return rows.filter(**{f"{path}__key": key})
