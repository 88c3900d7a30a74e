from django.db import models
from django.db.models import Q

from errpara.campaigns.models.entries import Entry, EntryRows
from errpara.studies.models.paraphrases import Paraphrase
from hits.models import Answer, Item, Worker


class Scale(models.TextChoices):
    YES_NO = "yes-no", "Yes (1) or No (0)"
    ADEQUACY = "adequacy", "Paraphrase adequacy"
    FLUENCY = "fluency", "Relative fluency"
    TRANSLATION_ADEQUACY = "translation-adequacy", "Translation adequacy"


class Candidate(models.Model):
    """A text to be rated on one scale, once, for every system that made it."""

    class State(models.TextChoices):
        NEW = "new"
        POSTED = "posted"
        UNSAMPLED = "unsampled", "Not in the sample"

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="candidates")
    paraphrase = models.ForeignKey(Paraphrase, models.CASCADE, "candidates", null=True, blank=True)
    key = models.CharField(max_length=64, help_text="A digest of the scale, languages and texts.")
    scale = models.CharField(max_length=20, choices=Scale)
    source_language = models.CharField(max_length=35)
    language = models.CharField(max_length=35)
    source = models.TextField()
    text = models.TextField()
    systems = models.JSONField(default=list, blank=True, help_text="Empty if none makes it now.")
    authors = models.JSONField(default=list, blank=True, help_text="Ids of workers.")
    state = models.CharField(max_length=10, choices=State, default=State.NEW)

    objects = EntryRows["Candidate"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "key"], name="one_candidate")]
        indexes = [models.Index(fields=["entry"], condition=Q(state="new"), name="candidate_new")]

    def __str__(self) -> str:
        return self.text


class Showing(models.Model):
    """What an item of a rating task really is, which the rater is not told."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="showing")
    candidate = models.ForeignKey(Candidate, models.CASCADE, related_name="showings")
    is_control = models.BooleanField(help_text="It shows a degraded copy.")
    is_swapped = models.BooleanField(help_text="The candidate is text A, and its source text B.")

    def __str__(self) -> str:
        return str(self.item)


class Judgment(models.Model):
    """One worker's answer on one scale, about a paraphrase or another candidate."""

    paraphrase = models.ForeignKey(Paraphrase, models.CASCADE, "judgments", null=True, blank=True)
    candidate = models.ForeignKey(Candidate, models.CASCADE, "judgments", null=True, blank=True)
    is_control = models.BooleanField(default=False, help_text="Of the candidate’s degraded copy.")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="judgments")
    answer = models.ForeignKey(
        Answer, models.CASCADE, "judgments", null=True, blank=True, help_text="None if imported."
    )
    scale = models.CharField(max_length=20, choices=Scale, default=Scale.YES_NO)
    value = models.SmallIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["paraphrase", "worker", "scale"], name="one_judgment"),
            # A short task shows several degraded copies of a candidate.
            models.UniqueConstraint(
                fields=["candidate", "worker", "is_control"],
                condition=models.Q(is_control=False) | models.Q(answer=None),
                name="one_rating",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.scale}: {self.value}"


class RaterChoice(models.Model):
    """The researcher's word on a rater, which overrides the check on their controls."""

    worker = models.OneToOneField(Worker, models.CASCADE, related_name="rater_choice")
    counts = models.BooleanField()

    def __str__(self) -> str:
        return f"{self.worker} {'counts' if self.counts else 'is left out'}"
