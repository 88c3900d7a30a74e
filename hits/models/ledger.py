from django.db import models
from django.db.models import Q

from hits.amounts import cost_field, pay_field
from hits.models.answers import Assignment
from hits.models.listings import new_code


class PaymentQuerySet(models.QuerySet["Payment"]):
    def standing(self) -> "PaymentQuerySet":
        """Payments that have been made, or are to be."""
        return self.exclude(status=Payment.Status.CANCELLED)

    def unpaid_bonuses(self) -> "PaymentQuerySet":
        """Bonuses that no platform has been sent, and that are on no paid sheet."""
        status = Payment.Status
        is_unpaid = Q(status=status.DUE) | Q(status=status.SENT, sheet__isnull=False)
        return self.filter(is_unpaid, kind=Payment.Kind.BONUS)

    def cancel_bonuses(self) -> int:
        return self.unpaid_bonuses().update(status=Payment.Status.CANCELLED)


class Payment(models.Model):
    """A line of the ledger. It is written before any money moves."""

    class Kind(models.TextChoices):
        REWARD = "reward"
        BONUS = "bonus"

    class Status(models.TextChoices):
        DUE = "due"
        HELD = "held", "Held, may have been paid"
        SENT = "sent", "Sent, not confirmed"
        PAID = "paid"
        CANCELLED = "cancelled"

    OUTSTANDING = [Status.DUE, Status.HELD, Status.SENT]

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="payments")
    kind = models.CharField(max_length=10, choices=Kind)
    order = models.CharField(max_length=60, blank=True, help_text="The request that gave a bonus.")
    code = models.CharField(max_length=20, unique=True, default=new_code)
    amount = pay_field()
    fee = cost_field()
    currency = models.CharField(max_length=3)
    reason = models.TextField(blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.DUE)
    may_resend = models.BooleanField(default=False, help_text="The researcher has asked for it.")
    sheet = models.PositiveIntegerField("payout sheet", null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    paid_at = models.DateTimeField(null=True, blank=True)

    objects = PaymentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "kind", "order"], name="paid_once"),
            models.CheckConstraint(condition=Q(kind="bonus") | Q(order=""), name="one_reward"),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.code}"
