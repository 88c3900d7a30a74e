"""What TERp knows of a language: its stems, its synonyms and its stop words."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache

import numpy as np
from nltk.stem import PorterStemmer, SnowballStemmer
from numpy.typing import NDArray

from evaluation import wordnet
from evaluation.alignment import Edit
from evaluation.tokens import is_word, primary_language

# How two words can be related, from the loosest to the closest.
RELATIONS = (Edit.SUBSTITUTION, Edit.SYNONYM, Edit.STEM, Edit.MATCH)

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
        stem: Callable[[str], str]
        if self._english:
            stemmer, stem = "porter", PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem
        elif name := _SNOWBALL.get(language):
            stemmer, stem = f"snowball-{name}", SnowballStemmer(name).stem
        else:
            stemmer, stem = "no", str
        self._stem = lru_cache(_STEMS_CACHED)(stem)
        self.signature = f"stem:{stemmer}|syn:{'wordnet-3.0' if self._english else 'no'}"

    def is_content(self, word: str) -> bool:
        """Whether a token is neither punctuation nor a stop word."""
        return is_word(word) and not (self._english and word in _ENGLISH_STOP_WORDS)

    def relate(self, hypothesis: Sequence[str], reference: Sequence[str]) -> NDArray[np.uint8]:
        """For each hypothesis word and each reference word, an index into `RELATIONS`."""
        relations = np.zeros((len(hypothesis), len(reference)), np.uint8)
        for relation, keys in enumerate((self._senses, self._stems, _itself), start=1):
            places = defaultdict(list)
            for column, word in enumerate(reference):
                for key in keys(word):
                    places[key].append(column)
            related = {
                word: np.array([*{at for key in keys(word) for at in places.get(key, ())}], np.intp)
                for word in set(hypothesis)
            }
            for row, word in enumerate(hypothesis):
                relations[row, related[word]] = relation
        return relations

    def _senses(self, word: str) -> Iterable[Hashable]:
        return wordnet.synsets(word) if self._english else ()

    def _stems(self, word: str) -> Iterable[Hashable]:
        stem = self._stem(word) if len(word) <= _MAX_STEMMED_LENGTH else word
        return (stem or word,)


def _itself(word: str) -> Iterable[Hashable]:
    return (word,)
