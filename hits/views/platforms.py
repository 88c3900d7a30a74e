"""Workers whom a platform sends. Only these pages may be framed."""

import logging
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.clickjacking import xframe_options_exempt

from hits import corrections, leases
from hits.channels.mturk import arrival as on_mturk
from hits.channels.prolific import arrival as on_prolific
from hits.errors import ChannelError, Forged, TurnedAway
from hits.fit import vouch_for
from hits.kinds import KINDS
from hits.models import Assignment, Listing, Worker
from hits.views.gates import screen
from hits.views.shared import TOO_LATE, answers_in, forms_for, render_hit, speak_for, worker_page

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
        worker = _worker(request, listing, arrival.worker_id)
        gate = screen(request, worker)
        return gate or redirect(on_mturk.claim(worker=worker, arrival=arrival).link)
    except TurnedAway as reason:
        return _turn_away(request, reason, {"return_it": True})


@worker_page
def prolific(request: HttpRequest, token: str) -> HttpResponse:
    listing = _find_listing(token, "prolific")
    try:
        arrival = on_prolific.identify(listing, request.GET.dict())
        # Someone who closed the tab before Prolific was told can come back and finish.
        turns = listing.assignments.exclude(finish_url="")
        if known := turns.filter(external_id=arrival.submission_id).first():
            return redirect(known.link)
        worker = _worker(request, listing, arrival.worker_id)
        on_prolific.admit(worker=worker, arrival=arrival)
        return _lead_to_hit(request, worker, arrival)
    except TurnedAway as reason:
        return _turn_away(request, reason, {"way_out": on_prolific.SUBMISSIONS})
    except ChannelError as error:
        logger.warning("Could not check an arrival: %s", error)
        context = {"reason": gettext("Prolific did not answer just now. Please reload this page.")}
        return render(request, "hits/away.html", context, status=503)


@xframe_options_exempt
@worker_page
def hosted(request: HttpRequest, token: str) -> HttpResponse:
    """Serve the HIT, and once it is answered the way back to the platform."""
    assignments = Assignment.objects.select_related("worker__project", "hit__batch")
    turn = get_object_or_404(assignments.exclude(finish_url=""), token=token)
    speak_for(turn.hit.batch)
    forms = forms_for(request, turn)
    if values := answers_in(forms):
        if not turn.submitted_at:
            leases.submit(assignment=turn, values=values)
        elif not corrections.correct(assignment=turn, values=values):
            return render(request, "hits/away.html", {"reason": TOO_LATE})
        return redirect(turn.link)
    if turn.submitted_at and request.method != "POST":
        return render(request, f"hits/finish_{turn.worker.channel}.html", {"assignment": turn})
    earlier = turn.worker.assignments.filter(hit__batch=turn.hit.batch, submitted_at__isnull=False)
    return render_hit(request, turn, forms, {"is_first_of_kind": not earlier.exists()})


def _lead_to_hit(
    request: HttpRequest, worker: Worker, arrival: on_prolific.Arrival
) -> HttpResponse:
    """Screen a participant, then send them to a HIT or to the exit that pays for the test.

    Prolific allows a test only in a study that pays those who get no further.
    """
    try:
        gate = screen(request, worker, may_test=bool(arrival.listing.screen_out_code))
        return gate or redirect(on_prolific.claim(worker=worker, arrival=arrival).link)
    except TurnedAway as reason:
        if not (paid_exit := on_prolific.screen_out(worker=worker, arrival=arrival)):
            raise
        return _turn_away(request, reason, {"paid_exit": paid_exit, "listing": arrival.listing})


def _find_listing(token: str, channel: str) -> Listing:
    listings = Listing.objects.select_related("batch__project")
    listing = get_object_or_404(listings, token=token, channel=channel)
    speak_for(listing.batch)
    return listing


def _worker(request: HttpRequest, listing: Listing, worker_id: str) -> Worker:
    """Find or make the worker. A newcomer stays unsaved until they agree to any consent text."""
    project = listing.batch.project
    named: dict[str, Any] = {"channel": listing.channel, "external_id": worker_id}
    may_store = not project.consent_text or request.POST.get("step") == "agree"
    if not (may_store or project.workers.filter(**named).exists()):
        return Worker(project=project)
    worker, _ = project.workers.get_or_create(**named)
    vouch_for(worker=worker, batch=listing.batch)
    return worker


def _turn_away(request: HttpRequest, reason: TurnedAway, advice: dict[str, object]) -> HttpResponse:
    if isinstance(reason, Forged):
        return render(request, "hits/away.html", {"reason": reason}, status=403)
    return render(request, "hits/away.html", {"reason": reason, **advice})
