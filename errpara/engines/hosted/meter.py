"""Tells whoever pays what the requests made on their behalf have cost."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Loss(NamedTuple):
    """A request that got no reply, and may have been charged for."""

    service: str
    characters: int


class Tokens(NamedTuple):
    model: str
    prompt: int
    reply: int


class Meter:
    """Keeps a list of what requests have cost. A subclass may also refuse more."""

    def __init__(self) -> None:
        self.events: list[Loss | Tokens] = []

    def allow_chat(self) -> None:
        """Raise UserError if no more tokens may be bought."""

    def note(self, event: Loss | Tokens) -> None:
        self.events.append(event)


_current = ContextVar[Meter | None]("meter", default=None)


def current_meter() -> Meter:
    return _current.get() or Meter()


@contextmanager
def metered_by(meter: Meter) -> Iterator[None]:
    token = _current.set(meter)
    try:
        yield
    finally:
        _current.reset(token)
