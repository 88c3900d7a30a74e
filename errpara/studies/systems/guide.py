import shlex
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from hashlib import sha256
from statistics import fmean
from typing import Any, NamedTuple, TypeVar, cast

from django.core.cache import cache
from django.db.models import Count, Max
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from errpara.campaigns.estimates import Estimate
from errpara.campaigns.guide import Advice, Bar, Guide
from errpara.campaigns.hosted_charges import Charge, Leg, characters_along, sentences_at
from errpara.campaigns.models import Campaign
from errpara.engines.diagnostics import named_engines
from errpara.studies.rating.report import NOBODY_COUNTS
from errpara.studies.systems.models import OutputStage
from errpara.studies.systems.outputs import has_texts, system_names
from errpara.studies.systems.passages import Passage, count_texts, foreseen_passages
from errpara.studies.systems.results import Results, assessments_of, scored
from errpara.studies.systems.settings import Settings
from errpara.studies.systems.tasks import rater_languages
from evaluation.spans.proposals import count_words
from evaluation.statistics import bootstrap
from evaluation.statistics.adaptive import dearest_rounds
from evaluation.statistics.passages import fill_evenly
from evaluation.statistics.signed_ranks import LEAST_PAIRS
from evaluation.text.language_names import language_name

Figure = TypeVar("Figure")


class Forecast(NamedTuple):
    ratings: int  # with controls
    assignments: int
    work: Estimate


def forecast(campaign: Campaign) -> Forecast:
    settings = Settings.of(campaign)
    passages = foreseen_passages(campaign)
    items: list[int] = []
    for chosen in _rounds(passages, settings.adaptive_percent):
        sizes = [count_texts(passages[place].unrated()) for place in chosen]
        hits = (
            sum(sizes[at] for at in own) for own in fill_evenly(sizes, settings.ratings_per_hit)
        )
        items += (size + settings.controls_per_hit for size in hits)
    ratings, assignments = (each * settings.raters_per_hit for each in (sum(items), len(items)))
    rewards = ratings * settings.reward_per_rating
    return Forecast(ratings, assignments, Estimate(ratings * settings.rules.seconds, rewards))


