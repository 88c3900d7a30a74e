"""Writes a comparison's ratings in the files of ESA and MQM."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from errpara.campaigns.exports import Export
from errpara.campaigns.models import Campaign
from errpara.formats.appraise import rating_lines
from errpara.formats.mqm import MqmRating, mqm_lines
from errpara.studies.models import Rating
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
    names = _segment_names(campaign)
    # The file has no times, so a rating that a later one replaced would be added to it.
    standing = {(each.rating.pk, each.system) for each in Results(campaign).credits}
    for each in exported(ratings_of(campaign)):
        if each.entry and (systems := [s for s in each.systems if (each.pk, s) in standing]):
            source = each.imported.get("source", each.entry.sentence.text)
            said = *names[each.entry.pk], options.rater_of(each), source, each.text
            yield from (MqmRating(system, *said, tuple(each.errors)) for system in systems)


def _segment_names(campaign: Campaign) -> dict[int, tuple[str, str, str]]:
    """Give each entry its document, place and id, which are those of a file that rated it.

    Marot goes by the first two alone, so places are counted anew unless they tell all apart.
    """
    imported = ratings_of(campaign).filter(role=Rating.Role.RATING, answer=None).order_by("pk")
    given = dict(imported.values_list("entry", "imported").iterator())
    entries = campaign.entries.order_by("pk")
    counts, counted, own = Counter[str](), {}, {}
    for pk, document, key in entries.values_list("pk", "sentence__document", "sentence__key"):
        named = given.get(pk, {})
        document = named.get("document") or document or campaign.corpus.name
        counts[document] += 1
        counted[pk] = document, str(counts[document]), named.get("segment", key)
        own[pk] = document, named.get("place") or counted[pk][1], counted[pk][2]
    return own if len({each[:2] for each in own.values()}) == len(own) else counted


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
