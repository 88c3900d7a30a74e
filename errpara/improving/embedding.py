"""Compares meanings, with tokens as directions in a space that some fifty languages share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from errpara.engines.neural.encoder import Matrix, Reading, load_meaning_encoder
from errpara.improving.rewriting.phrases import Use
from evaluation.spans.variants import rewrite
from evaluation.text.ranges import Range
from evaluation.text.tokens import Token, touched

# A text is read for several comparisons, which follow each other closely.
KEPT_TEXTS = 512

# Set with the benchmark `gain senses`, on its tuning half.
MIN_SUPPORT = 0.925


class Embedding(NamedTuple):
    tokens: list[Token]
    vectors: Matrix
    """One of length 1 for each token."""


class Embeddings:
    """The embeddings of the texts that were last asked for, which are made together."""

    def __init__(self) -> None:
        self._ready: dict[str, Embedding] = {}
        self._coming: Iterator[tuple[str, list[Reading]]] = iter(())

    @contextmanager
    def of(self, texts: Iterable[str]) -> Iterator[None]:
        """Start to embed these texts, best in the order of their use, and forget all others."""
        wanted = dict.fromkeys(texts)
        self._ready = {text: each for text, each in self._ready.items() if text in wanted}
        new = [text for text in wanted if text not in self._ready]
        with load_meaning_encoder().reading([(text,) for text in new]) as readings:
            self._coming = zip(new, readings, strict=True)
            yield

    def __getitem__(self, text: str) -> Embedding:
        while text not in self._ready:
            read, (reading,) = next(self._coming)
            self._ready[read] = Embedding(reading.tokens, unit(reading.states))
        return self._ready[text]


@lru_cache(maxsize=KEPT_TEXTS)
def embed(text: str) -> Embedding:
    with (embeddings := Embeddings()).of([text]):
        return embeddings[text]


def unit(vectors: Matrix) -> Matrix:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6))


def load_embedding() -> str:
    """Get ready, and return the model's signature. Raises EngineError if it cannot be had."""
    return load_meaning_encoder().signature


def keeps_sense(known: Sequence[Use], use: Use) -> bool:
    """Whether a phrase is used in a sense in which people replaced it."""
    return any(support(each, use) >= MIN_SUPPORT for each in known)


def support(known: Use, use: Use) -> float:
    """How alike the phrase is in both sentences, and how much better its replacement fits here."""
    (old_there, new_there), (old_here, new_here) = _vectors(known), _vectors(use)
    return float(old_there @ old_here + old_here @ new_here - old_there @ new_there)


def _vectors(use: Use) -> tuple[Matrix, Matrix]:
    """The vectors of the old words and of the new, each read in its sentence."""
    start, end, new = use.replacement
    rewritten = rewrite(use.text, [use.replacement])
    return _phrase(use.text, Range(start, end)), _phrase(rewritten, Range(start, start + len(new)))


def _phrase(text: str, place: Range) -> Matrix:
    tokens, vectors = embed(text)
    return unit(vectors[touched(tokens, place)].sum(axis=0))
