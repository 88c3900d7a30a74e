"""What must hold after the faults. Each check yields what it finds wrong."""

import json
from collections import Counter
from contextlib import contextmanager
from decimal import Decimal

from django.db import transaction
from django.db.models import F, Sum

from errpara.campaigns.lifecycle import reopen
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.reports.report import build_report
from errpara.studies.models import ErrorSpan, Judgment, Paraphrase, Variant
from hits.models import HIT, Answer, Assignment, Payment
from tests import toy
from tests.faults.people import BONUS


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def check_answers(people):
    given = Counter(
        (receipt.link, name, value)
        for receipt in people.receipts
        for name, value in receipt.typed.items()
    )
    stored = Counter(
        (answer.assignment.link, f"{answer.item.position}-{field}", answer.value[field])
        for answer in Answer.objects.select_related("assignment__worker", "item")
        for field in answer.value.keys() & {"text", "vote"}
    )
    yield from (f"lost {answer}" for answer in given - stored)
    # Workers try until they are acknowledged, so nothing else may be there.
    yield from (f"extra {answer}" for answer in stored - given)
    uncounted = Assignment.objects.exclude(submitted_at=None).exclude(status="submitted")
    yield from (f"{each} is {each.status}" for each in uncounted)


def check_slots(people):
    for hit in HIT.objects.prefetch_related("assignments"):
        statuses = Counter(each.status for each in hit.assignments.all())
        allotted = hit.allotments.aggregate(n=Sum("open_slots", default=0))["n"]
        if statuses["leased"] + statuses["submitted"] > hit.slots:
            yield f"{hit} is over-assigned"
        held = hit.open_slots + allotted + statuses["leased"]
        if not hit.unfilled_slots == held == hit.slots - statuses["submitted"]:
            yield f"the counters of {hit} are wrong"


def check_ledger(people):
    for work in Assignment.objects.filter(status="submitted").prefetch_related("payments"):
        lines = sorted((payment.kind, payment.amount) for payment in work.payments.all())
        if lines != [("bonus", BONUS), ("reward", work.reward)]:
            yield f"{work} has {lines}"


def check_prolific(people):
    """Each participant does one HIT. A bonus cut off on its way out stays marked as sent."""
    paid = Counter(people.prolific.payments)
    yield from (f"paid {count} times: {what}" for what, count in paid.items() if count > 1)
    entered = Payment.objects.filter(assignment__worker__channel="prolific", status="paid")
    booked = Counter(entered.values_list("assignment__worker__external_id", "kind", "amount"))
    yield from (f"paid, but not so in the ledger: {what}" for what in paid - booked)
    yield from (f"paid in the ledger alone: {what}" for what in booked - paid)
    for row in people.prolific.submissions.values():
        reward = Decimal(people.prolific.studies[row["study_id"]]["reward"]) / 100
        if row["entered_code"] and (row["participant"], "reward", reward) not in paid:
            yield f"{row['participant']} has no reward"


def check_sentences(people):
    for model in (Entry, Variant):
        yield from (f"{row}: {row.failure}" for row in model.objects.exclude(stage="done"))


def check_report(people):
    """Drop what is derived, and make it again from the answers and the stored translations."""
    campaign = Campaign.objects.get()
    before = _figures(campaign)
    with rolled_back():
        for model in (Variant, Judgment, Paraphrase.answers.through):
            model.objects.all().delete()
        # Spans and paraphrases keep their rows, which record the items that showed them.
        Paraphrase.objects.update(status="posted", votes=0, yes_votes=0)
        ErrorSpan.objects.update(is_answered=False)
        blank = {"translation": "", "back_translation": "", "alignment": []}
        Entry.objects.update(stage="translate", outcome=None, gain=None, **blank)
        HIT.objects.update(has_news=True)
        reopen(campaign)
        after = _figures(toy.run(campaign))
    for part in before:
        if before[part] != after[part]:
            yield f"{part} is {before[part]}, but {after[part]} when recomputed"


def _figures(campaign):
    report = build_report(campaign)
    del report["steps"]  # machine times
    # Floats are summed in the order of the rows' ids.
    return json.loads(json.dumps(report), parse_float=lambda text: round(float(text), 9))


CHECKS = [check_answers, check_slots, check_ledger, check_prolific, check_sentences, check_report]


def audit(people):
    return {check.__name__: list(check(people)) for check in CHECKS}


def plant_damage(people):
    """Do harm that a check must notice, and undo it. Returns what was noticed of each."""
    answer = Answer.objects.filter(assignment__listing=None, value__vote="yes").latest("pk")

    def lose_answer():
        Answer.objects.filter(pk=answer.pk).delete()

    def double_answer():
        again = Assignment.objects.get(pk=answer.assignment_id)
        again.pk, again.token, again.external_id, again.status = None, "again", "again", "claimed"
        again.submitted_at = None
        again.save()
        again.answers.create(item=answer.item, value=answer.value)

    def miscount_slots():
        HIT.objects.filter(pk=answer.item.hit_id).update(slots=F("slots") + 1)

    def double_bonus():
        answer.assignment.payments.create(kind="bonus", order="again", amount=BONUS, currency="USD")

    def forget_payment():
        Payment.objects.filter(status="paid").update(status="due")

    def lose_judgment():
        answer.judgments.all().delete()

    noticed = {}
    for harm, check in [
        (lose_answer, check_answers),
        (double_answer, check_answers),
        (miscount_slots, check_slots),
        (double_bonus, check_ledger),
        (forget_payment, check_prolific),
        (lose_judgment, check_report),
    ]:
        with rolled_back():
            harm()
            noticed[harm.__name__] = len(list(check(people)))
    return noticed
