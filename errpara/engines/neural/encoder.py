"""Frozen multilingual encoders, which give a state to each token of a text."""

from functools import cache
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from errpara.engines.devices import device, thread_count
from errpara.engines.neural.checkpoint import open_runtime
from errpara.engines.neural.conversion import QUANTIZATION, converted_encoder
from evaluation.text.tokens import Token, tokenize

MODEL = "FacebookAI/xlm-roberta-base"
# Smaller, and trained so that a word and its translation are alike even when read apart.
MEANING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Languages are most alike at this depth, and a third of the work is saved.
LAYERS = 8
# Longer pairs are read in parts, so that time grows only in step with length.
MAX_PIECES = 250

Matrix = NDArray[np.float32]


class Reading(NamedTuple):
    tokens: list[Token]
    states: Matrix
    """A row for each token: the mean of its pieces' states."""
    pieces: Matrix
    """How many pieces each token was cut into."""


class Encoder:
    def __init__(self, model: str = MODEL, layers: int = LAYERS) -> None:
        from tokenizers import Tokenizer

        checkpoint = converted_encoder(model, layers)
        self._runtime = _runtime(checkpoint.folder)
        self._tokenizer = Tokenizer.from_file(str(checkpoint.originals / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # a typed `</s>` is text
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._start, self._end = self._tokenizer.encode("").ids
        self.signature = f"{checkpoint.origin}|{QUANTIZATION}|layers:{layers}"

    def read(self, source: str, target: str) -> tuple[Reading, Reading]:
        """Encode both texts, each in sight of the other. Either may be empty."""
        left, right = (
            self._tokenizer.encode(text, add_special_tokens=False) for text in (source, target)
        )
        count = max(ceil((len(left) + len(right)) / MAX_PIECES), 1)
        shares = (np.array_split(np.array(side.ids, dtype=int), count) for side in (left, right))
        parts = [self._run(a.tolist(), b.tolist()) for a, b in zip(*shares, strict=True)]
        sources, targets = (np.concatenate(side) for side in zip(*parts, strict=True))
        return _pool(source, left.offsets, sources), _pool(target, right.offsets, targets)

    def read_alone(self, text: str) -> Reading:
        encoded = self._tokenizer.encode(text, add_special_tokens=False)
        count = max(ceil(len(encoded) / MAX_PIECES), 1)
        parts = [
            self._states([self._start, *share.tolist(), self._end])[1:-1]
            for share in np.array_split(np.array(encoded.ids, dtype=int), count)
        ]
        return _pool(text, encoded.offsets, np.concatenate(parts))

    def subwords(self, text: str) -> list[tuple[int, int]]:
        """Where each subword of the text begins and ends."""
        return list(self._tokenizer.encode(text, add_special_tokens=False).offsets)

    def _run(self, left: list[int], right: list[int]) -> tuple[Matrix, Matrix]:
        states = self._states([self._start, *left, self._end, self._end, *right, self._end])
        return states[1 : len(left) + 1], states[len(left) + 3 : -1]

    def _states(self, ids: list[int]) -> Matrix:
        """Encode one input alone, since padding would make a state depend on its neighbours."""
        return _as_array(self._runtime.forward_batch([ids]).last_hidden_state)[0]  # type: ignore[no-any-return]


@cache
def load_encoder() -> Encoder:
    return Encoder()


@cache
def load_meaning_encoder() -> Encoder:
    return Encoder(MEANING_MODEL)


def _pool(text: str, offsets: list[tuple[int, int]], states: Matrix) -> Reading:
    tokens = tokenize(text)
    starts, ends = np.array(offsets, dtype=int).reshape(-1, 2).T
    pooled = np.zeros((len(tokens), states.shape[1]), np.float32)
    pieces = np.zeros(len(tokens), np.float32)
    for number, token in enumerate(tokens):
        first, stop = ends.searchsorted(token.start, "right"), starts.searchsorted(token.end)
        if first < stop:
            pooled[number], pieces[number] = states[first:stop].mean(axis=0), stop - first
    return Reading(tokens, pooled, pieces)


def _as_array(states: Any) -> Matrix:
    """Copy states into an array, by way of the processor, since NumPy cannot read a GPU."""
    import ctranslate2

    return np.array(states if states.device == "cpu" else states.to_device(ctranslate2.Device.cpu))


def _runtime(folder: Path) -> Any:
    import ctranslate2

    return open_runtime(ctranslate2.Encoder, folder, device=device(), intra_threads=thread_count())
