import math
from decimal import ROUND_UP, Decimal

from django.db import models
from django.db.models import F, Q

from evaluation.text.language_names import language_name
from hits.amounts import CENT, pay_field
from hits.models.people import Project, Worker


class Batch(models.Model):
    """The HITs of one kind in a project, and the terms on which they are offered."""

    class Level(models.TextChoices):
        ANY = "", "Anyone"
        EXPERT = "expert"
        QUALIFIED = "qualified", "Not an expert; has passed the test, if there is one"

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    kind = models.CharField(max_length=30)
    language = models.CharField(max_length=35)
    source_language = models.CharField(max_length=35, blank=True, help_text="For bilingual work.")
    level = models.CharField(max_length=10, choices=Level, blank=True)
    is_blind = models.BooleanField(default=False, help_text="Not for those who saw its subjects.")
    hits_per_worker = models.PositiveIntegerField(null=True, blank=True)
    reward: Decimal = pay_field(help_text="What a full HIT pays.")
    seconds = models.PositiveIntegerField(null=True, help_text="The work of a full HIT.")
    minutes = models.PositiveIntegerField(help_text="How long a worker may hold a HIT.")

    class Meta:
        verbose_name_plural = "batches"
        constraints = [
            models.UniqueConstraint(
                fields=["project", "kind", "language", "source_language", "level", "is_blind"],
                name="one_batch_a_kind",
            )
        ]

    def __str__(self) -> str:
        return f"{self.project}: {self.title}"

    def pay_for(self, seconds: int | None) -> Decimal:
        """What a HIT with this much work pays. Work that was never measured pays in full."""
        if seconds is None or not self.seconds:
            return self.reward
        return (self.reward * seconds / Decimal(self.seconds)).quantize(CENT, ROUND_UP)

    def minutes_for(self, seconds: float | None) -> int:
        """How long a HIT may be held. One of long documents gets twice the time that it takes."""
        is_long = seconds and self.seconds and seconds > 2 * self.seconds
        return max(self.minutes, math.ceil((seconds or 0) / 30)) if is_long else self.minutes

    @property
    def languages(self) -> set[str]:
        return {self.language, self.source_language} - {""}

    @property
    def needs(self) -> str:
        """The languages that a worker must know, in words."""
        codes = filter(None, [self.source_language, self.language])
        return " and ".join(language_name(code) for code in codes)

    @property
    def title(self) -> str:
        """What a researcher calls it, before the word HITs."""
        ends = (self.source_language, self.language) if self.source_language else ()
        kind = f"{self.kind.upper()} rating" if self.kind in ("da", "esa", "mqm") else self.kind
        words = [
            "expert" * (self.level == self.Level.EXPERT),
            " to ".join(map(language_name, ends)),
        ]
        return " ".join(filter(None, [*words, kind]))


class HIT(models.Model):
    """A page of items, with a slot for each worker who is to answer it."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="hits")
    seconds = models.PositiveIntegerField(null=True, help_text="Its work, by its kind’s guess.")
    slots = models.PositiveSmallIntegerField()
    unfilled_slots = models.PositiveSmallIntegerField(help_text="Not yet submitted.")
    open_slots = models.PositiveSmallIntegerField(help_text="Not submitted, leased or allotted.")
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
            # Work from several batches is handed out in this order, past any number of full HITs.
            models.Index(fields=["id"], condition=Q(open_slots__gt=0), name="hit_next"),
        ]

    def __str__(self) -> str:
        return f"HIT {self.pk}"

    @property
    def reward(self) -> Decimal:
        return self.batch.pay_for(self.seconds)


class Item(models.Model):
    """A snapshot of one thing that a worker is shown."""

    hit = models.ForeignKey(HIT, models.CASCADE, related_name="items")
    position = models.PositiveSmallIntegerField()
    content = models.JSONField()
    # What it is about, by the study's own numbering. In a blind batch, the subject is not shown.
    subject = models.PositiveBigIntegerField(null=True, blank=True, db_index=True)
    is_page_only = models.BooleanField(
        default=False, help_text="Left out of files, where a search would match it with another."
    )
    gold = models.CharField(max_length=20, blank=True, help_text="The right choice, if known.")

    class Meta:
        ordering = ["hit_id", "position"]
        constraints = [models.UniqueConstraint(fields=["hit", "position"], name="one_item_a_place")]

    def __str__(self) -> str:
        return f"Item {self.position} of HIT {self.hit_id}"
