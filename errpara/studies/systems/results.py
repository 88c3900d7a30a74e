"""Credits each rating that counts to its systems, and ranks them."""

from collections.abc import Iterable
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from errpara.campaigns.models import Campaign
from errpara.studies.models import RatedText, Rating
from errpara.studies.rating.raters import Rater, Weights, check_raters, scored, value_of
from errpara.studies.systems.settings import Settings
from evaluation.statistics import adaptive, bootstrap, rankings
from evaluation.statistics.comparisons import Compared, Test, compare_systems, differs


class Credit(NamedTuple):
    """A rating, for one of the systems that gave its text."""

    system: str
    rating: Rating
    value: float  # a score, or a penalty below zero

    @property
    def penalty(self) -> float:
        return abs(self.value)


def credits_of(
    ratings: Iterable[Rating], raters: Iterable[Rater], weights: Weights
) -> list[Credit]:
    """Take each counting rater's last word on every real output. Give the oldest rating first."""
    counting, last = {rater.worker.pk for rater in raters if rater.counts}, {}
    for rating in ratings:
        if rating.role == Rating.Role.RATING and rating.worker_id in counting:
            value = value_of(rating, weights)
            for system in rating.systems:
                last[rating.worker_id, rating.entry_id, system] = Credit(system, rating, value)
    return list(last.values())


class Results:
    """What all of a comparison's ratings say. A page reads only those that it shows instead."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign, self.settings = campaign, Settings.of(campaign)
        given = list(scored(campaign).defer("imported", "digest"))
        self.raters = check_raters(given, self.settings.weights)
        self.credits = credits_of(given, self.raters, self.settings.weights)

    @cached_property
    def scores(self) -> rankings.Scores:
        # Padded, so that segments sort alike after a bundle's import has given them new ids.
        return rankings.segment_scores(
            rankings.Rating("", each.system, f"{each.rating.entry_id:020}", "TGT", each.value)
            for each in self.credits
        )

    @cached_property
    def test(self) -> Test:
        if not self.settings.adaptive_percent:
            return differs
        names = RatedText.objects.of(self.campaign).values("key").distinct()
        return adaptive.sequential_test(systems=names.count(), usual_gap=self.settings.usual_gap)

    @cached_property
    def ranking(self) -> list[Compared]:
        return compare_systems(self.scores, self.test)

    def compare(self, before: str, after: str) -> dict[str, Any] | None:
        """Compare two systems on the sentences in which both were rated, if there are any."""
        old, new = (self.scores.get(system, {}) for system in (before, after))
        if not (both := sorted(old.keys() & new.keys())):
            return None
        gains = [new[each] - old[each] for each in both]
        places = {each.system: each.place for each in self.ranking}
        return {
            "sentences": len(both),
            "before": fmean(old[each] for each in both),
            "after": fmean(new[each] for each in both),
            "difference": bootstrap.mean(gains, seed=self.campaign.seed),
            "is_mqm": not self.settings.rules.has_score,
            "is_clear": places[before].cluster != places[after].cluster,
        }
