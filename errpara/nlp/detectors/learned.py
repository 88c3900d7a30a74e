"""Scores each word by three small networks on a frozen encoder's view of it and its translation."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from errpara.core.saving import saving
from errpara.engines.base import EngineError, summarise
from errpara.engines.neural.encoder import Matrix, Reading, dots, load_encoder
from errpara.engines.store import fingerprint
from errpara.nlp.detectors import features
from evaluation.text.tokens import primary_language

SHIPPED = Path(__file__).with_name("weights.npz")
REACH = 2  # tokens on each side

# Rephrasing mends a nonstandard word more surely than a mistranslated one.
MISTRANSLATED_WEIGHT = 0.7
# From other languages the networks suspect more, in right translations too.
MISTRANSLATED_WEIGHT_ELSEWHERE = 0.45
# Only a clear misspelling should outrank a likely mistranslation.
NONSTANDARD_EXPONENT = 1.5
# A bad word spoils more of a short sentence than of a long one.
LENGTH_EXPONENT = -0.15
# The networks learned from sentences. In a shorter text they suspect right and wrong alike.
SENTENCE_TOKENS = 10


class Network(NamedTuple):
    """A small network over a sentence's tokens."""

    centre: Matrix
    spread: Matrix
    hidden: Matrix
    hidden_bias: Matrix
    output: Matrix
    output_bias: Matrix
    # A second layer, if there is one, over the first's units around a token and in its sentence.
    context: Matrix | None = None
    context_bias: Matrix | None = None

    def predict(self, rows: Matrix) -> Matrix:
        """A probability for each token of a sentence. What is unknown, NaN, counts as average."""
        standard = (rows - self.centre) / self.spread
        standard[np.isnan(standard)] = 0
        units = np.maximum(dots(standard, self.hidden) + self.hidden_bias, 0)
        if self.context is not None and self.context_bias is not None:
            padded = np.pad(units, ((REACH, REACH), (0, 0)))
            near = [padded[at : at + len(units)] for at in range(2 * REACH + 1)]
            around = np.hstack([*near, np.broadcast_to(units.mean(axis=0), units.shape)])
            units = units + np.maximum(dots(around, self.context) + self.context_bias, 0)
        logits = (dots(units, self.output) + self.output_bias)[:, 0]
        return np.asarray(np.exp(-np.logaddexp(0, -logits)))


class Weights(NamedTuple):
    mistranslated: Network
    """Whether a post-editor would change the word's translation. It reads every column."""
    unedited: Network
    """Whether the translation reads as it would before post-editing, rather than after."""
    nonstandard: Network
    """Whether a person would spell the word otherwise. It reads only the signs."""

    def save(self, path: Path) -> None:
        arrays = {
            f"{name}.{part}": array.astype(np.float16)
            for name, network in self._asdict().items()
            for part, array in network._asdict().items()
            if array is not None
        }
        with saving(path) as file:
            np.savez(file, allow_pickle=False, version=features.VERSION, **arrays)


def load_weights(path: Path) -> Weights:
    """Read a detector's networks. One that the file lacks is the shipped one."""
    try:
        with np.load(path, allow_pickle=False) as own, np.load(SHIPPED) as shipped:
            version = int(own["version"])
            files = {name: own if f"{name}.hidden" in own else shipped for name in Weights._fields}
            weights = Weights(*(_network(file, name) for name, file in files.items()))
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise EngineError(
            f"Cannot read the detector {path}: {summarise(error)}. "
            "Make one with `errpara detector train`."
        ) from error
    if version != features.VERSION:
        raise EngineError(f"{path} is for another version of errpara. Train it again.")
    return weights


def _network(arrays: Mapping[str, Matrix], name: str) -> Network:
    parts = (part for part in Network._fields if f"{name}.{part}" in arrays)
    return Network(**{part: arrays[f"{name}.{part}"].astype(np.float32) for part in parts})


class LearnedScorer:
    threshold = 0.075

    def __init__(self, language: str) -> None:
        path = Path(os.environ.get("ERRPARA_DETECTOR") or SHIPPED).expanduser()
        self._language, self._weights = language, load_weights(path)
        self._encoder = load_encoder()
        self.signatures = {
            "detector": f"learned:4|weights:{fingerprint([path, SHIPPED])}",
            "encoder": self._encoder.signature,
        }

    @contextmanager
    def scoring(self, pairs: Sequence[tuple[str, str]]) -> Iterator[Iterator[list[float]]]:
        with self._encoder.reading(pairs) as readings:
            yield (self._score(pair[0], *read) for pair, read in zip(pairs, readings, strict=True))

    def _score(self, text: str, source: Reading, target: Reading) -> list[float]:
        """From 0 to 1, what rephrasing each token is likely to be worth."""
        length, weights = len(source.tokens), self._weights
        if not length:
            return []
        found = features.describe(text, source, target, self._language)
        rows, is_english = np.hstack(found), primary_language(self._language) == "en"
        wrong = weights.mistranslated.predict(rows) * weights.unedited.predict(rows)
        weight = MISTRANSLATED_WEIGHT if is_english else MISTRANSLATED_WEIGHT_ELSEWHERE
        sound = 1 - weight * min(length / SENTENCE_TOKENS, 1) * wrong
        if is_english:  # the only language whose slips it has seen
            sound *= 1 - weights.nonstandard.predict(found.signs) ** NONSTANDARD_EXPONENT
        return list(map(float, (1 - sound) * length**LENGTH_EXPONENT))
