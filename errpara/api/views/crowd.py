"""Bringing in workers, and reviewing their work."""

from datetime import timedelta

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from errpara.api import inputs, outputs
from errpara.api.views.base import (
    A_FILE,
    RETRY_WINDOW,
    ByExtension,
    CampaignView,
    blaming_the_request,
    download,
)
from errpara.api.views.campaigns import NAME
from errpara.campaigns import channels
from errpara.campaigns.models import Campaign
from errpara.campaigns.progress import work_done
from errpara.campaigns.registry import study_of
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.core.addresses import site_url
from errpara.corpus.uploads import uploaded
from errpara.formats.row_export import spreadsheet_lines
from evaluation.errors import UserError
from hits import budget, offers
from hits.amounts import money
from hits.channels.files import items
from hits.listings import publication
from hits.models import Assignment, Worker
from hits.quality import review

Count, Listings = outputs.CountSerializer, outputs.ListingSerializer(many=True)


class CrowdView(CampaignView):
    tag = "crowd"
    for_owners, by_language = True, False
    queryset = Campaign.objects.none()
    pagination_class = None


class CrowdViewSet(viewsets.ViewSetMixin, CrowdView):
    lookup_field = "name"
    lookup_value_regex = NAME

    def repeat_window(self) -> timedelta:
        # With no limit, publishing again finds nothing open.
        is_in_parts = isinstance(self.request.data, dict) and "limit" in self.request.data
        return RETRY_WINDOW if is_in_parts else super().repeat_window()

    @extend_schema(responses=outputs.OpenLinkSerializer)
    @action(detail=True, url_path="open-link")
    def open_link(self, request: Request, name: str) -> Response:
        """The link at which anyone may become a worker."""
        return Response({"url": site_url(request) + self.campaign.project.open_link})

    @extend_schema(parameters=[inputs.QuoteInput], responses={200: outputs.QuoteSerializer})
    @action(detail=True)
    def quote(self, request: Request, name: str) -> Response:
        """What publishing the open HITs would cost."""
        quote = channels.quote_for(self.campaign, **self.given(inputs.QuoteInput))
        warnings = list(channels.warnings(self.campaign, quote))
        body = {
            "quote": quote,
            "warnings": warnings,
            "promise": study_of(self.campaign).guide.promise(),
        }
        return self.reply(outputs.QuoteSerializer, body)

    @extend_schema(request=inputs.PublishInput, responses={202: Listings})
    @action(["post"], detail=True)
    def publish(self, request: Request, name: str) -> Response:
        """Set the open HITs aside for a channel. The listings show when the platform has them."""
        campaign = self.campaign
        given = self.given(inputs.PublishInput, context={"currency": campaign.currency})
        accepted = given.pop("max_total")
        quote = channels.quote_for(campaign, **given)
        if not quote.lines:
            raise UserError(f"{campaign} has no open HITs. Its progress says what it waits for.")
        if quote.total > accepted:
            cost = money(quote.total, campaign.currency)
            raise UserError(f"This now costs {cost}, more than max_total. Get a new quote.")
        listings = publication.publish(quote=quote, accepted=accepted)
        return self.reply(outputs.ListingSerializer, listings, 202)

    @extend_schema(responses=Listings)
    @action(detail=True)
    def listings(self, request: Request, name: str) -> Response:
        return self.reply(outputs.ListingSerializer, self.campaign.listings())

    @extend_schema(request=inputs.ChannelInput, responses=Count)
    @action(["post"], detail=True)
    def withdraw(self, request: Request, name: str) -> Response:
        """Take the campaign off a channel. Those already at work may finish."""
        given = self.given(inputs.ChannelInput)
        return Response({"count": publication.withdraw(project=self.campaign.project, **given)})

    @extend_schema(responses=outputs.ReceiverSerializer(many=True))
    @action(detail=True)
    def sent(self, request: Request, name: str) -> Response:
        """Who has been sent items.csv, and how much is still awaited from them."""
        return self.reply(outputs.ReceiverSerializer, items.receivers(self.campaign.project))

    @extend_schema(request=inputs.ReceiverInput, responses=Count)
    @action(["post"], detail=True, url_path="take-back")
    def take_back(self, request: Request, name: str) -> Response:
        """Open the slots that are kept for a file to everyone again."""
        given = self.given(inputs.ReceiverInput)
        return Response({"count": items.take_back(project=self.campaign.project, **given)})

    @extend_schema(request=None, responses=Count)
    @action(["post"], detail=True, url_path="stop-waiting")
    def stop_waiting(self, request: Request, name: str) -> Response:
        """Withdraw, for good, the assignments that nobody has taken, and go on without them."""
        self.given_nothing()
        return Response({"count": study_of(self.campaign).stop_waiting()})

    @extend_schema(
        request={"multipart/form-data": inputs.AnswersInput}, responses=outputs.AnswersSerializer
    )
    @action(["post"], detail=True)
    def answers(self, request: Request, name: str) -> Response:
        """Import the answers to items.csv. Sending them again changes nothing."""
        given = self.given(inputs.AnswersInput)
        with blaming_the_request():
            file = uploaded(given["file"], given["encoding"])
            result = channels.import_answers(
                project=self.campaign.project, file=file, worker=given["worker"]
            )
        result.notes += file.notes
        return self.reply(outputs.AnswersSerializer, result)

    @extend_schema(request=None, responses=outputs.RehearsalSerializer)
    @action(["post"], detail=True)
    def simulate(self, request: Request, name: str) -> Response:
        """Have programs answer some open HITs, as a rehearsal. They are marked as simulated."""
        self.given_nothing()
        done = Assignment.objects.filter(worker__project=self.campaign.project_id)
        before = done.count()
        SimulatedCrowd(self.campaign).work()
        work = work_done(self.campaign, spent=budget.committed(self.campaign.project_id))
        reply = {"count": done.count() - before, "work": work}
        return self.reply(outputs.RehearsalSerializer, reply)

    @extend_schema(request=inputs.ApprovalInput, responses=Count)
    @action(["post"], detail=True)
    def approve(self, request: Request, name: str) -> Response:
        """Approve work, so that it is paid. Approving it again changes nothing."""
        self.require_here("hits.change_assignment")
        ids = self.given(inputs.ApprovalInput).get("assignments")
        chosen = review.unsuspicious(self.campaign.project) if ids is None else self._own(ids)
        return Response({"count": review.approve(assignments=chosen)})

    @extend_schema(request=inputs.RejectionInput, responses=Count)
    @action(["post"], detail=True)
    def reject(self, request: Request, name: str) -> Response:
        """Refuse to pay for work, take it out of the results and reopen its slots."""
        self.require_here("hits.change_assignment")
        given = self.given(inputs.RejectionInput)
        chosen = self._own(given["assignments"])
        return Response({"count": review.reject(assignments=chosen, feedback=given["feedback"])})

    def _own(self, ids: list[int]) -> QuerySet[Assignment]:
        return Assignment.objects.filter(worker__project=self.campaign.project_id, pk__in=ids)


class Links(CampaignView):
    tag = "crowd"
    for_owners, by_language = True, False
    queryset = Worker.objects.none()

    @extend_schema(responses=outputs.LinkSerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        workers = self.campaign.project.workers.filter(channel="link")
        return self.page(outputs.LinkSerializer, workers)

    @extend_schema(request=inputs.LinksInput, responses={201: outputs.NewLinksSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Make personal links for your own annotators."""
        given = self.given(inputs.LinksInput)
        workers = offers.invite_workers(project=self.campaign.project, **given)
        made = {"results": workers, "warning": study_of(self.campaign).guide.team_warning()}
        return self.reply(outputs.NewLinksSerializer, made, 201)


class ItemsFile(CrowdView):
    content_negotiation_class = ByExtension

    @extend_schema(parameters=[inputs.ItemsInput], responses=A_FILE)
    def get(self, request: Request, name: str) -> StreamingHttpResponse:
        """Download the items published to the channel `files`. A `worker` has their slots kept."""
        sheet = items.VendorFile(self.campaign.project, **self.given(inputs.ItemsInput)).export()
        return download(f"{name}-items.csv", "text/csv; charset=utf-8", spreadsheet_lines(*sheet))
