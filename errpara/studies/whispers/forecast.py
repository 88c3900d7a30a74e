"""What a draft will ask of people, worked out from its settings. No engine is loaded."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from errpara.campaigns.batches import estimate_hits
from errpara.campaigns.estimates import Estimate
from errpara.campaigns.models import Campaign
from errpara.studies.models import Scale
from errpara.studies.rating.sliders.study import estimate_ratings
from errpara.studies.whispers.chains import Operation
from errpara.studies.whispers.methods import foreseen_recipes, plan_steps, step_needs
from errpara.studies.whispers.models import ChainStep
from errpara.studies.whispers.settings import Settings
from evaluation.errors import UserError
from evaluation.text.language_names import language_name
from hits.kinds import screen

Chain = list[ChainStep]


@dataclass
class Work:
    """All that falls to one kind of worker."""

    texts: int = 0
    ratings: int = 0
    cost: Estimate = field(default_factory=Estimate)


class Forecast(NamedTuple):
    sentences: int
    methods: int
    work: dict[str, Work]  # by who must do it
    needs_back_translators: bool


def forecast(campaign: Campaign) -> Forecast:
    """Estimate each kind of worker's work. It errs high, as some texts fail or are equal."""
    settings = Settings.of(campaign)
    sentences, imported = campaign.corpus.sentences.count(), campaign.method_rows.count()
    chains = _chains(campaign)
    methods = len(chains) + imported
    writing = partial(estimate_hits, campaign, items=sentences, per_hit=settings.texts_per_hit)
    by_people = {s.path: s for chain in chains for s in chain if s.operation != Operation.MT}
    work: dict[str, Work] = defaultdict(Work)

    if settings.screening == Settings.Screening.PEOPLE:
        work[_who(campaign)].cost += writing(screen.KIND.name)
    for step in by_people.values():
        share = work[_who(campaign, step.source_language, step.language, is_expert=step.is_expert)]
        share.texts += sentences
        share.cost += writing(step.operation, **step_needs(step))
    for scale, languages, texts in _rated(campaign, chains, methods):
        size = settings.candidates_per_task
        candidates = min(sentences * texts, settings.rating_tasks * size)
        share = work[_who(campaign, *languages)]
        share.ratings += candidates * settings.ratings_per_task
        share.cost += estimate_ratings(campaign, scale, candidates)
    is_blind = any(step.is_blind for step in by_people.values())
    return Forecast(sentences, methods, dict(work), is_blind)


def _chains(campaign: Campaign) -> list[Chain]:
    try:
        recipes = foreseen_recipes(campaign)
    except UserError:  # the engine has gone since it was named, which starting will report
        recipes = Settings.of(campaign).recipes()
    return [list(plan_steps(campaign, recipe)) for recipe in recipes]


def _rated(
    campaign: Campaign, chains: list[Chain], methods: int
) -> Iterator[tuple[str, tuple[str, ...], int]]:
    """List each set of rating tasks: its scale, its languages and one sentence's texts."""
    for scale in Settings.of(campaign).rating_scales:
        if scale != Scale.TRANSLATION_ADEQUACY:
            yield scale, (), methods
            continue
        translations = {
            step.path: (step.source_language, step.language)
            for chain in chains
            if chain[-1].operation != Operation.GROUND
            for step, following in pairwise([*chain, ChainStep()])
            if step.source_language != step.language and following.operation != Operation.POST_EDIT
        }
        yield from ((scale, *each) for each in Counter(translations.values()).items())


def _who(campaign: Campaign, *languages: str, is_expert: bool = False) -> str:
    source = campaign.source_language
    codes = sorted(set(languages) or {source}, key=lambda code: (code != source, code))
    return " and ".join(map(language_name, codes)) + (", as experts" if is_expert else "")
