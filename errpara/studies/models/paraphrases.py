"""Spans, requests to edit, and paraphrases. A paraphrase of a whole sentence has no span."""

from typing import Any, Self

from django.db import models
from django.db.models import F, Prefetch, Q, QuerySet
from django.utils import timezone

from errpara.campaigns.models import Entry
from errpara.campaigns.models.entries import EntryRows
from hits.models import Answer, Item, Worker

# The ways in which an entry has the paraphrases of another.
SHARING = ("twin_of", "source")


class SentencePart(models.Model):
    """Code points `start` up to `end` of a sentence's stored text."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="%(class)ss")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(condition=Q(start__lt=F("end")), name="%(class)s_not_empty")
        ]

    @property
    def before(self) -> str:
        return self.entry.sentence.text[: self.start]

    @property
    def own_words(self) -> str:
        return self.entry.sentence.text[self.start : self.end]

    @property
    def after(self) -> str:
        return self.entry.sentence.text[self.end :]


class ErrorSpan(SentencePart):
    """A part of a sentence that the translation probably gets wrong."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="spans")
    item = models.OneToOneField(Item, models.SET_NULL, null=True, blank=True, related_name="span")
    is_answered = models.BooleanField(default=False, help_text="No more paraphrases will come.")
    is_suggested = models.BooleanField(default=False, help_text="The machines have had their turn.")
    is_edited = models.BooleanField(default=False, help_text="A researcher added or moved it.")
    score = models.FloatField(default=1, help_text="How suspect it is. 0 if it is no hint.")

    objects = EntryRows["ErrorSpan"].as_manager()

    class Meta(SentencePart.Meta):
        ordering = ["entry_id", "start"]
        constraints = [
            *SentencePart.Meta.constraints,
            models.UniqueConstraint(fields=["entry", "start"], name="one_span_a_place"),
        ]
        indexes = [
            models.Index(fields=["entry"], condition=Q(is_answered=False), name="span_unanswered"),
            models.Index(
                fields=["entry", "start"],
                condition=Q(item=None, is_answered=False),
                name="span_unposted",
            ),
        ]

    def __str__(self) -> str:
        return self.own_words

    def reworded(self, text: str, left: int = 0, right: int = 0, **fields: Any) -> "Paraphrase":
        """Make an unsaved paraphrase of the span, and of this many characters on each side."""
        place = {"entry_id": self.entry_id, "start": self.start - left, "end": self.end + right}
        return Paraphrase(span=self, text=text, **place, **fields)


class EditRequest(models.Model):
    """One person's turn to edit a whole sentence."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="edit_requests")
    round = models.PositiveIntegerField(help_text="That chose the sentence. 0 if a researcher did.")
    item = models.OneToOneField(
        Item, models.SET_NULL, null=True, blank=True, related_name="edit_request"
    )

    objects = EntryRows["EditRequest"].as_manager()

    def __str__(self) -> str:
        return f"Edit of {self.entry}"


class ParaphraseRows(EntryRows["Paraphrase"]):
    def rewrites(self) -> Self:
        """People's paraphrases of whole sentences."""
        return self.filter(span=None, engine="")

    def accepted_authors(self) -> set[int]:
        """The ids of the workers whose words may be in what is delivered."""
        accepted = self.filter(status=Paraphrase.Status.ACCEPTED, answers__isnull=False)
        return set(accepted.values_list("answers__assignment__worker", flat=True))


class Paraphrase(SentencePart):
    """Other words for a part of a sentence. Workers who gave the same words share one row."""

    class Status(models.TextChoices):
        UNJUDGED = "unjudged", "Waiting for the judge"
        NO_GAIN = "no-gain", "Gains nothing"
        WAITING = "waiting", "Waiting for a HIT"
        POSTED = "posted", "Being verified"
        ACCEPTED = "accepted"
        REJECTED = "rejected"
        TOO_FEW_VOTES = "too-few-votes", "Too few votes"
        UNVERIFIED = "unverified", "Rated, not verified"
        WITHDRAWN = "withdrawn", "Author left out"
        PART = "part", "Part of a rewrite"  # whose votes and verdict are its own

    UNDECIDED = [Status.WAITING, Status.POSTED]

    span = models.ForeignKey(ErrorSpan, models.CASCADE, "paraphrases", null=True, blank=True)
    part_of = models.ForeignKey("self", models.CASCADE, "parts", null=True, blank=True)
    measures = models.JSONField(default=dict, blank=True, help_text="Its edits, BLEU and flags.")
    text = models.TextField()
    engine = models.CharField(max_length=500, blank=True, help_text="The machine that made it.")
    answers = models.ManyToManyField(Answer, related_name="paraphrases")
    items = models.ManyToManyField(Item, related_name="paraphrases", blank=True)
    status = models.CharField(max_length=20, choices=Status, default=Status.WAITING)
    yes_votes = models.PositiveIntegerField(default=0)
    votes = models.PositiveIntegerField(default=0)
    votes_asked = models.PositiveIntegerField(default=0)
    probability = models.FloatField(null=True, blank=True, help_text="Of Yes, by weighed votes.")
    waiting_since = models.DateTimeField(default=timezone.now)

    objects = ParaphraseRows.as_manager()

    class Meta(SentencePart.Meta):
        constraints = [
            *SentencePart.Meta.constraints,
            models.UniqueConstraint(
                fields=["span", "start", "end", "text"],
                condition=Q(span__isnull=False, part_of=None),
                name="one_paraphrase_a_text",
            ),
        ]
        indexes = [
            models.Index(
                fields=["entry"], condition=Q(status="waiting"), name="paraphrase_waiting"
            ),
            models.Index(
                fields=["entry"], condition=Q(status="withdrawn"), name="paraphrase_withdrawn"
            ),
        ]

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of_whole(cls, entry: Entry, text: str, **fields: Any) -> Self:
        """Make an unsaved paraphrase of the whole sentence."""
        return cls(entry=entry, start=0, end=len(entry.sentence.text), text=text, **fields)

    @property
    def whole(self) -> "Paraphrase":
        """The row that has its authors and votes."""
        return self.part_of or self

    @property
    def share_in_favour(self) -> float:
        """The share of its voters who said Yes, as they are weighed. A half with no votes."""
        if self.probability is not None:
            return self.probability
        return self.yes_votes / self.votes if self.votes else 0.5

    @property
    def is_judges_pick(self) -> bool:
        """Whether a machine made it, and it was accepted with no verification."""
        return bool(self.engine) and self.status == self.Status.ACCEPTED and not self.votes_asked

    @property
    def authors(self) -> list[Worker]:
        return [answer.assignment.worker for answer in self.answers.all()]


def with_shared(paraphrases: QuerySet[Paraphrase]) -> list[Prefetch[Any]]:
    """Prefetch these paraphrases for each entry's `worked_on`. Select its `SHARING` too."""
    paths = ("paraphrases", *(f"{each}__paraphrases" for each in SHARING))
    return [Prefetch(path, paraphrases) for path in paths]


def with_authors(path: str = "answers") -> Prefetch[Any]:
    """Prefetch each paraphrase's `authors`."""
    return Prefetch(path, Answer.objects.select_related("assignment__worker"))


class Judgment(models.Model):
    """One worker's Yes or No on a paraphrase."""

    paraphrase = models.ForeignKey(Paraphrase, models.CASCADE, related_name="judgments")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="judgments")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="judgments")
    value = models.SmallIntegerField(help_text="1 for Yes, and 0 for No.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["paraphrase", "worker"], name="one_judgment")
        ]

    def __str__(self) -> str:
        return "Yes" if self.value else "No"
