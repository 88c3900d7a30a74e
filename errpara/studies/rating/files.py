"""Takes ratings in from a file, and writes them as Appraise's CSV."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns.models import Campaign
from errpara.campaigns.states import lock_campaign
from errpara.core.bulk import in_parts
from errpara.corpus.sentence_checks import check_name
from errpara.formats.appraise import AppraiseRow, language_code
from errpara.formats.mqm import MqmRating
from errpara.studies.models import RatedText, Rating, Scale
from evaluation.errors import UserError
from hits.channels.files.answers import MAX_NAME_CHARACTERS
from hits.models import Worker
from hits.names import find_worker, may_be_one, name_key

# Appraise's sliders all run from 0 to 100.
OFFSETS = {Scale.FLUENCY.value: 50}


class ExportOptions(NamedTuple):
    """How to write a file of ratings. What is left blank is the study's to choose."""

    scale: str = ""
    file_format: str = ""
    columns: int = 0
    with_batches: bool = False
    with_names: bool = False  # ratings that came from a file keep its names for the raters

    def rater_of(self, rating: Rating) -> str:
        worker = rating.worker
        return (self.with_names and rating.imported and worker.external_id) or str(worker)


def exported(ratings: QuerySet[Rating]) -> Iterator[Rating]:
    """Stream these ratings, oldest first, with all that a file says of them."""
    whole = ratings.select_related("worker", "entry__sentence", "rated_text", "answer__item")
    return whole.order_by("pk").iterator(1000)


def appraise_rows(
    campaign: Campaign, ratings: QuerySet[Rating], options: ExportOptions
) -> Iterator[AppraiseRow]:
    """Give a row for each system that a rating is credited to. An author's own has none."""
    for rating in exported(ratings):
        text = rating.rated_text or RatedText()
        if rating.worker_id in text.authors:
            continue
        named = rating.imported or _names_here(campaign, rating)
        for system in rating.systems or text.systems:
            yield AppraiseRow(
                rater=options.rater_of(rating),
                system=system,
                segment=named["segment"],
                item_type=named["item_type"],
                source_language=language_code(text.source_language or campaign.source_language),
                target_language=language_code(text.language or campaign.target_language),
                score=(rating.score or 0.0) + OFFSETS.get(rating.scale, 0),
                start=rating.started,
                end=rating.ended,
                document=named["document"],
                is_document_score=named.get("is_document_score", False),
                marks=tuple(rating.errors),
                batch=tuple(named["batch"]),
            )


def _names_here(campaign: Campaign, rating: Rating) -> dict[str, Any]:
    """Name a rating as an imported one's file would have. A slider shows no document."""
    assert rating.entry
    sentence, item = rating.entry.sentence, rating.answer and rating.answer.item
    document = (sentence.document or campaign.corpus.name) + "#bad" * rating.is_control
    return {
        "segment": sentence.key,
        "item_type": "BAD" if rating.is_control else "TGT",
        "document": campaign.corpus.name if rating.scale else document,
        "batch": [str(item.hit_id), str(item.position)] if item else [],
    }


class ImportedRaters:
    """Finds the workers behind the names in a file of ratings: pseudonyms, or names of its own."""

    def __init__(self, campaign: Campaign) -> None:
        self._project, workers = campaign.project, list(campaign.project.workers.all())
        self._by_id = {worker.pk: worker for worker in workers}
        self._by_name = {str(worker): worker for worker in workers}
        self._by_key = {name_key(w.external_id): w for w in workers if w.channel == "files"}

    def of(self, row: AppraiseRow | MqmRating, where: str, authors: Collection[int] = ()) -> Worker:
        """Return a row's rater. A new one is unsaved until `store`, so a refusal leaves nobody."""
        if (name := row.rater) not in self._by_name:
            check_name(name, where, "a rater's name", MAX_NAME_CHARACTERS)
            if (key := name_key(name)) not in self._by_key:
                garbled = None if name.isascii() else find_worker(self._project, name)
                self._by_key[key] = garbled or Worker(
                    project=self._project,
                    channel="files",
                    external_id=name,
                    is_simulated=name.endswith("(simulated)"),
                )
            self._by_name[name] = self._by_key[key]
        worker = self._by_name[name]
        if any(may_be_one(worker, self._by_id[each]) for each in authors):
            raise UserError(f"{where} is by {name}, who wrote this text and cannot rate it.")
        return worker

    def store(self) -> None:
        Worker.objects.bulk_create(each for each in self._by_key.values() if not each.pk)


def check_score(row: AppraiseRow, where: str) -> None:
    if not 0 <= row.score <= 100:
        raise UserError(f"{where} has the score {row.score:g}. Give one from 0 to 100.")


def store_ratings(campaign: Campaign, ratings: Sequence[Rating]) -> int:
    """Store them in hidden parts, show them all at once, and return how many were new.

    A comparison then buys no HIT for what they rate. A slider's tasks stay on offer.
    """
    for part in in_parts(ratings):
        for rating in part:
            rating.is_pending = True
        Rating.objects.bulk_create(part, ignore_conflicts=True)
    pending = pending_ratings(campaign)
    rated = pending.filter(role=Rating.Role.RATING, scale="").values("rated_text")
    with transaction.atomic():
        lock_campaign(campaign)
        unposted = RatedText.objects.filter(pk__in=rated).exclude(state=RatedText.State.POSTED)
        unposted.update(state=RatedText.State.POSTED)
        return pending.update(is_pending=False)


def pending_ratings(campaign: Campaign) -> QuerySet[Rating]:
    return Rating._base_manager.filter(worker__project=campaign.project_id, is_pending=True)
