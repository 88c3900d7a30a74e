"""Prolific. A listing is a study, and each slot allotted to it is a place for one HIT."""

import math
from collections.abc import Callable, Iterator, Sequence
from decimal import ROUND_UP, Decimal
from functools import partial

from django.conf import settings
from django.urls import reverse
from django.utils.html import escape

from hits import leases
from hits.amounts import CENT
from hits.channels.base import FAIR_HOURLY_PAY, Platform, Reading, Remote, ScreenOuts, Submission
from hits.channels.prolific.client import Reply, call, each, workspace_for
from hits.channels.prolific.filters import catalogue, filters_for, new_blocklist, update_blocklist
from hits.errors import Busy, ChannelError, Refusal
from hits.kinds import KINDS
from hits.models import Assignment, Batch, Listing, Payment, Project
from hits.screening import parse_test

State = Listing.State

COMPLETION = "https://app.prolific.com/submissions/complete?cc="
ARRIVAL = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
SCREEN_OUT = "FIXED_SCREEN_OUT_PAYMENT"

STATES = {
    "AWAITING REVIEW": Remote.SUBMITTED,
    "APPROVED": Remote.APPROVED,
    "PARTIALLY APPROVED": Remote.APPROVED,
    "REJECTED": Remote.REJECTED,
    "RETURNED": Remote.GONE,
    "TIMED-OUT": Remote.GONE,
    "SCREENED OUT": Remote.SCREENED_OUT,
}
MOVES = {
    ("UNPUBLISHED", State.LIVE): "PUBLISH",
    ("PAUSED", State.LIVE): "START",
    ("ACTIVE", State.FULL): "PAUSE",
    ("ACTIVE", State.PAUSED): "PAUSE",
    ("ACTIVE", State.STOPPED): "STOP",
    ("PAUSED", State.STOPPED): "STOP",
}
ENDED = {"AWAITING REVIEW", "COMPLETED"}
SECONDS_A_QUESTION = 20
MIN_SCREEN_OUTS = 5


