"""How much the best variant of each sentence gains, and the controls that keep that honest.

An oracle takes the lowest of several noisy scores, so it gains even when variants are no better.
The mean variant shows whether they are, and a held-out reference shows whether the choice carries.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import permutations
from math import nan
from statistics import fmean
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from evaluation.metrics.base import Metric
from evaluation.statistics import bootstrap
from evaluation.statistics.bootstrap import Estimate

# One translation against its references: `ter`, `ter_by_reference`, and each metric's statistics.
# Where another metric than TER is the main one, `cost` and `cost_by_reference` hold its scores.
Scores = dict[str, Any]
# Estimates of one way of choosing: each metric's score, and the `_change` in TER and the main one.
System = dict[str, Estimate]


class Outcome(TypedDict):
    """All that a report needs to know of one sentence."""

    baseline: Scores
    oracle: Scores
    mean_variant: Scores | None
    held_out_ter: float | None


class HeldOut(TypedDict):
    sentences: int
    baseline_ter: Estimate
    ter: Estimate
    ter_change: Estimate


class Summary(TypedDict):
    sentences: int
    baseline: System
    delivered: System
    oracle: System
    mean_variant: System
    realised: dict[str, System]
    held_out: HeldOut | None
    improved: int
    improved_percent: Estimate
    mean_gain_of_improved: Estimate | None


def cost(scores: Scores) -> float:
    """A translation's cost by the main metric. Lower is better."""
    return float(scores["cost"][0] if "cost" in scores else scores["ter"])


def _cost_by(reference: int, scores: Scores) -> float:
    return float(scores["cost_by_reference" if "cost" in scores else "ter_by_reference"][reference])


def outcome(
    original: Scores, variants: Sequence[Scores], *, steered: Sequence[Scores] = ()
) -> Outcome:
    """Work out a sentence's oracle and controls. The original always competes, and wins a tie.

    Variants that the references `steered` a search to count for the oracle, and for no control.
    """
    candidates = [original, *variants]
    held_out = [
        min(candidates, key=partial(_cost_by, chooser))["ter_by_reference"][judge]
        for chooser, judge in permutations(range(len(original["ter_by_reference"])), 2)
    ]
    return {
        "baseline": original,
        "oracle": min([*candidates, *steered], key=cost),
        "mean_variant": _average(variants) if variants else None,
        "held_out_ter": fmean(held_out) if held_out else None,
    }


