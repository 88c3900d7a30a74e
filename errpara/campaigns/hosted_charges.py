"""How many characters hosted engines have yet to be sent. It needs no key and no network."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.translation_cache import Memory
from errpara.corpus.models import Sentence
from errpara.engines.hosted.translator import HostedTranslator
from errpara.engines.registry import get_translator
from errpara.nlp.protected_translation import first_parts
from evaluation.errors import UserError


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
    """The texts that exist, and the likely length of those that are yet to be made."""

    known: frozenset[str] = frozenset()
    guessed: int = 0

    def rewritten(self) -> "Texts":
        """A guess at what is made from these texts, taken to be as long as they are."""
        return Texts(guessed=self.guessed + sum(map(len, self.known)))


class Bill:
    """Follows texts from engine to engine through the cache, and counts what it lacks."""

    def __init__(self) -> None:
        self._unsent: dict[Leg, set[str]] = defaultdict(set)
        self._guessed: Counter[Leg] = Counter()

    def send(self, leg: Leg, texts: Texts) -> Texts:
        """Count these texts, and return what would come back."""
        if not (engine := hosted_engine(leg.engine)):
            return texts.rewritten()
        memory = Memory(engine.signature(leg.source, leg.target), leg.source, leg.target)
        pieces = engine.pieces(
            (part for text in texts.known for part in first_parts(text, engine.keeps_markers_for)),
            leg.source,
        )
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


def characters_along(routes: Iterable[Sequence[Leg]], texts: Iterable[str]) -> list[Charge]:
    bill = Bill()
    bill.follow(routes, Texts(frozenset(texts)))
    return bill.charges()


def describe(charges: Sequence[Charge], note: str = "") -> list[str]:
    lines = [
        f"{engine} will be sent {'' if is_exact else 'about '}{characters:,} "
        f"character{'' if characters == 1 else 's'} to translate from {source} to {target}."
        if characters
        else f"{engine} has nothing waiting to translate from {source} to {target}."
        for engine, source, target, characters, is_exact in charges
    ]
    return [*lines, note] if lines and note else lines


def sentences_at(campaign: Campaign, stages: Sequence[str]) -> QuerySet[Sentence]:
    """The corpus's sentences that are at one of these stages, or not yet enrolled."""
    past = campaign.entries.exclude(stage__in=[Entry.Stage.NEW, *stages])
    return campaign.corpus.sentences.exclude(pk__in=past.values("sentence"))


def distinct_texts(rows: QuerySet[Any], field: str) -> frozenset[str]:
    return frozenset(rows.order_by().values_list(field, flat=True)) - {""}


def hosted_engine(name: str) -> HostedTranslator | None:
    try:
        engine = get_translator(name)
    except UserError:  # blank, by file, or a class of the user's that is broken
        return None
    return engine if isinstance(engine, HostedTranslator) else None
