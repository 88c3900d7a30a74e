import secrets

from django.db import models
from django.urls import reverse


def new_token() -> str:
    return secrets.token_urlsafe(18)


def new_pseudonym() -> str:
    return f"w-{secrets.token_hex(5)}"


class Project(models.Model):
    """The crowd's side of one study: its batches and the workers who answer them."""

    class Status(models.TextChoices):
        PAUSED = "paused"
        OPEN = "open"
        FINISHED = "finished"

    name = models.CharField(max_length=100)
    status = models.CharField(max_length=10, choices=Status, default=Status.PAUSED)
    currency = models.CharField(max_length=3, default="USD")
    open_token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)

    def __str__(self) -> str:
        return self.name

    @property
    def open_link(self) -> str:
        """The path at which anyone may become a worker."""
        return reverse("hits:join", args=[self.open_token])


class Worker(models.Model):
    """One person in one project. The token in their link is all they need to be known."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="workers")
    pseudonym = models.CharField(max_length=20, unique=True, default=new_pseudonym, editable=False)
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    channel = models.CharField(max_length=20, default="link", editable=False)
    note = models.CharField(max_length=200, blank=True, help_text="For you alone: who this is.")
    is_simulated = models.BooleanField("simulated", default=False, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.pseudonym} (simulated)" if self.is_simulated else self.pseudonym

    @property
    def link(self) -> str:
        return reverse("hits:home", args=[self.token])
