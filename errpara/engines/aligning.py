"""Word alignment from a multilingual encoder's states, after SimAlign. It needs no training."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from errpara.engines.neural.encoder import Encoder, Matrix, Reading, dots, load_encoder
from evaluation.spans.projection import Link
from evaluation.text.ranges import Range


class Aligner:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.signature = f"itermax:1|{encoder.signature}"

    def align(self, sources: Sequence[str], targets: Sequence[str]) -> list[list[Link]]:
        """Link source tokens to target tokens, in order, for each pair of texts."""
        with self._encoder.reading(list(zip(sources, targets, strict=True))) as readings:
            return [link(source, target) for source, target in readings]


@cache
def load_aligner() -> Aligner:
    return Aligner(load_encoder())


def similarities(source: Reading, target: Reading) -> Matrix:
    """The cosines between tokens, once each side has lost its mean, which marks its language."""
    return dots(_unit(source.states), _unit(target.states))


def link(source: Reading, target: Reading) -> list[Link]:
    """Link tokens that are each other's best match, then do so again for those left over."""
    if not source.tokens or not target.tokens:
        return []
    alike = (similarities(source, target) + 1) / 2
    first = _mutual(alike)
    free = ~first.any(axis=1, keepdims=True) | ~first.any(axis=0, keepdims=True)
    linked = first | (_mutual(alike * free) & free)
    return [
        (Range(*source.tokens[row][1:]), Range(*target.tokens[column][1:]))
        for row, column in np.argwhere(linked)
    ]


def _mutual(alike: NDArray[np.floating]) -> NDArray[np.bool_]:
    rows, columns = np.arange(len(alike))[:, None], np.arange(alike.shape[1])
    return np.asarray((alike.argmax(axis=1)[:, None] == columns) & (alike.argmax(axis=0) == rows))


def _unit(states: Matrix) -> Matrix:
    centred = states - states.mean(axis=0)
    return np.asarray(centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6))
