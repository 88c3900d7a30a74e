"""The base classes of a study whose texts people rate."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from errpara.campaigns.batches import estimate_hits
from errpara.campaigns.estimates import Estimate, total
from errpara.campaigns.guide import Bar, Guide
from errpara.campaigns.models import Campaign
from errpara.campaigns.states import reopen
from errpara.campaigns.study import Study
from errpara.formats.appraise import rating_lines
from errpara.formats.text import InputFile
from errpara.studies.models import Candidate, Showing
from errpara.studies.rating.appraise_files import export_ratings, import_ratings
from errpara.studies.rating.exchange import ExportOptions, RatingExchange
from errpara.studies.rating.raters import check_raters, ratings_of
from errpara.studies.rating.settings import SCALES, RatingSettings
from errpara.studies.rating.tasks import is_rating, judgments_in
from evaluation.errors import UserError
from hits.kinds import KINDS
from hits.models import Answer, Batch, Item
from hits.offers import withdraw_hits


def estimate_ratings(campaign: Campaign, scale: str, candidates: int) -> Estimate:
    """For one set of tasks, with their controls. Candidates beyond the last task go unrated."""
    settings = RatingSettings.of(campaign)
    size, controls = settings.candidates_per_task, settings.controls_per_task
    rated = min(candidates, settings.rating_tasks * size)
    items = rated + math.ceil(rated / size) * controls
    workers = settings.ratings_per_task
    return estimate_hits(campaign, scale, items=items, per_hit=size + controls, workers=workers)


class RatedGuide(Guide):
    def needs_other_languages(self) -> bool:
        return bool(RatingSettings.of(self.campaign).rating_scales)

    def least_team(self) -> int:
        settings = RatingSettings.of(self.campaign)
        return settings.ratings_per_task if settings.rating_scales else 1

    def rating_estimate(self, candidates: int) -> Estimate:
        """For rating this many texts on each of the campaign's scales."""
        scales = RatingSettings.of(self.campaign).rating_scales
        return total(estimate_ratings(self.campaign, scale, candidates) for scale in scales)

    def rating_bars(self) -> list[Bar]:
        return (
            [self.crowd_bar("Rate", *SCALES)]
            if RatingSettings.of(self.campaign).rating_scales
            else []
        )


class RatedStudy(Study, RatingExchange):
    """Its steps end with a subclass of MakeCandidates, then PostRatings and CollectRatings."""

    def settings_changed(self, names: Collection[str]) -> None:
        campaign = self.campaign
        if {"scales", "rating_tasks"} & set(names):
            campaign.entries.update(has_candidates=False)
            dropped = set(SCALES) - set(RatingSettings.of(campaign).rating_scales)
            withdraw_hits(hits=campaign.hits().filter(batch__kind__in=dropped))
            unsampled = Candidate.objects.of(campaign).filter(state=Candidate.State.UNSAMPLED)
            unsampled.update(state=Candidate.State.NEW)
            reopen(campaign)

    def batch_terms(self, batch: Batch) -> dict[str, Any]:
        settings = RatingSettings.of(self.campaign)
        if batch.kind not in SCALES:
            return super().batch_terms(batch)
        size = settings.candidates_per_task + settings.controls_per_task
        return {
            "reward": settings.rating_reward,
            "seconds": size * KINDS[batch.kind].seconds_per_item,
            "minutes": settings.rating_minutes,
            "hits_per_worker": settings.tasks_per_rater,
        }

    def is_unfinished(self) -> bool:
        return is_rating(self.campaign)

    def raters_in_doubt(self, workers: Collection[int]) -> Mapping[int, bool]:
        stored = ratings_of(self.campaign).filter(worker__in=workers)
        unread = self.campaign.unread_hits().filter(batch__kind__in=SCALES)
        fresh = Answer.objects.filter(item__hit__in=unread, assignment__worker__in=workers)
        given = chain(stored.exclude(answer__item__hit__in=unread), judgments_in(fresh.counted()))
        return {each.worker.pk: each.is_in_doubt for each in check_raters(self.campaign, given)}

    def hidden_facts(self, items: Sequence[Item]) -> Mapping[int, Mapping[str, Any]]:
        showings = Showing.objects.filter(item__in=items).values("item", "is_control", "is_swapped")
        return {each["item"]: each for each in showings}

    def rating_lines(self, options: ExportOptions) -> Iterator[str]:
        if options.file_format == "mqm":
            raise UserError(f"The ratings of {self.campaign} have no error spans for MQM's TSV.")
        rows = export_ratings(self.campaign, _named(options.scale))
        return rating_lines(rows, columns=options.columns or 9, with_batches=options.with_batches)

    def take_ratings(self, file: InputFile, scale: str) -> int:
        return import_ratings(campaign=self.campaign, scale=_named(scale), file=file)


def _named(scale: str) -> str:
    if not scale:
        raise UserError(f"Say which scale with --scale: {', '.join(SCALES)}.")
    return scale
