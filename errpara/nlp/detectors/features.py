"""What the learned detector knows of each source token, as a row of numbers. NaN is unknown."""

from typing import NamedTuple

import numpy as np

from errpara.engines.aligning import similarities
from errpara.engines.neural.encoder import Matrix, Reading, dots
from evaluation.text.dictionary import load_dictionary
from evaluation.text.tokens import compounds, fold, is_word, primary_language, touched

# Weights are fitted to these columns. Raise it when they change, and train again.
VERSION = 1
# How strongly a token's best matches in the translation outweigh the rest.
SHARPNESS = 20
MATCH_COLUMNS = 6


class Features(NamedTuple):
    states: Matrix
    """The encoder's view of the token, and of what it became in the translation."""
    matches: Matrix
    """How well the translation accounts for the token and for its two neighbours."""
    signs: Matrix
    """How the token and its two neighbours are spelled."""


def describe(text: str, source: Reading, target: Reading, language: str) -> Features:
    counterparts, matches = _counterparts(source, target)
    return Features(
        np.hstack([source.states, counterparts]),
        _with_neighbours(matches),
        _with_neighbours(_signs(text, source, language)),
    )


def _with_neighbours(rows: Matrix) -> Matrix:
    padded = np.pad(rows, ((1, 1), (0, 0)))
    return np.hstack([rows, padded[:-2], padded[2:]], dtype=np.float32)


def _counterparts(source: Reading, target: Reading) -> tuple[Matrix, Matrix]:
    """The state of the target tokens that each source token is most like, and how they fit it."""
    if not target.tokens:
        unknown = np.full_like(source.states, np.nan)
        return unknown, unknown[:, :MATCH_COLUMNS]
    alike = similarities(source, target)
    weights = np.exp(SHARPNESS * alike)
    weights /= weights.sum(axis=1, keepdims=True)
    best = alike.argmax(axis=1)
    said = {fold(token.text) for token in target.tokens}
    matches = [
        alike.max(axis=1),
        np.full(len(best), alike.max(axis=1).mean()),
        weights.max(axis=1),
        alike.argmax(axis=0)[best] == np.arange(len(best)),
        np.log1p(target.pieces[best]),
        np.array([fold(token.text) in said for token in source.tokens]),
    ]
    return dots(weights, target.states.T), np.column_stack(matches)


def _signs(text: str, source: Reading, language: str) -> Matrix:
    words = [token.text for token in source.tokens]
    for compound in compounds(text):
        parts = touched(source.tokens, compound)
        words[parts] = [compound.text] * len(words[parts])
    is_english = primary_language(language) == "en"
    rows = [
        [
            np.log1p(pieces),
            np.log(len(word)),
            is_word(word),
            word.isupper() and len(word) > 1,
            word.istitle(),
            word.isdigit(),
            word.isalnum() and not word.isalpha() and not word.isdigit(),
            word[0].islower() and (number == 0 or words[number - 1] in {".", "!", "?"}),
            number == len(words) - 1,
            *(_english_signs(fold(word)) if is_english else [np.nan] * 3),
        ]
        for number, (word, pieces) in enumerate(zip(words, source.pieces, strict=True))
    ]
    return np.array(rows, dtype=np.float32)


def _english_signs(word: str) -> list[float]:
    frequency = load_dictionary("en").counts.get(word, 0)
    return [
        np.log1p(frequency),
        word.isalpha() and not frequency,
        word.isalpha() and set(word).isdisjoint("aeiouy"),
    ]