class Prolific(Platform):
    name, title = "prolific", "Prolific"
    notice = "A study for each kind of HIT and step of pay, in which one submission does one HIT."
    pay_floor = "Prolific’s minimum, under which it refuses a study"
    feedback_lengths = range(100, 5001)
    may_resend_bonus = False

    def endpoint(self) -> str:
        return str(settings.PROLIFIC_URL)

    def fee(self, pay: Decimal, slots: int = 1) -> Decimal:
        percent: Decimal = settings.PROLIFIC_FEE_PERCENT
        return pay * percent / 100

    def balance(self, project: Project) -> Decimal | None:
        return workspace_for(project, is_awaited=True).balance

    def check(self, batches: Sequence[Batch]) -> None:
        known = catalogue(is_awaited=True) if batches else {}
        for batch in batches:
            filters_for(batch, known)

    def screen_outs(self, batch: Batch, places: int) -> ScreenOuts:
        project = batch.project
        if not (questions := parse_test(project.qualification_test)):
            return ScreenOuts()
        # Prolific's least screen-out reward is a minute's pay.
        minutes = Decimal(max(len(questions) * SECONDS_A_QUESTION, 60)) / 60
        rate = FAIR_HOURLY_PAY.get(project.currency, FAIR_HOURLY_PAY["USD"])
        reward = (rate * minutes / 60).quantize(CENT, ROUND_UP)
        return ScreenOuts(max(places // 2, MIN_SCREEN_OUTS), reward, self.fee(reward))

    def offer(self, listing: Listing, wanted: State) -> State:
        """Bring the study to `wanted`.

        A full study can be neither paused nor stopped, so that is done when it reopens.
        """
        unpublished = listing.allotments.filter(is_closed=False, external_id="")
        newest = unpublished.last()
        if wanted == State.LIVE and listing.is_out_of_screen_outs:
            wanted = State.PAUSED
        elif wanted == State.LIVE and not (newest or _has_work(listing)):
            wanted = State.FULL
        if not (study := self._study(listing, create=wanted == State.LIVE)):
            return wanted
        # A study that someone paused on Prolific's own site stays paused.
        is_paused_there = study["status"] == "PAUSED" and listing.state == State.LIVE
        if wanted != State.LIVE:
            self._move(listing, study, wanted)
            return State.LIVE if is_paused_there and wanted == State.FULL else wanted
        update_blocklist(listing)  # before there are places for those on it to take
        _raise_screen_outs(listing, study)
        if newest or _is_filled_by_those_turned_away(listing, study):
            study = self._add_places(listing, study)
        if not is_paused_there:
            self._move(listing, study, wanted)
        if newest:
            unpublished.filter(pk__lte=newest.pk).update(external_id=study["id"])
        return State.FULL if study["status"] in ENDED else State.LIVE

    def read(self, listing: Listing) -> Reading:
        on_offer = listing.allotments.filter(is_closed=False)
        is_stopped = listing.state == State.STOPPED
        ids = list(
            (on_offer if is_stopped else on_offer.exclude(external_id="")).values_list(
                "pk", flat=True
            )
        )
        if not listing.external_id:
            return Reading([], ids)
        study = call("GET", f"studies/{listing.external_id}/")
        rows = list(each("submissions/", study=listing.external_id))
        away = [row for row in rows if _was_turned_away(listing, row)]
        submissions = [
            Submission(row["id"], row["participant_id"], _state_here(listing, row)) for row in rows
        ]
        is_growing = on_offer.filter(external_id="").exists()
        if study["status"] in ENDED and not (_is_full(study, rows) or is_growing):
            # Stopped on Prolific's own site. Publishing again makes a new study.
            listing.withdraw()
        is_over = is_stopped or study["status"] in ENDED
        is_quiet = all(one.state != Remote.WORKING for one in submissions)
        mismatches = _changes(listing, study, rows)
        if away:
            mismatches.append(
                f"People who were turned away and have not returned their submission: {len(away)}. "
                "Remind them on Prolific, which would otherwise pay them in the end."
            )
        spent = ids if is_over and is_quiet else []
        return Reading(submissions, spent, mismatches, study["status"] == "AWAITING REVIEW")

    def approve(self, assignment: Assignment) -> None:
        call(
            "POST", f"submissions/{assignment.external_id}/transition/", json={"action": "APPROVE"}
        )

    def reject(self, assignment: Assignment) -> None:
        reason = {"message": assignment.feedback, "rejection_category": "OTHER"}
        path = f"submissions/{assignment.external_id}/transition/"
        call("POST", path, json={"action": "REJECT", **reason})

    def prepare_bonus(self, payment: Payment) -> Callable[[], None]:
        assignment = payment.assignment
        assert assignment.listing
        line = f"{assignment.external_id},{payment.amount}"
        order = {"study_id": assignment.listing.external_id, "csv_bonuses": line}
        bulk = call("POST", "submissions/bonus-payments/", json=order)

        def pay() -> None:
            # Prolific pays again at every repeat of this call.
            call("POST", f"bulk-bonus-payments/{bulk['id']}/pay/", repeatable=False)

        return pay

    def is_bonus_paid(self, payment: Payment) -> bool:
        """Whether Prolific shows the bonus. It shows only bare amounts, and some minutes late."""
        assignment = payment.assignment
        shown = call("GET", f"submissions/{assignment.external_id}/").get("bonus_payments") or []
        accounted_for = assignment.payments.filter(
            kind=Payment.Kind.BONUS, status=Payment.Status.PAID, amount=payment.amount
        )
        return list(shown).count(int(payment.amount * 100)) > accounted_for.count()

    def _study(self, listing: Listing, *, create: bool) -> Reply | None:
        if listing.external_id:
            return call("GET", f"studies/{listing.external_id}/")
        # Creating has no idempotency key, so a lost reply is made good by looking first.
        name = internal_name(listing)
        study = next((row for row in each("studies/") if row.get("internal_name") == name), None)
        if not study and create:
            study = create_study(listing, places=_open_slots(listing))
        if not study:
            return None
        study = call("GET", f"studies/{study['id']}/")
        listing.external_id = study["id"]
        if not _screen_out_slots(study):  # Prolific allows no test without them
            listing.screen_out_code, listing.open_screen_outs = "", 0
        listing.save(update_fields=["external_id", "screen_out_code", "open_screen_outs"])
        return study

    def _add_places(self, listing: Listing, study: Reply) -> Reply:
        """Give the study a place for each open slot.

        They are counted from what is there, since Prolific reopens a rejected place by itself.
        """
        leased = set(listing.assignments.exclude(cost=0).values_list("external_id", flat=True))
        rows = list(each("submissions/", study=study["id"]))
        if study["status"] in ENDED and _holding_places(rows) < listing.places:
            listing.withdraw()
            raise Refusal("The study was stopped on Prolific’s site. Publish again for a new one.")
        taken = sum(
            state_of(row) in (Remote.SUBMITTED, Remote.APPROVED)
            or (state_of(row) == Remote.WORKING and row["id"] in leased)
            for row in rows
        )
        listing.places = max(taken + _open_slots(listing), study["total_available_places"])
        if listing.places > study["total_available_places"]:
            places = {"total_available_places": listing.places}
            study = call("PATCH", f"studies/{study['id']}/", json=places)
        if study["status"] in ENDED:  # more places do not restart it
            self._make(study, "START")
            study = call("GET", f"studies/{study['id']}/")
        listing.save(update_fields=["places"])
        return study

    def _move(self, listing: Listing, study: Reply, wanted: State) -> None:
        if study["status"] in ("PUBLISHING", "SCHEDULED") and wanted != State.LIVE:
            raise ChannelError("Prolific is still publishing the study, and cannot stop it yet.")
        if action := MOVES.get((study["status"], wanted)):
            if listing.state == State.STOPPED:  # not so, until this move is through
                listing.note_state(State.LIVE)
            self._make(study, action)

    def _make(self, study: Reply, action: str) -> None:
        try:
            call("POST", f"studies/{study['id']}/transition/", json={"action": action})
        except Refusal:
            # The same move twice is refused, as happens when the first reply is lost.
            if call("GET", f"studies/{study['id']}/")["status"] == study["status"]:
                raise


def state_of(submission: Reply) -> Remote:
    return STATES.get(submission["status"].replace("_", " "), Remote.WORKING)


def _state_here(listing: Listing, row: Reply) -> Remote:
    """Give a submission's state. One who was turned away is gone, with no work to decide on."""
    return Remote.GONE if _was_turned_away(listing, row) else state_of(row)


def _was_turned_away(listing: Listing, row: Reply) -> bool:
    """Whether a participant came here, got no HIT, and submitted all the same.

    Nobody is stored before they consent, so there anyone unknown may be someone who declined.
    """
    if state_of(row) != Remote.SUBMITTED or row.get("study_code") == listing.completion_code:
        return False
    project = listing.batch.project
    came = project.workers.filter(external_id=row["participant_id"])
    may_have_come = project.consent_text or row.get("study_code") == listing.return_code or came
    return bool(may_have_come) and not listing.assignments.filter(external_id=row["id"]).exists()


def _is_full(study: Reply, rows: list[Reply]) -> bool:
    return _holding_places(rows) >= int(study["total_available_places"])


def _holding_places(rows: list[Reply]) -> int:
    return sum(state_of(row) in (Remote.WORKING, Remote.SUBMITTED, Remote.APPROVED) for row in rows)


def _is_filled_by_those_turned_away(listing: Listing, study: Reply) -> bool:
    if study["status"] not in ENDED or not _open_slots(listing):
        return False
    rows = list(each("submissions/", study=study["id"]))
    return _is_full(study, rows) and any(_was_turned_away(listing, row) for row in rows)


def _open_slots(listing: Listing) -> int:
    return sum(listing.allotments.values_list("open_slots", flat=True))


def _has_work(listing: Listing) -> bool:
    """Whether someone who took a place could be given a HIT, now or when one is returned."""
    return (
        listing.allotments.filter(open_slots__gt=0).exists()
        or listing.assignments.filter(status=Assignment.Status.LEASED).exists()
        or leases.spare_hits(listing, listing.batch.hits.all()).exists()
    )


def _screen_out_slots(study: Reply) -> int:
    actions = (action for code in study["completion_codes"] for action in code["actions"])
    return sum(action["slots"] for action in actions if action["action"] == SCREEN_OUT)


def _raise_screen_outs(listing: Listing, study: Reply) -> None:
    """Allow as many screen-outs as money has been set aside for."""
    used = listing.assignments.filter(status=Assignment.Status.SCREENED_OUT).count()
    if (slots := used + listing.open_screen_outs) > _screen_out_slots(study):
        actions = [{"action": SCREEN_OUT, "slots": slots}]
        codes = [{"code": listing.screen_out_code, "actions": actions}]
        call("PATCH", f"studies/{study['id']}/", json={"completion_codes": codes})


def _changes(listing: Listing, study: Reply, rows: list[Reply]) -> list[str]:
    """How the study differs from what was asked for."""
    expected = {"total_available_places": listing.places, "reward": int(listing.reward * 100)}
    changes = [
        f"The study’s {name.replace('_', ' ')} is {study[name]} on Prolific, but {value} here."
        for name, value in expected.items()
        if listing.places and study[name] != value
    ]
    failed = sum(state_of(row) == Remote.SCREENED_OUT for row in rows)
    has_paused_itself = 0 < _screen_out_slots(study) <= failed
    if study["status"] == "PAUSED" and listing.state == State.LIVE and not has_paused_itself:
        changes.append("The study is paused on Prolific, but live here. Start it again there.")
    if listing.screen_out_reward and not (listing.screen_out_code or listing.is_withdrawn):
        changes.append(
            "This study gives no test. Prolific would not pay those who fail it, which it does "
            "only for some workspaces. Prescreeners and gold items still apply."
        )
    return changes


def create_study(listing: Listing, *, places: int) -> Reply:
    """Make the draft study, without screen-outs if need be. Only some workspaces have them."""
    draft, post = _draft(listing, places), partial(call, "POST", "studies/", repeatable=False)
    try:
        return post(json=draft)
    except Refusal as refusal:
        if isinstance(refusal, Busy) or not listing.screen_out_code:
            raise
    return post(json=draft | {"completion_codes": draft["completion_codes"][:1]})


def internal_name(listing: Listing) -> str:
    return f"errpara {listing.token}"


def _draft(listing: Listing, places: int) -> Reply:
    kind, minutes = KINDS[listing.batch.kind], listing.expected_minutes
    least_allowed = math.ceil(2 + 2 * minutes + 2 * math.sqrt(minutes))
    language = listing.batch.needs
    workspace, known = workspace_for(listing.batch.project), catalogue()
    return {
        "project": workspace.project_id,
        "filters": filters_for(listing.batch, known) + new_blocklist(listing, workspace.id),
        "name": f"{kind.title} ({language})",
        "internal_name": internal_name(listing),
        "description": escape(f"{kind.summary} You need fluent {language}."),
        "external_study_url": listing.site_url
        + reverse("hits:prolific", args=[listing.token])
        + ARRIVAL,
        "prolific_id_option": "url_parameters",
        "reward": int(listing.reward * 100),
        "estimated_completion_time": minutes,
        "maximum_allowed_time": max(listing.minutes, least_allowed),
        "total_available_places": places,
        "completion_codes": list(_codes(listing)),
        "submissions_config": {
            "max_submissions_per_participant": listing.batch.hits_per_worker or -1
        },
    }


def _codes(listing: Listing) -> Iterator[Reply]:
    review = {"action": "MANUALLY_REVIEW"}
    yield {"code": listing.completion_code, "code_type": "COMPLETED", "actions": [review]}
    if listing.screen_out_code:
        pay = {
            "action": SCREEN_OUT,
            "fixed_screen_out_reward": int(listing.screen_out_reward * 100),
            "slots": listing.open_screen_outs,
        }
        yield {"code": listing.screen_out_code, "code_type": "FIXED_SCREENOUT", "actions": [pay]}
