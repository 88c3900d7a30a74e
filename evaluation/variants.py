"""Whole sentences made from every combination of the paraphrases of their spans."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evaluation.ranges import Range


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


class Change(NamedTuple):
    """A replacement that a machine made, with its reason in words."""

    start: int
    end: int
    text: str
    why: str


class Variant(NamedTuple):
    text: str
    replacements: tuple[Replacement, ...]


class Variants(NamedTuple):
    kept: list[Variant]
    is_capped: bool


def rewrite(text: str, replacements: Sequence[Replacement]) -> str:
    """`text` with each replacement made. They must not overlap."""
    for start, end, new in sorted(replacements, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def build_variants(
    text: str,
    paraphrases: Mapping[Range, Sequence[str]],
    *,
    keep_own_words: bool,
    cap: int,
    seed: int,
) -> Variants:
    """Each distinct sentence, other than `text`, that the paraphrases of its spans combine into.

    A span with no paraphrase always keeps its words. Past `cap` combinations a seeded uniform
    sample is taken, which leaves the mean variant unbiased.
    """
    own_words: list[Replacement | None] = [None] if keep_own_words else []
    choices = [
        own_words + [Replacement(*span, new) for new in sorted(set(texts))]
        for span, texts in sorted(paraphrases.items())
        if texts
    ]
    # Where spans may keep their words, combination 0 is the original.
    first, total = len(own_words), math.prod(map(len, choices))
    is_capped = total - first > cap
    numbers = _sample(first, total, cap, f"{seed}:{text}") if is_capped else range(first, total)

    by_text: dict[str, Variant] = {}
    for number in numbers:
        replacements = tuple(filter(None, _combination(choices, number)))
        variant = Variant(rewrite(text, replacements), replacements)
        by_text.setdefault(variant.text, variant)
    by_text.pop(text, None)
    return Variants(list(by_text.values()), is_capped)


def _combination(
    choices: Sequence[Sequence[Replacement | None]], number: int
) -> Iterator[Replacement | None]:
    for options in choices:
        number, index = divmod(number, len(options))
        yield options[index]


def _sample(first: int, total: int, count: int, seed: str) -> list[int]:
    # random.sample cannot take a range longer than a machine word, and dozens of spans make one.
    generator = random.Random(seed)
    numbers: set[int] = set()
    while len(numbers) < count:
        numbers.add(generator.randrange(first, total))
    return sorted(numbers)
