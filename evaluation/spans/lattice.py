"""A search of a sentence's variants that translates few of them.

A paraphrase mostly changes its own part of a translation, so each is first tried alone, and only
those that promise something together are combined.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

from evaluation.spans.variants import Replacement, Variant, compatible, rewrite
from evaluation.text.ranges import Range

Combination = tuple[Replacement, ...]

# After the first round, which tries each paraphrase alone.
ROUNDS = 3
PER_ROUND = 4


def first_variants(text: str, paraphrases: Mapping[Range, Sequence[str]]) -> list[Variant]:
    """A variant for each paraphrase alone. No two have the same text, and none is `text`."""
    singles = (
        (Replacement(*span, new),)
        for span, texts in sorted(paraphrases.items())
        for new in sorted(texts)
    )
    return _distinct(text, singles, but={text})


def next_variants(
    text: str, paraphrases: Mapping[Range, Sequence[str]], costs: Mapping[Combination, float]
) -> list[Variant]:
    """The variants to translate next, or none when the search is over.

    `costs` has the original under `()`, and every variant so far. Lower is better, and a failed
    translation costs infinity. The search is replayed up to its first round that lacks a cost.
    """
    known = {rewrite(text, combination): cost for combination, cost in costs.items()}
    seen = {Variant(text, ()): known.get(text, math.inf)}
    wanted = first_variants(text, paraphrases)
    for _ in range(1 + ROUNDS):
        if missing := [variant for variant in wanted if variant.text not in known]:
            return missing
        seen |= {variant: known[variant.text] for variant in wanted}
        promising = _promising({variant.replacements: cost for variant, cost in seen.items()})
        wanted = _distinct(text, promising, but={variant.text for variant in seen})[:PER_ROUND]
    return []


def _promising(costs: Mapping[Combination, float]) -> list[Combination]:
    """The best paraphrases merged, then the best variant so far with one span changed."""
    alone = {each[0]: cost for each, cost in costs.items() if len(each) == 1 and cost < math.inf}
    # Where the original failed, every paraphrase that did not is an improvement.
    baseline = costs[()] if costs[()] < math.inf else max(alone.values(), default=0) + 1
    effects = {replacement: cost - baseline for replacement, cost in alone.items()}

    merged: Combination = ()
    for replacement in sorted(effects, key=effects.__getitem__, reverse=True):
        if effects[replacement] < 0:
            merged = _with(merged, replacement)

    # Of equals the longest, since a change that does nothing alone may help beside another.
    best = min(costs, key=lambda each: (costs[each], -len(each)))
    neighbours = [_with(best, replacement) for replacement in effects]
    neighbours += [best[:at] + best[at + 1 :] for at in range(len(best))]
    return [merged, *sorted(neighbours, key=lambda each: sum(effects[part] for part in each))]


def _with(combination: Combination, new: Replacement) -> Combination:
    others = (old for old in combination if compatible(old, new))
    return tuple(sorted((*others, new)))


def _distinct(text: str, combinations: Iterable[Combination], *, but: set[str]) -> list[Variant]:
    by_text: dict[str, Variant] = {}
    for combination in combinations:
        variant = Variant(rewrite(text, combination), combination)
        if variant.text not in but:
            by_text.setdefault(variant.text, variant)
    return list(by_text.values())
