"""Percentile intervals from resampling sentences."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 1000
CONFIDENCE = 0.95

Totals = NDArray[np.float64]
Counts = NDArray[np.uint8]


class Estimate(TypedDict):
    value: float
    low: float
    high: float


def estimate(rows: ArrayLike, statistic: Callable[[Totals], float], *, seed: int) -> Estimate:
    """Estimate `statistic` of the column sums of `rows`, one row a sentence, with its interval.

    One seed and row count give the same resamples, so estimates on one corpus are paired.
    """
    table = np.asarray(rows, dtype=np.float64)
    resampled = [statistic(_sums(counts, table)) for counts in _draws(len(table), seed)]
    tail = (1 - CONFIDENCE) / 2
    low, high = np.quantile(resampled, [tail, 1 - tail])
    return {"value": float(statistic(table.sum(axis=0))), "low": float(low), "high": float(high)}


def mean(values: ArrayLike, *, seed: int) -> Estimate:
    column = np.asarray(values, dtype=np.float64)
    return estimate(column[:, None], lambda totals: totals[0] / len(column), seed=seed)


def difference(
    first: ArrayLike, second: ArrayLike, statistic: Callable[[Totals], float], *, seed: int
) -> Estimate:
    """Estimate one system's `statistic` less another's, on the same resamples."""

    def of_both(sums: Totals) -> float:
        one, other = np.split(sums, 2)
        return statistic(one) - statistic(other)

    return estimate(np.hstack([first, second]), of_both, seed=seed)


def paired_p(
    first: ArrayLike, second: ArrayLike, statistic: Callable[[Totals], float], *, seed: int
) -> float:
    """The two-sided p-value of the difference in `statistic` between two systems' rows.

    It is the share of resampled differences that lie as far from the observed one as zero does.
    """
    tables = np.asarray([first, second], dtype=np.float64)
    size = tables.shape[1]

    def difference(counts: Counts) -> float:
        one, other = (statistic(_sums(counts, table)) for table in tables)
        return one - other

    observed = difference(np.ones(size, np.uint8))
    as_far = sum(abs(difference(draw) - observed) >= abs(observed) for draw in _draws(size, seed))
    # Resamples of a few rows hardly vary. No test can be surer than if all fell on one side.
    differing = int((tables[0] != tables[1]).any(axis=1).sum())
    return max(float((as_far + 1) / (RESAMPLES + 1)), min(2 * 0.5**differing, 1.0))


@lru_cache(maxsize=1)
def _draws(size: int, seed: int) -> Counts:
    """For each resample, how often it holds each row.

    Drawing takes most of an estimate's time, and a report makes dozens on the same resamples.
    """
    generator, draws = np.random.default_rng(seed), np.empty((RESAMPLES, size), np.uint8)
    for counts in draws:
        counts[:] = np.bincount(generator.integers(size, size=size), minlength=size)
    return draws


def _sums(counts: Counts, table: Totals) -> Totals:
    # Not `@`: BLAS's threads spin on a busy machine, and their number changes the last digits.
    return np.asarray(np.einsum("i,ij->j", counts.astype(np.float64), table))
