import secrets
from decimal import Decimal

from django.db import models, transaction
from django.db.models import F, Q
from django.utils import timezone

from hits.amounts import ZERO, cost_field, pay_field
from hits.models.people import Project, Worker, new_token
from hits.models.work import HIT, Batch


def new_code() -> str:
    # It starts with a letter, or a spreadsheet might take it for a number.
    return f"H{secrets.token_hex(8).upper()}"


class Listing(models.Model):
    """HITs of a batch on offer at one reward: a HIT type on MTurk, or a study on Prolific."""

    class State(models.TextChoices):
        PENDING = "pending", "Being published"
        LIVE = "live"
        FULL = "full"  # it has no place or no work on offer, for now
        PAUSED = "paused"
        STOPPED = "stopped"

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="listings")
    channel = models.CharField(max_length=20)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    site_url = models.CharField(max_length=300, blank=True)
    reward: Decimal = pay_field(help_text="In files a full HIT’s, as each has its own pay there.")
    minutes = models.PositiveIntegerField()
    expected_minutes = models.PositiveIntegerField()
    completion_code = models.CharField(max_length=20, default=new_code)
    # Older studies have it. Those who are turned away now get no code, so they hold no place.
    return_code = models.CharField(max_length=20, default=new_code)
    screen_out_code = models.CharField(max_length=20, blank=True, help_text="If the test is given.")
    screen_out_reward = pay_field(default=ZERO)
    screen_out_cost: Decimal = cost_field(help_text="That reward and its fee.")
    open_screen_outs = models.PositiveIntegerField(default=0, help_text="Set aside, and not used.")

    is_withdrawn = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    external_id = models.CharField(max_length=100, blank=True)
    blocklist_id = models.CharField(max_length=100, blank=True, help_text="A group on Prolific.")
    places = models.PositiveIntegerField(default=0, help_text="In its study, when last set.")
    problem = models.TextField(blank=True)
    mismatches = models.JSONField(default=list, blank=True)
    synced_at = models.DateTimeField(null=True, blank=True)
    sync_due_at = models.DateTimeField(null=True, blank=True, default=timezone.now)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["batch", "channel", "reward"],
                condition=Q(is_withdrawn=False),
                name="one_listing",
            )
        ]

    def __str__(self) -> str:
        return f"{self.batch.title} HITs on {self.channel}"

    @transaction.atomic
    def withdraw(self) -> None:
        """Mark it as withdrawn, and end the order that would publish its HITs all over again."""
        project = self.batch.project.lock()
        if Listing.objects.filter(pk=self.pk, is_withdrawn=False).update(is_withdrawn=True):
            project.orders.filter(channel=self.channel).delete()
        self.is_withdrawn = True

    def note_state(self, state: State) -> None:
        self.state = state
        self.save(update_fields=["state"])

    @property
    def is_out_of_screen_outs(self) -> bool:
        return bool(self.screen_out_code) and not self.open_screen_outs


class StandingOrder(models.Model):
    """A total that a researcher has accepted for a channel, for HITs that open later too."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="orders")
    channel = models.CharField(max_length=20)
    site_url = models.CharField(max_length=300, blank=True)
    limit: Decimal = cost_field(help_text="That total, and what was committed there before.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "channel"], name="one_order")]

    def __str__(self) -> str:
        return f"{self.project} on {self.channel}"


class Allotment(models.Model):
    """Slots of one HIT that are set aside for a listing, so that no other channel fills them."""

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="allotments")
    hit = models.ForeignKey(HIT, models.CASCADE, related_name="allotments")
    code = models.CharField(max_length=20, unique=True, default=new_code)
    slots = models.PositiveSmallIntegerField()
    open_slots = models.PositiveSmallIntegerField()
    unit_cost: Decimal = cost_field(help_text="The reward and fee for one slot.")
    external_id = models.CharField(max_length=100, blank=True, help_text="Blank until published.")
    is_closed = models.BooleanField(default=False, help_text="Its open slots have gone back.")
    sent_at = models.DateTimeField(null=True, blank=True, help_text="When it went out in a file.")
    # Its slot is kept for them. A file that was sent with no name has none.
    receiver = models.ForeignKey(Worker, models.CASCADE, "allotments", null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(condition=Q(open_slots__lte=F("slots")), name="within_allotment")
        ]

    def __str__(self) -> str:
        return self.code
