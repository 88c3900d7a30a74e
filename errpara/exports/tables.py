"""The tables that a campaign exports: those of its study, and those of its crowd."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.serializers import Serializer

from errpara.campaigns.exports import Table
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import gather, study_of
from errpara.corpus.models import Corpus, Sentence
from errpara.formats.row_export import FORMATS, Row
from errpara.studies.tables import SignalsField, texts_field
from hits.models import Assignment, Payment, Worker
from hits.money.payouts import ledger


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


def export_lines(
    serializer: type[Serializer[Any]], rows: QuerySet[Any], file_format: str
) -> Iterator[str]:
    return FORMATS[file_format].lines(list(serializer().fields), export_rows(serializer, rows))


def corpus_lines(corpus: Corpus, file_format: str) -> Iterator[str]:
    """Export a corpus as lines, without the optional columns for which it has no values."""
    sentences, columns = corpus.sentences.all(), ["id", "text", "references"]
    if sentences.exclude(document="", supplied_translation="", outputs={}).exists():
        columns += ["translation", "document"]
    columns += ["outputs"] * sentences.exclude(outputs={}).exists()
    columns += ["context"] * sentences.exclude(context="").exists()
    fields = CorpusRow().fields
    values = sentences.order_by("pk").values_list(*(str(fields[name].source) for name in columns))
    rows = (dict(zip(columns, each, strict=True)) for each in values.iterator(chunk_size=250))
    return FORMATS[file_format].lines(columns, rows)


def export_rows(serializer: type[Serializer[Any]], rows: QuerySet[Any]) -> Iterator[Row]:
    return map(serializer().to_representation, rows.order_by("pk").iterator(chunk_size=250))


def _workers(campaign: Campaign) -> QuerySet[Worker]:
    return Worker.objects.filter(project=campaign.project_id)


def _assignments(campaign: Campaign) -> QuerySet[Assignment]:
    assignments = Assignment.objects.filter(worker__project=campaign.project_id)
    return assignments.select_related("worker", "hit__batch")


def _payments(campaign: Campaign) -> QuerySet[Payment]:
    return ledger(campaign.project).select_related("assignment__worker")


WORKERS = Table(
    "workers",
    WorkerRow,
    _workers,
    "",
    "when workers are invited or arrive",
    filters={"channel": "channel", "standing": "standing"},
)

ASSIGNMENTS = Table(
    "assignments",
    AssignmentRow,
    _assignments,
    "",
    "when workers take HITs",
    filters={
        "hit": "hit__id",
        "kind": "hit__batch__kind",
        "worker": "worker__pseudonym",
        "status": "status",
        "decision": "decision",
    },
)

PAYMENTS = Table(
    "payments",
    PaymentRow,
    _payments,
    "",
    "when work is approved",
    filters={
        "worker": "assignment__worker__pseudonym",
        "channel": "assignment__worker__channel",
        "kind": "kind",
        "status": "status",
    },
)
CROWD_TABLES = [WORKERS, ASSIGNMENTS, PAYMENTS]

# Every campaign answers to every name, if only with no rows.
TABLES = gather(lambda study: ((each.name, each) for each in study.tables))
TABLES |= {each.name: each for each in CROWD_TABLES}


def tables_of(campaign: Campaign) -> list[Table]:
    return [*study_of(campaign).tables, *CROWD_TABLES]
