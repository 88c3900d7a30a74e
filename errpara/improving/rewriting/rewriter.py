"""The wording, the punctuation and the capitals of a text, each as people would have them."""

from collections.abc import Iterator

from errpara.improving.rewriting.memory import Memory, Starter
from errpara.improving.rewriting.words import Words
from evaluation.spans.variants import Change
from evaluation.text.parts import find_parts
from evaluation.text.tokens import Token


class Rewriter:
    """Follows the user's memory, and the starter memory where that has nothing to say."""

    def __init__(self, own: Memory, starter: Starter | None = None) -> None:
        self._own, self._starter = own, starter
        self._found: dict[str, list[tuple[Change, ...]]] = {}  # each target language asks again

    def grouped_changes(self, text: str) -> list[tuple[Change, ...]]:
        """List each change of wording alone, then all spelling, capitals and marks as one group.

        Each part of the text has its own. No two changes overlap. Offsets count code points.
        """
        if text not in self._found:
            self._found[text] = [
                tuple(each.shifted(start) for each in group)
                for start, end in find_parts(text)
                for group in self._find(text[start:end])
            ]
        return self._found[text]

    def _find(self, text: str) -> list[tuple[Change, ...]]:
        rewordings: list[Change] = []
        tidying: list[Change] = []
        words = Words(text)
        for old, new, reasons, is_rewording in self._pieces(words) if words else ():
            if new != old.text:
                group = rewordings if is_rewording else tidying
                group.append(Change(old.start, old.end, new, "; ".join(reasons)))
        return [*((each,) for each in rewordings), *([tuple(tidying)] if tidying else [])]

    def _pieces(self, words: Words) -> Iterator[tuple[Token, str, list[str], bool]]:
        """Gaps and phrases in turn, with what each becomes, why, and whether it is reworded."""
        own = self._own
        starter = self._starter if self._starter and self._starter.is_for(words) else None
        is_careless = bool(starter) or own.phrasebook.is_careless(words)
        at = 0
        while True:
            gap, reasons = own.punctuator.punctuate(words, at)
            if starter and not reasons:
                gap, reasons = starter.punctuator.punctuate(words, at, unless=own.punctuator)
            yield words.gaps[at], gap, reasons, False
            if at == len(words):
                return
            if words.tokens[at] in words.verbatim:
                at += 1
                continue
            wording = own.phrasebook.find(words, at, is_careless)
            if starter and not wording and words.keys[at] not in own.written:
                wording = starter.respell(words, at)
            wording = wording or own.speller.find(words, at)
            old = words.phrase(at, at + (wording.length if wording else 1))
            text, reasons = (wording.text, [wording.why]) if wording else (old.text, [])
            if wording and old.text[0].isupper() and (at == 0 or old.text[1:2].islower()):
                text = text[0].upper() + text[1:]
            opener, space, rest = text.partition(" ")
            opener, case_reasons = own.capitaliser.recase(words, at, opener, gap)
            if starter and not case_reasons and not starter.is_acronym(words, at):
                opener, case_reasons = starter.capitaliser.recase(
                    words, at, opener, gap, unless=own.capitaliser
                )
            text, style_reasons = own.typographer.restyle(opener + space + rest)
            is_rewording = bool(wording and not wording.is_respelling)
            yield old, text, reasons + case_reasons + style_reasons, is_rewording
            at += wording.length if wording else 1
