from django.db import models

from errpara.campaigns.models.entries import Entry, EntryRows
from errpara.corpus.models import MAX_SYSTEM_CHARACTERS
from evaluation.error_marks import Mark
from hits.models import Answer, Item, Worker


class OutputStage(models.TextChoices):
    GATHER = "gather", "Outputs being gathered"


class SystemOutput(models.Model):
    """One system's translation of one sentence."""

    class State(models.TextChoices):
        NEW = "new"
        POSTED = "posted", "Offered to raters, or rated elsewhere"
        SPARED = "spared", "Not bought, as adaptive spending had stopped"

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="system_outputs")
    system = models.CharField(max_length=MAX_SYSTEM_CHARACTERS)
    text = models.TextField(blank=True)
    suggested = models.JSONField(
        default=list, blank=True, help_text="Marks that raters begin with."
    )
    statistics = models.JSONField(default=dict, blank=True, help_text="By metric.")
    state = models.CharField(max_length=10, choices=State, default=State.NEW)

    objects = EntryRows["SystemOutput"].as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["entry", "system"], name="one_system_output")
        ]

    def __str__(self) -> str:
        return f"{self.system}: {self.text}"


class ShownOutput(models.Model):
    """What an item really is, which the rater is not told."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="shown_output")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="shown_outputs")
    systems = models.JSONField(
        help_text="All that gave this text, or the one it was degraded from."
    )
    is_control = models.BooleanField()

    def __str__(self) -> str:
        return str(self.item)


class StandingAssessments(models.Manager["Assessment"]):
    def get_queryset(self) -> models.QuerySet["Assessment"]:
        return super().get_queryset().filter(is_pending=False)


class Assessment(models.Model):
    """What one rater said of one text."""

    class Role(models.TextChoices):
        RATING = "rating"
        CONTROL = "control", "Of a degraded copy"
        ASIDE = "aside", "A tutorial or a filler from a file, kept but not counted"

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="assessments")
    entry = models.ForeignKey(Entry, models.CASCADE, "assessments", null=True, blank=True)
    answer = models.OneToOneField(
        Answer, models.CASCADE, related_name="assessment", null=True, blank=True
    )
    role = models.CharField(max_length=10, choices=Role)
    systems = models.JSONField()
    text = models.TextField(blank=True)
    score = models.FloatField(null=True, blank=True)
    marks = models.JSONField(null=True, blank=True, help_text="None if the rater could mark none.")
    is_prefilled = models.BooleanField(default=False, help_text="The rater was given marks.")
    started = models.FloatField(default=0, help_text="In seconds since 1970, as Appraise has it.")
    ended = models.FloatField(default=0)
    imported = models.JSONField(default=dict, blank=True, help_text="Its file's names for things.")
    digest = models.CharField(max_length=64, blank=True, help_text="Of its row in that file.")
    is_pending = models.BooleanField(
        default=False, help_text="Hidden until all its file is stored."
    )

    objects = StandingAssessments()

    def __str__(self) -> str:
        return f"{self.worker} on {', '.join(self.systems)}"

    @property
    def errors(self) -> list[Mark]:
        return [Mark(*each) for each in self.marks or ()]

    def text_under(self, mark: Mark) -> str:
        """What its offsets count in. A file may space its texts otherwise than the corpus."""
        return str(self.imported.get("source", "")) if mark.is_in_source else self.text
