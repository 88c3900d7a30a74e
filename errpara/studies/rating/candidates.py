"""Turns the texts that a study offers into candidates, each of which is rated once."""

import hashlib
import json
from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from errpara.campaigns.models import Entry
from errpara.campaigns.steps import Bookkeeping
from errpara.core.bulk import save_all
from errpara.studies.models import Candidate
from errpara.studies.models.ratings import Scale
from errpara.studies.rating.settings import RatingSettings
from hits.models import HIT
from hits.offers import bar_authors


class Subject(NamedTuple):
    scale: str
    source_language: str
    language: str
    source: str
    text: str

    @property
    def key(self) -> str:
        return hashlib.sha256(json.dumps(self).encode()).hexdigest()


Offer = tuple[Subject, str, set[int]]  # with the system that made it, and the workers who did


class MakeCandidates(Bookkeeping[Entry]):
    name = "make candidates"
    chunk_size = 25

    @abstractmethod
    def finished(self) -> QuerySet[Entry]:
        """The sentences whose texts are ready to be rated."""

    @abstractmethod
    def offers(self, entry: Entry) -> Iterator[Offer]: ...

    def due(self) -> QuerySet[Entry]:
        if not RatingSettings.of(self.campaign).rating_scales:
            return Entry.objects.none()
        return (
            self.finished().filter(has_candidates=False).select_related("sentence").order_by("pk")
        )

    def run(self, rows: list[Entry]) -> int:
        for entry in rows:
            self._store(entry, list(self.offers(entry)))
            entry.has_candidates = True
        save_all(rows, ["has_candidates"])
        return len(rows)

    def _store(self, entry: Entry, offers: list[Offer]) -> None:
        paraphrases = dict(entry.paraphrases.filter(span=None).values_list("text", "pk"))
        by_key = {candidate.key: candidate for candidate in entry.candidates.all()}
        for candidate in by_key.values():
            candidate.systems, candidate.authors = [], []
        for subject, system, authors in offers:
            if (
                subject.scale not in RatingSettings.of(self.campaign).rating_scales
                and subject.key not in by_key
            ):
                continue
            is_paraphrase = subject.scale != Scale.TRANSLATION_ADEQUACY
            paraphrase = paraphrases[subject.text] if is_paraphrase else None
            candidate = by_key.setdefault(
                subject.key,
                Candidate(
                    entry=entry, key=subject.key, paraphrase_id=paraphrase, **subject._asdict()
                ),
            )
            candidate.systems = list(dict.fromkeys([*candidate.systems, system]))
            candidate.authors = sorted({*candidate.authors, *authors})
        save_all((each for each in by_key.values() if each.pk), ["systems", "authors"])
        posted = [each for each in by_key.values() if each.state == Candidate.State.POSTED]
        for candidate in posted:  # a newcomer may have written the same words
            showing = HIT.objects.filter(items__showing__candidate=candidate)
            bar_authors(hits=showing, authors=candidate.authors)
        Candidate.objects.bulk_create(each for each in by_key.values() if not each.pk)
