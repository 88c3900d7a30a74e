"""The tables of spans, and of the verified rewrites that `improve` can learn from."""

from django.db.models import QuerySet
from rest_framework import serializers

from errpara.campaigns.exports import Table
from errpara.campaigns.models import Campaign, Entry
from errpara.studies.models import ErrorSpan
from errpara.studies.tables import touched_by_simulation
from errpara.studies.variants.paraphrase_memory import with_rewrites


class SpanRow(serializers.ModelSerializer[ErrorSpan]):
    sentence = serializers.CharField(source="entry.sentence.key")
    text = serializers.CharField(source="own_words")

    class Meta:
        model = ErrorSpan
        fields = ["id", "sentence", "start", "end", "text"]


class MemoryRow(serializers.ModelSerializer[Entry]):
    sentence = serializers.CharField(source="sentence.key")
    text = serializers.CharField(source="sentence.text")
    rewrite = serializers.CharField()
    simulated = serializers.BooleanField()

    class Meta:
        model = Entry
        fields = ["sentence", "text", "rewrite", "simulated"]


def _spans(campaign: Campaign) -> QuerySet[ErrorSpan]:
    return ErrorSpan.objects.of(campaign).with_sentences()


def _memory(campaign: Campaign) -> QuerySet[Entry]:
    entries = with_rewrites(campaign.main.entries.all())
    return entries.annotate(simulated=touched_by_simulation("pk"))


SPANS = Table(
    "spans",
    SpanRow,
    _spans,
    "entry__sentence",
    "when the detector has found some",
    filters={"document": "entry__sentence__document"},
    by_language=True,
)

REWRITES = Table("memory", MemoryRow, _memory, "sentence", "when paraphrases are verified")
