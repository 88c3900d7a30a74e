"""The routes that deliver translations: a campaign's, or those of texts that are sent."""

import time
from datetime import timedelta
from textwrap import shorten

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
from errpara.studies.variants.delivered_files import DeliveredFile
from errpara.studies.variants.delivered_languages import deliver_download
from errpara.studies.variants.improved_source import deliver_source
from errpara.studies.variants.tables import ImprovementRow

NOTICE_HEADER = "Delivery-Notice"
MAX_NOTICE_CHARACTERS = 2000  # nginx refuses a reply whose headers pass 4 KB
POLL_SECONDS = 0.25
Reply = outputs.ImprovementsSerializer


a_delivered_file = extend_schema(
    responses=A_FILE,
    parameters=[
        inputs.DeliveryInput,
        OpenApiParameter(
            NOTICE_HEADER,
            location="header",
            response=True,
            description="What is missing from the file or not final, if anything is.",
        ),
    ],
)


def _sent(file: DeliveredFile) -> StreamingHttpResponse:
    response = download(file.name, file.content_type, file.chunks)
    if file.notices:
        notices = shorten(" ".join(file.notices), MAX_NOTICE_CHARACTERS)
        response[NOTICE_HEADER] = notices.encode("ascii", "replace").decode()
    return response


class Delivery(CampaignView):
    content_negotiation_class = ByExtension

    @a_delivered_file
    def get(self, request: Request, name: str) -> StreamingHttpResponse:
        """The file that came in, with its translations. Plain text gives a line for each line.

        Without `lang`, several languages come as columns of one file, or else as a zip.
        """
        shape, may = self.given(inputs.DeliveryInput)["shape"], Rights(self.user, self.main)
        is_alone = bool(self.lang)
        return _sent(
            deliver_download(self.campaign, shape, is_alone=is_alone, may_see_file=may.see_file)
        )


class Source(CampaignView):
    content_negotiation_class = ByExtension
    by_language = False

    @a_delivered_file
    def get(self, request: Request, name: str) -> StreamingHttpResponse:
        """The file that came in, with the verified rewrites that help most languages."""
        shape, may = self.given(inputs.DeliveryInput)["shape"], Rights(self.user, self.main)
        return _sent(deliver_source(self.main, shape, may_see_file=may.see_file))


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
        failed = campaign.current_entries().exclude(failure="")
        body = {
            "campaign": campaign,
            "results": TABLES["improvements"].rows(campaign).order_by("entry"),
            "failures": dict(failed.values_list("sentence__key", "failure")),
        }
        return self.reply(Reply, body, 200 if campaign.state == Campaign.State.FINISHED else 202)
