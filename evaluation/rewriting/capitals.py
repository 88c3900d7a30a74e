"""Where people used capitals."""

from collections.abc import Callable, Sequence

import regex

from evaluation.rewriting.dictionary import Dictionary
from evaluation.rewriting.tally import Place, Tally
from evaluation.rewriting.words import Pair, Words

SMOOTHING = 0.5

CASES: dict[str, Callable[[str], str]] = {
    "small letters": str.lower,
    "a capital": str.capitalize,
    "capitals": str.upper,
}
_SENTENCE_END = regex.compile(r"(?<!\.)[.!?]\s")


class Capitaliser:
    def __init__(self, pairs: Sequence[Pair], dictionary: Dictionary) -> None:
        self._dictionary = dictionary
        self._tally = Tally(SMOOTHING)
        for pair in pairs:
            for first, stop, new_first, new_stop in pair.links:
                if pair.old.keys[first:stop] == pair.new.keys[new_first:new_stop]:
                    was, now = pair.old.tokens[first].text, pair.new.tokens[new_first].text
                    opens = opens_sentence(pair.new, new_first, pair.new.gaps[new_first].text)
                    outcome = None if _case(was) == _case(now) else _case(now)
                    self._tally.add(self._place(pair.old, first, was, opens), outcome)

    def find(self, words: Words, at: int, word: str, gap: str) -> tuple[str, str] | None:
        """`word` in another case and why, given that it will stand at `at`, after `gap`."""
        opens = opens_sentence(words, at, gap)
        verdict = self._tally.decide(self._place(words, at, word, opens))
        if verdict is None or (new := CASES[verdict.outcome](word)) == word:
            return None
        subject = (
            "a sentence’s first word" if opens else f"a word with {_case(word) or 'mixed case'}"
        )
        return new, f"people gave {verdict.clue or subject} {verdict.outcome} {verdict.evidence}"

    def _place(self, words: Words, at: int, word: str, opens: bool) -> Place:
        neighbours = words.tokens[max(at - 1, 0) : at] + words.tokens[at + 1 : at + 2]
        is_shouted = word.isupper() and any(
            each.text.isupper() and len(each.text) > 1 for each in neighbours
        )
        is_acronym = word.isupper() and (
            self._dictionary.lacks(word.lower()) or (len(word) < 4 and not is_shouted)
        )
        return Place(
            (_case(word), opens, is_shouted, is_acronym), (f"“{word.replace('’', chr(39))}”",)
        )


def opens_sentence(words: Words, at: int, gap: str) -> bool:
    """Not after an initial, as in "U.S. troops"."""
    return at == 0 or (len(words.keys[at - 1]) > 1 and _SENTENCE_END.search(gap) is not None)


def _case(word: str) -> str | None:
    return next((name for name, recase in CASES.items() if recase(word) == word), None)
