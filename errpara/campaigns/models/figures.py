from django.db import models

from errpara.campaigns.models.campaign import Campaign


class KeptFigures(models.Model):
    """The slow part of an ended campaign's report. Whatever could change it deletes the row."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    version = models.CharField(max_length=100, blank=True, help_text="Of errpara, once filled.")
    # Not a JSONField, as PostgreSQL would reorder its keys.
    text = models.TextField(blank=True, help_text="JSON.")

    class Meta:
        verbose_name_plural = "kept figures"

    def __str__(self) -> str:
        return f"Figures of {self.campaign}"
