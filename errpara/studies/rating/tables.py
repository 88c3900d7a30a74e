"""The table of ratings."""

from django.db.models import QuerySet
from rest_framework import serializers

from errpara.campaigns.exports import Table, texts_field
from errpara.campaigns.models import Campaign
from errpara.studies.models import Judgment
from errpara.studies.rating.raters import ratings_of


class RatingRow(serializers.ModelSerializer[Judgment]):
    sentence = serializers.CharField(source="candidate.entry.sentence.key")
    systems = texts_field(source="candidate.systems")
    source = serializers.CharField(source="candidate.source")  # type: ignore[assignment]
    text = serializers.CharField(source="candidate.text")
    worker = serializers.CharField(source="worker.pseudonym")
    simulated = serializers.BooleanField(source="worker.is_simulated")

    class Meta:
        model = Judgment
        fields = [
            "id",
            "sentence",
            "systems",
            "source",
            "text",
            "is_control",
            "worker",
            "scale",
            "value",
            "simulated",
        ]


def _ratings(campaign: Campaign) -> QuerySet[Judgment]:
    return ratings_of(campaign).select_related("worker", "candidate__entry__sentence")


RATINGS = Table(
    "ratings",
    RatingRow,
    _ratings,
    "candidate__entry__sentence",
    "when workers rate on a slider",
    filters={
        "document": "candidate__entry__sentence__document",
        "worker": "worker__pseudonym",
        "scale": "scale",
    },
)
