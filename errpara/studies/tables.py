"""The tables that several studies have. `sentence` is always the sentence's id in its corpus."""

from typing import Any

from django.db.models import (
    BigIntegerField,
    Exists,
    F,
    FilteredRelation,
    OuterRef,
    Q,
    QuerySet,
    Value,
)
from django.db.models.functions import Coalesce
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from errpara.campaigns.exports import Table
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.registry import stage_choices
from errpara.nlp.paraphrasers import MEMORY
from errpara.studies.models import Judgment, Paraphrase, Rating, Scale
from errpara.studies.models.paraphrases import with_authors

YES_NO = "yes-no"
WORKER_COLUMNS = ("worker__pseudonym", "worker__is_simulated")


def _array(items: dict[str, Any], length: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": length, "maxItems": length}


@extend_schema_field(
    {"type": "array", "items": _array({"oneOf": [{"type": "integer"}, {"type": "string"}]}, 3)}
)
class ReplacementsField(serializers.JSONField):
    """A list of [start, end, text]."""


@extend_schema_field(
    {
        "type": "array",
        "items": {
            "type": "object",
            "properties": {
                **{name: {"type": "integer"} for name in ("start", "end")},
                **{name: {"type": "string"} for name in ("from", "to", "why")},
            },
        },
    }
)
class ChangesField(serializers.JSONField):
    """What was changed in a sentence, and why."""


def texts_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(allow_blank=True), **options)


@extend_schema_field({"type": "object", "additionalProperties": _array({"type": "integer"}, 2)})
class SignalsField(serializers.JSONField):
    """For each signal, [cases that showed it, cases]."""


class SentenceRow(serializers.ModelSerializer[Entry]):
    id = serializers.CharField(source="sentence.key")
    text = serializers.CharField(source="sentence.text")
    references = texts_field(source="sentence.references")
    document = serializers.CharField(source="sentence.document", allow_blank=True)
    flags = texts_field()
    baseline_ter = serializers.FloatField(source="outcome.baseline.ter", allow_null=True)
    oracle_ter = serializers.FloatField(source="outcome.oracle.ter", allow_null=True)
    mean_variant_ter = serializers.FloatField(source="outcome.mean_variant.ter", allow_null=True)
    simulated = serializers.BooleanField()

    class Meta:
        model = Entry
        fields = [
            "id",
            "text",
            "references",
            "translation",
            "is_supplied",
            "back_translation",
            "stage",
            "failure",
            "flags",
            "is_capped",
            "baseline_ter",
            "oracle_ter",
            "mean_variant_ter",
            "simulated",
            "document",
        ]

    def get_fields(self) -> dict[str, Any]:
        """Add the choices of `stage`, which are known only once every study is loaded."""
        stage = serializers.ChoiceField(list(stage_choices().items()), required=False)
        return super().get_fields() | {"stage": stage}


class ParaphraseRow(serializers.ModelSerializer[Paraphrase]):
    sentence = serializers.CharField(source="entry.sentence.key")
    original = serializers.CharField(source="own_words")
    yes_votes = serializers.IntegerField(source="whole.yes_votes")
    votes = serializers.IntegerField(source="whole.votes")
    probability = serializers.FloatField(source="whole.probability", allow_null=True)
    status = serializers.ChoiceField(Paraphrase.Status.choices, source="whole.status")
    workers = serializers.SerializerMethodField()
    methods = serializers.SerializerMethodField()
    edits = serializers.IntegerField(source="measures.edits", allow_null=True)
    flags = texts_field(source="measures.flags", allow_null=True)
    simulated = serializers.SerializerMethodField()

    class Meta:
        model = Paraphrase
        fields = [
            "id",
            "sentence",
            "span",
            "start",
            "end",
            "original",
            "text",
            "workers",
            "methods",
            "edits",
            "flags",
            "yes_votes",
            "votes",
            "probability",
            "status",
            "simulated",
            "engine",
            "part_of",
        ]

    def get_workers(self, paraphrase: Paraphrase) -> list[str]:
        return list(dict.fromkeys(worker.pseudonym for worker in paraphrase.whole.authors))

    def get_methods(self, paraphrase: Paraphrase) -> list[str]:
        return [method.name for method in paraphrase.methods.all()]

    def get_simulated(self, paraphrase: Paraphrase) -> bool:
        return any(worker.is_simulated for worker in paraphrase.whole.authors)


