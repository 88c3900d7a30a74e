"""Detectors that score every word and propose constituents, for a budget to pick from."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from random import Random
from typing import Protocol

from errpara.engines.registry import get_parser
from errpara.nlp.detectors.learned import LearnedScorer
from evaluation.errors import UserError
from evaluation.spans.proposals import Proposal, best_first, score_constituents
from evaluation.text.parts import find_parts, translated_parts
from evaluation.text.protected import NO_GLOSSARY, Glossary, find_pieces, find_wholes, fit_spans
from evaluation.text.ranges import Range, overlap
from evaluation.text.tokens import tokenize

DETECTORS = ("learned", "random")

Scores = Iterator[list[float]]
"""For each text, a number from 0 to 1 for each token. The higher, the more suspect."""


class Scorer(Protocol):
    signatures: dict[str, str]
    threshold: float
    """What scores less is not worth anyone's time, however much budget is left."""

    def scoring(self, pairs: Sequence[tuple[str, str]]) -> AbstractContextManager[Scores]:
        """Start to score texts, each with its translation, so that they can be parsed meanwhile."""


class Detector:
    """Proposes spans: its scorer judges the words, and a parser says which go together."""

    def __init__(
        self,
        scorer: Scorer,
        *,
        language: str,
        parser: str,
        max_tokens: int,
        glossary: Glossary = NO_GLOSSARY,
    ) -> None:
        self._glossary = glossary
        self._scorer, self._language, self._max_tokens = scorer, language, max_tokens
        self._parser = get_parser(parser)
        self.signatures = {"parser": self._parser.load(language), **scorer.signatures}

    def propose(self, texts: Sequence[str], translations: Sequence[str]) -> list[list[Proposal]]:
        """Each text's proposals, best first, or none if its translation looks right.

        They do not depend on the other texts.
        """
        parts = [
            (number, part.start, text[slice(*part)], made)
            for number, (text, whole) in enumerate(zip(texts, translations, strict=True))
            for part, made in zip(find_parts(text), _translations(text, whole), strict=True)
        ]
        found: list[list[Proposal]] = [[] for _ in texts]
        with self._scorer.scoring([(part, made) for _, _, part, made in parts]) as scores:
            parses = self._parser.parse([part for _, _, part, _ in parts], self._language)
            for (number, at, part, _), own, parse in zip(parts, scores, parses, strict=True):
                proposals = self._propose(part, own, parse)
                found[number] += [Proposal(at + a, at + b, score) for a, b, score in proposals]
        return [sorted(each, key=best_first) for each in found]

    def _propose(self, text: str, scores: list[float], parse: list[Range]) -> list[Proposal]:
        pieces = find_pieces(text, self._glossary)
        if pieces:  # a placeholder looks suspect, but nobody can say it another way
            is_fixed = (any(overlap(token, piece) for piece in pieces) for token in tokenize(text))
            scores = [
                0.0 if fixed else score for score, fixed in zip(scores, is_fixed, strict=True)
            ]
        proposals = score_constituents(
            text, scores, parse, language=self._language, max_tokens=self._max_tokens
        )
        proposals = [each for each in proposals if each.score >= self._scorer.threshold]
        if not find_wholes(text, self._glossary):
            return proposals
        places = [Range(each.start, each.end) for each in proposals]
        return [
            each
            for each, place in zip(proposals, places, strict=True)
            if fit_spans(text, [place], self._glossary) == [place]
        ]


def _translations(text: str, translation: str) -> list[str]:
    """The translation of each part. One that is not cut alike is shared out by length."""
    scale = len(translation) / max(len(text), 1)
    return translated_parts(text, translation) or [
        translation[round(scale * start) : round(scale * end)] for start, end in find_parts(text)
    ]


class RandomScorer:
    """Scores words at random, as a control: it gains what rephrasing anything would gain."""

    threshold = 0.0  # it always spends its share

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self.signatures = {"detector": f"random:1|seed:{seed}"}

    def scoring(self, pairs: Sequence[tuple[str, str]]) -> AbstractContextManager[Scores]:
        return nullcontext(self._score(text) for text, _ in pairs)

    def _score(self, text: str) -> list[float]:
        dice = Random(f"{self._seed} {text}")
        return [dice.random() for _ in tokenize(text)]


def make_detector(
    name: str,
    *,
    source: str,
    parser: str,
    max_tokens: int,
    seed: int,
    glossary: Glossary = NO_GLOSSARY,
) -> Detector:
    """Make the named detector. Raises EngineError if a model cannot be fetched."""
    scorer: Scorer
    if name == "random":
        scorer = RandomScorer(seed)
    elif name == "learned":
        scorer = LearnedScorer(source)
    else:
        raise UserError(f"There is no detector '{name}'. Use one of: {', '.join(DETECTORS)}.")
    return Detector(
        scorer, language=source, parser=parser, max_tokens=max_tokens, glossary=glossary
    )
