from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from hits.amounts import cost_field, pay_field
from hits.models.listings import Allotment, Listing
from hits.models.people import Worker, new_token
from hits.models.work import HIT, Item


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def reviewable(self) -> "AssignmentQuerySet":
        """Work handed in by people, as far as can be known."""
        return self.filter(status__in=Assignment.HANDED_IN, worker__is_simulated=False)

    def open_to_bonus(self) -> "AssignmentQuerySet":
        """Reviewable work that is not rejected, and answers that Prolific timed out."""
        timed_out = self.filter(status=Assignment.Status.UNCONFIRMED, worker__channel="prolific")
        return (self.reviewable() | timed_out).exclude(decision=Assignment.Decision.REJECTED)

    def undecided(self) -> "AssignmentQuerySet":
        return self.reviewable().filter(decision=Assignment.Decision.PENDING)

    def earning(self) -> "AssignmentQuerySet":
        """Work that is paid for, or will be unless it is rejected."""
        is_owed = Q(status=Assignment.Status.SUBMITTED) | Q(cost__gt=0)
        return self.reviewable().filter(is_owed).exclude(decision=Assignment.Decision.REJECTED)


class Assignment(models.Model):
    """One worker's turn at one HIT. Rows are kept whatever becomes of the turn."""

    class Status(models.TextChoices):
        LEASED = "leased"
        SUBMITTED = "submitted"
        RETURNED = "returned"
        EXPIRED = "expired"
        SURPLUS = "surplus", "Submitted without a slot"
        EXCLUDED = "excluded", "Left out of the results"
        OWN_WORDS = "own-words", "Left out, as it shows the worker’s own words"
        # MTurk vouches for a worker only afterwards. Till then their turn holds no slot.
        CLAIMED = "claimed"
        UNCONFIRMED = "unconfirmed", "Not confirmed by the platform"
        # Neither of these is a turn at the HIT.
        REPLACED = "replaced", "Answers that another version replaces"
        SCREENED_OUT = "screened-out", "Paid for failing the test"

    class Decision(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        REJECTED = "rejected"

    HANDED_IN = [Status.SUBMITTED, Status.SURPLUS, Status.EXCLUDED, Status.OWN_WORDS]
    UNVOUCHED = [Status.CLAIMED, Status.UNCONFIRMED]
    NO_TURN = [*UNVOUCHED, Status.REPLACED, Status.SCREENED_OUT]

    hit = models.ForeignKey(HIT, models.CASCADE, related_name="assignments")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="assignments")
    status = models.CharField(max_length=12, choices=Status, default=Status.LEASED)
    reward = pay_field()
    cost = cost_field(help_text="What it takes from the budget as things stand.")
    accepted_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    submitted_at = models.DateTimeField(null=True, blank=True)
    seconds = models.FloatField(null=True, blank=True, help_text="Spent on it, if known.")
    counts = models.JSONField(default=dict, blank=True, help_text="Its part in the signals.")

    listing = models.ForeignKey(Listing, models.CASCADE, "assignments", null=True, blank=True)
    allotment = models.ForeignKey(Allotment, models.CASCADE, "assignments", null=True, blank=True)
    external_id = models.CharField("id on the channel", max_length=100, blank=True)
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    finish_url = models.CharField(max_length=300, blank=True)

    decision = models.CharField(max_length=10, choices=Decision, default=Decision.PENDING)
    feedback = models.TextField(blank=True, help_text="Why it was rejected, for the worker.")

    # Not stored: what `leases.submit` leased to the worker as it took this one's answers.
    next_lease: "Assignment | None" = None

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["hit", "worker", "external_id"], name="one_turn"),
            models.UniqueConstraint(
                fields=["hit", "worker"],
                condition=Q(status__in=["leased", "submitted"]),
                name="one_slot_a_worker",
            ),
        ]
        indexes = [
            models.Index(fields=["expires_at"], condition=Q(status="leased"), name="leases"),
            # Every page shows what its worker has earned, which this answers without the table.
            models.Index(
                fields=["worker", "status", "decision", "cost", "reward"], name="earnings"
            ),
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"

    @property
    def link(self) -> str:
        # A platform's worker never sees the worker's token, since anyone can claim their id.
        if self.listing_id:
            return reverse("hits:hosted", args=[self.token])
        return reverse("hits:assignment", args=[self.worker.token, self.pk])


class AnswerQuerySet(models.QuerySet["Answer"]):
    def counted(self) -> "AnswerQuerySet":
        """The answers that fill a slot, and so enter the results."""
        return self.filter(assignment__status=Assignment.Status.SUBMITTED)


class Answer(models.Model):
    """What a worker gave for an item. Its value is never edited, and it is never deleted."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="answers")
    item = models.ForeignKey(Item, models.PROTECT, related_name="answers")
    value = models.JSONField()

    objects = AnswerQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "item"], name="one_answer_an_item")
        ]

    def __str__(self) -> str:
        return f"Answer {self.pk}"
