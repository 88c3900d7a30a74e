"""Where people used capitals."""

from collections.abc import Callable, Sequence

from errpara.improving.rewriting.tally import Place, Tally
from errpara.improving.rewriting.words import Pair, Words
from evaluation.text.dictionary import Dictionary
from evaluation.text.tokens import fold

SMOOTHING = 0.5
MAX_ACRONYM_LETTERS = 4

CASES: dict[str, Callable[[str], str]] = {
    "in small letters": str.lower,
    "with a capital": str.capitalize,
    "in capitals": str.upper,
}


class Capitaliser:
    def __init__(self, pairs: Sequence[Pair], dictionary: Dictionary, who: str) -> None:
        self._dictionary, self._who = dictionary, who
        self.tally = Tally(SMOOTHING)
        for pair in pairs:
            for first, stop, new_first, new_stop in pair.links:
                if pair.old.keys[first:stop] == pair.new.keys[new_first:new_stop]:
                    was, now = pair.old.tokens[first].text, pair.new.tokens[new_first].text
                    opens = pair.new.opens_sentence(new_first, pair.new.gaps[new_first].text)
                    outcome = None if _case(was) == _case(now) else _case(now)
                    self.tally.add(self._place(pair.old, first, was, opens), outcome)

    def recase(
        self, words: Words, at: int, word: str, gap: str, unless: "Capitaliser | None" = None
    ) -> tuple[str, list[str]]:
        """Give `word` the case that people would, at `at` and after `gap`, with the reasons."""
        if not _case(word):  # McGregor, iPhone
            return word, []
        opens = words.opens_sentence(at, gap)
        place = self._place(words, at, word, opens)
        verdict = self.tally.decide(place, unless=unless.tally if unless else None)
        if verdict is None or (new := CASES[verdict.outcome](word)) == word:
            return word, []
        subject = verdict.clue or ("a sentence’s first word" if opens else "such a word")
        return new, [f"{self._who} rewrote {subject} {verdict.outcome} {verdict.evidence}"]

    def _place(self, words: Words, at: int, word: str, opens: bool) -> Place:
        key = fold(word)
        kind: tuple[object, ...] = (_case(word), opens)
        if word.isupper():
            is_shouted = words.is_shouted(at)
            is_short = len(word) <= MAX_ACRONYM_LETTERS and not is_shouted
            is_rare = not self._dictionary.is_function_word(key)
            is_odd = self._dictionary.lacks(key) or any(map(str.isdigit, word))
            kind += (is_shouted, is_odd or (is_short and is_rare))
        return Place(kind, (f"“{key}”",))


def _case(word: str) -> str | None:
    return next((name for name, recase in CASES.items() if recase(word) == word), None)
