import secrets
from decimal import Decimal
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse

from evaluation.errors import UserError
from hits.amounts import pay_field
from hits.screening import validate_filters, validate_test

MAX_NOTE_CHARACTERS = 200


def new_token() -> str:
    return secrets.token_urlsafe(18)


def new_pseudonym() -> str:
    return f"w-{secrets.token_hex(5)}"


class Terms(models.Model):
    """Who may work on a project, and how much it may spend."""

    currency = models.CharField(
        max_length=3,
        default="USD",
        validators=[RegexValidator(r"\A[A-Z]{3}\Z", "Use a code such as USD, GBP or EUR.")],
    )
    budget = pay_field(
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="The most to spend on rewards, bonuses and fees. Leave blank for no cap.",
    )
    consent_text = models.TextField(blank=True, help_text="Workers must agree to this first.")
    own_instructions = models.TextField(
        "your own instructions",
        blank=True,
        help_text="Workers read these, and any examples, below errpara’s. A line such as [verify] "
        "begins a part for that kind of HIT alone.",
    )
    qualification_test = models.TextField(
        blank=True,
        validators=[validate_test],
        help_text="A question on one line, then its options: * before the right one, and - before "
        "each wrong one. A worker has one try.",
    )
    pass_percent = models.PositiveSmallIntegerField(
        "percent right to pass", default=80, validators=[MaxValueValidator(100)]
    )
    prolific_filters = models.TextField(
        "Prolific: prescreeners",
        blank=True,
        validators=[validate_filters],
        help_text="One a line, such as “current-country-of-residence = Ireland; Canada” or "
        "“approval_rate = 95..100”. The HIT’s languages are required too.",
    )
    mturk_approval_percent = models.PositiveSmallIntegerField(
        "MTurk: least percent approved", default=95, validators=[MaxValueValidator(100)]
    )
    mturk_approved_hits = models.PositiveIntegerField("MTurk: least HITs approved", default=100)
    mturk_countries = models.CharField(
        "MTurk: countries",
        max_length=90,
        blank=True,
        validators=[RegexValidator(r"\A[A-Z]{2}( [A-Z]{2})*\Z", "Write codes like this: US GB CA")],
        help_text="Such as US GB CA. Leave blank for anywhere.",
    )

    class Meta:
        abstract = True


class Project(Terms):
    """The crowd's side of one study: its batches and the workers who answer them."""

    class Status(models.TextChoices):
        PAUSED = "paused"
        OPEN = "open"
        FINISHED = "finished"
        ARCHIVED = "archived"  # a copy of work that is reviewed and paid elsewhere

    name = models.CharField(max_length=100)
    language = models.CharField(max_length=35, blank=True, help_text="Of a worker who names none.")
    status = models.CharField(max_length=10, choices=Status, default=Status.PAUSED)
    open_token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    # Unlike the tokens, this may be seen on a platform.
    reference = models.CharField(max_length=32, default=new_token, editable=False)
    is_private = models.BooleanField(
        default=False, editable=False, help_text="It has had a member, so only members may see it."
    )
    lead = models.ForeignKey(
        "self",
        models.SET_NULL,
        "followers",
        null=True,
        blank=True,
        editable=False,
        help_text="The project whose members it has, and whose budget it spends. That has no lead.",
    )
    is_whole = models.BooleanField(
        default=True, editable=False, help_text="It is hidden while it is made or deleted."
    )
    ceiling = models.DecimalField(
        max_digits=20,
        decimal_places=5,
        null=True,
        editable=False,
        help_text="No more than this is committed. Blank when that has to be added up again.",
    )
    expenses = models.DecimalField(
        max_digits=20,
        decimal_places=10,
        default=0,
        editable=False,
        help_text="Spent under the same budget, but not on workers.",
    )
    restored_at = models.DateTimeField(
        null=True, editable=False, help_text="When a backup last took the place of a later state."
    )

    class Meta:
        verbose_name = "campaign"  # which is what researchers call it

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.ceiling = None  # leases may have raised it since this row was read
        if not self._state.adding and "update_fields" not in kwargs:
            self.refresh_from_db(fields=["expenses"])
        super().save(*args, **kwargs)

    @property
    def open_link(self) -> str:
        """The path at which anyone may become a worker."""
        return reverse("hits:join", args=[self.open_token])

    @property
    def head_id(self) -> int:
        """The id of the project that holds its budget: its lead's, or else its own."""
        return self.lead_id or self.pk

    @property
    def cap(self) -> Decimal | None:
        """The budget that it spends."""
        budget: Decimal | None = (self.lead or self).budget
        return budget

    @property
    def may_be_capped(self) -> bool:
        """Whether it has a budget or a lead, which takes no query to tell."""
        return self.budget is not None or self.lead_id is not None

    def family(self) -> models.QuerySet["Project"]:
        """The projects that have the same members and budget, with this one among them."""
        return Project.objects.filter(Q(pk=self.head_id) | Q(lead=self.head_id))

    def lock(self) -> "Project":
        """Make others who lock it wait for this transaction. Returns it as it now is."""
        return Project.objects.select_for_update(no_key=True).get(pk=self.pk)

    def refuse_if_archive(self) -> None:
        if self.status == self.Status.ARCHIVED:
            raise UserError(f"{self} is an imported archive. Review and pay where it was run.")


