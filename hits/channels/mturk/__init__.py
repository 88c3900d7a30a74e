"""Mechanical Turk. A listing is a HIT type, and each allotment is one HIT that frames our page."""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from xml.sax.saxutils import escape

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from evaluation.errors import UserError
from hits.amounts import CENT
from hits.channels.base import Platform, Reading, Remote, Submission
from hits.channels.mturk import client, qualifications
from hits.channels.mturk.client import call, each
from hits.errors import Refusal
from hits.kinds import KINDS
from hits.models import Allotment, Assignment, Listing, Payment, Project

LIFETIME = timedelta(days=7)
AUTO_APPROVAL = timedelta(days=7)
TOKEN_MEMORY = timedelta(hours=23)
LONG_AGO = datetime(2015, 1, 1, tzinfo=UTC)
LARGE_HIT_SLOTS, LARGE_HIT_RATE = 10, Decimal("0.2")

QUESTION = (
    '<ExternalQuestion xmlns="http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/'
    '2006-07-14/ExternalQuestion.xsd"><ExternalURL>{url}</ExternalURL>'
    "<FrameHeight>0</FrameHeight></ExternalQuestion>"
)
STATES = {"Submitted": Remote.SUBMITTED, "Approved": Remote.APPROVED, "Rejected": Remote.REJECTED}


