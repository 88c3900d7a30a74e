"""The 2010 rule: where a sentence and its back-translation differ, the translation is suspect."""

from collections.abc import Sequence
from typing import NamedTuple

from errpara.engines.registry import get_parser
from evaluation.edit_distance.alignment import Column
from evaluation.edit_distance.phrases import PhraseTable
from evaluation.spans.rule import find_spans, has_error_run
from evaluation.text.parts import within_parts
from evaluation.text.protected import NO_GLOSSARY, Glossary, fit_spans
from evaluation.text.ranges import Range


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
        glossary: Glossary = NO_GLOSSARY,
    ) -> None:
        from evaluation.terp import Terp  # numba stays out of the web process

        self._language, self._min_run, self._max_tokens = language, min_run, max_tokens
        self._glossary = glossary
        self._terp = Terp(language, phrases=phrases)
        self._parser = get_parser(parser)
        self.signatures = {"parser": self._parser.load(language), "terp": self._terp.signature}

    def detect(self, texts: Sequence[str], back_translations: Sequence[str]) -> list[Detection]:
        pairs = zip(texts, back_translations, strict=True)
        found = [Detection(self._terp.align(text, back).columns, []) for text, back in pairs]
        suspects = [
            at for at, each in enumerate(found) if has_error_run(each.columns, self._min_run)
        ]
        parses = self._parser.parse([texts[at] for at in suspects], self._language)
        limits = {"min_run": self._min_run, "max_tokens": self._max_tokens}
        for at, constituents in zip(suspects, parses, strict=True):
            spans = find_spans(texts[at], found[at].columns, constituents, **limits)
            spans = within_parts(texts[at], spans)
            found[at].spans.extend(fit_spans(texts[at], spans, self._glossary))
        return found
