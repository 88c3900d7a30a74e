"""From a campaign's settings to its methods and the steps that they share."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from errpara.campaigns.models import Campaign
from errpara.engines.base import EngineError, PairError, SetupError
from errpara.engines.registry import choose_translator, default_translators, get_translator
from errpara.studies.whispers.chains import Operation, Recipe
from errpara.studies.whispers.models import ChainStep, Method, Output
from errpara.studies.whispers.settings import Settings
from hits.models import Batch

Pair = tuple[str, str]

REMEDY = "Drop the pivot, name an engine that serves it, or have people translate (HT)."


def machine_pairs(campaign: Campaign, recipe: Recipe) -> Iterator[Pair]:
    languages = [campaign.source_language, *(link.language for link in recipe.links)]
    for source, link in zip(languages, recipe.links, strict=False):
        if link.operation == Operation.MT:
            yield source, link.language


def load_engines(campaign: Campaign) -> tuple[dict[Pair, str], list[str]]:
    """The engine for each direction that one serves, and notes on what was chosen and left out."""
    reasons: dict[Pair, str] = {}
    engines: dict[Pair, str] = {}

    @cache
    def is_served(pair: Pair) -> bool:
        try:
            engines[pair] = choose_translator(campaign.engine, *pair, round_trip=False).name
        except EngineError as error:
            if isinstance(error, SetupError) or not error.permanent:
                raise
            reasons[pair] = str(error)
        return pair in engines

    notes = _left_out(campaign, is_served, reasons)
    if engines and not campaign.engine:
        chosen = (f"{name} for {source} to {target}" for (source, target), name in engines.items())
        notes.insert(0, f"Using the first engine that loads: {', '.join(chosen)}.")
    return engines, notes


def foreseen_gaps(campaign: Campaign) -> list[str]:
    """What is certain to be left out, as far as can be told without loading an engine."""
    return _left_out(campaign, partial(_may_be_served, campaign), {})


def foreseen_recipes(campaign: Campaign) -> list[Recipe]:
    """The methods that will run, which are all but those of `foreseen_gaps`."""
    may_be_served = cache(partial(_may_be_served, campaign))
    return [
        r
        for r in Settings.of(campaign).recipes()
        if all(map(may_be_served, machine_pairs(campaign, r)))
    ]


def methods_left_out(campaign: Campaign) -> list[str]:
    """The methods for which no engine loaded when the campaign began."""
    if campaign.is_archive or not campaign.is_prepared:
        return []
    stored = set(campaign.method_rows.values_list("name", flat=True))
    return [recipe.name for recipe in Settings.of(campaign).recipes() if recipe.name not in stored]


def plan_steps(campaign: Campaign, recipe: Recipe) -> Iterator[ChainStep]:
    """Make a method's steps, unsaved and with no parent or engine."""
    step = None
    for count, link in enumerate(recipe.links, start=1):
        source = step.language if step else campaign.source_language
        is_blind = bool(step) and link.operation in (Operation.MT, Operation.TRANSLATE)
        if step and link.operation == Operation.POST_EDIT:
            source, is_blind = step.source_language, step.is_blind
        step = ChainStep(
            campaign=campaign,
            path=" > ".join(map(str, recipe.links[:count])),
            source_language=source,
            is_blind=is_blind,
            **link._asdict(),
        )
        yield step


def store_methods(campaign: Campaign, engines: dict[Pair, str]) -> None:
    for recipe in Settings.of(campaign).recipes():
        if all(pair in engines for pair in machine_pairs(campaign, recipe)):
            Method.objects.get_or_create(
                campaign=campaign,
                name=recipe.name,
                family=recipe.family,
                pivot=recipe.pivot,
                last_step=_store_steps(campaign, recipe, engines),
            )


def give_up_direction(campaign: Campaign, error: PairError) -> int:
    """Fail what waits for a direction that a service has refused, so that other methods go on."""
    return Output.objects.filter(
        step__campaign=campaign,
        step__operation=Operation.MT,
        step__source_language=error.source,
        step__language=error.target,
        stage=Output.Stage.WAITING,
    ).update(stage=Output.Stage.FAILED, failure=f"Translation: {error}")


def _may_be_served(campaign: Campaign, pair: Pair) -> bool:
    names = [campaign.engine] if campaign.engine else default_translators()
    return any(get_translator(name).supports(*pair) for name in names)


def _left_out(
    campaign: Campaign, is_served: Callable[[Pair], bool], why: dict[Pair, str]
) -> list[str]:
    victims: dict[Pair, list[str]] = {}
    for recipe in Settings.of(campaign).recipes():
        if gap := next((p for p in machine_pairs(campaign, recipe) if not is_served(p)), None):
            victims.setdefault(gap, []).append(recipe.name)
    return [
        f"No engine serves {pair[0]} to {pair[1]}, so these are left out: {', '.join(names)}. "
        f"{REMEDY} {why.get(pair, '')}".strip()
        for pair, names in victims.items()
    ]


def _store_steps(campaign: Campaign, recipe: Recipe, engines: dict[Pair, str]) -> ChainStep:
    stored = None
    for step in plan_steps(campaign, recipe):
        step.parent = stored
        if step.operation == Operation.MT:
            step.engine = engines[step.source_language, step.language]
        if not (stored := campaign.chain_steps.filter(path=step.path).first()):
            step.save()
            stored = step
    assert stored
    return stored


def step_needs(step: ChainStep) -> dict[str, Any]:
    """What a worker must be to do this step of a method."""
    needs = {"language": step.language, "is_blind": step.is_blind}
    if step.source_language != step.language:
        return needs | {"source_language": step.source_language}
    return needs | {"level": Batch.Level.EXPERT if step.is_expert else Batch.Level.QUALIFIED}
