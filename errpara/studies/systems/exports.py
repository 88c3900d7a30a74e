"""Assessments as a table, in a bundle, and in the files of ESA and MQM."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from django.db.models import QuerySet
from rest_framework import serializers

from errpara.campaigns.exports import Export, Record, Table, texts_field
from errpara.campaigns.models import Campaign
from errpara.formats.appraise import AppraiseRow, language_code, rating_lines
from errpara.formats.mqm import MqmRating, mqm_lines
from errpara.studies.rating.exchange import ExportOptions
from errpara.studies.records import RATER_RECORD
from errpara.studies.systems.models import Assessment, ShownOutput, SystemOutput
from errpara.studies.systems.results import Results, assessments_of
from errpara.studies.systems.settings import Settings
from evaluation.errors import UserError

Role = Assessment.Role


def assessment_lines(campaign: Campaign, options: ExportOptions) -> Iterator[str]:
    rules = Settings.of(campaign).rules
    if (options.file_format or ("appraise" if rules.has_score else "mqm")) == "mqm":
        if not rules.has_marks:
            raise UserError(f"The ratings of {campaign} have no error spans for MQM's TSV.")
        return mqm_lines(_mqm_ratings(campaign, options))
    if not rules.has_score:
        raise UserError(f"The ratings of {campaign} have no scores. Export them as MQM's TSV.")
    rows = _appraise_rows(campaign, options)
    return rating_lines(rows, columns=options.columns or 12, with_batches=options.with_batches)


def _exported(results: Results) -> Iterator[Assessment]:
    """The assessments of the raters who count, so that `errpara rank` agrees with the report."""
    left_out = [rater.worker.pk for rater in results.raters if not rater.counts]
    rows = assessments_of(results.campaign).exclude(worker__in=left_out).order_by("pk")
    return rows.select_related("worker", "entry__sentence", "answer__item").iterator(1000)


def _rater(assessment: Assessment, options: ExportOptions) -> str:
    worker = assessment.worker
    return (options.with_names and assessment.imported and worker.external_id) or str(worker)


def _appraise_rows(campaign: Campaign, options: ExportOptions) -> Iterator[AppraiseRow]:
    pair = language_code(campaign.source_language), language_code(campaign.target_language)
    for each in _exported(Results(campaign)):
        own, is_control = each.imported, each.role == Role.CONTROL
        if each.entry and each.answer:
            sentence, item = each.entry.sentence, each.answer.item
            own = {
                "segment": sentence.key,
                "document": (sentence.document or campaign.corpus.name) + "#bad" * is_control,
                "item_type": "BAD" if is_control else "TGT",
                "batch": [str(item.hit_id), str(item.position)],
            }
        for system in each.systems:
            yield AppraiseRow(
                *(_rater(each, options), system, own["segment"], own["item_type"], *pair),
                *(each.score or 0.0, each.started, each.ended, own["document"]),
                is_document_score=own.get("is_document_score", False),
                marks=tuple(each.errors),
                batch=tuple(own["batch"]),
            )


def _mqm_ratings(campaign: Campaign, options: ExportOptions) -> Iterator[MqmRating]:
    counts, places = Counter[str](), {}
    for pk, document in campaign.entries.order_by("pk").values_list("pk", "sentence__document"):
        counts[document] += 1
        places[pk] = str(counts[document])
    # The file has no times, so a rating that a later one replaced would be added to it.
    results = Results(campaign)
    standing = {(each.assessment.pk, each.system) for each in results.credits}
    for each in _exported(results):
        if each.role == Role.RATING and each.entry:
            sentence, own = each.entry.sentence, each.imported
            where = (
                own.get("document", sentence.document or campaign.corpus.name),
                own.get("place", places[each.entry.pk]),
                own.get("segment", sentence.key),
            )
            source, marks = own.get("source", sentence.text), tuple(each.errors)
            yield from (
                MqmRating(s, *where, _rater(each, options), source, each.text, marks)
                for s in each.systems
                if (each.pk, s) in standing
            )


def _chunks(campaign: Campaign, file_format: str) -> Iterator[bytes]:
    return (
        line.encode() for line in assessment_lines(campaign, ExportOptions(file_format=file_format))
    )


class MarkRow(serializers.Serializer[object]):
    start = serializers.IntegerField(allow_null=True)
    end = serializers.IntegerField(allow_null=True)
    severity = serializers.CharField(allow_blank=True)
    category = serializers.CharField(allow_blank=True)
    is_in_source = serializers.BooleanField()
    comment = serializers.CharField(allow_blank=True)


class AssessmentRow(serializers.ModelSerializer[Assessment]):
    sentence = serializers.CharField(source="entry.sentence.key", allow_null=True)
    systems = texts_field()
    marks = MarkRow(source="errors", many=True)
    worker = serializers.CharField(source="worker.pseudonym")
    simulated = serializers.BooleanField(source="worker.is_simulated")

    class Meta:
        model = Assessment
        fields = [
            *("id", "sentence", "systems", "text", "role", "worker"),
            *("score", "marks", "is_prefilled", "simulated"),
        ]


def _rows(campaign: Campaign) -> QuerySet[Assessment]:
    return assessments_of(campaign).select_related("worker", "entry__sentence")


ASSESSMENTS = Table(
    "assessments",
    AssessmentRow,
    _rows,
    "entry__sentence",
    "when raters submit",
    filters={"document": "entry__sentence__document", "worker": "worker__pseudonym"},
)
RATING_FILES = [
    Export(
        "esa.csv",
        "Scores and spans, in Appraise’s CSV",
        "text/csv; charset=utf-8",
        partial(_chunks, file_format="appraise"),
        lambda campaign: assessments_of(campaign).exclude(score=None),
        "when raters give scores",
    ),
    Export(
        "mqm.tsv",
        "Errors, in MQM’s TSV",
        "text/tab-separated-values; charset=utf-8",
        partial(_chunks, file_format="mqm"),
        lambda campaign: assessments_of(campaign).filter(marks__isnull=False).exclude(text=""),
        "when raters mark errors",
    ),
]
RECORDS = [
    Record(
        "system_outputs",
        SystemOutput,
        "entry__campaign",
        "entry system text suggested statistics state",
    ),
    Record("shown_outputs", ShownOutput, "entry__campaign", "item entry systems is_control"),
    Record(
        "assessments",
        Assessment,
        "worker__project__campaign",
        "worker entry answer role systems text score marks is_prefilled started ended imported",
        withheld="digest is_pending",
    ),
    RATER_RECORD,
]
