"""A restore forgets payments, so work from before it is not paid until someone has checked."""

from decimal import Decimal

import pytest
from django.urls import reverse

from errpara.ops.restore import hold_what_may_be_paid
from evaluation.errors import UserError
from hits import leases
from hits.models import Assignment, Payment
from hits.money import payouts
from hits.quality import review
from tests.confirming import confirm
from tests.crowd import publish, take_answers


def hand_in(turn):
    values = {item: {"text": "a hound", "unable": False} for item in turn.hit.items.all()}
    return leases.submit(assignment=turn, values=values)


def restore_and_then(act=lambda: None):
    list(hold_what_may_be_paid(since="then"))
    act()
    review.approve(assignments=Assignment.objects.all())
    return list(Payment.objects.order_by("assignment").values_list("status", flat=True))


def test_only_work_begun_before_the_restore_is_held(project, post, ann, bob):
    post(slots=2), post()
    hand_in(leases.accept_next(worker=ann))
    begun = leases.accept_next(worker=bob)
    statuses = restore_and_then(lambda: (hand_in(begun), hand_in(leases.accept_next(worker=ann))))
    assert statuses == ["held", "held", "due"]
    (row,) = payouts.sheet_rows(project, payouts.open_sheet(project=project))
    assert (row["worker"], row["total"]) == (ann.pseudonym, Decimal("0.10"))
    assert payouts.spending(project).owed == Decimal("0.30")
    with pytest.raises(UserError, match="held since a restore: 2"):
        payouts.open_sheet(project=project)
    with pytest.raises(UserError, match="may still be owed"):
        review.erase(worker=bob)


def test_a_file_that_was_exported_before_the_restore_is_held(project, post):
    post()
    code = publish(project, "files").allotments.get().code
    results = f"WorkerId,Input.hit,Answer.text_1\nVendor,{code},a hound\n"
    assert restore_and_then(lambda: take_answers(project=project, text=results)) == ["held"]


@pytest.mark.parametrize("was_on_a_sheet", [True, False])
def test_what_is_still_owed_gets_a_sheet_without_what_was_paid(
    project, post, ann, bob, was_on_a_sheet
):
    post(slots=2)
    for worker in (ann, bob):
        hand_in(leases.accept_next(worker=worker))
        review.approve(assignments=worker.assignments.all())
    if was_on_a_sheet:
        payouts.open_sheet(project=project)
    assert restore_and_then() == ["held", "held"]
    assert [row["total"] for row in payouts.held_rows(project)] == [Decimal("0.10")] * 2
    with pytest.raises(UserError, match="may have been paid"):
        payouts.sheet_rows(project, 1)
    payouts.decide_held(payments=Payment.objects.filter(assignment__worker=ann), were_paid=True)
    assert payouts.decide_held(payments=Payment.objects.all(), were_paid=False) == 1
    assert payouts.open_sheet(project=project) == 2
    assert [row["worker"] for row in payouts.sheet_rows(project, 2)] == [bob.pseudonym]
    assert payouts.spending(project).owed == Decimal("0.10")
    assert payouts.settle_sheet(project=project, number=1) == 0


@pytest.mark.parametrize(("action", "status"), [("release", "due"), ("settle", "paid")])
def test_the_researcher_decides_in_the_ledger(admin_client, post, ann, action, status):
    post()
    hand_in(leases.accept_next(worker=ann))
    restore_and_then()
    payment = Payment.objects.get()
    form = {"action": action, "_selected_action": payment.pk}
    confirm(admin_client, reverse("admin:hits_payment_changelist"), form)
    assert Payment.objects.get().status == status
    for were_paid in (True, False):
        assert payouts.decide_held(payments=Payment.objects.all(), were_paid=were_paid) == 0
