"""How an option's translation differs from the original's, in the light of other references."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from evaluation.selection.cases import Case
from evaluation.tokens import UNSPACED_SCRIPTS

Matrix = NDArray[np.float64]
# A kind, then what is of that kind.
Gram = tuple[str, str]

_TOKEN = regex.compile(rf"[{UNSPACED_SCRIPTS}]|[^\W{UNSPACED_SCRIPTS}]+|\S")
_LETTERS = regex.compile(r"\w+")
_KINDS = ("word", "pair", "punctuation")
_MEASURES = 6
# Sightings that a count must outweigh before it is believed.
_PRIOR = 2.0

# What each column of `Evidence.features` speaks of.
SUBJECTS = (
    *["its words are likelier in a human translation"] * _MEASURES,
    *["its word order is likelier in a human translation"] * _MEASURES,
    *["its punctuation is likelier in a human translation"] * _MEASURES,
    "its words fit the source better",
    "it leaves fewer words untranslated",
    "the same change helped in other sentences",
    "changes of its size helped in other sentences",
    "changes of its size helped in other sentences",
    "its length fits the source better",
)


class Contrast:
    """All that can be known of a case by itself, worked out once for every fold."""

    def __init__(self, case: Case) -> None:
        from scipy.sparse import csr_array  # SciPy stays out of the web process

        self.case = case
        self.source = set(_tokens(case.text))
        self.original = _grams(case.options[0].translation)
        columns: dict[Gram, int] = {}
        rows, places, counts = [], [], []
        for row, option in enumerate(case.options):
            grams = _grams(option.translation)
            for gram in sorted({gram for gram, _ in grams.items() ^ self.original.items()}):
                rows.append(row)
                places.append(columns.setdefault(gram, len(columns)))
                counts.append(grams[gram] - self.original[gram])
        self.grams = list(columns)
        self.differences = csr_array(
            (counts, (rows, places)), shape=(len(case.options), len(columns)), dtype=np.float64
        )
        had = np.array([gram in self.original for gram in self.grams])
        self.agreement = np.clip(had + self.differences.sum(axis=0) / len(case.options), 0, 1)
        self.edits = [
            [_edit(case.text[start:end], new) for start, end, new in option.replacements]
            for option in case.options
        ]
        self.lengths = np.array([len(_tokens(option.translation)) for option in case.options])
        self.length = max(int(self.lengths[0]), 1)
        self.reference = {gram for each in case.references for gram in _grams(each)}
        ters = np.array([option.ter for option in case.options], dtype=np.float64)
        # Times the length, as a corpus's TER counts edits. Not a number where TER is unknown.
        self.saved = (ters[0] - ters) * self.length


class Evidence:
    """Counts over sentences that have references."""

    def __init__(self, contrasts: Iterable[Contrast]) -> None:
        self._written: Counter[Gram] = Counter()
        self._offered: Counter[Gram] = Counter()
        self._right: Counter[Gram] = Counter()
        self._sources: Counter[str] = Counter()
        self._beside: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._effects: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
        for contrast in contrasts:
            self._count(contrast)
        words = sum(n for (kind, _), n in self._written.items() if kind == "word")
        self._ratio = words / max(self._sources.total(), 1)

    def _count(self, contrast: Contrast) -> None:
        offered = {*contrast.original, *contrast.grams}
        self._written.update(contrast.reference)
        self._offered.update(offered)
        self._right.update(offered & contrast.reference)
        self._sources.update(contrast.source)
        for kind, word in contrast.reference:
            if kind == "word":
                self._beside[word].update(contrast.source)
        shares = defaultdict(list)
        for edits, saved in zip(contrast.edits, contrast.saved.tolist(), strict=True):
            for edit in edits if math.isfinite(saved) else ():
                shares[edit].append(saved / len(edits))
        for edit, each in shares.items():
            self._effects[edit].append(sum(each) / len(each))

    def features(self, contrast: Contrast) -> Matrix:
        """A row an option, all zero where it is translated as the original is."""
        by_gram = np.zeros((len(contrast.grams), len(_KINDS) * _MEASURES + 2))
        for row, gram, agreement in zip(by_gram, contrast.grams, contrast.agreement, strict=True):
            kind, text = gram
            written, offered = self._written[gram], self._offered[gram]
            first = _KINDS.index(kind) * _MEASURES
            row[first : first + _MEASURES] = (
                1,
                written > 0,
                math.log1p(written),
                self._right[gram] / (offered + _PRIOR),
                _PRIOR / (offered + _PRIOR),
                agreement,
            )
            if kind == "word":
                row[-2:] = self._association(text, contrast.source), text in contrast.source
        effects = {edit: self._effect(edit) for edit in set().union(*contrast.edits)}
        size = abs(contrast.differences).sum(axis=1)
        misfit = abs(contrast.lengths - self._ratio * len(_tokens(contrast.case.text)))
        columns = (
            contrast.differences @ by_gram,
            [sum(effects[edit] for edit in edits) for edits in contrast.edits],
            [len(edits) for edits in contrast.edits],
            size,
            misfit - misfit[0],
        )
        features: Matrix = np.column_stack(columns) * (size > 0)[:, None]
        return features

    def _association(self, word: str, source: set[str]) -> float:
        """How often the most telling source word has had `word` in its reference."""
        beside: Mapping[str, int] = self._beside.get(word, {})
        return max(
            (beside[each] / (self._sources[each] + _PRIOR) for each in source if each in beside),
            default=0.0,
        )

    def _effect(self, edit: tuple[str, str]) -> float:
        effects: Sequence[float] = self._effects.get(edit, ())
        return sum(effects) / (len(effects) + _PRIOR)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def _edit(old: str, new: str) -> tuple[str, str]:
    """Only the tokens lost and gained, since those recur where whole paraphrases do not."""
    before, after = Counter(_tokens(old)), Counter(_tokens(new))
    return " ".join(sorted(before - after)), " ".join(sorted(after - before))


def _grams(text: str) -> Counter[Gram]:
    tokens = _tokens(text)
    grams = [("word", token) for token in tokens]
    grams += [("pair", f"{first} {second}") for first, second in pairwise(["", *tokens, ""])]
    # TER takes a word with its punctuation, so how the marks cling to words matters.
    grams += [("punctuation", shape) for shape in _LETTERS.sub("w", text).split() if shape != "w"]
    return Counter(grams)
