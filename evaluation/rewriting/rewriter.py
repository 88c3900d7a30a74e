"""The wording, the punctuation and the capitals of a text, each as people would have them."""

from collections.abc import Iterable, Iterator

from evaluation.rewriting.capitals import Capitaliser
from evaluation.rewriting.dictionary import load_dictionary
from evaluation.rewriting.phrases import Phrasebook
from evaluation.rewriting.punctuation import Punctuator
from evaluation.rewriting.spelling import Speller
from evaluation.rewriting.typography import Typographer
from evaluation.rewriting.words import Pair, Words
from evaluation.tokens import Token
from evaluation.variants import Change


class Rewriter:
    """Learns from (text, rewrite) pairs alone, and has no habit that they do not show."""

    def __init__(self, pairs: Iterable[tuple[str, str]], language: str) -> None:
        by_text: dict[str, list[Pair]] = {}
        for text, rewrite in pairs:
            if (old := Words(text)) and (new := Words(rewrite)):
                by_text.setdefault(text, []).append(Pair(old, new))
        # A text with many rewrites is still one case of a habit.
        firsts = [rewrites[0] for rewrites in by_text.values()]
        dictionary = load_dictionary(language)
        self._phrasebook = Phrasebook(by_text.values(), dictionary)
        self._speller = Speller(firsts, dictionary)
        self._typographer = Typographer(firsts)
        self._punctuator = Punctuator(firsts, self._typographer)
        self._capitaliser = Capitaliser(firsts, dictionary)

    def changes(self, text: str) -> list[Change]:
        """In order, and disjoint. Offsets count code points."""
        words = Words(text)
        if not words:
            return []
        return [
            Change(old.start, old.end, new, "; ".join(reasons))
            for old, new, reasons in self._pieces(words)
            if new != old.text
        ]

    def _pieces(self, words: Words) -> Iterator[tuple[Token, str, list[str]]]:
        """Gaps and phrases in turn, each with what it becomes and why."""
        is_careless = self._phrasebook.is_careless(words)
        at = 0
        while True:
            gap, reasons = self._punctuator.punctuate(words, at)
            yield words.gaps[at], gap, reasons
            if at == len(words):
                return
            if words.tokens[at] in words.verbatim:
                at += 1
                continue
            wording = self._phrasebook.find(words, at, is_careless) or self._speller.find(words, at)
            old = words.phrase(at, at + (wording.length if wording else 1))
            text, reasons = (wording.text, [wording.why]) if wording else (old.text, [])
            if wording and old.text[0].isupper() and (at == 0 or old.text[1:2].islower()):
                text = text[0].upper() + text[1:]
            opener, space, rest = text.partition(" ")
            opener, case_reasons = self._capitaliser.recase(words, at, opener, gap)
            text, style_reasons = self._typographer.restyle(opener + space + rest)
            yield old, text, reasons + case_reasons + style_reasons
            at += wording.length if wording else 1
