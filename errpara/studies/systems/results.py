"""The assessments that count, and the ranking that they give."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet

from errpara.campaigns.models import Campaign
from errpara.studies.rating.raters import Rater, check_scores
from errpara.studies.systems.models import Assessment, SystemOutput
from errpara.studies.systems.settings import Settings
from evaluation.error_marks import penalty
from evaluation.statistics import adaptive
from evaluation.statistics.comparisons import Compared, Test, compare_systems, differs
from evaluation.statistics.rankings import Rating, Scores, segment_scores

Role = Assessment.Role


class Credit(NamedTuple):
    """An assessment, for one of the systems that gave its text."""

    system: str
    assessment: Assessment
    value: float  # a score, or a penalty below zero

    @property
    def penalty(self) -> float:
        return abs(self.value)


def assessments_of(campaign: Campaign) -> QuerySet[Assessment]:
    return Assessment.objects.filter(worker__project=campaign.project_id)


def scored(campaign: Campaign) -> QuerySet[Assessment]:
    """Ratings and controls, in the order in which they were given."""
    rows = assessments_of(campaign).exclude(role=Role.ASIDE).defer("imported", "digest")
    return rows.order_by("ended", "pk")


class Results:
    def __init__(self, campaign: Campaign, given: Iterable[Assessment] | None = None) -> None:
        """From what is `given`, or else from all that is stored."""
        self.campaign, self.settings = campaign, Settings.of(campaign)
        self._given = scored(campaign) if given is None else given

    @cached_property
    def raters(self) -> list[Rater]:
        # Systems that gave the same text share one score, which is the partner of all its copies.
        alike = {
            (given.worker_id, given.entry_id, system): given.systems[0]
            for system, given, _ in self._standing
            if given.role == Role.RATING
        }
        scores = []
        for system, given, value in self._standing:
            text = given.entry_id, alike.get((given.worker_id, given.entry_id, system), system)
            scores.append((given.worker_id, text, given.role == Role.CONTROL, value))
        return check_scores(scores)

    @cached_property
    def credits(self) -> list[Credit]:
        """Of real outputs, by raters who count."""
        counting = {rater.worker.pk for rater in self.raters if rater.counts}
        real = (each for each in self._standing if each.assessment.role == Role.RATING)
        return [each for each in real if each.assessment.worker_id in counting]

    @cached_property
    def scores(self) -> Scores:
        # Padded, so that segments sort alike after a bundle's import has given them new ids.
        return segment_scores(
            Rating("", each.system, f"{each.assessment.entry_id:020}", "TGT", each.value)
            for each in self.credits
        )

    @cached_property
    def test(self) -> Test:
        if not self.settings.adaptive_percent:
            return differs
        names = SystemOutput.objects.of(self.campaign).values("system").distinct()
        return adaptive.sequential_test(systems=names.count(), usual_gap=self.settings.usual_gap)

    @cached_property
    def ranking(self) -> list[Compared]:
        return compare_systems(self.scores, self.test)

    @cached_property
    def _standing(self) -> list[Credit]:
        """A rater's last word on each output, and on each degraded copy of it."""
        last = {}
        for each in self._every_credit():
            given = each.assessment
            copy = given.text if given.role == Role.CONTROL else None
            last[given.worker_id, given.entry_id, each.system, copy] = each
        return list(last.values())

    def _every_credit(self) -> Iterator[Credit]:
        weights = self.settings.weights
        for row in self._given:
            value = -penalty(row.errors, weights) if row.score is None else row.score
            yield from (Credit(system, row, value) for system in row.systems)
