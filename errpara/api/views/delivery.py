"""The routes that deliver translations: a campaign's, or those of texts that are sent."""

import time
from datetime import timedelta

from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from errpara.api import inputs, outputs
from errpara.api.views.base import (
    A_FILE,
    RETRY_WINDOW,
    ByExtension,
    CampaignView,
    View,
    blaming_the_request,
    download,
)
from errpara.campaigns.access import Rights
from errpara.campaigns.models import Campaign
from errpara.core.unseen import unseen
from errpara.corpus.reader import read_rows
from errpara.exports.tables import TABLES
from errpara.studies.improve.requests import corpus_of, start_improving
from errpara.studies.variants import delivery
from errpara.studies.variants.delivered_files import deliver
from errpara.studies.variants.tables import ImprovementRow

NOTICE_HEADER = "Delivery-Notice"
POLL_SECONDS = 0.25
Reply = outputs.ImprovementsSerializer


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
        entry = self.entry(given["sentence"])
        delivery.overrule(entry=entry, text=given["chosen"])
        return self.reply(
            ImprovementRow, TABLES["improvements"].rows(self.campaign).get(entry=entry)
        )


class Improve(View):
    def repeat_window(self) -> timedelta:
        return RETRY_WINDOW

    @extend_schema(request=inputs.ImproveInput, responses={200: Reply, 202: Reply})
    def post(self, request: Request) -> Response:
        """Better translations of texts that have no references, with what changed and why.

        After a 202, read `state` and `problem`, and follow the campaign's `improvements/`.
        """
        self.require("campaigns.add_campaign")
        given = self.given(inputs.ImproveInput)
        with blaming_the_request(), unseen():
            campaign = start_improving(
                corpus=corpus_of(
                    sentences=read_rows([{"text": text} for text in given["texts"]]),
                    source_language=given["source_language"],
                    owner=self.user,
                ),
                target_language=given["target_language"],
                engine=given["engine"],
                memory=[(row["text"], row["rewrite"]) for row in given["memory"]],
                owner=self.user,
            )
        deadline = time.monotonic() + given["wait"]
        while campaign.state == Campaign.State.RUNNING and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            campaign.refresh_from_db(fields=["state", "problem"])
        failed = campaign.entries.exclude(failure="")
        body = {
            "campaign": campaign,
            "results": TABLES["improvements"].rows(campaign).order_by("entry"),
            "failures": dict(failed.values_list("sentence__key", "failure")),
        }
        return self.reply(Reply, body, 200 if campaign.state == Campaign.State.FINISHED else 202)
