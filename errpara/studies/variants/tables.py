"""The tables of variants, and of those that are delivered."""

from django.db.models import QuerySet
from rest_framework import serializers

from errpara.campaigns.exports import Table
from errpara.campaigns.models import Campaign
from errpara.studies.models import Selection, Variant
from errpara.studies.tables import ChangesField, ReplacementsField, touched_by_simulation
from errpara.studies.variants.delivery import final_selections


class VariantRow(serializers.ModelSerializer[Variant]):
    sentence = serializers.CharField(source="entry.sentence.key")
    is_original = serializers.BooleanField()
    replacements = ReplacementsField()
    ter = serializers.FloatField(allow_null=True)
    simulated = serializers.BooleanField()

    class Meta:
        model = Variant
        fields = [
            "id",
            "sentence",
            "is_original",
            "text",
            "replacements",
            "translation",
            "ter",
            "failure",
            "simulated",
        ]


class ImprovementRow(serializers.ModelSerializer[Selection]):
    sentence = serializers.CharField(source="entry.sentence.key")
    text = serializers.CharField(source="entry.sentence.text")
    chosen = serializers.CharField(source="variant.text")
    translation = serializers.CharField()
    original_translation = serializers.CharField()
    changes = ChangesField()
    simulated = serializers.BooleanField()

    class Meta:
        model = Selection
        fields = [
            *("sentence", "text", "chosen", "translation", "original_translation"),
            *("changes", "by", "why", "simulated"),
        ]


def all_variants(campaign: Campaign) -> QuerySet[Variant]:
    variants = Variant.objects.of(campaign).with_sentences()
    return variants.annotate(simulated=touched_by_simulation("entry"))


def _variants(campaign: Campaign) -> QuerySet[Variant]:
    return all_variants(campaign).filter(is_extra=False)


def _improvements(campaign: Campaign) -> QuerySet[Selection]:
    return final_selections(campaign).annotate(simulated=touched_by_simulation("entry"))


VARIANTS = Table(
    "variants",
    VariantRow,
    _variants,
    "entry__sentence",
    "when a sentence has been verified",
    filters={"document": "entry__sentence__document", "stage": "stage"},
    by_language=True,
)

IMPROVEMENTS = Table(
    "improvements",
    ImprovementRow,
    _improvements,
    "entry__sentence",
    "when a variant has been chosen for a sentence",
    filters={"document": "entry__sentence__document", "by": "by"},
    by_language=True,
)
