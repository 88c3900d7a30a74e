from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Count, Q, Sum
from django.db.models.functions import Coalesce, Length

from errpara.core.validation import validate_name
from evaluation.spans.proposals import count_words

MAX_KEY_CHARACTERS = 200
MAX_DOCUMENT_CHARACTERS = 300
MAX_SYSTEM_CHARACTERS = 100
MAX_CONTEXT_CHARACTERS = 1000
SENTENCES_COUNTED = 5000
SIZE = Count("sentences", filter=Q(sentences__is_gone=False))  # of a corpus
# The fields that a sentence has alike in every language.
OF_THE_SOURCE = (
    *("key", "document", "text", "earlier_text", "context"),
    *("blank_lines_before", "blank_lines_after"),
)


class WholeCorpora(models.Manager["Corpus"]):
    def get_queryset(self) -> "models.QuerySet[Corpus]":
        return super().get_queryset().filter(is_whole=True)

    def listed(self) -> "models.QuerySet[Corpus]":
        """Select the corpora that users know: all but the editions."""
        return self.filter(edition_of=None)

    def with_editions(self, corpora: "models.QuerySet[Corpus]") -> "models.QuerySet[Corpus]":
        return self.filter(Q(pk__in=corpora.values("pk")) | Q(edition_of__in=corpora.values("pk")))

    def used_by(self, campaigns: "models.QuerySet[Any]") -> "models.QuerySet[Corpus]":
        """Select the listed corpora on which, in any language, one of `campaigns` runs."""
        mains = campaigns.values(main_corpus=Coalesce("corpus__edition_of", "corpus"))
        return self.filter(pk__in=mains)

    def visible_to(self, user: Any) -> "models.QuerySet[Corpus]":
        """Select the user's own corpora, their campaigns' and, with a permission, the ownerless."""
        if user.is_superuser:
            return self.listed()
        joined = Corpus.objects.filter(campaigns__project__memberships__user=user)
        allowed = Q(owner=user) | Q(pk__in=joined.values(main=Coalesce("edition_of", "pk")))
        if user.has_perm("corpus.change_corpus") or user.has_perm("corpus.view_corpus"):
            allowed |= Q(pk__in=self.shared().values("pk"))
        return self.listed().filter(allowed)

    def shared(self) -> "models.QuerySet[Corpus]":
        """Select the ownerless corpora, but for those that were made for a private follow-up."""
        kept = Corpus.objects.filter(
            campaigns__project__lead__isnull=False, campaigns__project__is_private=True
        )
        return self.listed().filter(owner=None).exclude(pk__in=kept.values("pk"))


class Corpus(models.Model):
    name = models.CharField(max_length=100, unique=True, validators=[validate_name])
    source_language = models.CharField(max_length=35)
    target_language = models.CharField(max_length=35, blank=True)
    description = models.TextField(blank=True, help_text="Where the text comes from.")
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        help_text="With none, everyone who may view corpora can see it.",
    )
    created_at = models.DateTimeField(auto_now_add=True)
    edition_of = models.ForeignKey(
        "self",
        models.CASCADE,
        "editions",
        null=True,
        blank=True,
        editable=False,
        help_text="The corpus whose text this has, with the translations of another language.",
    )
    release = models.PositiveIntegerField(
        default=1, editable=False, help_text="How many versions of its text it has had."
    )

    is_whole = models.BooleanField(
        default=True, editable=False, help_text="A large import is hidden until it has ended."
    )
    file_format = models.CharField(
        max_length=10, blank=True, editable=False, help_text="Blank if that was not recorded."
    )
    file_options = models.JSONField(
        default=dict, blank=True, editable=False, help_text="Its name, and how it was read."
    )

    objects = WholeCorpora()

    class Meta:
        verbose_name_plural = "corpora"

    def __str__(self) -> str:
        return self.name

    @property
    def main(self) -> "Corpus":
        """The corpus that users know this one by."""
        return self.edition_of or self

    def languages(self) -> list["Corpus"]:
        """The main corpus, and then its edition for each further target language."""
        editions = Corpus._base_manager.filter(edition_of=self.main).order_by("pk")
        # While the main one is being made, so are all its editions.
        return [self.main, *(editions.filter(is_whole=True) if self.main.is_whole else editions)]

    def count_words(self, *, without: Iterable[int] = ()) -> int:
        """Count the source's words. In a large corpus, estimate them from the first sentences."""
        sentences = self.sentences.exclude(pk__in=without)
        first = sentences.values_list("text", flat=True)[:SENTENCES_COUNTED]
        characters: int = sentences.aggregate(sum=Sum(Length("text"), default=0))["sum"]
        return sum(map(count_words, first)) * characters // max(sum(map(len, first)), 1)

    def count_referenced(self) -> int:
        references = self.sentences.exclude(references=[]).values_list("references", flat=True)
        return sum(map(any, references.iterator()))

    def has_target_text(self) -> bool:
        return self.sentences.exclude(references=[], supplied_translation="", outputs={}).exists()

    def system_names(self) -> list[str]:
        outputs = self.sentences.exclude(outputs={}).values_list("outputs", flat=True)
        return sorted({name for each in outputs.iterator() for name in each})


