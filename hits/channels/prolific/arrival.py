"""A participant sent by Prolific, whose API says whether they are who they claim to be."""

from collections.abc import Mapping
from typing import NamedTuple

from django.utils.translation import gettext

from hits import leases
from hits.channels.base import ID, Remote, require_live
from hits.channels.prolific import COMPLETION, state_of
from hits.channels.prolific.client import call, each
from hits.errors import Forged, Refusal, TurnedAway
from hits.models import Assignment, Listing, Worker

SUBMISSIONS = "https://app.prolific.com/submissions"


class Arrival(NamedTuple):
    listing: Listing
    worker_id: str
    submission_id: str
    is_active: bool


def identify(listing: Listing, query: Mapping[str, str]) -> Arrival:
    worker, study, session = (query.get(k, "") for k in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"))
    if study != listing.external_id or not all(map(ID.fullmatch, (worker, study, session))):
        raise Forged
    try:
        submission = call("GET", f"submissions/{session}/", is_awaited=True)
    except Refusal as refusal:
        if refusal.code in ("400", "404"):
            raise Forged from None
        raise
    if (submission["participant"], submission["study_id"]) != (worker, study):
        raise Forged
    return Arrival(listing, worker, session, state_of(submission) == Remote.WORKING)


def admit(*, worker: Worker, arrival: Arrival) -> None:
    """Turn away, before any test, someone who comes too late. A test that was begun is finished.

    A worker's `marks` hold the submission in which they are to be paid if the test leads nowhere.
    """
    if not arrival.is_active:
        raise TurnedAway(gettext("This submission has already ended on Prolific."))
    if arrival.submission_id not in worker.marks:
        require_live(arrival.listing)
        if worker.needs_test and arrival.listing.screen_out_code:
            _mark(worker, arrival)


def claim(*, worker: Worker, arrival: Arrival) -> Assignment:
    listing = arrival.listing

    def accept() -> Assignment | None:
        return leases.accept_listed(
            worker=worker,
            listing=listing,
            external_id=arrival.submission_id,
            finish_url=COMPLETION + listing.completion_code,
        )

    require_live(listing)
    if assignment := accept():
        return assignment
    # Prolific gives a returned place to the next person before it has been noticed here.
    rows = each("submissions/", is_awaited=True, study=listing.external_id)
    gone = [row["id"] for row in rows if state_of(row) in (Remote.GONE, Remote.SCREENED_OUT)]
    for abandoned in listing.assignments.filter(external_id__in=gone, status="leased"):
        leases.give_back(assignment=abandoned)
    if assignment := accept():
        return assignment
    raise TurnedAway(gettext("There is no HIT left that you have not done or helped to write."))


def screen_out(*, worker: Worker, arrival: Arrival) -> str:
    """Return the address that pays for a test that led to no HIT. Blank if nothing is owed."""
    is_just_tested = worker.test_percent is not None and arrival.submission_id in worker.marks
    code = arrival.listing.screen_out_code
    if not (code and (is_just_tested or worker.has_failed_test)):
        return ""
    for earlier in set(worker.marks) - {arrival.submission_id}:
        if state_of(call("GET", f"submissions/{earlier}/", is_awaited=True)) != Remote.GONE:
            return ""
    _mark(worker, arrival)
    return COMPLETION + code


def _mark(worker: Worker, arrival: Arrival) -> None:
    worker.marks = [arrival.submission_id]
    Worker.objects.filter(pk=worker.pk).update(marks=worker.marks)