class Worker(models.Model):
    """One person in one project, known by the token in their link or by a platform's id."""

    class Standing(models.TextChoices):
        ACTIVE = "active"
        BLOCKED = "blocked"  # gets no more work
        EXCLUDED = "excluded"  # and their answers do not count

    project = models.ForeignKey(Project, models.CASCADE, related_name="workers")
    pseudonym = models.CharField(max_length=20, unique=True, default=new_pseudonym, editable=False)
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    channel = models.CharField(max_length=20, default="link", editable=False)
    external_id = models.CharField("id on the channel", max_length=100, blank=True, editable=False)
    note = models.CharField(
        max_length=MAX_NOTE_CHARACTERS, blank=True, help_text="For you alone: who this is."
    )
    is_simulated = models.BooleanField("simulated", default=False, editable=False)
    languages = models.CharField(
        max_length=200,
        blank=True,
        validators=[RegexValidator(r"\A[a-z]{2,3}(-\w+)*( [a-z]{2,3}(-\w+)*)*\Z", "Write: en fr")],
        help_text="Such as: en fr. Blank means the source language.",
    )
    is_expert = models.BooleanField("expert", default=False, help_text="Takes no test.")
    is_blind = models.BooleanField(
        "translates back only", default=False, help_text="Is never shown an original."
    )
    is_stranger = models.BooleanField(
        "not vouched for",
        default=False,
        editable=False,
        help_text="Came by the open link, and may be the same person as others at their address.",
    )
    origin = models.CharField(
        max_length=40, blank=True, editable=False, help_text="A digest of their network address."
    )
    standing = models.CharField(max_length=10, choices=Standing, default=Standing.ACTIVE)
    consented_at = models.DateTimeField(null=True, blank=True)
    test_percent = models.PositiveSmallIntegerField(null=True, blank=True)
    signals = models.JSONField(default=dict, blank=True)
    flags = models.CharField(max_length=200, blank=True, help_text="Signals worth a look.")
    marks = models.JSONField(default=list, blank=True, help_text="What its platform has been told.")
    carried_from = models.ForeignKey(
        "self",
        models.SET_NULL,
        "carried_to",
        null=True,
        blank=True,
        editable=False,
        help_text="The same person, in the project whose results this one rates.",
    )
    created_at = models.DateTimeField(auto_now_add=True)
    erased_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "channel", "external_id"],
                condition=~Q(external_id=""),
                name="one_worker_an_id",
            )
        ]

    def __str__(self) -> str:
        return f"{self.pseudonym} (simulated)" if self.is_simulated else self.pseudonym

    @property
    def known_as(self) -> str:
        """What the researcher or a file called them, if anything. It is for owners alone."""
        return self.note or (self.external_id if self.channel == "files" else "")

    @property
    def link(self) -> str:
        return reverse("hits:home", args=[self.token])

    @property
    def needs_consent(self) -> bool:
        return bool(self.project.consent_text) and not self.consented_at

    @property
    def needs_test(self) -> bool:
        has_test = bool(self.project.qualification_test.strip())
        return has_test and self.test_percent is None and not self.is_expert

    @property
    def has_failed_test(self) -> bool:
        return self.test_percent is not None and self.test_percent < self.project.pass_percent

    @property
    def is_welcome(self) -> bool:
        is_active = self.standing == self.Standing.ACTIVE
        return is_active and not self.has_failed_test and not self.erased_at

    @property
    def may_work(self) -> bool:
        is_screened = self.is_simulated or not (self.needs_consent or self.needs_test)
        return self.is_welcome and is_screened


class Authorship(models.Model):
    """Says that items on a subject show words which a worker wrote in an earlier project."""

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="authorships")
    subject = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "worker"], name="one_authorship")]

    def __str__(self) -> str:
        return f"{self.worker} wrote on {self.subject}"
