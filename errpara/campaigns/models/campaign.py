from decimal import Decimal
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from errpara.core.languages import matching_languages, normalise_language
from errpara.core.unseen import WholeRows
from errpara.core.validation import validate_name
from errpara.corpus.models import Corpus
from evaluation.errors import UserError
from hits.models import HIT, Answer, Assignment, Listing, Payment, Project, Worker

DEFAULT_PRESET = "targeted"
DEFAULT_SEED = 1
# As a campaign's engine: the researcher's own system, which is reached through files.
BY_FILE = "file"


class Campaign(models.Model):
    """A corpus, the settings with which it is studied, and where the study stands."""

    class State(models.TextChoices):
        DRAFT = "draft"
        RUNNING = "running"
        PAUSED = "paused"
        FINISHED = "finished"
        ARCHIVED = "archived"  # imported from a bundle; no move leads out of this state

    name = models.CharField(max_length=100, unique=True, validators=[validate_name])
    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="campaigns")
    preset = models.CharField(max_length=20, default=DEFAULT_PRESET)
    settings = models.JSONField(
        default=dict, blank=True, editable=False, help_text="By name. Read them through a Group."
    )
    project = models.ForeignKey(Project, models.CASCADE, editable=False, blank=True)
    edition_of = models.ForeignKey(
        "self",
        models.CASCADE,
        "editions",
        null=True,
        blank=True,
        editable=False,
        help_text="The campaign for which this translates into one more language.",
    )
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT, editable=False)
    is_prepared = models.BooleanField(
        default=False, editable=False, help_text="Its engines have loaded and are now fixed."
    )
    choice_notes = models.TextField(blank=True, editable=False)
    problem = models.TextField(blank=True, editable=False)
    retry_at = models.DateTimeField(null=True, blank=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    origin = models.JSONField(
        default=dict, blank=True, editable=False, help_text="Of an archive: where it stood."
    )
    follows = models.ForeignKey(
        "self",
        models.SET_NULL,
        "follow_ups",
        null=True,
        blank=True,
        editable=False,
        help_text="The campaign from whose results one of its owners made this one.",
    )
    is_borrowed = models.BooleanField(
        default=False, editable=False, help_text="A viewer made it, so it lacks the corpus’s file."
    )

    is_whole = models.BooleanField(
        default=True, editable=False, help_text="It is hidden while it is made or deleted."
    )

    objects = WholeRows["Campaign"]()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=models.Q(edition_of=None), name="one_main_campaign"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:campaigns_campaign_overview", args=[self.pk])

    # Four settings that nearly everything reads. `campaigns/settings.py` declares them.

    @property
    def target_language(self) -> str:
        return str(self.settings.get("target_language", ""))

    @property
    def engine(self) -> str:
        return str(self.settings.get("engine", ""))

    @property
    def seed(self) -> int:
        return int(self.settings.get("seed", DEFAULT_SEED))

    @property
    def currency(self) -> str:
        return str(self.settings.get("currency", Project._meta.get_field("currency").default))

    @property
    def budget(self) -> Decimal | None:
        """The cap that is in force, whether it was set by hand or from the estimate."""
        return self.project.cap

    @property
    def main(self) -> "Campaign":
        """The campaign that users know this one by. It has the people's work."""
        return self.edition_of or self

    def languages(self) -> list["Campaign"]:
        """The main campaign, and then its edition for each further target language."""
        main = self.main
        editions = main.editions.select_related("corpus").order_by("pk") if main.pk else ()
        return [main, *(self if each == self else each for each in editions)]

    def in_language(self, language: str) -> "Campaign":
        """Find the main campaign or the edition that translates into `language`."""
        known = {each.target_language: each for each in self.languages()}
        found = matching_languages(normalise_language(language), known)
        if len(found) != 1:
            listed = ", ".join(filter(None, known)) or "no other language"
            raise UserError(f"{self.main} does not translate into {language}. It has {listed}.")
        return known[found[0]]

    @property
    def has_languages(self) -> bool:
        """Whether it has, or is one of, several target languages."""
        return bool(self.edition_of_id or (self.pk and self.editions.exists()))

    def family(self) -> models.QuerySet["Campaign"]:
        """The campaigns that have the same members and cap: a first one and all its follow-ups."""
        mains = Campaign.objects.filter(edition_of=None)
        return mains.filter(project__in=self.project.family()).order_by("pk")

    def relatives(self) -> models.QuerySet["Campaign"]:
        """The other campaigns of its family."""
        return self.family().exclude(project=self.project_id)

    @property
    def source_language(self) -> str:
        return self.corpus.source_language

    @property
    def is_archive(self) -> bool:
        return self.state == self.State.ARCHIVED

    @property
    def has_finished(self) -> bool:
        """Whether it has finished, or had when its archive was exported."""
        return self.State.FINISHED in (self.state, self.origin.get("state"))

    def refuse_if_archive(self) -> None:
        if self.is_archive:
            raise UserError(f"{self} is an imported archive, which never changes. Clone it.")

    @property
    def translates_by_file(self) -> bool:
        return self.engine == BY_FILE

    def people_invited(self) -> int:
        """Count the workers who may take a HIT, whether or not they have yet."""
        return self.project.workers.filter(standing=Worker.Standing.ACTIVE, erased_at=None).count()

    def people_at_work(self, *kinds: str) -> int:
        """Count the workers who have taken a HIT, of these kinds if any, and may take more."""
        active = self.project.workers.filter(standing=Worker.Standing.ACTIVE)
        turns = Assignment.objects.filter(worker=models.OuterRef("pk"))
        turns = turns.filter(hit__batch__kind__in=kinds) if kinds else turns
        return active.filter(models.Exists(turns)).count()

    def current_entries(self) -> models.QuerySet[Any]:
        """Its entries, less those whose sentence a release has edited or dropped."""
        return self.entries.filter(sentence__is_gone=False)

    def failed_entries(self) -> models.QuerySet[Any]:
        return self.current_entries().filter(stage="failed")

    def has_translated(self) -> bool:
        return self.entries.exclude(translation="").exists()

    def outdated_entries(self) -> models.QuerySet[Any]:
        return self.entries.filter(is_outdated=True)

    def listings(self) -> models.QuerySet[Listing]:
        return Listing.objects.filter(batch__project=self.project_id).select_related("batch")

    def hits(self) -> models.QuerySet[HIT]:
        return HIT.objects.filter(batch__project=self.project_id)

    def unread_hits(self) -> models.QuerySet[HIT]:
        """The HITs whose answers have changed since the results were last brought up to date."""
        return self.hits().filter(has_news=True)

    def why_kept(self) -> str:
        """Why it may not be deleted, or "" if it may."""
        if last := Campaign.objects.filter(project__lead=self.project_id).first():
            return f"{self} holds the members and the cap of {last}. Delete that follow-up first."
        if self.is_archive:
            return ""
        ours = {"assignment__worker__project": self.project_id}
        if Answer.objects.filter(**ours).exists() or Payment.objects.filter(**ours).exists():
            return f"{self} holds workers’ answers or payments, which are never deleted."
        if self.listings().filter(allotments__is_closed=False).exists():
            return f"{self} is still on offer to workers. Withdraw it first."
        turns = Assignment.objects.filter(worker__project=self.project_id)
        if turns.filter(status=Assignment.Status.LEASED, expires_at__gt=timezone.now()).exists():
            return f"Someone is working on a HIT of {self}. Pause it, and wait until they are done."
        return ""

    def has_simulated_workers(self) -> bool:
        return self.project.workers.filter(is_simulated=True).exists()


class Component(models.Model):
    """An engine, parser or metric that results came from, in the exact version that ran."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="components")
    role = models.CharField(max_length=20)
    signature = models.TextField()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["campaign", "role", "signature"], name="one_component")
        ]

    def __str__(self) -> str:
        return f"{self.role}: {self.signature}"


class StepTime(models.Model):
    """The machine time that one step has taken, summed over all processes."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="step_times")
    step = models.CharField(max_length=30)
    rows = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["campaign", "step"], name="one_time_a_step")]

    def __str__(self) -> str:
        return f"{self.step}: {self.seconds:.1f} s"
