from django.conf import settings
from django.db import models

from hits.models.people import Project


class Membership(models.Model):
    """A researcher's part in a project."""

    class Role(models.TextChoices):
        OWNER = "owner"
        VIEWER = "viewer"

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} of {self.project}"
