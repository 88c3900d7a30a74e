"""What TERp knows of a language: its stems, its synonyms and its stop words."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

import numpy as np
from nltk.stem import PorterStemmer, SnowballStemmer
from numpy.typing import NDArray

from evaluation.edit_distance.alignment import Edit
from evaluation.text import wordnet
from evaluation.text.tokens import is_word, primary_language

# How two words can be related, from the loosest to the closest.
RELATIONS = (Edit.SUBSTITUTION, Edit.SYNONYM, Edit.STEM, Edit.MATCH)
_UNRELATED, _SYNONYM, _STEM, _MATCH = range(len(RELATIONS))

_SNOWBALL = {
    "ar": "arabic", "da": "danish", "de": "german", "es": "spanish", "fi": "finnish",
    "fr": "french", "hu": "hungarian", "it": "italian", "nb": "norwegian", "nl": "dutch",
    "nn": "norwegian", "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sv": "swedish",
}  # fmt: skip
_MAX_STEMMED_LENGTH = 64  # a longer token is no word, and can make a stemmer slow
_STEMS_CACHED = 1 << 16

# Closed word classes. As in TERp, negation and most personal pronouns are not among them.
_ENGLISH_STOP_WORDS = frozenset(
    word
    for word_class in (
        "a an the this that these those such it its there here what",
        "all any each every either neither few many more most much other some",
        "be am is are was were been being do does did have has had having",
        "can could might must shall should will would",
        "about after among at before between by down during for from in into of off on onto out",
        "over to until up upon with within",
        "and or nor but so yet although though as if than whether while",
        "again also even just still then too",
    )
    for word in word_class.split()
)


class Lexicon:
    """Compares folded tokens. A language with no stemmer has exact matches only."""

    def __init__(self, language: str) -> None:
        language = primary_language(language)
        self._english = language == "en"
        stemmer, self._stem = _stemmer(language)
        self.signature = f"stem:{stemmer}|syn:{'wordnet-3.0' if self._english else 'no'}"

    def is_content(self, word: str) -> bool:
        """Whether a token is neither punctuation nor a stop word."""
        return is_word(word) and not (self._english and word in _ENGLISH_STOP_WORDS)

    def relate(self, hypothesis: Sequence[str], reference: Sequence[str]) -> NDArray[np.uint8]:
        """For each hypothesis word and each reference word, an index into `RELATIONS`."""
        rows, columns = _numbered(hypothesis), _numbered(reference)
        others = [self._keys(word) for word in columns]
        distinct = np.empty((len(rows), len(columns)), np.uint8)
        for row, (word, stem, senses) in enumerate(map(self._keys, rows)):
            distinct[row] = [
                (_MATCH if word == other else _STEM)
                if stem == its_stem
                else (_UNRELATED if senses.isdisjoint(its_senses) else _SYNONYM)
                for other, its_stem, its_senses in others
            ]
        by_token = distinct.take([rows[word] for word in hypothesis], axis=0)
        return by_token.take([columns[word] for word in reference], axis=1)

    def _keys(self, word: str) -> tuple[str, str, frozenset[int]]:
        stem = self._stem(word) if len(word) <= _MAX_STEMMED_LENGTH else word
        return word, stem or word, wordnet.senses(word) if self._english else frozenset()


@cache
def _stemmer(language: str) -> tuple[str, Callable[[str], str]]:
    """A language's stemmer: its name, and a function that remembers stems between chunks."""
    remembering = lru_cache(_STEMS_CACHED)
    if language == "en":
        return "porter", remembering(PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem)
    if name := _SNOWBALL.get(language):
        return f"snowball-{name}", remembering(SnowballStemmer(name).stem)
    return "no", str


def _numbered(words: Iterable[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(dict.fromkeys(words))}
