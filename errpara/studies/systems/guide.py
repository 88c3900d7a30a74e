import shlex
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from errpara.campaigns.estimates import Estimate
from errpara.campaigns.guide import Advice, Bar, Guide
from errpara.campaigns.hosted_charges import Charge, Leg, characters_along, sentences_at
from errpara.campaigns.kept_figures import is_at_rest
from errpara.campaigns.models import Campaign
from errpara.campaigns.reports.report import latest_report
from errpara.engines.diagnostics import named_engines
from errpara.studies.rating.raters import ratings_of
from errpara.studies.rating.report import why_no_ranking
from errpara.studies.systems.outputs import OutputStage, has_texts, system_names
from errpara.studies.systems.passages import Passage, count_texts, foreseen_passages
from errpara.studies.systems.results import Results
from errpara.studies.systems.settings import Settings
from errpara.studies.systems.tasks import rater_languages
from evaluation.spans.proposals import count_words
from evaluation.statistics.adaptive import dearest_rounds
from evaluation.statistics.passages import fill_evenly
from evaluation.statistics.signed_ranks import LEAST_PAIRS
from evaluation.text.language_names import language_name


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
        return {"Protocol": f"{rules.summary} ({rules.name})"}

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
        return system_names(self.campaign)

    def worst_first(self) -> list[str]:
        """The rated systems from worst to best, if that can be said without reading a rating."""
        latest = latest_report(self.campaign) if is_at_rest(self.campaign) else None
        return [each["system"] for each in reversed(latest.report["ranking"])] if latest else []

    def compare(self, before: str, after: str) -> dict[str, Any] | None:
        return Results(self.campaign).compare(before, after)

    def has_texts(self) -> bool:
        return has_texts(self.campaign)

    def engines(self) -> dict[str, str]:
        return named_engines()

    def ratings_file(self) -> str:
        return "esa.csv" if Settings.of(self.campaign).rules.has_score else "mqm.tsv"

    def why_no_result(self) -> Advice | None:
        return why_no_ranking(self.campaign)

    def has_result(self) -> bool:
        return ratings_of(self.campaign).exists()

    def closing_hint(self) -> str:
        command = f"errpara campaign report {shlex.quote(self.campaign.name)}"
        return "" if self.why_no_result() else f"`{command}` prints it."