class FilePart(models.Model):
    """A piece of the file that a corpus came from, kept so that it can be written back."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="file_parts")
    data = models.BinaryField(help_text="Compressed with zlib.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Part of the file of {self.corpus}"


class CurrentSentences(models.Manager["Sentence"]):
    def get_queryset(self) -> "models.QuerySet[Sentence]":
        return super().get_queryset().filter(is_gone=False)


class Sentence(models.Model):
    """A text of a corpus. It is never changed, since spans are offsets into it.

    When a release edits or drops it, it leaves `corpus.sentences`, and stays in `all_releases`.
    """

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="sentences", db_index=False)
    key = models.CharField(
        "id", max_length=MAX_KEY_CHARACTERS, help_text="From the imported file, or its line."
    )
    document = models.CharField(max_length=MAX_DOCUMENT_CHARACTERS, blank=True)
    text = models.TextField()
    earlier_text = models.TextField(blank=True, help_text="What it said until a release edited it.")
    is_gone = models.BooleanField(default=False, editable=False)
    place = models.PositiveIntegerField(
        default=0, editable=False, help_text="In the last release. Equals stand as they arrived."
    )
    context = models.TextField(blank=True, help_text="Its context and comments, for workers.")
    references = models.JSONField(
        default=list, blank=True, help_text="One for each reference file; blank where it has none."
    )
    supplied_translation = models.TextField(blank=True, help_text="From your own system.")
    kept_translation = models.TextField(
        blank=True, editable=False, help_text="A person’s, from the file of an earlier release."
    )
    outputs = models.JSONField(default=dict, blank=True, help_text="By the name of each system.")
    known_errors = models.JSONField(
        default=dict,
        blank=True,
        editable=False,
        help_text="The [start, end] that people marked, under `translation` and under `text`.",
    )
    # Of a plain text file, so that what is delivered matches it line for line.
    blank_lines_before = models.PositiveIntegerField(default=0, editable=False)
    blank_lines_after = models.PositiveIntegerField(default=0, editable=False)

    # Not stored: its file had no ids, so its key is only its place there.
    is_numbered = False

    objects = CurrentSentences()
    all_releases = models.Manager["Sentence"]()

    class Meta:
        ordering = ["place", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["corpus", "key"], condition=Q(is_gone=False), name="one_sentence_a_key"
            )
        ]
        indexes = [models.Index(fields=["corpus", "place", "id"], name="sentence_order")]

    def __str__(self) -> str:
        return f"Sentence {self.key}"

    @property
    def given_references(self) -> list[str]:
        return [reference for reference in self.references if reference]


class DeliveredTranslation(models.Model):
    """A translation that errpara wrote in a corpus's file, and knows when the file comes back."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="delivered_translations")
    text = models.TextField()

    def __str__(self) -> str:
        return self.text
