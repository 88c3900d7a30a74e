"""Ratings in and out, in Appraise's CSV. A text that several systems made has a row for each."""

from collections.abc import Iterator

from django.db import transaction

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.states import lock_campaign
from errpara.core.bulk import NewRows
from errpara.formats.appraise import AppraiseRow, language_code, read_ratings
from errpara.formats.text import InputFile
from errpara.studies.models import Candidate, Judgment
from errpara.studies.models.ratings import Scale
from errpara.studies.rating.raters import ImportedRaters, check_raters, ratings_of
from evaluation.errors import UserError
from evaluation.statistics.rankings import CANDIDATE_TYPES

# Appraise's sliders all run from 0 to 100.
OFFSETS = {Scale.FLUENCY.value: 50}


def export_ratings(campaign: Campaign, scale: str) -> Iterator[AppraiseRow]:
    """Those of the raters who count, so that `errpara rank` gives the report's ranking."""
    raters = [rater.worker for rater in check_raters(campaign) if rater.counts]
    judgments = ratings_of(campaign).filter(scale=scale, worker__in=raters).order_by("pk")
    judgments = judgments.filter(candidate__entry__in=study_of(campaign).entries_with_results())
    for judgment in judgments.select_related(
        "worker", "candidate__entry__sentence", "answer__assignment"
    ).iterator(1000):
        candidate, turn = judgment.candidate, judgment.answer and judgment.answer.assignment
        assert candidate
        if judgment.worker_id in candidate.authors:
            continue
        times = (turn.accepted_at, turn.submitted_at) if turn else (None, None)
        start, end = (time.timestamp() if time else 0.0 for time in times)
        for system in candidate.systems:
            yield AppraiseRow(
                rater=str(judgment.worker),
                system=system,
                segment=candidate.entry.sentence.key,
                item_type="BAD" if judgment.is_control else "TGT",
                source_language=language_code(candidate.source_language),
                target_language=language_code(candidate.language),
                score=judgment.value + OFFSETS.get(scale, 0),
                start=start,
                end=end,
                document=campaign.corpus.name,
            )


def import_ratings(*, campaign: Campaign, scale: str, file: InputFile) -> int:
    """All or nothing. A rater's first score for a text stands, so importing again adds nothing."""
    campaign.refuse_if_archive()
    candidates = {
        (
            system,
            each.entry.sentence.key,
            language_code(each.source_language),
            language_code(each.language),
        ): each
        for each in Candidate.objects.of(campaign).filter(scale=scale).with_sentences()
        for system in each.systems
    }
    raters, given = ImportedRaters(campaign), []
    checked = set(ratings_of(campaign).filter(is_control=True).values_list("candidate", "worker"))
    for row in read_ratings(file):
        if row.is_document_score or row.item_type not in (*CANDIDATE_TYPES, "BAD"):
            continue
        where = f"{file.name}, row {row.row}"
        pair = language_code(row.source_language), language_code(row.target_language)
        if not (candidate := candidates.get((row.system, row.segment, *pair))):
            raise UserError(
                f"{where}: {campaign} has no {'-'.join(pair)} text by '{row.system}' for sentence "
                f"{row.segment} to rate on {scale}. Check the scale, or use `errpara rank`."
            )
        if not 0 <= row.score <= 100:
            raise UserError(f"{where}: a score runs from 0 to 100.")
        if (worker := raters.named(row.rater, f"{where},")).pk in candidate.authors:
            raise UserError(f"{where}: {row.rater} wrote this text, and cannot rate it.")
        is_control = row.item_type == "BAD"
        if not (is_control and (candidate.pk, worker.pk) in checked):
            given.append((candidate, worker, is_control, round(row.score)))
    raters.store()
    judgments = (
        Judgment(
            candidate=candidate,
            paraphrase_id=None if is_control else candidate.paraphrase_id,
            is_control=is_control,
            worker=worker,
            scale=scale,
            value=score - OFFSETS.get(scale, 0),
        )
        for candidate, worker, is_control, score in given
    )
    new = NewRows(Judgment, judgments)
    with transaction.atomic():
        lock_campaign(campaign)
        return new.insert()
