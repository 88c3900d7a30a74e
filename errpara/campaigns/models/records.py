"""Records of the machinery, which are no part of a study's results."""

from django.db import models
from django.utils import timezone

from errpara.campaigns.models.campaign import Campaign


class Receipt(models.Model):
    """The reply to a request that changed something, kept for when that request is sent again."""

    digest = models.CharField(max_length=64, unique=True)
    reply = models.JSONField()
    sent_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.digest


class LostRequest(models.Model):
    """A request that reached a hosted service and got no reply, so it may have been charged."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="lost_requests")
    service = models.CharField(max_length=100)
    characters = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.characters:,} characters to {self.service}"


class TokenUse(models.Model):
    """All that a campaign has sent to a chat model and got back, as its server counted it."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="token_uses")
    model = models.TextField()
    prompt_tokens = models.PositiveBigIntegerField(default=0)
    reply_tokens = models.PositiveBigIntegerField(default=0)
    cost = models.DecimalField(max_digits=20, decimal_places=10, default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "model"], name="one_token_use")]

    def __str__(self) -> str:
        return f"{self.prompt_tokens:,} tokens to {self.model}, and {self.reply_tokens:,} back"


class Translation(models.Model):
    """What an engine made of a text. All campaigns share these, so none is made twice."""

    key = models.CharField(max_length=64, unique=True, help_text="A digest of what it was given.")
    signature = models.TextField()
    source_language = models.CharField(max_length=35)
    target_language = models.CharField(max_length=35)
    text = models.TextField()
    output = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.output


class KeptFigures(models.Model):
    """The slow part of a report. A change to the campaign's state or settings deletes the row."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    version = models.CharField(max_length=100, blank=True, help_text="Of errpara, once filled.")
    basis = models.CharField(max_length=64, blank=True, help_text="As its study’s Reporter has it.")
    # Not a JSONField, as PostgreSQL would reorder its keys.
    text = models.TextField(blank=True, help_text="JSON.")
    as_of = models.DateTimeField(default=timezone.now, help_text="When computing them began.")
    is_wanted = models.BooleanField(default=False, help_text="A worker is to compute them.")

    class Meta:
        verbose_name_plural = "kept figures"

    def __str__(self) -> str:
        return f"Figures of {self.campaign}"


class Sample(models.Model):
    """What a draft makes of a few of its sentences. A change to its settings deletes the row."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    found = models.JSONField(null=True, blank=True, help_text="None until a worker has made it.")
    problem = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Sample of {self.campaign}"
