"""Ratings as tables: `ratings` for those on sliders, and `assessments` for a comparison's."""

from django.db.models import QuerySet
from rest_framework import serializers

from errpara.campaigns.exports import Table
from errpara.campaigns.models import Campaign
from errpara.studies.models import Rating, Scale
from errpara.studies.rating.raters import ratings_of
from errpara.studies.tables import texts_field

FILTERS = {"document": "entry__sentence__document", "worker": "worker__pseudonym"}


class RatingRow(serializers.ModelSerializer[Rating]):
    sentence = serializers.CharField(source="entry.sentence.key")
    systems = texts_field(source="rated_text.systems")
    source = serializers.CharField(source="rated_text.source")  # type: ignore[assignment]
    text = serializers.CharField(source="rated_text.text")
    is_control = serializers.BooleanField()
    worker = serializers.CharField(source="worker.pseudonym")
    scale = serializers.ChoiceField(Scale.choices)
    value = serializers.IntegerField(source="score")
    simulated = serializers.BooleanField(source="worker.is_simulated")

    class Meta:
        model = Rating
        fields = [
            *("id", "sentence", "systems", "source", "text", "is_control"),
            *("worker", "scale", "value", "simulated"),
        ]


class MarkRow(serializers.Serializer[object]):
    start = serializers.IntegerField(allow_null=True)
    end = serializers.IntegerField(allow_null=True)
    severity = serializers.CharField(allow_blank=True)
    category = serializers.CharField(allow_blank=True)
    is_in_source = serializers.BooleanField()
    comment = serializers.CharField(allow_blank=True)


class AssessmentRow(serializers.ModelSerializer[Rating]):
    sentence = serializers.CharField(source="entry.sentence.key", allow_null=True)
    systems = texts_field()
    marks = MarkRow(source="errors", many=True)
    worker = serializers.CharField(source="worker.pseudonym")
    simulated = serializers.BooleanField(source="worker.is_simulated")

    class Meta:
        model = Rating
        fields = [
            *("id", "sentence", "systems", "text", "role", "worker"),
            *("score", "marks", "is_prefilled", "simulated"),
        ]


def _on_sliders(campaign: Campaign) -> QuerySet[Rating]:
    ratings = ratings_of(campaign).exclude(scale="")
    return ratings.select_related("worker", "entry__sentence", "rated_text")


def _of_systems(campaign: Campaign) -> QuerySet[Rating]:
    return ratings_of(campaign).filter(scale="").select_related("worker", "entry__sentence")


RATINGS = Table(
    "ratings",
    RatingRow,
    _on_sliders,
    "entry__sentence",
    "when workers rate on a slider",
    filters=FILTERS | {"scale": "scale"},
)
ASSESSMENTS = Table(
    "assessments", AssessmentRow, _of_systems, "entry__sentence", "when raters submit", FILTERS
)
