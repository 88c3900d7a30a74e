"""Writes a comparison's ratings in the files of ESA and MQM."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from errpara.campaigns.exports import Export
from errpara.campaigns.models import Campaign
from errpara.formats.appraise import rating_lines
from errpara.formats.mqm import MqmRating, mqm_lines
from errpara.studies.rating.files import ExportOptions, appraise_rows, exported
from errpara.studies.rating.raters import kept_raters, ratings_of
from errpara.studies.systems.results import Results
from errpara.studies.systems.settings import Settings
from evaluation.errors import UserError


def lines_of(campaign: Campaign, options: ExportOptions) -> Iterator[str]:
    settings = Settings.of(campaign)
    rules = settings.rules
    if (options.file_format or ("appraise" if rules.has_score else "mqm")) == "mqm":
        if not rules.has_marks:
            raise UserError(f"The ratings of {campaign} have no error spans for MQM's TSV.")
        return mqm_lines(_mqm_ratings(campaign, options))
    if not rules.has_score:
        raise UserError(f"The ratings of {campaign} have no scores. Export them as MQM's TSV.")
    left_out = [each.worker for each in kept_raters(campaign, settings.weights) if not each.counts]
    rows = appraise_rows(campaign, ratings_of(campaign).exclude(worker__in=left_out), options)
    return rating_lines(rows, columns=options.columns or 12, with_batches=options.with_batches)


def _mqm_ratings(campaign: Campaign, options: ExportOptions) -> Iterator[MqmRating]:
    counts, places = Counter[str](), {}
    for pk, document in campaign.entries.order_by("pk").values_list("pk", "sentence__document"):
        counts[document] += 1
        places[pk] = str(counts[document])
    # The file has no times, so a rating that a later one replaced would be added to it.
    standing = {(each.rating.pk, each.system) for each in Results(campaign).credits}
    for each in exported(ratings_of(campaign)):
        if each.entry and (systems := [s for s in each.systems if (each.pk, s) in standing]):
            sentence, own = each.entry.sentence, each.imported
            where = (
                own.get("document", sentence.document or campaign.corpus.name),
                own.get("place", places[each.entry.pk]),
                own.get("segment", sentence.key),
            )
            said = own.get("source", sentence.text), each.text, tuple(each.errors)
            yield from (MqmRating(s, *where, options.rater_of(each), *said) for s in systems)


def _chunks(campaign: Campaign, file_format: str) -> Iterator[bytes]:
    return (line.encode() for line in lines_of(campaign, ExportOptions(file_format=file_format)))


RATING_FILES = [
    Export(
        "esa.csv",
        "Scores and spans, in Appraise’s CSV",
        "text/csv; charset=utf-8",
        partial(_chunks, file_format="appraise"),
        lambda campaign: ratings_of(campaign).exclude(score=None),
        "when raters give scores",
    ),
    Export(
        "mqm.tsv",
        "Errors, in MQM’s TSV",
        "text/tab-separated-values; charset=utf-8",
        partial(_chunks, file_format="mqm"),
        lambda campaign: ratings_of(campaign).filter(marks__isnull=False).exclude(text=""),
        "when raters mark errors",
    ),
]
