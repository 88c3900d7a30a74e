"""Scores each word by three small networks on a frozen encoder's view of it and its translation."""

import os
from pathlib import Path

import numpy as np

from errpara.engines.neural.encoder import load_encoder
from errpara.engines.store import fingerprint
from errpara.nlp.detectors.features import describe
from errpara.nlp.detectors.network import SHIPPED, load_weights
from evaluation.text.tokens import primary_language, tokenize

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

    def score(self, text: str, translation: str) -> list[float]:
        """From 0 to 1, what rephrasing each token is likely to be worth."""
        length, weights = len(tokenize(text)), self._weights
        if not length:
            return []
        found = describe(text, *self._encoder.read(text, translation), self._language)
        rows, is_english = np.hstack(found), primary_language(self._language) == "en"
        wrong = weights.mistranslated.predict(rows) * weights.unedited.predict(rows)
        weight = MISTRANSLATED_WEIGHT if is_english else MISTRANSLATED_WEIGHT_ELSEWHERE
        sound = 1 - weight * min(length / SENTENCE_TOKENS, 1) * wrong
        if is_english:  # the only language whose slips it has seen
            sound *= 1 - weights.nonstandard.predict(found.signs) ** NONSTANDARD_EXPONENT
        return list(map(float, (1 - sound) * length**LENGTH_EXPONENT))