class Sheet:
    """Outcomes as columns of bare numbers, which take far less memory than their dicts."""

    def __init__(self) -> None:
        self._systems: defaultdict[str, _Columns] = defaultdict(_Columns)
        self._picks: defaultdict[str, _Columns] = defaultdict(_Columns)
        self._has_variant: list[bool] = []
        self._held_out = array("d")

    def add(
        self, outcome: Outcome, picks: Mapping[str, Scores], delivered: Scores | None = None
    ) -> None:
        baseline, held_out = outcome["baseline"], outcome["held_out_ter"]
        self._has_variant.append(bool(outcome["mean_variant"]))
        self._systems["baseline"].add(baseline)
        self._systems["delivered"].add(delivered or baseline)
        self._systems["oracle"].add(outcome["oracle"])
        self._systems["mean_variant"].add(outcome["mean_variant"] or baseline)
        for name, scores in picks.items():
            self._picks[name].add(scores)
        # TER against one reference is higher than against several, so it has its own baseline.
        self._held_out.extend(
            (nan, nan) if held_out is None else (fmean(baseline["ter_by_reference"]), held_out)
        )

    def __len__(self) -> int:
        return len(self._has_variant)

    @property
    def has_variants(self) -> bool:
        return any(self._has_variant)

    def gain(
        self, metrics: Mapping[str, Metric], *, main: str, seed: int
    ) -> tuple[Estimate, float]:
        """Estimate the change from the baseline to what is delivered, and give its p-value."""
        after, before = (
            np.frombuffer(each.statistics[main] if main in metrics else each.ter).reshape(
                len(self), -1
            )
            for each in (self._systems["delivered"], self._systems["baseline"])
        )

        def score(sums: bootstrap.Totals) -> float:
            return metrics[main].score(sums.tolist()) if main in metrics else sums[0] / len(self)

        change = bootstrap.difference(after, before, score, seed=seed)
        return change, bootstrap.paired_p(after, before, score, seed=seed)

    def summarise(
        self,
        *,
        metrics: Mapping[str, Metric],
        seed: int,
        main: str = "ter",
        only_with_variants: bool = False,
    ) -> Summary | None:
        wanted = np.array(self._has_variant, dtype=bool) | (not only_with_variants)
        if not wanted.any():
            return None

        # Some sentences may have been scored before a metric was registered.
        everyone = [*self._systems.values(), *self._picks.values()]
        lacking = {name for name in metrics for c in everyone if c.counts[name] < len(wanted)}

        def rows(numbers: "array[float]") -> NDArray[np.float64]:
            return np.frombuffer(numbers).reshape(len(wanted), -1).compress(wanted, axis=0)

        def changes(chosen: _Columns) -> NDArray[np.float64]:
            return (rows(chosen.ter) - rows(self._systems["baseline"].ter)).ravel()

        def score(counts: "array[float]", of: Metric) -> Estimate:
            return bootstrap.estimate(rows(counts), lambda sums: of.score(sums.tolist()), seed=seed)

        def change(chosen: _Columns) -> Estimate:
            before = rows(self._systems["baseline"].statistics[main])
            return bootstrap.difference(
                rows(chosen.statistics[main]),
                before,
                lambda sums: metrics[main].score(sums.tolist()),
                seed=seed,
            )

        def system(chosen: _Columns) -> System:
            return {
                **({f"{main}_change": change(chosen)} if main in metrics else {}),
                "ter": bootstrap.mean(rows(chosen.ter).ravel(), seed=seed),
                "ter_change": bootstrap.mean(changes(chosen), seed=seed),
                **{
                    name: score(chosen.statistics[name], metric)
                    for name, metric in metrics.items()
                    if name not in lacking
                },
            }

        gains = (rows(self._systems["baseline"].cost) - rows(self._systems["oracle"].cost)).ravel()
        improved = gains[gains > 0]
        return {
            "sentences": len(gains),
            "baseline": system(self._systems["baseline"]),
            "delivered": system(self._systems["delivered"]),
            "oracle": system(self._systems["oracle"]),
            "mean_variant": system(self._systems["mean_variant"]),
            "realised": {name: system(chosen) for name, chosen in self._picks.items()},
            "held_out": _held_out(rows(self._held_out), seed),
            "improved": len(improved),
            "improved_percent": bootstrap.mean(100.0 * (gains > 0), seed=seed),
            "mean_gain_of_improved": bootstrap.mean(improved, seed=seed) if improved.size else None,
        }


class _Columns:
    def __init__(self) -> None:
        self.ter, self.cost = array("d"), array("d")
        self.statistics: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
        self.counts: Counter[str] = Counter()

    def add(self, scores: Scores) -> None:
        self.ter.append(scores["ter"])
        self.cost.append(cost(scores))
        for name in scores.keys() - {"ter", "ter_by_reference", "cost", "cost_by_reference"}:
            self.statistics[name].extend(scores[name])
            self.counts[name] += 1


def _held_out(pairs: NDArray[np.float64], seed: int) -> HeldOut | None:
    before, after = pairs[~np.isnan(pairs[:, 0])].T
    if not before.size:
        return None
    return {
        "sentences": len(before),
        "baseline_ter": bootstrap.mean(before, seed=seed),
        "ter": bootstrap.mean(after, seed=seed),
        "ter_change": bootstrap.mean(after - before, seed=seed),
    }


def _average(variants: Sequence[Scores]) -> Scores:
    def columns(key: str) -> list[float]:
        return [fmean(column) for column in zip(*(v[key] for v in variants), strict=True)]

    shared = [key for key in variants[0] if key != "ter" and all(key in v for v in variants)]
    return {"ter": fmean(v["ter"] for v in variants), **{key: columns(key) for key in shared}}
