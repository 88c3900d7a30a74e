"""The base classes of a study whose texts people rate on sliders."""

import math
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from errpara.campaigns.batches import estimate_hits
from errpara.campaigns.estimates import Estimate, total
from errpara.campaigns.guide import Bar, Guide
from errpara.campaigns.models import Campaign
from errpara.campaigns.states import reopen
from errpara.campaigns.steps import Step
from errpara.formats.appraise import AppraiseRow, language_code, rating_lines
from errpara.formats.rating_files import read_any_ratings
from errpara.formats.text import InputFile
from errpara.studies.models import RatedText, Rating, Scale
from errpara.studies.rating.files import (
    OFFSETS,
    ExportOptions,
    ImportedRaters,
    appraise_rows,
    check_score,
)
from errpara.studies.rating.raters import ratings_of
from errpara.studies.rating.sliders.offers import OfferTexts
from errpara.studies.rating.sliders.settings import RatingSettings
from errpara.studies.rating.sliders.tasks import PostTasks, is_offering, unposted
from errpara.studies.rating.study import RatedStudy
from evaluation.errors import UserError
from evaluation.statistics.rankings import CANDIDATE_TYPES
from hits.kinds import KINDS
from hits.models import Batch
from hits.offers import withdraw_hits

Role = Rating.Role


def estimate_ratings(campaign: Campaign, scale: str, texts: int) -> Estimate:
    """Estimate one set of tasks, with their controls. Texts beyond the last task go unrated."""
    settings = RatingSettings.of(campaign)
    size, controls = settings.candidates_per_task, settings.controls_per_task
    rated = min(texts, settings.rating_tasks * size)
    items = rated + math.ceil(rated / size) * controls
    workers = settings.ratings_per_task
    return estimate_hits(campaign, scale, items=items, per_hit=size + controls, workers=workers)


class SliderGuide(Guide):
    @property
    def scales(self) -> list[str]:
        return RatingSettings.of(self.campaign).rating_scales

    def needs_other_languages(self) -> bool:
        return bool(self.scales)

    def least_team(self) -> int:
        return RatingSettings.of(self.campaign).ratings_per_task if self.scales else 1

    def rating_estimate(self, texts: int) -> Estimate:
        """Estimate the rating of this many texts on each of the campaign's scales."""
        return total(estimate_ratings(self.campaign, scale, texts) for scale in self.scales)

    def rating_bars(self) -> list[Bar]:
        return [self.crowd_bar("Rate", *Scale.values)] if self.scales else []


class SliderStudy(RatedStudy):
    """Its steps end with a subclass of OfferTexts, then PostTasks and CollectRatings."""

    @property
    def scales(self) -> list[str]:
        return RatingSettings.of(self.campaign).rating_scales

    def unused_steps(self) -> Iterable[type[Step[Any]]]:
        rating = (step for step in self.steps if issubclass(step, (OfferTexts, PostTasks)))
        return () if self.scales else rating

    def settings_changed(self, names: Collection[str]) -> None:
        campaign = self.campaign
        if {"scales", "rating_tasks"} & set(names):
            campaign.entries.update(is_offered=False)
            dropped = set(Scale.values) - set(self.scales)
            withdraw_hits(hits=campaign.hits().filter(batch__kind__in=dropped))
            spared = RatedText.objects.of(campaign).filter(state=RatedText.State.SPARED)
            spared.update(state=RatedText.State.NEW)
            reopen(campaign)

    def batch_terms(self, batch: Batch) -> dict[str, Any]:
        if batch.kind not in Scale.values:
            return super().batch_terms(batch)
        settings = RatingSettings.of(self.campaign)
        size = settings.candidates_per_task + settings.controls_per_task
        return {
            "reward": settings.rating_reward,
            "seconds": size * KINDS[batch.kind].seconds_per_item,
            "minutes": settings.rating_minutes,
            "hits_per_worker": settings.tasks_per_rater,
        }

    def is_unfinished(self) -> bool:
        campaign = self.campaign
        tasks = campaign.hits().filter(batch__kind__in=Scale.values, unfilled_slots__gt=0)
        return bool(self.scales) and (
            is_offering(campaign) or unposted(campaign).exists() or tasks.exists()
        )

    def rating_lines(self, options: ExportOptions) -> Iterator[str]:
        if options.file_format == "mqm":
            raise UserError(f"The ratings of {self.campaign} have no error spans for MQM's TSV.")
        ratings = ratings_of(self.campaign).filter(
            scale=_named(options.scale),
            worker__in=[rater.worker for rater in self.raters() if rater.counts],
            entry__in=self.entries_with_results(),
        )
        rows = appraise_rows(self.campaign, ratings, options)
        return rating_lines(rows, columns=options.columns or 9, with_batches=options.with_batches)

    def ratings_in_file(self, file: InputFile, scale: str) -> list[Rating]:
        campaign, raters, ratings = self.campaign, ImportedRaters(self.campaign), []
        texts = {
            (system, each.entry.sentence.key, *_codes(each.source_language, each.language)): each
            for each in RatedText.objects.of(campaign).filter(scale=_named(scale)).with_sentences()
            for system in each.systems
        }
        controls = ratings_of(campaign).filter(role=Role.CONTROL)
        checked = set(controls.values_list("rated_text", "worker"))
        for row in read_any_ratings(file):
            if not isinstance(row, AppraiseRow) or row.shown:
                raise UserError(
                    f"{file.name} is not Appraise's CSV, which sliders need. Import it as a new "
                    "campaign."
                )
            if row.is_document_score or row.item_type not in (*CANDIDATE_TYPES, "BAD"):
                continue
            where = f"{file.name}, row {row.row},"
            pair = _codes(row.source_language, row.target_language)
            if not (text := texts.get((row.system, row.segment, *pair))):
                raise UserError(
                    f"{where} rates '{row.system}' on sentence {row.segment}, but {campaign} has "
                    f"no {'-'.join(pair)} text of theirs to rate on {scale}. Check the scale, or "
                    "use `errpara rank`."
                )
            check_score(row, where)
            worker = raters.of(row, where, text.authors)
            role = Role.CONTROL if row.item_type == "BAD" else Role.RATING
            if role == Role.RATING or (text.pk, worker.pk) not in checked:
                score = round(row.score) - OFFSETS.get(scale, 0)
                of_text = {"entry_id": text.entry_id, "rated_text": text, "scale": scale}
                ratings.append(Rating(worker=worker, role=role, score=score, **of_text))
        raters.store()
        return ratings


def _codes(*languages: str) -> list[str]:
    return [language_code(each) for each in languages]


def _named(scale: str) -> str:
    if not scale:
        raise UserError(f"Say which scale with --scale: {', '.join(Scale.values)}.")
    return scale
