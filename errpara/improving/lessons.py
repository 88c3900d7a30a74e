"""Source edits that made an engine's translations closer to the references of some examples."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evaluation.variants import Change

Translate = Callable[[Sequence[str]], list[str]]


class Example(NamedTuple):
    text: str
    references: list[str]


class Lessons:
    def changes(self, texts: Sequence[str]) -> list[list[Change]]:
        return [[] for _ in texts]


def learn(
    examples: Sequence[Example],
    *,
    source: str,
    target: str,
    translate: Translate,
    translate_back: Translate,
) -> Lessons:
    return Lessons()
