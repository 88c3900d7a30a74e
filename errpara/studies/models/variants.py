"""Variants of a sentence, the stages at which they are made, and which of them were chosen."""

from django.db import models
from django.db.models import Q

from errpara.campaigns.models import Campaign
from errpara.campaigns.models.entries import Entry, EntryRows
from evaluation.statistics import oracle


class TranslationStage(models.TextChoices):
    TRANSLATE = "translate", "To be translated"
    AWAIT_FILE = "await-file", "Waiting for your translation"
    CHOOSE = "choose", "Variants being judged"
    SCORE = "score", "Variants being scored"


UNTRANSLATED = [TranslationStage.TRANSLATE, TranslationStage.AWAIT_FILE]
WITH_VARIANTS = [TranslationStage.CHOOSE, TranslationStage.SCORE, Entry.Stage.DONE]


class Variant(models.Model):
    """A whole sentence to translate and score. Number 0 is the original."""

    class Stage(models.TextChoices):
        TRANSLATE = "translate"
        AWAIT_FILE = "await-file"
        SCORE = "score"
        DONE = "done"
        FAILED = "failed"

    ENDED = [Stage.DONE, Stage.FAILED]

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="variants")
    number = models.PositiveIntegerField()
    text = models.TextField()
    replacements = models.JSONField(default=list, blank=True, help_text="[start, end, text] each.")
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.TRANSLATE)
    failure = models.TextField(blank=True)
    translation = models.TextField(blank=True)
    scores = models.JSONField(null=True, blank=True)
    is_steered = models.BooleanField(default=False, help_text="References led the search to it.")
    is_extra = models.BooleanField(
        default=False, help_text="Made for the judge alone. The study’s figures leave it out."
    )

    objects = EntryRows["Variant"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "number"], name="one_variant")]
        indexes = [
            models.Index(fields=["stage", "id"], name="variant_stage"),
            # Tells which selections keep the original, without reading the widest table.
            models.Index(fields=["entry", "id"], condition=Q(number=0), name="variant_original"),
        ]

    def __str__(self) -> str:
        return self.text

    @property
    def is_original(self) -> bool:
        return self.number == 0

    @property
    def ter(self) -> float | None:
        return self.scores["ter"] if self.scores else None

    @property
    def cost(self) -> float | None:
        """By the campaign's main metric. Lower is better."""
        return oracle.cost(self.scores) if self.scores else None

    def fail(self, cause: str) -> None:
        self.stage, self.failure = self.Stage.FAILED, cause


class Selection(models.Model):
    """A variant that was picked for a sentence. Each way in `By` overrules those before it."""

    class By(models.TextChoices):
        JUDGE = "selector", "the judge"
        READERS = "people", "readers"
        RESEARCHER = "researcher", "a researcher"

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="selections")
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="selections")
    by = models.CharField(max_length=10, choices=By)
    why = models.TextField(blank=True)
    reasons = models.JSONField(default=list, blank=True, help_text="One for each replacement.")
    shortlist = models.JSONField(
        default=list, blank=True, help_text="Other translations than the original's, best first."
    )

    objects = EntryRows["Selection"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "by"], name="one_selection")]

    def __str__(self) -> str:
        return f"{self.entry}, by {self.by}"

    @property
    def changes(self) -> list[dict[str, object]]:
        text = self.entry.sentence.text
        reasons = self.reasons or [self.why] * len(self.variant.replacements)
        return [
            {"start": start, "end": end, "from": text[start:end], "to": new, "why": why}
            for (start, end, new), why in zip(self.variant.replacements, reasons, strict=False)
        ]


class ArchivedGain(models.Model):
    """What the rating of a campaign's gain had found, for an archive, which lacks the ratings."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100, help_text="Of the follow-up that rated it.")
    finding = models.JSONField()
    changed_since = models.PositiveIntegerField(help_text="Translations that it did not rate.")

    def __str__(self) -> str:
        return self.name
