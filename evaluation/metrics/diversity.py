"""How far a paraphrase strays from its source, and the size of a set of texts."""

from collections.abc import Iterable
from statistics import fmean, median
from typing import NamedTuple

from evaluation.text.dictionary import ENGLISH_STOP_WORDS
from evaluation.text.matching import levenshtein
from evaluation.text.tokens import folded_tokens, is_word, primary_language

# These are stop words only before n't: "won" by itself is a verb.
_ALSO_CONTENT_WORDS = frozenset({"don", "haven", "won"})


class CorpusStatistics(NamedTuple):
    """The size of a set of texts. The last four fields are tokens per segment."""

    segments: int
    types: int
    tokens: int
    median: float
    mean: float
    shortest: int
    longest: int


def token_edits(source: str, paraphrase: str, language: str) -> int:
    """Levenshtein distance over words, without case, punctuation or English stop words."""
    return levenshtein(_content_words(source, language), _content_words(paraphrase, language))


def corpus_statistics(texts: Iterable[str]) -> CorpusStatistics:
    """Count tokens, punctuation too, and types without regard to case. No texts give zeros."""
    segments = [folded_tokens(text) for text in texts]
    lengths = [len(segment) for segment in segments] or [0]
    return CorpusStatistics(
        segments=len(segments),
        types=len(set().union(*segments)),
        tokens=sum(lengths),
        median=float(median(lengths)),
        mean=fmean(lengths),
        shortest=min(lengths),
        longest=max(lengths),
    )


def _content_words(text: str, language: str) -> list[str]:
    tokens = folded_tokens(text)
    if primary_language(language) == "en":
        tokens = [
            token
            for at, token in enumerate(tokens)
            if token not in ENGLISH_STOP_WORDS
            and not (token in _ALSO_CONTENT_WORDS and tokens[at + 1 : at + 3] == ["'", "t"])
        ]
    return [token for token in tokens if is_word(token)]
