"""Turns what a study offers for rating into texts, each of which is rated once."""

import hashlib
import json
from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from errpara.campaigns.models import Entry
from errpara.campaigns.steps import Bookkeeping
from errpara.core.bulk import save_all
from errpara.studies.models import RatedText, Scale
from errpara.studies.rating.sliders.settings import RatingSettings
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


class OfferTexts(Bookkeeping[Entry]):
    """Stores the texts of each finished sentence, and says anew which systems made them."""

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
        unoffered = self.finished().filter(is_offered=False)
        return unoffered.select_related("sentence").order_by("pk")

    def run(self, rows: list[Entry]) -> int:
        for entry in rows:
            self._store(entry, list(self.offers(entry)))
            entry.is_offered = True
        save_all(rows, ["is_offered"])
        return len(rows)

    def _store(self, entry: Entry, offers: list[Offer]) -> None:
        scales = RatingSettings.of(self.campaign).rating_scales
        paraphrases = dict(entry.paraphrases.filter(span=None).values_list("text", "pk"))
        by_key = {each.key: each for each in entry.rated_texts.all()}
        for text in by_key.values():
            text.systems, text.authors = [], []
        for subject, system, authors in offers:
            if subject.scale not in scales and subject.key not in by_key:
                continue
            is_paraphrase = subject.scale != Scale.TRANSLATION_ADEQUACY
            paraphrase = paraphrases[subject.text] if is_paraphrase else None
            new = RatedText(
                entry=entry, key=subject.key, paraphrase_id=paraphrase, **subject._asdict()
            )
            text = by_key.setdefault(subject.key, new)
            text.systems = list(dict.fromkeys([*text.systems, system]))
            text.authors = sorted({*text.authors, *authors})
        save_all((each for each in by_key.values() if each.pk), ["systems", "authors"])
        posted = [each for each in by_key.values() if each.state == RatedText.State.POSTED]
        for text in posted:  # a newcomer may have written the same words
            showing = HIT.objects.filter(items__showing__rated_text=text)
            bar_authors(hits=showing, authors=text.authors)
        RatedText.objects.bulk_create(each for each in by_key.values() if not each.pk)
