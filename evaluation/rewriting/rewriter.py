"""The wording, the punctuation and the capitals of a text, each as people would have them."""

from collections.abc import Iterable, Iterator

from evaluation.rewriting.capitals import Capitaliser
from evaluation.rewriting.dictionary import load_dictionary
from evaluation.rewriting.phrases import Phrasebook, Wording
from evaluation.rewriting.punctuation import Punctuator
from evaluation.rewriting.spelling import Speller
from evaluation.rewriting.words import Pair, Words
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
        self._phrasebook = Phrasebook(by_text, dictionary)
        self._speller = Speller(firsts, dictionary)
        self._punctuator = Punctuator(firsts)
        self._capitaliser = Capitaliser(firsts, dictionary)

    def changes(self, text: str) -> list[Change]:
        """In order, and disjoint. Offsets count code points."""
        words = Words(text)
        return list(self._changes(words)) if words else []

    def _changes(self, words: Words) -> Iterator[Change]:
        at = 0
        while True:
            if mark := self._punctuator.find(words, at):
                yield mark
            if at == len(words):
                return
            token, wording = words.tokens[at], None
            if token not in words.verbatim:
                wording = self._phrasebook.find(words, at) or self._speller.find(
                    token.text, words.keys[at]
                )
                if change := self._reword(words, at, wording, (mark or words.gaps[at]).text):
                    yield change
            at += wording.length if wording else 1

    def _reword(self, words: Words, at: int, wording: Wording | None, gap: str) -> Change | None:
        length, text, why = wording or Wording(1, words.tokens[at].text, "")
        old = words.phrase(at, at + length)
        if wording and old.text[0].isupper() and (at == 0 or old.text[1:2].islower()):
            text = text[0].upper() + text[1:]
        opener, space, rest = text.partition(" ")
        if recased := self._capitaliser.find(words, at, opener, gap):
            text, why = recased[0] + space + rest, "; ".join(filter(None, (why, recased[1])))
        return Change(old.start, old.end, text, why) if text != old.text else None