def _rounds(passages: Sequence[Passage], percent: int) -> Iterable[range]:
    if not (percent and passages):
        return [range(len(passages))]
    sizes = [len(each.places) for each in passages]
    systems = max(len(segment.outputs) for each in passages for segment in each.segments)
    return dearest_rounds(sizes, systems=systems, allowed=systems * sum(sizes) * percent // 100)


def engine_legs(campaign: Campaign) -> list[Leg]:
    pair = campaign.source_language, campaign.target_language
    return [Leg(name, *pair) for name in Settings.of(campaign).engine_names]


def _compare(results: Results, before: str, after: str) -> dict[str, Any] | None:
    """Compare two systems on the sentences in which both were rated, if there are any."""
    old, new = (results.scores.get(system, {}) for system in (before, after))
    if not (both := sorted(old.keys() & new.keys())):
        return None
    gains = [new[each] - old[each] for each in both]
    places = {each.system: each.place for each in results.ranking}
    return {
        "sentences": len(both),
        "before": fmean(old[each] for each in both),
        "after": fmean(new[each] for each in both),
        "difference": bootstrap.mean(gains, seed=results.campaign.seed),
        "is_clear": places[before].cluster != places[after].cluster,
    }


class SystemsGuide(Guide):
    result_action = "Read the ranking"
    result_template = "systems/result.html"
    outlook_template = "systems/outlook.html"

    @cached_property
    def forecast(self) -> Forecast:
        return forecast(self.campaign)

    def promise(self) -> list[str]:
        has_marks = Settings.of(self.campaign).rules.has_marks
        names = get_text_list(list(system_names(self.campaign)), "and")
        errors = ", and the errors that they mark in each" * has_marks
        return [f"You get a ranking of {names} by people who rate them blind{errors}."]

    def estimate(self) -> Estimate:
        return super().estimate() + self.forecast.work

    def count_words(self) -> int:
        if not Settings.of(self.campaign).rates_a_gain:
            return super().count_words()
        rated = self.campaign.corpus.sentences.exclude(outputs={})
        return sum(map(count_words, rated.values_list("text", flat=True)))

    def foreseen_gaps(self) -> list[str]:
        sentences = self.campaign.corpus.sentences.all()
        if Settings.of(self.campaign).rates_a_gain:
            sentences = sentences.exclude(outputs={})  # the rest are context
        if (count := sentences.count()) >= LEAST_PAIRS:
            return []
        return [
            f"Ratings of {count} sentence{pluralize(count)} cannot show that one translation is "
            f"better than another. That takes at least {LEAST_PAIRS}."
        ]

    def charges(self) -> list[Charge]:
        texts = sentences_at(self.campaign, [OutputStage.GATHER]).values_list("text", flat=True)
        legs = engine_legs(self.campaign)
        return characters_along(([leg] for leg in legs), texts) if legs else []

    def setup(self) -> dict[str, str]:
        rules = Settings.of(self.campaign).rules
        return {"Protocol": f"{rules.name}: {rules.summary}"}

    def needs_other_languages(self) -> bool:
        return True

    def usual_languages(self) -> str:
        return " ".join(filter(None, reversed(rater_languages(self.campaign).values())))

    def least_team(self) -> int:
        return Settings.of(self.campaign).raters_per_hit

    def link_advice(self) -> str:
        known = get_text_list([language_name(c) for c in self.usual_languages().split()], "and")
        advice = f"Raters must know {known}."
        if self.campaign.project.workers.exclude(carried_from=None).exists():
            advice += (
                f" Those who worked on {self.campaign.follows} already have a link below, which "
                "never offers their own words. Give them that one."
            )
        return advice

    def bars(self) -> list[Bar]:
        gathered = self.bar_beyond("Gather outputs", self.stage_counts(), [OutputStage.GATHER])
        return [gathered, self.crowd_bar("Rate", Settings.of(self.campaign).protocol)]

    def systems(self) -> list[str]:
        """The names of the systems, from the worst to the best, and then those with no rating."""
        ranked = self._kept("ranking", lambda results: [each.system for each in results.ranking])
        return list(dict.fromkeys([*reversed(ranked), *system_names(self.campaign)]))

    def compare(self, before: str, after: str) -> dict[str, Any] | None:
        return self._kept([before, after], lambda results: _compare(results, before, after))

    def _kept(self, what: object, compute: Callable[[Results], Figure]) -> Figure:
        """Compute a figure once for as long as the ratings, and who counts, stay the same."""
        campaign = self.campaign
        ratings = scored(campaign).aggregate(Count("pk"), Max("pk"))
        raters = campaign.project.workers.order_by("pk")
        standings = list(raters.values_list("pk", "standing", "rater_choice__counts"))
        basis = [what, campaign.project.reference, campaign.settings, ratings, standings]
        key = sha256(repr(basis).encode()).hexdigest()
        return cast(Figure, cache.get_or_set(key, lambda: compute(Results(campaign)), None))

    def has_texts(self) -> bool:
        return has_texts(self.campaign)

    def engines(self) -> dict[str, str]:
        return named_engines()

    def ratings_file(self) -> str:
        return "esa.csv" if Settings.of(self.campaign).rules.has_score else "mqm.tsv"

    def why_no_result(self) -> Advice | None:
        """Say so if no rater counts. It checks one at a time, since the first usually does."""
        given = scored(self.campaign)
        workers = given.order_by().values_list("worker", flat=True).distinct()
        own = (Results(self.campaign, given.filter(worker=each)) for each in workers)
        if workers and not any(results.credits for results in own):
            return Advice(NOBODY_COUNTS, "assessors")
        return None

    def has_result(self) -> bool:
        return assessments_of(self.campaign).exists()

    def closing_hint(self) -> str:
        command = f"errpara campaign report {shlex.quote(self.campaign.name)}"
        return "" if self.why_no_result() else f"`{command}` prints it."
