"""The tables that a campaign exports: those of its study, and those of its crowd."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from rest_framework.serializers import Serializer

from errpara.campaigns.exports import Table
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import gather, study_of
from errpara.corpus.models import Corpus
from errpara.exports.rows import (
    AssignmentRow,
    CorpusRow,
    PaymentRow,
    WorkerRow,
)
from errpara.formats.row_export import FORMATS, Row
from hits.models import Assignment, Payment, Worker
from hits.money.payouts import ledger


def export_lines(
    serializer: type[Serializer[Any]], rows: QuerySet[Any], file_format: str
) -> Iterator[str]:
    return FORMATS[file_format].lines(list(serializer().fields), export_rows(serializer, rows))


def corpus_lines(corpus: Corpus, file_format: str) -> Iterator[str]:
    """With columns for translations, documents, systems and context only if it has any."""
    sentences, columns = corpus.sentences.all(), ["id", "text", "references"]
    if sentences.exclude(document="", supplied_translation="", outputs={}).exists():
        columns += ["translation", "document"]
    columns += ["outputs"] * sentences.exclude(outputs={}).exists()
    columns += ["context"] * sentences.exclude(context="").exists()
    rows = ({name: row[name] for name in columns} for row in export_rows(CorpusRow, sentences))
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
