from typing import Self, TypeVar

from django.db import models
from django.db.models import Q
from django.urls import reverse

from errpara.campaigns.models.campaign import Campaign
from errpara.corpus.models import Sentence


class Entry(models.Model):
    """A sentence's way through a campaign."""

    class Stage(models.TextChoices):
        """The stages that every study has. Each adds its own."""

        NEW = "new", "Not begun"
        CROWD = "crowd", "With the crowd"
        DONE = "done"
        FAILED = "failed"
        DISCARDED = "discarded"

    class OwnSystem(models.TextChoices):
        """Who translates the variants, where a supplied translation is not the engine's."""

        ASKED = "asked", "Its own system translates the variants, through files"
        DECLINED = "declined", "The researcher will supply no more"

    ENDED = [Stage.DONE, Stage.FAILED, Stage.DISCARDED]

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="entries")
    sentence = models.ForeignKey(Sentence, models.PROTECT, related_name="entries")
    stage = models.CharField(max_length=20, default=Stage.NEW)
    twin_of = models.ForeignKey(
        "self",
        models.CASCADE,
        related_name="twins",
        null=True,
        blank=True,
        help_text="The first sentence with the same text. People work on that one alone.",
    )
    source = models.ForeignKey(
        "self",
        models.CASCADE,
        related_name="editions",
        null=True,
        blank=True,
        help_text="In an edition, the main campaign’s first sentence with the same text.",
    )
    failure = models.TextField(blank=True)
    translation = models.TextField(blank=True)
    is_supplied = models.BooleanField(default=False, help_text="The translation is the corpus’s.")
    own_system = models.CharField(max_length=10, choices=OwnSystem, blank=True)
    needs_draft = models.BooleanField(default=False, help_text="The machine has yet to mend it.")
    back_translation = models.TextField(blank=True)
    alignment = models.JSONField(default=list, blank=True)
    is_capped = models.BooleanField("variants capped", default=False)
    outcome = models.JSONField(null=True, blank=True, help_text="Its part in the report.")
    gain = models.FloatField("oracle gain", null=True, blank=True)
    flags = models.JSONField(default=list, blank=True, help_text="What screening noticed.")
    overruled_to = models.JSONField(
        null=True, blank=True, help_text="The replacements of the variant that a researcher chose."
    )
    is_offered = models.BooleanField(
        default=False, help_text="Its texts have been offered for rating."
    )
    is_held = models.BooleanField(
        default=False, help_text="It waits for the crowd, and is passed over until there is news."
    )
    is_reopened = models.BooleanField(
        default=False, help_text="Its answers changed, so it has a result even while it waits."
    )
    is_outdated = models.BooleanField(
        default=False, help_text="Its result stands until the campaign runs and makes it again."
    )

    class Meta:
        verbose_name = "sentence"
        constraints = [models.UniqueConstraint(fields=["campaign", "sentence"], name="one_entry")]
        indexes = [
            models.Index(fields=["campaign", "stage", "id"], name="entry_stage"),
            models.Index(
                fields=["campaign", "id"],
                condition=Q(stage="crowd", is_held=False),
                name="entry_unheld",
            ),
            models.Index(
                fields=["campaign", "id"], condition=Q(needs_draft=True), name="entry_undrafted"
            ),
            models.Index(
                fields=["campaign", "id"], condition=Q(is_outdated=True), name="entry_outdated"
            ),
        ]

    def __str__(self) -> str:
        return str(self.sentence)

    def get_absolute_url(self) -> str:
        return reverse("admin:campaigns_entry_change", args=[self.pk])

    @property
    def worked_on(self) -> "Entry":
        """The entry that has its paraphrases."""
        return self.source or self.first

    @property
    def first(self) -> "Entry":
        """The entry that stands for it in its own language, and has its spans."""
        return self.twin_of or self

    def fail(self, cause: str) -> None:
        self.stage, self.failure = self.Stage.FAILED, cause


Row = TypeVar("Row", bound=models.Model)


class EntryRows(models.QuerySet[Row]):
    """Rows that belong to an entry."""

    def of(self, campaign: Campaign) -> Self:
        return self.filter(entry__campaign=campaign)

    def with_sentences(self) -> Self:
        return self.select_related("entry__sentence").defer("entry__alignment", "entry__outcome")
