from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from errpara.campaigns.registry import (
    DEFAULT_PRESET,
    all_settings,
    preset_choices,
    presets,
    stage_choices,
    study_of,
)
from errpara.campaigns.settings import BY_FILE, Engine, Money, Sampling, TargetLanguage
from errpara.core.unseen import WholeRows
from errpara.core.validation import validate_name
from errpara.corpus.models import Corpus
from evaluation.errors import UserError
from hits.models import HIT, Answer, Assignment, Listing, Project, Worker
from hits.money.payouts import ledger
from hits.quality.signals import raters_asked_about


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
    preset = models.CharField(max_length=20, choices=preset_choices, default=DEFAULT_PRESET)
    settings = models.JSONField(
        default=dict, blank=True, editable=False, help_text="By name. Read them through a Group."
    )
    project = models.OneToOneField(Project, models.CASCADE, editable=False, blank=True)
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

    _has_sound_fields = True

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:campaigns_campaign_overview", args=[self.pk])

    @property
    def target_language(self) -> str:
        return TargetLanguage.target_language.read(self)

    @property
    def engine(self) -> str:
        return Engine.engine.read(self)

    @property
    def seed(self) -> int:
        return Sampling.seed.read(self)

    @property
    def currency(self) -> str:
        return Money.currency.read(self)

    @property
    def budget(self) -> Decimal | None:
        """The cap that is in force, whether it was set by hand or from the estimate."""
        cap: Decimal | None = self.project.budget
        return cap

    @property
    def source_language(self) -> str:
        return self.corpus.source_language

    @property
    def is_archive(self) -> bool:
        return self.state == self.State.ARCHIVED

    def refuse_if_archive(self) -> None:
        if self.is_archive:
            raise UserError(f"{self} is an imported archive, which never changes. Clone it.")

    @property
    def translates_by_file(self) -> bool:
        return self.engine == BY_FILE

    @property
    def fixed_fields(self) -> list[str]:
        """What may no longer change. A running campaign may be loading its engines just now."""
        if self.is_archive:
            return ["corpus", "preset", *all_settings()]
        if not (self.is_prepared or self.state == self.State.RUNNING):
            return ["corpus", "preset"] if self.pk and self.entries.exists() else []
        fixed = [
            "corpus",
            "preset",
            *(name for name, each in all_settings().items() if not each.is_changeable),
        ]
        people = self.project.workers.filter(is_simulated=False, assignments__isnull=False)
        has_promised_money = people.exists() or self.listings().exists()
        return [*fixed, "currency"] if has_promised_money else fixed

    def people_invited(self) -> int:
        """Workers who may take a HIT, whether or not they have yet."""
        return self.project.workers.filter(standing=Worker.Standing.ACTIVE, erased_at=None).count()

    def people_at_work(self, *kinds: str) -> int:
        """Workers who have taken a HIT, of these kinds if any, and may take more.

        An unused link is nobody.
        """
        active = self.project.workers.filter(standing=Worker.Standing.ACTIVE)
        turns = Assignment.objects.filter(worker=models.OuterRef("pk"))
        turns = turns.filter(hit__batch__kind__in=kinds) if kinds else turns
        return active.filter(models.Exists(turns)).count()

    def entries_under_way(self) -> models.QuerySet[Any]:
        """The stages are named, since an index cannot skip those that have ended."""
        ended = self.entries.model.ENDED
        return self.entries.filter(stage__in=[s for s in stage_choices() if s not in ended])

    def outdated_entries(self) -> models.QuerySet[Any]:
        return self.entries.filter(is_outdated=True)

    def listings(self) -> models.QuerySet[Listing]:
        return Listing.objects.filter(batch__project=self.project_id).select_related("batch")

    def hits(self) -> models.QuerySet[HIT]:
        return HIT.objects.filter(batch__project=self.project_id)

    def unread_hits(self) -> models.QuerySet[HIT]:
        """Those whose answers have changed since the results were last brought up to date."""
        return self.hits().filter(has_news=True)

    def why_kept(self) -> str:
        """Why it may not be deleted, or "" if it may."""
        if self.is_archive:
            return ""
        answers = Answer.objects.filter(assignment__worker__project=self.project_id)
        if answers.exists() or ledger(self.project).exists():
            return f"{self} holds workers’ answers or payments, which are never deleted."
        if self.listings().filter(allotments__is_closed=False).exists():
            return f"{self} is still on offer to workers. Withdraw it first."
        turns = Assignment.objects.filter(worker__project=self.project_id)
        if turns.filter(status=Assignment.Status.LEASED, expires_at__gt=timezone.now()).exists():
            return f"Someone is working on a HIT of {self}. Pause it, and wait until they are done."
        return ""

    def has_simulated_workers(self) -> bool:
        return self.project.workers.filter(is_simulated=True).exists()

    def value_of(self, name: str) -> Any:
        """Of a setting or a field."""
        setting = all_settings().get(name)
        return setting.read(self) if setting else getattr(self, name)

    def assign(self, values: Mapping[str, Any]) -> None:
        """Set settings and fields by name, unchecked and unsaved."""
        for name, value in values.items():
            if setting := all_settings().get(name):
                setting.write(self, value)
            else:
                setattr(self, self._meta.get_field(name).name, value)

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        """Fills in the study's defaults. Another study's settings may be given, and go unused."""
        errors: dict[str, Any] = {}
        try:
            super().clean_fields(exclude)
        except ValidationError as error:
            error.update_error_dict(errors)
        own = study_of(self).settings_class.declared if self.preset in presets() else {}
        for name, setting in all_settings().items():
            try:
                if name in own or name in self.settings:
                    setting.clean(self)
            except ValidationError as error:
                errors[name] = error
        self._has_sound_fields = not errors
        if errors:
            raise ValidationError(errors)

    def clean(self) -> None:
        if self._has_sound_fields:
            study_of(self).settings_class(self).check()
            if self.corpus_id and not self.is_prepared:
                study_of(self).check_setup()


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


@receiver(raters_asked_about)
def _raters_in_doubt(project: int, workers: list[int], **kwargs: Any) -> Mapping[int, bool]:
    campaign = Campaign.objects.filter(project=project).first()
    return study_of(campaign).raters_in_doubt(workers) if campaign else {}
