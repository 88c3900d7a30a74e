"""A campaign's files other than its tables, the same in the API, the admin and the terminal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet

from errpara.campaigns.models import Campaign
from errpara.datasets.best import best_lines, best_tmx, translated_variants
from errpara.datasets.lattices import lattice_lines
from errpara.datasets.packing import bundle_chunks
from errpara.datasets.tables import TABLES, explain_emptiness

TEXT = "text/plain; charset=utf-8"


@dataclass(frozen=True)
class Export:
    title: str
    content_type: str
    chunks: Callable[[Campaign], Iterator[bytes]]
    made_from: Callable[[Campaign], QuerySet[Any]] = TABLES["sentences"].rows
    arrives: str = TABLES["sentences"].arrives
    is_for_whispers: bool = True

    def serves(self, campaign: Campaign) -> bool:
        return self.is_for_whispers or not campaign.is_whispers

    def why_empty(self, campaign: Campaign) -> str:
        """Why there is nothing to export, or "" if there is something."""
        if not self.serves(campaign):
            return "A Whispers campaign has no best variants. Export its paraphrases instead."
        return explain_emptiness(campaign, self.made_from(campaign), self.arrives)


def _of_best(
    title: str, content_type: str, chunks: Callable[[Campaign], Iterator[bytes]]
) -> Export:
    arrives = "when a sentence’s variants have been translated"
    return Export(title, content_type, chunks, translated_variants, arrives, is_for_whispers=False)


def _side(title: str, attribute: str) -> Export:
    side = attrgetter(attribute)
    return _of_best(title, TEXT, lambda campaign: map(str.encode, best_lines(side, campaign)))


EXPORTS = {
    "lattices.plf": Export(
        "Paraphrase lattices", TEXT, lambda campaign: map(str.encode, lattice_lines(campaign))
    ),
    "best.source.txt": _side("Best variants", "text"),
    "best.target.txt": _side("Translations of the best variants", "translation"),
    "best.ids.txt": _side("Sentence ids of the best variants", "entry.sentence.key"),
    "best.tmx": _of_best("Best variants as a translation memory", "application/xml", best_tmx),
    "dataset.zip": Export("Dataset bundle", "application/zip", bundle_chunks),
}
