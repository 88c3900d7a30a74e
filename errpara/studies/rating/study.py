"""The base class of a study whose texts people rate."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.study import Study
from errpara.core.unseen import delete_in_parts
from errpara.corpus.additions import hold_corpus
from errpara.formats.text import InputFile
from errpara.studies.models import Rating, Showing
from errpara.studies.rating.files import ExportOptions, pending_ratings, store_ratings
from errpara.studies.rating.raters import Rater, Weights, check_raters, kept_raters, scored
from errpara.studies.rating.showings import RATING_KINDS, ratings_in
from evaluation.errors import UserError
from hits.models import Answer, Item


class RatedStudy(Study, ABC):
    """Its steps include one that posts showings, and CollectRatings."""

    @property
    def weights(self) -> Weights:
        """What each marked error costs, where raters give no score."""
        return {}

    @abstractmethod
    def rating_lines(self, options: ExportOptions) -> Iterator[str]:
        """Write the ratings of the raters who count, so that `errpara rank` agrees with them."""

    @abstractmethod
    def ratings_in_file(self, file: InputFile, scale: str) -> Sequence[Rating]:
        """Check every row, then store the new raters and return their unsaved ratings."""

    def raters(self, among: Collection[int] | None = None) -> list[Rater]:
        return kept_raters(self.campaign, self.weights, among)

    def raters_in_doubt(self, workers: Collection[int]) -> Mapping[int, bool]:
        unread = self.campaign.unread_hits().filter(batch__kind__in=RATING_KINDS)
        fresh = Answer.objects.filter(item__hit__in=unread, assignment__worker__in=workers)
        stored = scored(self.campaign).filter(worker__in=workers)
        given = chain(stored.exclude(answer__item__hit__in=unread), ratings_in(fresh.counted()))
        return {each.worker.pk: each.is_in_doubt for each in check_raters(given, self.weights)}

    def hidden_facts(self, items: Sequence[Item]) -> Mapping[int, Mapping[str, Any]]:
        showings = Showing.objects.filter(item__in=items).values("item", "is_control", "is_swapped")
        return {each["item"]: each for each in showings}


def rated_study(campaign: Campaign) -> RatedStudy:
    if not isinstance(study := study_of(campaign), RatedStudy):
        raise UserError(f"The preset {campaign.preset} has no ratings.")
    return study


def import_ratings(*, campaign: Campaign, file: InputFile, scale: str = "") -> int:
    """Store all of a file's ratings or none, and return how many were new."""
    study = rated_study(campaign)
    campaign.refuse_if_archive()
    with hold_corpus(campaign.corpus_id, wait=True):  # as whoever posts a comparison's HITs does
        delete_in_parts(pending_ratings(campaign))  # of an import that was cut short
        count = store_ratings(campaign, study.ratings_in_file(file, scale))
    study.raters()  # so that no page has to check them
    return count