class JudgmentRow(serializers.Serializer[Judgment | Rating]):
    id = serializers.IntegerField(read_only=True, label="ID")
    sentence = serializers.CharField()
    paraphrase = serializers.IntegerField(source="paraphrase_id")
    worker = serializers.CharField(source="worker.pseudonym")
    scale = serializers.ChoiceField([(YES_NO, "Yes (1) or No (0)"), *Scale.choices])
    value = serializers.IntegerField()
    simulated = serializers.BooleanField(source="worker.is_simulated")


def touched_by_simulation(entry: str) -> Exists:
    simulated = Q(answers__assignment__worker__is_simulated=True) | Q(
        judgments__worker__is_simulated=True
    )
    # A machine's draft may have learned from their rewrites of other sentences.
    simulated |= Q(engine=MEMORY, entry__campaign__project__workers__is_simulated=True)
    others = (way if entry == "pk" else f"{entry}__{way}" for way in ("source", "twin_of"))
    worked_on = Coalesce(*map(OuterRef, [*others, entry]), output_field=BigIntegerField())
    rated = Rating.objects.filter(
        worker__is_simulated=True, role=Rating.Role.RATING, rated_text__paraphrase=OuterRef("pk")
    )
    return Exists(Paraphrase.objects.filter(simulated | Exists(rated), entry=worked_on))


def _sentences(campaign: Campaign) -> QuerySet[Entry]:
    entries = campaign.entries.select_related("sentence").defer("alignment")
    return entries.annotate(simulated=touched_by_simulation("pk"))


def _paraphrases(campaign: Campaign) -> QuerySet[Paraphrase]:
    return (
        Paraphrase.objects.of(campaign.main)
        .with_sentences()
        .alias(verdict=Coalesce("part_of__status", "status"))
        .select_related("part_of")
        .prefetch_related(with_authors(), with_authors("part_of__answers"), "methods")
    )


def _judgments(campaign: Campaign) -> QuerySet[Any]:
    """The votes on paraphrases, or their ratings in a study that rates them instead."""
    rows: QuerySet[Any] = (
        Rating.objects.filter(worker__project=campaign.project_id, role=Rating.Role.RATING)
        .filter(rated_text__paraphrase__isnull=False)
        .alias(paraphrase=FilteredRelation("rated_text__paraphrase"))
        .annotate(paraphrase_id=F("rated_text__paraphrase"), value=F("score"))
        .only("scale", *WORKER_COLUMNS)
    )
    if not rows.exists():
        votes = Judgment.objects.filter(paraphrase__entry__campaign=campaign.main)
        rows = votes.annotate(scale=Value(YES_NO)).only("paraphrase", "value", *WORKER_COLUMNS)
    rows = rows.annotate(sentence=F("paraphrase__entry__sentence__key"))
    return rows.select_related("worker")


SENTENCES = Table(
    "sentences",
    SentenceRow,
    _sentences,
    "sentence",
    "once the engines have loaded",
    filters={"document": "sentence__document", "stage": "stage"},
    by_language=True,
)

PARAPHRASES = Table(
    "paraphrases",
    ParaphraseRow,
    _paraphrases,
    "entry__sentence",
    "when workers paraphrase",
    filters={
        "document": "entry__sentence__document",
        "span": "span__id",
        "status": "verdict",
        "method": "methods__name",
        "engine": "engine",
    },
)

JUDGMENTS = Table(
    "judgments",
    JudgmentRow,
    _judgments,
    "paraphrase__entry__sentence",
    "when workers verify",
    filters={
        "document": "paraphrase__entry__sentence__document",
        "paraphrase": "paraphrase__id",
        "worker": "worker__pseudonym",
        "scale": "scale",
    },
)
