"""What is rated, how it was shown, and what each rater said. Every study that rates uses these."""

from django.db import models
from django.db.models import Q

from errpara.campaigns.models.entries import Entry, EntryRows
from errpara.corpus.models import MAX_SYSTEM_CHARACTERS
from errpara.studies.models.paraphrases import Paraphrase
from evaluation.error_marks import Mark
from hits.models import Answer, Item, Worker


class Scale(models.TextChoices):
    ADEQUACY = "adequacy", "Paraphrase adequacy"
    FLUENCY = "fluency", "Relative fluency"
    TRANSLATION_ADEQUACY = "translation-adequacy", "Translation adequacy"


class RatedText(models.Model):
    """A text to be rated, and the systems that are credited with it.

    On a slider, the systems that made the same words share a row. A comparison buys and imports
    ratings system by system, so it has a row for each, with the campaign's languages and no scale.
    """

    class State(models.TextChoices):
        NEW = "new"
        POSTED = "posted", "Offered to raters, or rated elsewhere"
        SPARED = "spared", "Not bought, as the sample or the adaptive spending left it out"

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="rated_texts")
    key = models.CharField(
        max_length=MAX_SYSTEM_CHARACTERS,
        help_text="Its one system, or a digest of its scale, languages and texts.",
    )
    systems = models.JSONField(default=list, blank=True, help_text="Empty if none makes it now.")
    text = models.TextField(blank=True)
    authors = models.JSONField(default=list, blank=True, help_text="Ids of workers.")
    state = models.CharField(max_length=10, choices=State, default=State.NEW)

    scale = models.CharField(max_length=20, choices=Scale, blank=True)
    source_language = models.CharField(max_length=35, blank=True)
    language = models.CharField(max_length=35, blank=True)
    source = models.TextField(blank=True)
    paraphrase = models.ForeignKey(Paraphrase, models.CASCADE, "rated_texts", null=True, blank=True)

    suggested = models.JSONField(default=list, blank=True, help_text="Marks to begin with.")
    statistics = models.JSONField(default=dict, blank=True, help_text="By metric.")

    objects = EntryRows["RatedText"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "key"], name="one_rated_text")]
        indexes = [models.Index(fields=["entry"], condition=Q(state="new"), name="rated_text_new")]

    def __str__(self) -> str:
        return self.text


class Showing(models.Model):
    """What an item of a rating HIT really is, which the rater is not told."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="showing")
    rated_text = models.ForeignKey(RatedText, models.CASCADE, related_name="showings")
    systems = models.JSONField(default=list, blank=True, help_text="As its ratings will have them.")
    is_control = models.BooleanField(help_text="It shows a degraded copy.")
    is_swapped = models.BooleanField(default=False, help_text="Its source is text B, not text A.")

    def __str__(self) -> str:
        return str(self.item)


class StandingRatings(models.Manager["Rating"]):
    """Leaves out the ratings of a file that is still being stored."""

    def get_queryset(self) -> models.QuerySet["Rating"]:
        return super().get_queryset().filter(is_pending=False)


class Rating(models.Model):
    """What one rater said of one text: a score, marked errors, or both."""

    class Role(models.TextChoices):
        RATING = "rating"
        CONTROL = "control", "Of a degraded copy"
        ASIDE = "aside", "A tutorial or a filler from a file, kept but not counted"

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="ratings", db_index=False)
    entry = models.ForeignKey(Entry, models.CASCADE, "ratings", null=True, blank=True)
    rated_text = models.ForeignKey(RatedText, models.CASCADE, "ratings", null=True, blank=True)
    answer = models.OneToOneField(
        Answer, models.CASCADE, related_name="rating", null=True, blank=True
    )
    role = models.CharField(max_length=10, choices=Role)
    scale = models.CharField(max_length=20, choices=Scale, blank=True)
    systems = models.JSONField(
        default=list, blank=True, help_text="Empty for those of its text, which may change."
    )
    score = models.FloatField(null=True, blank=True)
    marks = models.JSONField(null=True, blank=True, help_text="None if the rater could mark none.")
    text = models.TextField(blank=True, help_text="As it was shown, where marks could be made.")
    is_prefilled = models.BooleanField(default=False, help_text="The rater was given marks.")
    started = models.FloatField(default=0, help_text="In seconds since 1970, as Appraise has it.")
    ended = models.FloatField(default=0)
    imported = models.JSONField(default=dict, blank=True, help_text="Its file's names for things.")
    digest = models.CharField(max_length=64, blank=True, help_text="Of its row in that file.")
    is_pending = models.BooleanField(
        default=False, help_text="Hidden until all its file is stored."
    )

    objects = StandingRatings()

    class Meta:
        indexes = [models.Index(fields=["worker", "is_pending"], name="rating_by_worker")]
        constraints = [
            # On a slider the first score stands, but a short task has several copies of a text.
            models.UniqueConstraint(
                fields=["rated_text", "worker", "role"],
                condition=~Q(scale="") & (Q(role="rating") | Q(answer=None)),
                name="one_slider_rating",
            )
        ]

    def __str__(self) -> str:
        return f"{self.worker} on {self.rated_text or ', '.join(self.systems)}"

    @property
    def is_control(self) -> bool:
        return self.role == self.Role.CONTROL

    @property
    def errors(self) -> list[Mark]:
        return [Mark(*each) for each in self.marks or ()]

    def text_under(self, mark: Mark) -> str:
        """The text that its offsets count in. A file may space it otherwise than the corpus."""
        return str(self.imported.get("source", "")) if mark.is_in_source else self.text


class RaterChoice(models.Model):
    """The researcher's word on a rater, which overrides the check on their controls."""

    worker = models.OneToOneField(Worker, models.CASCADE, related_name="rater_choice")
    counts = models.BooleanField()

    def __str__(self) -> str:
        return f"{self.worker} {'counts' if self.counts else 'is left out'}"


class RaterCheck(models.Model):
    """The check on a rater's controls and a summary of their work, so that no page reads it all."""

    worker = models.OneToOneField(Worker, models.CASCADE, related_name="+")
    basis = models.CharField(max_length=64, help_text="A digest of what it was computed from.")
    ratings = models.PositiveIntegerField(help_text="Of real texts.")
    controls = models.PositiveIntegerField()
    p_value = models.FloatField(null=True, blank=True, help_text="None with too few controls.")
    is_passed = models.BooleanField()
    marked = models.JSONField(help_text="The severity and kind of each sort of error they marked.")

    def __str__(self) -> str:
        return f"Check on {self.worker}"
