from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from hits.models.people import Project, Worker


class Batch(models.Model):
    """The HITs of one kind in a project, and the terms on which they are offered."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    kind = models.CharField(max_length=30)
    language = models.CharField(max_length=35)
    reward = models.DecimalField(max_digits=8, decimal_places=2)
    minutes = models.PositiveIntegerField(help_text="How long a worker may hold a HIT.")

    class Meta:
        verbose_name_plural = "batches"
        constraints = [
            models.UniqueConstraint(fields=["project", "kind", "language"], name="one_batch_a_kind")
        ]

    def __str__(self) -> str:
        return f"{self.project}: {self.kind}"


class HIT(models.Model):
    """A page of items, with a slot for each worker who is to answer it."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="hits")
    slots = models.PositiveSmallIntegerField()
    unfilled_slots = models.PositiveSmallIntegerField(help_text="Not yet submitted.")
    open_slots = models.PositiveSmallIntegerField(help_text="Neither submitted nor leased.")
    barred_workers = models.ManyToManyField(Worker, related_name="barred_hits", blank=True)
    has_news = models.BooleanField(
        default=False, help_text="Its answers have changed since the study last read them."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "HIT"
        constraints = [
            models.CheckConstraint(
                condition=Q(open_slots__lte=F("unfilled_slots"), unfilled_slots__lte=F("slots")),
                name="slots_add_up",
            )
        ]
        indexes = [
            models.Index(fields=["batch", "id"], condition=Q(open_slots__gt=0), name="hit_open"),
            models.Index(fields=["batch", "id"], condition=Q(has_news=True), name="hit_news"),
        ]

    def __str__(self) -> str:
        return f"HIT {self.pk}"


class Item(models.Model):
    """A snapshot of one thing that a worker is shown."""

    hit = models.ForeignKey(HIT, models.CASCADE, related_name="items")
    position = models.PositiveSmallIntegerField()
    content = models.JSONField()

    class Meta:
        ordering = ["hit_id", "position"]
        constraints = [models.UniqueConstraint(fields=["hit", "position"], name="one_item_a_place")]

    def __str__(self) -> str:
        return f"Item {self.position} of HIT {self.hit_id}"


class Assignment(models.Model):
    """One worker's turn at one HIT. Rows are kept whatever becomes of the turn."""

    class Status(models.TextChoices):
        LEASED = "leased"
        SUBMITTED = "submitted"
        RETURNED = "returned"
        EXPIRED = "expired"
        SURPLUS = "surplus", "Submitted without a slot"

    hit = models.ForeignKey(HIT, models.CASCADE, related_name="assignments")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="assignments")
    status = models.CharField(max_length=10, choices=Status, default=Status.LEASED)
    reward = models.DecimalField(max_digits=8, decimal_places=2)
    accepted_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    submitted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["hit", "worker"], name="one_turn_a_worker")]
        indexes = [models.Index(fields=["expires_at"], condition=Q(status="leased"), name="leases")]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"

    @property
    def link(self) -> str:
        return reverse("hits:assignment", args=[self.worker.token, self.pk])


class AnswerQuerySet(models.QuerySet["Answer"]):
    def counted(self) -> "AnswerQuerySet":
        """The answers that fill a slot, and so enter the results."""
        return self.filter(assignment__status=Assignment.Status.SUBMITTED)


class Answer(models.Model):
    """What a worker gave for an item. It is never edited or deleted."""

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
