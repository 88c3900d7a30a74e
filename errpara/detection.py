"""The 2010 rule: where a sentence and its back-translation differ, the translation is suspect."""

from collections.abc import Sequence
from typing import NamedTuple

from errpara.engines.registry import get_parser
from evaluation.alignment import Column
from evaluation.phrases import PhraseTable
from evaluation.ranges import Range
from evaluation.spans import find_spans


class Detection(NamedTuple):
    columns: Sequence[Column]
    spans: list[Range]


class RuleDetector:
    def __init__(
        self,
        *,
        language: str,
        parser: str,
        phrases: PhraseTable | None,
        min_run: int,
        max_tokens: int,
    ) -> None:
        from evaluation.terp import Terp  # numba stays out of the web process

        self._language, self._min_run, self._max_tokens = language, min_run, max_tokens
        self._terp = Terp(language, phrases=phrases)
        self._parser = get_parser(parser)
        self.signatures = {"parser": self._parser.load(language), "terp": self._terp.signature}

    def detect(self, texts: Sequence[str], back_translations: Sequence[str]) -> list[Detection]:
        parses = self._parser.parse(texts, self._language)
        detections = []
        for text, back, constituents in zip(texts, back_translations, parses, strict=True):
            columns = self._terp.align(text, back).columns
            spans = find_spans(
                text, columns, constituents, min_run=self._min_run, max_tokens=self._max_tokens
            )
            detections.append(Detection(columns, spans))
        return detections
