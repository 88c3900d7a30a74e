from django.db import models

from errpara.campaigns.models import Campaign, Entry
from errpara.studies.models.variants import TranslationStage
from hits.models import Item


class SpanStage(models.TextChoices):
    BACK_TRANSLATE = "back-translate", "To be translated back"
    FIND_SPANS = "find-spans", "To be aligned"
    PICK_SPANS = "pick-spans", "Spans being ranked"
    MARK = "mark", "Errors being marked"


IN_ROUND_TRIP = [TranslationStage.TRANSLATE, SpanStage.BACK_TRANSLATE, SpanStage.FIND_SPANS]
BEFORE_SPANS = [*IN_ROUND_TRIP, SpanStage.PICK_SPANS, SpanStage.MARK]


class ProposedSpans(models.Model):
    """What the detector suspects in a sentence, kept until the campaign's spans are picked."""

    entry = models.OneToOneField(Entry, models.CASCADE, related_name="proposed")
    spans = models.JSONField(help_text="[start, end, score] each.")

    def __str__(self) -> str:
        return f"Spans proposed in {self.entry}"


class MarkRequest(models.Model):
    """The item in which readers mark the errors in a sentence's translation."""

    entry = models.OneToOneField(Entry, models.CASCADE, related_name="mark_request")
    item = models.OneToOneField(Item, models.CASCADE, related_name="mark_request")

    def __str__(self) -> str:
        return f"Marks in {self.entry}"


class ChoiceRequest(models.Model):
    """The item in which readers choose among a sentence's translations."""

    entry = models.OneToOneField(Entry, models.CASCADE, related_name="choice_request")
    item = models.OneToOneField(Item, models.CASCADE, related_name="choice_request")

    def __str__(self) -> str:
        return f"Choice for {self.entry}"


class VoteWeights(models.Model):
    """The workers' weights by Dawid-Skene, and how many votes have come since the last fit."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="vote_weights")
    accuracies = models.JSONField(default=dict, help_text="By worker: on Yeses, and on Noes.")
    votes_fitted = models.PositiveIntegerField(default=0)
    votes_since = models.PositiveIntegerField(default=0, help_text="That came or went since.")

    def __str__(self) -> str:
        return f"Weights from {self.votes_fitted:,} votes"


class Buying(models.Model):
    """The state of a campaign's rounds of editing."""

    class End(models.TextChoices):
        YIELD = "yield", "the last round gained too little for its cost"
        SHARE = "share", "the setting `edit_percent` is reached. Raise it for more"
        BUDGET = "budget", "the budget covers no further round. Raise it for more"
        SPANS = "spans", "no other sentence has a span that is worth an edit"

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="buying")
    round = models.PositiveIntegerField(default=0, help_text="The last that opened.")
    newest_entry = models.PositiveBigIntegerField(default=0, help_text="Its id, at that time.")
    closed_entry = models.PositiveBigIntegerField(
        default=0, help_text="Up to this id, no round chooses a sentence."
    )
    has_lessons = models.BooleanField(default=False, help_text="That drafts have yet to learn.")
    end = models.CharField(
        max_length=10, choices=End, blank=True, help_text="Why it stopped. Any news clears this."
    )

    def __str__(self) -> str:
        return f"Round {self.round} of {self.campaign}"
