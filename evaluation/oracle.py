"""How much the best variant of each sentence gains, and the controls that keep that honest.

An oracle takes the lowest of several noisy scores, so it gains even when variants are no better.
The mean variant shows whether they are, and a held-out reference shows whether the choice carries.
"""

from collections.abc import Mapping, Sequence
from itertools import permutations
from statistics import fmean
from typing import Literal, TypedDict

import numpy as np

from evaluation import bootstrap
from evaluation.bootstrap import Estimate
from evaluation.overlap import Overlap


class Scores(TypedDict):
    """One translation against its references. chrF and BLEU are counts, to be summed."""

    ter: float
    ter_by_reference: list[float]
    chrf: list[float]
    bleu: list[float]


class Outcome(TypedDict):
    """All that a report needs to know of one sentence."""

    baseline: Scores
    oracle: Scores
    mean_variant: Scores | None
    held_out_ter: float | None


class System(TypedDict):
    ter: Estimate
    ter_change: Estimate
    chrf: Estimate
    bleu: Estimate


class HeldOut(TypedDict):
    sentences: int
    baseline_ter: Estimate
    ter: Estimate
    ter_change: Estimate


class Summary(TypedDict):
    sentences: int
    baseline: System
    oracle: System
    mean_variant: System
    realised: dict[str, System]
    held_out: HeldOut | None
    improved: int
    improved_percent: Estimate
    mean_gain_of_improved: Estimate | None


def outcome(
    original: Scores, variants: Sequence[Scores], *, steered: Sequence[Scores] = ()
) -> Outcome:
    """The original is always a candidate, and it wins a tie.

    Variants that the references `steered` a search to count for the oracle, and for no control.
    """
    candidates = [original, *variants]
    held_out = [
        min(candidates, key=lambda c: c["ter_by_reference"][chooser])["ter_by_reference"][judge]
        for chooser, judge in permutations(range(len(original["ter_by_reference"])), 2)
    ]
    return {
        "baseline": original,
        "oracle": min([*candidates, *steered], key=lambda candidate: candidate["ter"]),
        "mean_variant": _average(variants) if variants else None,
        "held_out_ter": fmean(held_out) if held_out else None,
    }


def summarise(
    outcomes: Sequence[Outcome],
    *,
    chrf: Overlap,
    bleu: Overlap,
    seed: int,
    picks: Mapping[str, Sequence[Scores]] | None = None,
) -> Summary | None:
    """Means over `outcomes`. A sentence with no variant counts with its own translation.

    `picks` has, for each way of choosing without a reference, what it took in each sentence.
    """
    if not outcomes:
        return None
    baseline = [each["baseline"] for each in outcomes]
    oracle = [each["oracle"] for each in outcomes]

    def changes(chosen: Sequence[Scores]) -> list[float]:
        return [new["ter"] - old["ter"] for new, old in zip(chosen, baseline, strict=True)]

    def overlap(chosen: Sequence[Scores], key: Literal["chrf", "bleu"], of: Overlap) -> Estimate:
        counts = [scores[key] for scores in chosen]
        return bootstrap.estimate(counts, lambda totals: of.score(totals.tolist()), seed=seed)

    def system(chosen: Sequence[Scores]) -> System:
        return {
            "ter": bootstrap.mean([scores["ter"] for scores in chosen], seed=seed),
            "ter_change": bootstrap.mean(changes(chosen), seed=seed),
            "chrf": overlap(chosen, "chrf", chrf),
            "bleu": overlap(chosen, "bleu", bleu),
        }

    gains = [-change for change in changes(oracle)]
    improved = [gain for gain in gains if gain > 0]
    return {
        "sentences": len(outcomes),
        "baseline": system(baseline),
        "oracle": system(oracle),
        "mean_variant": system([each["mean_variant"] or each["baseline"] for each in outcomes]),
        "realised": {name: system(chosen) for name, chosen in (picks or {}).items()},
        "held_out": _held_out(outcomes, seed),
        "improved": len(improved),
        "improved_percent": bootstrap.mean([100.0 * (gain > 0) for gain in gains], seed=seed),
        "mean_gain_of_improved": bootstrap.mean(improved, seed=seed) if improved else None,
    }


def _held_out(outcomes: Sequence[Outcome], seed: int) -> HeldOut | None:
    # TER against one reference is higher than against several, so it has its own baseline.
    pairs = [
        (fmean(each["baseline"]["ter_by_reference"]), each["held_out_ter"])
        for each in outcomes
        if each["held_out_ter"] is not None
    ]
    if not pairs:
        return None
    before, after = np.transpose(pairs)
    return {
        "sentences": len(pairs),
        "baseline_ter": bootstrap.mean(before, seed=seed),
        "ter": bootstrap.mean(after, seed=seed),
        "ter_change": bootstrap.mean(after - before, seed=seed),
    }


def _average(variants: Sequence[Scores]) -> Scores:
    def columns(key: Literal["ter_by_reference", "chrf", "bleu"]) -> list[float]:
        return [fmean(column) for column in zip(*(v[key] for v in variants), strict=True)]

    return {
        "ter": fmean(variant["ter"] for variant in variants),
        "ter_by_reference": columns("ter_by_reference"),
        "chrf": columns("chrf"),
        "bleu": columns("bleu"),
    }
