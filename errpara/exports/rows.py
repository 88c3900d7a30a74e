"""The rows of a corpus and of the crowd's tables."""

from rest_framework import serializers

from errpara.campaigns.exports import SignalsField, texts_field
from errpara.corpus.models import Sentence
from hits.models import Assignment, Payment, Worker


class CorpusRow(serializers.ModelSerializer[Sentence]):
    id = serializers.CharField(source="key")
    references = texts_field()
    translation = serializers.CharField(source="supplied_translation", allow_blank=True)
    outputs = serializers.DictField(child=serializers.CharField(allow_blank=True))

    class Meta:
        model = Sentence
        fields = ["id", "text", "references", "translation", "document", "outputs", "context"]


class WorkerRow(serializers.ModelSerializer[Worker]):
    id = serializers.CharField(source="pseudonym")
    signals = SignalsField()
    simulated = serializers.BooleanField(source="is_simulated")

    class Meta:
        model = Worker
        fields = ["id", "channel", "standing", "test_percent", "signals", "flags", "simulated"]


class AssignmentRow(serializers.ModelSerializer[Assignment]):
    kind = serializers.CharField(source="hit.batch.kind")
    worker = serializers.CharField(source="worker.pseudonym")
    simulated = serializers.BooleanField(source="worker.is_simulated")

    class Meta:
        model = Assignment
        fields = [
            "id",
            "hit",
            "kind",
            "worker",
            "status",
            "decision",
            "reward",
            "seconds",
            "simulated",
        ]


class PaymentRow(serializers.ModelSerializer[Payment]):
    worker = serializers.CharField(source="assignment.worker.pseudonym")
    channel = serializers.CharField(source="assignment.worker.channel")

    class Meta:
        model = Payment
        fields = [
            *("id", "assignment", "worker", "channel", "kind"),
            *("amount", "fee", "currency", "status", "sheet", "paid_at"),
        ]
