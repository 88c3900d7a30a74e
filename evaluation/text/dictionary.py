"""Which words a language has. All but a dozen languages have an empty dictionary."""

from collections.abc import Mapping
from functools import cache
from heapq import nlargest

from evaluation.text.tokens import primary_language

FUNCTION_WORDS = 150  # a language's commonest words are taken for its function words
MAX_FUNCTION_LETTERS = 3  # or, with no dictionary, its shortest
SLIP_RATIO = 100  # the dictionaries count "hes" once for a thousand of "he's"

_ENGLISH_WORD_CLASSES = {
    "determiners": "a an the this that these those all any both each no other own same some such",
    "quantifiers": "few more most",
    "personal pronouns": "i you he she it we they me him her us them",
    "possessives": "my your his its our their mine yours hers ours theirs",
    "reflexives": "myself yourself himself herself itself ourselves yourselves themselves",
    "question words": "how what when where which who whom whose why",
    "auxiliaries": "am are be been being is was were did do does doing had has have having",
    "modals": "can cannot could might must shall should will would",
    "prepositions of place": "above at below between down in into off on out over through under up",
    "other prepositions": "about after against before by during for from of to until with",
    "conjunctions": "and as because but if nor or so than while",
    "adverbs": "again further here just not now once only then there too very",
    "after an apostrophe": "d ll m re s t ve",
    "auxiliaries before n't": "ain aren didn doesn hadn hasn isn wasn weren",
    "modals before n't": "couldn mightn mustn needn shan shouldn wouldn",
}
ENGLISH_STOP_WORDS = frozenset(" ".join(_ENGLISH_WORD_CLASSES.values()).split())


class Dictionary:
    def __init__(self, counts: Mapping[str, int], letters: str, function_words: set[str]) -> None:
        self.counts, self.letters, self._function_words = counts, letters, function_words

    def lacks(self, word: str) -> bool:
        """Whether a word is unknown. Numbers, other scripts and empty dictionaries give False."""
        return word not in self.counts and all(letter in self.letters for letter in word)

    def is_slip_for(self, word: str, other: str) -> bool:
        """Whether `word` is unknown, or so rare beside `other` that it is a known misspelling."""
        count = self.counts.get(word, 0)
        return self.lacks(word) or SLIP_RATIO * count < self.counts.get(other, 0)

    def is_function_word(self, word: str) -> bool:
        if self.counts:
            return word in self._function_words or word.partition("'")[0] in self._function_words
        return len(word) <= MAX_FUNCTION_LETTERS


@cache
def load_dictionary(language: str) -> Dictionary:
    from spellchecker import SpellChecker

    language = primary_language(language)
    if language not in SpellChecker.languages():
        return Dictionary({}, "", set())
    words = SpellChecker(language=language).word_frequency
    counts = {word.casefold(): count for word, count in words.items()}
    common = (
        ENGLISH_STOP_WORDS
        if language == "en"
        else nlargest(FUNCTION_WORDS, counts, key=counts.__getitem__)
    )
    return Dictionary(counts, "".join(sorted(words.letters)), set(common))
