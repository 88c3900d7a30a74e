"""The words that human translators used for other sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from evaluation.text.tokens import folded_words

# With fewer, most good words are missing too.
MIN_TEXTS = 50
MAX_TEXTS = 2000


class Vocabulary:
    def __init__(self, examples: Iterable[tuple[str, Sequence[str]]] = ()) -> None:
        """Count the words of the references, given each text with its own."""
        self._words: dict[str, set[str]] = defaultdict(set)
        for text, references in islice((each for each in examples if any(each[1])), MAX_TEXTS):
            self._words[text].update(*map(folded_words, references))
        self._texts = Counter(word for words in self._words.values() for word in words)

    def share_known(self, translation: str, *, of: str) -> float:
        """The share of a translation's words that references use, but for those of the text `of`.

        Those are left out so that they can still score the choice.
        """
        own, words = self._words.get(of, set()), folded_words(translation)
        if not words or len(self._words) < MIN_TEXTS:
            return 0.0
        return sum(self._texts[word] > (word in own) for word in words) / len(words)
