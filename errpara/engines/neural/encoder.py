"""Frozen multilingual encoders, which give a state to each token of a text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import accumulate
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from errpara.engines.devices import thread_count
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
# A larger batch is no faster, and would leave one core waiting for another.
BATCH_PIECES = 512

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

    @contextmanager
    def reading(self, groups: Sequence[Sequence[str]]) -> Iterator[Iterator[list[Reading]]]:
        """Start to encode groups of texts, and give each group's readings in order.

        A group's texts are read in sight of each other, and any may be empty. The model works
        ahead on every core, while the caller uses what is ready.
        """
        encode = self._tokenizer.encode
        encoded = [[encode(text, add_special_tokens=False) for text in each] for each in groups]
        parts = [_in_parts([side.ids for side in sides]) for sides in encoded]

        def readings(states: Iterator[Matrix]) -> Iterator[list[Reading]]:
            for texts, sides, own in zip(groups, encoded, parts, strict=True):
                shares = zip(*[_parted(next(states), part) for part in own], strict=True)
                yield [
                    _pool(text, side.offsets, np.concatenate(share))
                    for text, side, share in zip(texts, sides, shares, strict=True)
                ]

        with self._running([self._joined(part) for own in parts for part in own]) as states:
            yield readings(states)

    def subwords(self, text: str) -> list[tuple[int, int]]:
        """Where each subword of the text begins and ends."""
        return list(self._tokenizer.encode(text, add_special_tokens=False).offsets)

    def _joined(self, sides: list[list[int]]) -> list[int]:
        ids = [each for side in sides for each in (self._end, *side, self._end)]
        return [self._start, *ids[1:]]

    @contextmanager
    def _running(self, inputs: list[list[int]]) -> Iterator[Iterator[Matrix]]:
        """Give each input's states in order. Those that have been given are not kept."""
        # The spare threads keep a batch waiting for each core while Python is busy.
        threads = ThreadPoolExecutor(2 * thread_count())
        places: dict[int, tuple[Future[Matrix], int]] = {}
        try:
            for batch in _batches(inputs):
                states = threads.submit(self._states, [inputs[number] for number in batch])
                places |= {number: (states, row) for row, number in enumerate(batch)}
            yield (done.result()[row] for done, row in map(places.pop, range(len(inputs))))
        finally:
            threads.shutdown(cancel_futures=True)

    def _states(self, batch: list[list[int]]) -> Matrix:
        return _as_array(self._runtime.forward_batch(batch).last_hidden_state)


@cache
def load_encoder() -> Encoder:
    return Encoder()


@cache
def load_meaning_encoder() -> Encoder:
    return Encoder(MEANING_MODEL)


def dots(left: Matrix, right: Matrix) -> Matrix:
    """The product of each row of `left` with each of `right`, worked out on this thread.

    `left @ right.T` would wake the threads of NumPy's BLAS, which then spin on the model's cores.
    """
    return np.asarray(np.vecdot(left[:, None], np.ascontiguousarray(right)))


def _in_parts(sides: list[list[int]]) -> list[list[list[int]]]:
    """Cut texts' pieces into as many parts as it takes. Each part has its share of every text."""
    count = max(ceil(sum(map(len, sides)) / MAX_PIECES), 1)
    shares = (np.array_split(np.array(side, dtype=int), count) for side in sides)
    return [[share.tolist() for share in part] for part in zip(*shares, strict=True)]


def _parted(states: Matrix, sides: list[list[int]]) -> list[Matrix]:
    """Each text's states, without those of the marks on both sides of it."""
    ends = accumulate(len(side) + 2 for side in sides)
    return [states[end - len(side) - 1 : end - 1] for side, end in zip(sides, ends, strict=True)]


def _batches(inputs: list[list[int]]) -> list[list[int]]:
    """The inputs' numbers in batches, soonest needed first.

    A batch has one length, since padding would make a state depend on its neighbours.
    """
    by_length = defaultdict(list)
    for number, ids in enumerate(inputs):
        by_length[len(ids)].append(number)
    batches = []
    for length, numbers in by_length.items():
        size = BATCH_PIECES // length
        batches += [numbers[at : at + size] for at in range(0, len(numbers), size)]
    return sorted(batches)


def _pool(text: str, offsets: list[tuple[int, int]], states: Matrix) -> Reading:
    tokens = tokenize(text)
    starts, ends = np.array(offsets, dtype=int).reshape(-1, 2).T
    firsts = ends.searchsorted([token.start for token in tokens], "right")
    pieces = np.maximum(starts.searchsorted([token.end for token in tokens]) - firsts, 0)
    sums = np.zeros((len(tokens), states.shape[1]), np.float32)
    for nth in range(pieces.max(initial=0)):
        (longer,) = np.nonzero(pieces > nth)
        sums[longer] += states[firsts[longer] + nth]
    counts = pieces.astype(np.float32)
    return Reading(tokens, sums / np.maximum(counts, 1)[:, None], counts)


def _as_array(states: Any) -> Matrix:
    """Copy states into an array, by way of the processor, since NumPy cannot read a GPU."""
    import ctranslate2

    return np.array(states if states.device == "cpu" else states.to_device(ctranslate2.Device.cpu))


def _runtime(folder: Path) -> Any:
    import ctranslate2

    return open_runtime(ctranslate2.Encoder, folder)