class MTurk(Platform):
    name, title, caution = "mturk", "Mechanical Turk", client.CLOSURE
    pay_floor = "the least that Prolific would allow; MTurk sets no minimum"
    feedback_lengths = range(1, 1025)
    may_resend_bonus = True

    def endpoint(self) -> str:
        return client.endpoint()

    def fee(self, pay: Decimal, slots: int = 1) -> Decimal:
        rate: Decimal = settings.MTURK_FEE_PERCENT / 100
        return max(pay * (rate + LARGE_HIT_RATE * (slots >= LARGE_HIT_SLOTS)), CENT)

    def balance(self, project: Project) -> Decimal:
        if project.currency != "USD":
            raise UserError(f"MTurk pays in USD, and this campaign in {project.currency}.")
        return Decimal(call("get_account_balance")["AvailableBalance"])

    def offer(self, listing: Listing, wanted: Listing.State) -> Listing.State:
        self._adopt_lost_hits(listing, wanted)
        if is_live := wanted == Listing.State.LIVE:
            qualifications.update_marks(listing)
        if listing.state != wanted:
            for allotment in listing.allotments.filter(is_closed=False).exclude(external_id=""):
                self._set_expiry(allotment.external_id, is_live)
        if is_live:
            self._create_hits(listing)
        return wanted

    def read(self, listing: Listing) -> Reading:
        reading = Reading([], [])
        for allotment in listing.allotments.all():
            hit = allotment.external_id
            # Asked first: once a HIT is spent, the list of its assignments is final.
            if not allotment.is_closed and self._is_spent(listing, hit):
                reading.spent.append(allotment.pk)
            rows = each("list_assignments_for_hit", "Assignments", HITId=hit) if hit else []
            with _unless_gone():
                reading.submissions.extend(
                    Submission(
                        r["AssignmentId"], r["WorkerId"], STATES[r["AssignmentStatus"]], allotment
                    )
                    for r in rows
                )
        return reading

    def approve(self, assignment: Assignment) -> None:
        self._decide(assignment, "approve_assignment", "Approved", OverrideRejection=True)

    def reject(self, assignment: Assignment) -> None:
        feedback = _three_byte(assignment.feedback)
        self._decide(assignment, "reject_assignment", "Rejected", RequesterFeedback=feedback)

    def prepare_bonus(self, payment: Payment) -> Callable[[], None]:
        return partial(self._send_bonus, payment)

    def is_bonus_paid(self, payment: Payment) -> bool:
        # MTurk forgets a request's token after a day, but not the reason, which holds our code.
        assignment = payment.assignment.external_id
        paid = each("list_bonus_payments", "BonusPayments", AssignmentId=assignment)
        return any(payment.code in bonus.get("Reason", "") for bonus in paid)

    def _send_bonus(self, payment: Payment) -> None:
        try:
            call(
                "send_bonus",
                WorkerId=payment.assignment.worker.external_id,
                AssignmentId=payment.assignment.external_id,
                BonusAmount=str(payment.amount),
                Reason=f"{_three_byte(payment.reason)} (reference {payment.code})",
                UniqueRequestToken=payment.code,
            )
        except Refusal:
            if not self.is_bonus_paid(payment):
                raise

    def _decide(self, assignment: Assignment, operation: str, status: str, **more: object) -> None:
        try:
            call(operation, AssignmentId=assignment.external_id, **more)
        except Refusal:
            # Deciding twice is an error, as happens when the first reply is lost.
            found = call("get_assignment", AssignmentId=assignment.external_id)
            if found["Assignment"]["AssignmentStatus"] != status:
                raise

    def _create_hits(self, listing: Listing) -> None:
        for allotment in _unpublished(listing):
            listing.external_id = listing.external_id or self._create_type(listing)
            url = listing.site_url + reverse("hits:mturk", args=[listing.token])
            try:
                hit_id = call(
                    "create_hit_with_hit_type",
                    HITTypeId=listing.external_id,
                    Question=QUESTION.format(url=escape(url)),
                    MaxAssignments=allotment.slots,
                    LifetimeInSeconds=int(LIFETIME.total_seconds()),
                    RequesterAnnotation=allotment.code,
                    UniqueRequestToken=allotment.code,
                )["HIT"]["HITId"]
            except Refusal as refusal:
                named = re.search(r'"(\w+)"', str(refusal))
                if not (refusal.code.endswith("hitalreadyexists") and named):
                    raise
                hit_id = named[1]
            Allotment.objects.filter(pk=allotment.pk).update(external_id=hit_id)

    def _create_type(self, listing: Listing) -> str:
        kind = KINDS[listing.batch.kind]
        type_id: str = call(
            "create_hit_type",
            Title=f"{kind.title} ({listing.batch.needs})",
            Description=kind.summary,
            Keywords="language, writing, paraphrase, research",
            Reward=str(listing.reward),
            AssignmentDurationInSeconds=listing.minutes * 60,
            AutoApprovalDelayInSeconds=int(AUTO_APPROVAL.total_seconds()),
            QualificationRequirements=qualifications.requirements(listing),
        )["HITTypeId"]
        Listing.objects.filter(pk=listing.pk).update(external_id=type_id)
        return type_id

    def _adopt_lost_hits(self, listing: Listing, wanted: Listing.State) -> None:
        """Find HITs that were made but not noted, where repeating the request would not tell."""
        lost = _unpublished(listing)
        if wanted == Listing.State.LIVE:
            lost = lost.filter(created_at__lt=timezone.now() - TOKEN_MEMORY)
        if listing.external_id and (codes := set(lost.values_list("code", flat=True))):
            for hit in each("list_hits", "HITs"):
                if (code := hit.get("RequesterAnnotation")) in codes:
                    Allotment.objects.filter(code=code).update(external_id=hit["HITId"])

    def _set_expiry(self, hit_id: str, is_live: bool) -> None:
        def is_as_wanted() -> bool:
            return (
                bool(call("get_hit", HITId=hit_id)["HIT"]["Expiration"] > timezone.now()) == is_live
            )

        with _unless_gone():
            try:
                # MTurk refuses a date that a HIT has had before, as at a second pause.
                past = LONG_AGO + timedelta(seconds=secrets.randbelow(10**8))
                moment = timezone.now() + LIFETIME if is_live else past
                call("update_expiration_for_hit", HITId=hit_id, ExpireAt=moment)
            except Refusal:
                if not is_as_wanted():
                    raise

    def _is_spent(self, listing: Listing, hit_id: str) -> bool:
        if not hit_id:
            return listing.state == Listing.State.STOPPED
        with _unless_gone():
            hit = call("get_hit", HITId=hit_id)["HIT"]
            is_over = listing.state == Listing.State.STOPPED or (
                listing.state == Listing.State.LIVE and hit["Expiration"] <= timezone.now()
            )
            return is_over and not hit["NumberOfAssignmentsPending"]
        return True


def _unpublished(listing: Listing) -> QuerySet[Allotment]:
    return listing.allotments.filter(external_id="", is_closed=False)


@contextmanager
def _unless_gone() -> Iterator[None]:
    """Ignore the refusal for a HIT that no longer exists, as MTurk deletes one after 120 days."""
    try:
        yield
    except Refusal as refusal:
        if not refusal.code.endswith("hitdoesnotexist"):
            raise


def _three_byte(text: str) -> str:
    """Escape emoji and other characters of four bytes, which MTurk refuses."""
    return re.sub(r"[\U00010000-\U0010ffff]", lambda found: f"&#{ord(found[0])};", text)
