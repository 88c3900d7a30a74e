"""How the Python functions run in a terminal."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from errpara.campaigns import hosted_charges
from errpara.campaigns.translation_cache import Memory
from errpara.cli.display import in_chunks
from errpara.engines.hosted.meter import Meter, Tokens, metered_by
from errpara.engines.hosted.translator import Store
from errpara.functions.session import Item, Leg, Session


class TerminalSession(Session):
    """A session that shows progress, and keeps translations where campaigns find them too."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say, self._said = say, set[str]()

    def store(self, signature: str, source: str, target: str) -> Store:
        return Memory(signature, source, target)

    def say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._say(message)

    def announce(self, route: Sequence[Leg], texts: Iterable[str], note: str = "") -> None:
        charges = hosted_charges.characters_along([[hosted_charges.Leg(*x) for x in route]], texts)
        for sentence in hosted_charges.describe(charges, note):
            self.say(sentence)

    def in_chunks(self, items: Sequence[Item], size: int, label: str) -> Iterator[Sequence[Item]]:
        return in_chunks(items, size, label)


@contextmanager
def terminal_session(say: Callable[[str], None]) -> Iterator[Session]:
    """Yield a TerminalSession, and at its end say how many tokens were used."""
    meter = Meter()
    try:
        with metered_by(meter):
            yield TerminalSession(say)
    finally:
        sent, returned = Counter[str](), Counter[str]()
        for each in meter.events:
            if isinstance(each, Tokens):
                sent[each.model] += each.prompt
                returned[each.model] += each.reply
        for model in sent:
            say(f"{model} was sent {sent[model]:,} tokens, and replied with {returned[model]:,}.")
