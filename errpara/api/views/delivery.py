"""A campaign's result."""

from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from errpara.api import inputs
from errpara.api.views.base import A_FILE, ByExtension, CampaignView, download
from errpara.campaigns.access import Rights
from errpara.exports.tables import TABLES
from errpara.studies.variants import delivery
from errpara.studies.variants.delivered_files import deliver
from errpara.studies.variants.tables import ImprovementRow

NOTICE_HEADER = "Delivery-Notice"


class Delivery(CampaignView):
    content_negotiation_class = ByExtension

    @extend_schema(
        responses=A_FILE,
        parameters=[
            inputs.DeliveryInput,
            OpenApiParameter(
                NOTICE_HEADER,
                location="header",
                response=True,
                description="Which translations are missing or not final, if any are.",
            ),
        ],
    )
    def get(self, request: Request, name: str) -> StreamingHttpResponse:
        """The file that came in, with its translations. Plain text gives a line for each line."""
        shape, may = self.given(inputs.DeliveryInput)["shape"], Rights(self.user, self.campaign)
        file = deliver(self.campaign, shape, may_see_file=may.see_file)
        response = download(file.name, file.content_type, file.chunks)
        if file.notices:
            response[NOTICE_HEADER] = " ".join(file.notices).encode("ascii", "replace").decode()
        return response


class Overrule(CampaignView):
    @extend_schema(request=inputs.OverruleInput, responses=ImprovementRow)
    def post(self, request: Request, name: str) -> Response:
        """Choose which variant of a sentence is delivered."""
        given = self.given(inputs.OverruleInput)
        if not (entry := self.campaign.entries.filter(sentence__key=given["sentence"]).first()):
            raise ValidationError({"sentence": "The campaign has not taken up such a sentence."})
        delivery.overrule(entry=entry, text=given["chosen"])
        return self.reply(
            ImprovementRow, TABLES["improvements"].rows(self.campaign).get(entry=entry)
        )
