"""How many characters hosted engines have yet to be sent. It needs no key and no network."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Length

from errpara.campaigns.models import Campaign, Entry, Output, Variant
from errpara.campaigns.translating import Memory
from errpara.campaigns.whispers.planning import machine_pairs
from errpara.corpus.models import Sentence
from errpara.engines.hosted.translator import HostedTranslator
from errpara.engines.registry import get_translator
from errpara.errors import UserError
from errpara.methods import Operation, Recipe


class Charge(NamedTuple):
    engine: str
    source: str
    target: str
    characters: int
    is_exact: bool


class Leg(NamedTuple):
    engine: str
    source: str
    target: str


class Texts(NamedTuple):
    """Those that exist, and the likely length of those that are yet to be made."""

    known: frozenset[str] = frozenset()
    guessed: int = 0

    def rewritten(self) -> "Texts":
        """What is made from a text is taken to be as long as it."""
        return Texts(guessed=self.guessed + sum(map(len, self.known)))


class Bill:
    """Follows texts from engine to engine through the cache, and counts what it lacks."""

    def __init__(self) -> None:
        self._unsent: dict[Leg, set[str]] = defaultdict(set)
        self._guessed: Counter[Leg] = Counter()

    def send(self, leg: Leg, texts: Texts) -> Texts:
        """Count these texts, and return what would come back."""
        if not (engine := _hosted(leg.engine)):
            return texts.rewritten()
        memory = Memory(engine.signature(leg.source, leg.target), leg.source, leg.target)
        pieces = engine.pieces(texts.known, leg.source)
        cached = memory.recall(pieces)
        unsent = {piece for piece in pieces if piece not in cached}
        self._unsent[leg] |= unsent
        self._guessed[leg] += texts.guessed
        return Texts(frozenset(cached.values()), texts.guessed + sum(map(len, unsent)))

    def follow(self, routes: Iterable[Sequence[Leg]], texts: Texts) -> None:
        """Send the texts along each route. Routes that begin alike share those legs."""
        after: dict[tuple[Leg, ...], Texts] = {(): texts}
        for route in routes:
            for count, leg in enumerate(route, start=1):
                if (path := tuple(route[:count])) not in after:
                    after[path] = self.send(leg, after[path[:-1]])

    def charges(self) -> list[Charge]:
        return [
            Charge(*leg, sum(map(len, unsent)) + self._guessed[leg], not self._guessed[leg])
            for leg, unsent in self._unsent.items()
        ]


def characters_to_send(campaign: Campaign) -> list[Charge]:
    """One charge for each hosted engine and direction, even if it has come down to nothing."""
    bill = Bill()
    if campaign.is_whispers and _hosted(campaign.engine):
        _count_methods(bill, campaign)
        _count_outputs(bill, campaign)
    elif not campaign.is_whispers and (_hosted(campaign.engine) or _hosted(campaign.back_engine)):
        _count_round_trip(bill, campaign)
    if campaign.is_whispers and campaign.screening != Campaign.Screening.OFF:
        # Screening may yet discard some of what was counted.
        return [each._replace(is_exact=not each.characters) for each in bill.charges()]
    return bill.charges()


def charges_before_start(campaign: Campaign) -> list[str]:
    """What to tell a researcher who is about to start or resume."""
    is_waiting = campaign.state in (Campaign.State.DRAFT, Campaign.State.PAUSED)
    charges = characters_to_send(campaign) if is_waiting else []
    return describe(charges, has_variants=not campaign.is_whispers)


def characters_along(routes: Iterable[Sequence[Leg]], texts: Iterable[str]) -> list[Charge]:
    bill = Bill()
    bill.follow(routes, Texts(frozenset(texts)))
    return bill.charges()


def describe(charges: Sequence[Charge], *, has_variants: bool = True) -> list[str]:
    lines = [
        f"{engine} will be sent {'' if is_exact else 'about '}{characters:,} "
        f"character{'' if characters == 1 else 's'} to translate from {source} to {target}."
        if characters
        else f"{engine} has nothing waiting to translate from {source} to {target}."
        for engine, source, target, characters, is_exact in charges
    ]
    if lines and has_variants:
        lines.append("Variants and paraphrases by machine come on top, each a whole sentence.")
    return lines


def _count_round_trip(bill: Bill, campaign: Campaign) -> None:
    source, target, stages = campaign.source_language, campaign.target_language, Entry.Stage
    sentences = _sentences_at(campaign, [stages.TRANSLATE, stages.AWAIT_FILE])
    translated = campaign.entries.filter(stage=stages.BACK_TRANSLATE)
    given = _distinct(translated, "translation")
    if campaign.use_supplied_translations and not campaign.is_automatic:
        given |= _distinct(sentences, "supplied_translation")
        sentences = sentences.filter(supplied_translation="")
    forward = Leg(campaign.engine, source, target)
    made = bill.send(forward, Texts(_distinct(sentences, "text")))
    way_back = Leg(campaign.engine_for_way_back, target, source)
    if campaign.translates_back:
        bill.send(way_back, Texts(made.known | given, made.guessed))
    variants = Variant.objects.of(campaign).filter(stage=Variant.Stage.TRANSLATE)
    bill.send(forward, Texts(_distinct(variants, "text")))


def _count_methods(bill: Bill, campaign: Campaign) -> None:
    """The sentences that no method has begun on."""
    engine = get_translator(campaign.engine)
    routes = [
        _route(campaign, recipe)
        for recipe in campaign.recipes()
        if all(engine.supports(*pair) for pair in machine_pairs(campaign, recipe))
    ]
    bill.follow(routes, Texts(_distinct(_sentences_at(campaign, Entry.BEFORE_METHODS), "text")))


def _route(campaign: Campaign, recipe: Recipe) -> list[Leg]:
    """People's steps bear names that no engine has, so they cost nothing."""
    sources = [campaign.source_language, *(link.language for link in recipe.links)]
    return [
        Leg(
            campaign.engine if link.operation == Operation.MT else f":{link}", source, link.language
        )
        for source, link in zip(sources, recipe.links, strict=False)
    ]


def _count_outputs(bill: Bill, campaign: Campaign) -> None:
    for step in campaign.chain_steps.filter(operation=Operation.MT):
        waiting = step.outputs.filter(stage=Output.Stage.WAITING, entry__stage=Entry.Stage.CROWD)
        if step.parent_id:
            later = waiting.exclude(parent__stage__in=Output.ENDED)
            texts = Texts(
                _distinct(waiting.filter(parent__stage=Output.Stage.DONE), "parent__text"),
                sum(later.values_list(Length("entry__sentence__text"), flat=True)),
            )
        else:
            texts = Texts(_distinct(waiting, "entry__sentence__text"))
        bill.send(Leg(step.engine, step.source_language, step.language), texts)


def _sentences_at(campaign: Campaign, stages: Sequence[str]) -> QuerySet[Sentence]:
    """The corpus's sentences that are at one of these stages, or not yet enrolled."""
    past = campaign.entries.exclude(stage__in=stages)
    return campaign.corpus.sentences.exclude(pk__in=past.values("sentence"))


def _distinct(rows: QuerySet[Any], field: str) -> frozenset[str]:
    return frozenset(rows.order_by().values_list(field, flat=True)) - {""}


def _hosted(name: str) -> HostedTranslator | None:
    try:
        engine = get_translator(name)
    except UserError:  # blank, by file, or a class of the user's that is broken
        return None
    return engine if isinstance(engine, HostedTranslator) else None
