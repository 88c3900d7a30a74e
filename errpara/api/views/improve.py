import time
from datetime import timedelta

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from errpara.api import inputs, outputs
from errpara.api.views.base import RETRY_WINDOW, View, blaming_the_request
from errpara.campaigns.models import Campaign
from errpara.core.unseen import unseen
from errpara.corpus.reader import read_rows
from errpara.exports.tables import TABLES
from errpara.studies.improve.requests import corpus_of, start_improving

POLL_SECONDS = 0.25
Reply = outputs.ImprovementsSerializer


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
