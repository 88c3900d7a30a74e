"""Who may take a HIT on MTurk. Those who may not are marked, so that they never see it."""

from contextlib import suppress
from typing import Any

from hits.channels.mturk.client import call, each
from hits.errors import Refusal
from hits.fit import shut_out
from hits.models import Allotment, Listing, Worker

PERCENT_APPROVED = "000000000000000000L0"
NUMBER_APPROVED = "00000000000000000040"
LOCALE = "00000000000000000071"


def requirements(listing: Listing) -> list[dict[str, Any]]:
    project = listing.batch.project
    least = {
        PERCENT_APPROVED: project.mturk_approval_percent,
        NUMBER_APPROVED: project.mturk_approved_hits,
    }
    wanted: list[dict[str, Any]] = [
        {
            "QualificationTypeId": kind,
            "Comparator": "GreaterThanOrEqualTo",
            "IntegerValues": [value],
        }
        for kind, value in least.items()
        if value
    ]
    if countries := [{"Country": code} for code in project.mturk_countries.split()]:
        wanted.append(
            {"QualificationTypeId": LOCALE, "Comparator": "In", "LocaleValues": countries}
        )
    wanted.append({"QualificationTypeId": _mark_of(listing), "Comparator": "DoesNotExist"})
    return [one | {"ActionsGuarded": "DiscoverPreviewAndAccept"} for one in wanted]


def update_marks(listing: Listing) -> None:
    """Mark those who are unwelcome, or can take nothing listed of the batch, and unmark the rest.

    MTurk cannot keep a worker from single HITs of a type, so arrivals are checked as well.
    """
    name = _mark_name(listing)
    on_offer = Allotment.objects.filter(
        listing__batch=listing.batch, listing__channel=listing.channel, open_slots__gt=0
    )
    for worker, should_mark in shut_out(listing, on_offer):
        if should_mark == (name in worker.marks):
            continue
        target = {"QualificationTypeId": _mark_of(listing), "WorkerId": worker.external_id}
        # Refused if an earlier try got through, or if the id was made up.
        with suppress(Refusal):
            if should_mark:
                call("associate_qualification_with_worker", SendNotification=False, **target)
            else:
                call("disassociate_qualification_from_worker", **target)
        Worker.objects.filter(pk=worker.pk).update(marks=sorted(set(worker.marks) ^ {name}))


def _mark_name(listing: Listing) -> str:
    return f"errpara {listing.batch.project.reference} {listing.batch_id}"


def _mark_of(listing: Listing) -> str:
    """The id of the batch's own qualification type, whose name is unique to the account."""
    name = _mark_name(listing)
    try:
        created = call(
            "create_qualification_type",
            Name=name,
            Description="Has no more to do in one batch of a study. It affects no other work.",
            QualificationTypeStatus="Active",
        )
    except Refusal:
        search = {"Query": name, "MustBeRequestable": False, "MustBeOwnedByCaller": True}
        for found in each("list_qualification_types", "QualificationTypes", **search):
            if found["Name"] == name:
                return str(found["QualificationTypeId"])
        raise
    return str(created["QualificationType"]["QualificationTypeId"])
