"""Workers whom a platform sends. Only these pages may be framed."""

import logging
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.clickjacking import xframe_options_exempt

from hits.channels.mturk import arrival as on_mturk
from hits.channels.prolific import arrival as on_prolific
from hits.errors import ChannelError, Forged, TurnedAway
from hits.fit import vouch_for
from hits.kinds import KINDS
from hits.models import Assignment, Listing, Worker
from hits.views.gates import screen
from hits.views.shared import show_hit, worker_page

logger = logging.getLogger(__name__)


@xframe_options_exempt
@worker_page
def mturk(request: HttpRequest, token: str) -> HttpResponse:
    listing, query = _find_listing(token, "mturk"), request.GET.dict()
    if on_mturk.is_preview(query):
        context = {"project": listing.batch.project, "kind": KINDS[listing.batch.kind]}
        return render(request, "hits/preview.html", context)
    try:
        arrival = on_mturk.identify(listing, query)
        return _admit(
            request, listing, arrival.worker_id, lambda w: on_mturk.claim(worker=w, arrival=arrival)
        )
    except TurnedAway as reason:
        return _turn_away(request, reason, {"return_it": True})


@worker_page
def prolific(request: HttpRequest, token: str) -> HttpResponse:
    listing = _find_listing(token, "prolific")
    try:
        arrival = on_prolific.identify(listing, request.GET.dict())
        # Someone who closed the tab before Prolific was told can come back and finish.
        if known := listing.assignments.filter(external_id=arrival.submission_id).first():
            return redirect(known.link)
        return _admit(
            request,
            listing,
            arrival.worker_id,
            lambda w: on_prolific.claim(worker=w, arrival=arrival),
        )
    except TurnedAway as reason:
        return _turn_away(request, reason, {"way_out": on_prolific.way_out(listing)})
    except ChannelError as error:
        logger.warning("Could not check an arrival: %s", error)
        context = {"reason": "Prolific did not answer just now. Please reload this page."}
        return render(request, "hits/away.html", context, status=503)


@xframe_options_exempt
@worker_page
def hosted(request: HttpRequest, token: str) -> HttpResponse:
    """The HIT, and once it is answered the way back to the platform."""
    assignments = Assignment.objects.select_related("worker__project", "hit__batch")
    turn = get_object_or_404(assignments.exclude(finish_url=""), token=token)
    if turn.submitted_at:
        return render(request, f"hits/finish_{turn.worker.channel}.html", {"assignment": turn})
    return show_hit(request, turn, {}, then=lambda stored: redirect(stored.link))


def _find_listing(token: str, channel: str) -> Listing:
    listings = Listing.objects.select_related("batch__project")
    return get_object_or_404(listings, token=token, channel=channel)


def _admit(
    request: HttpRequest, listing: Listing, worker_id: str, claim: Callable[[Worker], Assignment]
) -> HttpResponse:
    workers = listing.batch.project.workers
    worker, _ = workers.get_or_create(channel=listing.channel, external_id=worker_id)
    vouch_for(worker=worker, batch=listing.batch)
    return screen(request, worker) or redirect(claim(worker).link)


def _turn_away(request: HttpRequest, reason: TurnedAway, advice: dict[str, object]) -> HttpResponse:
    if isinstance(reason, Forged):
        return render(request, "hits/away.html", {"reason": reason}, status=403)
    return render(request, "hits/away.html", {"reason": reason, **advice})
