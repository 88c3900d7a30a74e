"""A worker in MTurk's frame.

Its parameters are unsigned, and MTurk says who holds an assignment only once it is submitted. So an
arrival is a claim: it holds no slot, shows no answers, and counts only when MTurk confirms it.
"""

from collections.abc import Mapping
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext

from hits import fit, leases
from hits.channels.base import ID, require_live
from hits.errors import Forged, TurnedAway
from hits.models import Allotment, Assignment, Listing, Worker

PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"


class Arrival(NamedTuple):
    allotment: Allotment
    worker_id: str
    assignment_id: str
    finish_url: str


def is_preview(query: Mapping[str, str]) -> bool:
    return query.get("assignmentId", PREVIEW) == PREVIEW


def identify(listing: Listing, query: Mapping[str, str]) -> Arrival:
    hit, worker, assignment = (query.get(key, "") for key in ("hitId", "workerId", "assignmentId"))
    origin = query.get("turkSubmitTo", "").removesuffix("/")
    if origin not in settings.MTURK_ORIGINS or not all(
        map(ID.fullmatch, (hit, worker, assignment))
    ):
        raise Forged
    if not (allotment := listing.allotments.filter(external_id=hit).first()):
        raise Forged
    if not allotment.assignments.filter(external_id=assignment, worker__external_id=worker):
        require_live(listing)
    return Arrival(allotment, worker, assignment, f"{origin}/mturk/externalSubmit")


@transaction.atomic
def claim(*, worker: Worker, arrival: Arrival) -> Assignment:
    worker, allotment = leases.lock_worker(worker), arrival.allotment
    if known := worker.assignments.filter(
        hit=allotment.hit_id, external_id=arrival.assignment_id
    ).first():
        return known
    taken = allotment.assignments.filter(external_id=arrival.assignment_id)
    if taken.exclude(status__in=Assignment.UNVOUCHED).exists() or not allotment.open_slots:
        raise Forged
    if not fit.hits_fit_for(worker).filter(pk=allotment.hit_id).exists():
        raise TurnedAway(gettext("This HIT needs someone who has not yet worked on its sentences."))
    return leases.begin(
        worker,
        allotment.hit_id,
        allotment.listing,
        status=Assignment.Status.CLAIMED,
        listing=allotment.listing,
        allotment=allotment,
        external_id=arrival.assignment_id,
        finish_url=arrival.finish_url,
    )
