"""A ridge regression of each option's gain, and a bar that the best option must clear."""

import heapq
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from evaluation.selection.cases import Case, Choice
from evaluation.selection.features import SUBJECTS, Contrast, Evidence, Matrix
from evaluation.selection.folding import folds, lot

MIN_CASES = 20
# The most that a CrossSelector learns from, which bounds its memory and its time to fit.
MAX_CASES = 1500
RIDGE = 30.0
# Standard errors by which held-out choices must have helped. Well above 2, as several bars are
# tried, and folds that train one another err together.
CERTAINTY = 3.5
# The bars tried, as quantiles of the predicted gains.
_BARS = (0, 0.2, 0.4, 0.6, 0.8, 0.9)


class _Rows(NamedTuple):
    """A case's scored variants."""

    fold: int
    features: Matrix
    saved: Matrix


class Selector:
    def __init__(self, evidence: Evidence, weights: Matrix, threshold: float) -> None:
        self._evidence = evidence
        self._weights = weights
        self._threshold = threshold

    @classmethod
    def fit(cls, cases: Iterable[Case]) -> Self:
        """Learns from the cases that have references."""
        return cls._fit([Contrast(case) for case in cases if case.references])

    @property
    def always_abstains(self) -> bool:
        return math.isinf(self._threshold)

    def choose(self, case: Case) -> Choice:
        """The best option if it clears the bar, else the original. Reads no reference or TER."""
        return self._choose(Contrast(case))

    def approved(self, case: Case) -> list[int]:
        """Every option that clears the bar, best first, for a caller who can combine them."""
        saved = self._evidence.features(Contrast(case)) @ self._weights
        return [int(at) for at in np.argsort(-saved, kind="stable") if saved[at] >= self._threshold]

    @classmethod
    def _fit(cls, contrasts: Sequence[Contrast]) -> Self:
        rows = _held_out_rows(contrasts)
        if len(rows) < MIN_CASES:
            return cls(Evidence([]), np.zeros(len(SUBJECTS)), math.inf)
        return cls(Evidence(contrasts), _regress(rows), _calibrate(rows))

    def _choose(self, contrast: Contrast) -> Choice:
        parts = self._evidence.features(contrast) * self._weights
        saved = parts.sum(axis=1)
        gains, best = (saved / contrast.length).tolist(), int(saved.argmax())
        if self.always_abstains:
            return Choice(
                0, gains, "Kept, as the references so far show no reliable way to choose."
            )
        if saved[best] < self._threshold:
            return Choice(0, gains, "Kept, as no variant is clearly better.")
        subjects = np.array(SUBJECTS)
        reason = max(SUBJECTS, key=lambda subject: parts[best, subjects == subject].sum())
        return Choice(best, gains, f"Expected to lower TER by {gains[best]:.1f}: {reason}.")


def cross_select(cases: Sequence[Case], *, seed: int) -> list[Choice]:
    """A choice for each case, by a selector that never saw the references of its fold."""
    known = {at: (case.text, case.document) for at, case in enumerate(cases) if case.references}
    selector = CrossSelector(
        known, lambda ids: ((at, cases[at]) for at in sorted(ids)), seed=seed, most=len(known)
    )
    return [selector.choose(at, case) for at, case in enumerate(cases)]


class CrossSelector:
    """A selector for each fold. Cases are known by their ids, and need not all be in memory."""

    def __init__(
        self,
        referenced: Mapping[int, tuple[str, str]],
        read: Callable[[Collection[int]], Iterable[tuple[int, Case]]],
        *,
        seed: int,
        most: int = MAX_CASES,
    ) -> None:
        """`referenced` has the text and document of each case with references.

        At most `most` of them, drawn by lot, are `read` and learned from.
        """
        texts, documents = ([each[at] for each in referenced.values()] for at in (0, 1))
        self._fold_of = dict(zip(referenced, folds(texts, documents, seed=seed), strict=True))
        sample = heapq.nsmallest(most, referenced, key=lambda key: lot(referenced[key][0], seed))
        self._sample = [(self._fold_of[key], Contrast(case)) for key, case in read(sample)]
        self._selectors: dict[int | None, Selector] = {}

    def choose(self, key: int, case: Case) -> Choice:
        fold = self._fold_of.get(key)
        if fold not in self._selectors:
            others = [contrast for other, contrast in self._sample if other != fold]
            self._selectors[fold] = Selector._fit(others)
        return self._selectors[fold].choose(case)


def _folds(contrasts: Sequence[Contrast], seed: int) -> list[int]:
    cases = [contrast.case for contrast in contrasts]
    return folds([case.text for case in cases], [case.document for case in cases], seed=seed)


def _held_out_rows(contrasts: Sequence[Contrast]) -> list[_Rows]:
    """Features from other folds' references only, as they will be for a new sentence."""
    placed = list(zip(contrasts, _folds(contrasts, seed=0), strict=True))
    rows, seen = [], set()
    for fold in sorted({fold for _, fold in placed}):
        evidence = Evidence(contrast for contrast, other in placed if other != fold)
        for contrast in (contrast for contrast, other in placed if other == fold):
            features = evidence.features(contrast)
            scored = np.isfinite(contrast.saved) & features.any(axis=1)
            # A repeated sentence is no more evidence than one.
            if scored.any() and contrast.case.text not in seen:
                seen.add(contrast.case.text)
                rows.append(_Rows(fold, features[scored], contrast.saved[scored]))
    return rows


def _regress(rows: Sequence[_Rows]) -> Matrix:
    if not rows:
        return np.zeros(len(SUBJECTS))
    features = np.vstack([row.features for row in rows])
    saved = np.concatenate([row.saved for row in rows])
    # Every sentence weighs the same, however many variants it has.
    weights = np.concatenate([np.full(len(row.saved), 1 / len(row.saved)) for row in rows])
    weighted = features.T * weights
    products = weighted @ features
    penalty = np.diag(RIDGE * products.diagonal() / len(rows) + 1e-9)
    return np.asarray(np.linalg.solve(products + penalty, weighted @ saved), dtype=np.float64)


def _calibrate(rows: Sequence[_Rows]) -> float:
    """The bar with the surest gain on held-out folds; infinite if none has a sure one."""
    outcomes = []
    for fold in sorted({row.fold for row in rows}):
        weights = _regress([row for row in rows if row.fold != fold])
        for row in (row for row in rows if row.fold == fold):
            predictions = row.features @ weights
            if predictions.max() > 0:
                outcomes.append((predictions.max(), row.saved[predictions.argmax()]))
    if not outcomes:
        return math.inf
    predicted, realised = np.transpose(outcomes)
    threshold, surest = math.inf, 0.0
    for bar in np.quantile(predicted, _BARS):
        taken = realised[predicted >= bar]
        if (sure := taken.sum() - CERTAINTY * np.linalg.norm(taken)) > surest:
            # Midway to the next prediction down, lest a like case miss the bar by a hair.
            threshold, surest = float(bar + predicted[predicted < bar].max(initial=0)) / 2, sure
    return threshold
