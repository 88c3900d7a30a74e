from django.db import models

from errpara.campaigns.models.campaign import Campaign
from errpara.campaigns.models.entries import Entry, EntryRows
from errpara.studies.models import Paraphrase
from errpara.studies.whispers.chains import Operation
from hits.models import Answer, Item


class MethodStage(models.TextChoices):
    """The stages before a sentence goes through the methods."""

    FLAG = "flag", "To be checked"
    SCREEN = "screen", "Being screened"
    PLAN = "plan", "To be paraphrased"


class ChainStep(models.Model):
    """A step after a given beginning. Methods that begin alike share the row, so it runs once."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="chain_steps")
    parent = models.ForeignKey("self", models.CASCADE, "children", null=True, blank=True)
    path = models.CharField(max_length=500, help_text="The chain up to and including it.")
    operation = models.CharField(max_length=20, choices=[(op.value, op.value) for op in Operation])
    source_language = models.CharField(max_length=35, help_text="Of the text that it works from.")
    language = models.CharField(max_length=35)
    is_expert = models.BooleanField(default=False)
    is_blind = models.BooleanField(default=False, help_text="It translates without the original.")
    engine = models.CharField(max_length=300, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["campaign", "path"], name="one_step_a_path")]

    def __str__(self) -> str:
        return self.path


class Method(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="method_rows")
    name = models.CharField(max_length=200)
    family = models.CharField(max_length=20)
    pivot = models.CharField(max_length=300, blank=True)
    last_step = models.ForeignKey(ChainStep, models.CASCADE, related_name="methods")
    paraphrases = models.ManyToManyField(Paraphrase, related_name="methods", blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="one_method")]

    def __str__(self) -> str:
        return self.name


class Output(models.Model):
    """What one step made of one sentence."""

    class Stage(models.TextChoices):
        WAITING = "waiting"
        POSTED = "posted"
        DONE = "done"
        FAILED = "failed"

    ENDED = [Stage.DONE, Stage.FAILED]

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="outputs")
    step = models.ForeignKey(ChainStep, models.CASCADE, related_name="outputs")
    parent = models.ForeignKey("self", models.CASCADE, "children", null=True, blank=True)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.WAITING)
    failure = models.TextField(blank=True)
    text = models.TextField(blank=True)
    item = models.ForeignKey(Item, models.SET_NULL, "outputs", null=True, blank=True)
    answer = models.ForeignKey(Answer, models.SET_NULL, "outputs", null=True, blank=True)

    objects = EntryRows["Output"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "step"], name="one_output")]
        indexes = [models.Index(fields=["stage", "step", "id"], name="output_stage")]

    def __str__(self) -> str:
        return self.text

    @property
    def given(self) -> str:
        """The text that it is made from."""
        return self.parent.text if self.parent else self.entry.sentence.text

    @property
    def source(self) -> str:
        """The text that it must be faithful to."""
        if self.parent and self.step.operation == Operation.POST_EDIT:
            return self.parent.given
        return self.entry.sentence.text if self.step.operation == Operation.GROUND else self.given

    def lineage(self) -> list["Output"]:
        """The outputs from the first step to this one."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    def answers(self) -> list[Answer]:
        """The answers that people contributed to it."""
        return [output.answer for output in self.lineage() if output.answer]

    def fail(self, cause: str) -> None:
        self.stage, self.failure = self.Stage.FAILED, cause


class ScreeningRequest(models.Model):
    """The item in which a worker keeps or discards a sentence."""

    entry = models.OneToOneField(Entry, models.CASCADE, related_name="screening_request")
    item = models.OneToOneField(Item, models.CASCADE, related_name="screening_request")

    def __str__(self) -> str:
        return f"Screening of {self.entry}"
