"""What people put between words, before the first and after the last."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from errpara.improving.rewriting.tally import DOUBT, Place, Tally, in_cases
from errpara.improving.rewriting.words import MAX_LABEL_WORDS, Pair, Words

SMOOTHING = 4
MIN_CHANCE_AT_AN_END = 0.5
MIN_CHANCE_INSIDE = 0.7  # a wrong comma costs more than a right one gains

_STRAIGHT = str.maketrans(dict.fromkeys("“”„", '"') | dict.fromkeys("‘’", "'") | {"…": "..."})
_QUOTE = regex.compile("[\"'“”„‘’]")
_MOVABLE = regex.compile(r"[\s\p{Terminal_Punctuation}¿¡]")


class Habit(NamedTuple):
    """A typographic mend. Its pattern sees a word, or a gap with the letter on each side."""

    action: str
    pattern: regex.Pattern[str]
    replacement: str


def _habit(action: str, pattern: str, replacement: str) -> Habit:
    return Habit(action, regex.compile(pattern), replacement)


HABITS = (
    _habit("closed the space before a comma or full stop", r"(?<=[\w)]) ([,.])(?!\S)", r"\1"),
    _habit("closed the space before “?” or “!”", r"(?<=[\w)]) ([?!]+)(?!\S)", r"\1"),
    _habit("put a space after a comma", r"(?<=\p{L}) ?,(?=\p{L})", ", "),
    _habit("closed a space inside brackets", r"(?<= \() (?=\w)|(?<=\w) (?=\))", ""),
    _habit("wrote a repeated mark once", r"([!?,])\1+", r"\1"),
    _habit("wrote a row of dots as an ellipsis", r"(?<![.…])(?:\.{4,}|\.\.(?!\.))", "..."),
    _habit("curled opening quotes", r'(?<![^\s(\[])"(?=\w)', "“"),
    _habit("curled closing quotes", r'(?<=[\w.,!?])"(?!\w)', "”"),
    _habit("curled the apostrophe", r"(?<=\w)'(?=\w)", "’"),
    _habit("straightened the apostrophe", r"(?<=\w)’(?=\w)", "'"),
)


class Typographer:
    """Mends spacing, repeated marks, and the shapes of quotes and apostrophes, as people did."""

    def __init__(self, pairs: Sequence[Pair], who: str) -> None:
        found: Counter[Habit] = Counter()
        mended: Counter[Habit] = Counter()
        for pair in pairs:
            for habit in HABITS:
                was, now = pair.old.text, pair.new.text
                if habit.pattern.search(was):
                    found[habit] += 1
                    mended[habit] += not habit.pattern.search(now)
        self._habits = {
            habit: f"{who} {habit.action} {in_cases(mended[habit], cases)}"
            for habit, cases in found.items()
            if 2 * mended[habit] > cases + DOUBT
        }
        self.declined = {habit for habit, cases in found.items() if 2 * mended[habit] < cases}

    def restyle(self, text: str, unless: "Typographer | None" = None) -> tuple[str, list[str]]:
        """Set a text as people would, and give the reasons."""
        reasons = []
        declined = unless.declined if unless else ()
        for habit in HABITS:
            if habit in self._habits and habit not in declined and habit.pattern.search(text):
                text = habit.pattern.sub(habit.replacement, text)
                reasons.append(self._habits[habit])
        return text, reasons


class Punctuator:
    def __init__(self, pairs: Sequence[Pair], typographer: Typographer, who: str) -> None:
        self.typographer, self._who = typographer, who
        self.tally = Tally(SMOOTHING)
        for pair in pairs:
            old, new = pair.old, pair.new
            places = [(0, 0), (len(old), len(new))] + [
                (after.first, after.new_first)
                for before, after in pairwise(pair.links)
                if all(a < b and c < d for a, b, c, d in (before, after))
            ]
            for at, new_at in places:
                was = self._restyle(old, at)[0].translate(_STRAIGHT)
                now = new.gaps[new_at].text.translate(_STRAIGHT)
                # Brackets and quotes come in pairs, and other signs have a meaning.
                is_moved = was != now and _MOVABLE.sub("", was) == _MOVABLE.sub("", now)
                self.tally.add(_place(old, at, was), now if is_moved else None)

    def punctuate(
        self, words: Words, at: int, unless: "Punctuator | None" = None
    ) -> tuple[str, list[str]]:
        """Punctuate gap `at` as people would, and give the reasons."""
        gap, reasons = self._restyle(words, at, unless.typographer if unless else None)
        min_chance = MIN_CHANCE_AT_AN_END if _where(words, at) else MIN_CHANCE_INSIDE
        place = _place(words, at, gap.translate(_STRAIGHT))
        if verdict := self.tally.decide(place, min_chance, unless.tally if unless else None):
            # The verdict has straight quotes, so the gap's own are put back.
            quotes = iter(_QUOTE.findall(gap))
            new = _QUOTE.sub(lambda _: next(quotes), verdict.outcome)
            action = f"wrote “{new}” for “{gap}”"
            if new.strip() and not gap.strip():
                action = f"added “{new.strip()}”"
            said = (self._who, action, _where(words, at), verdict.clue, verdict.evidence)
            return new, [*reasons, " ".join(filter(None, said))]
        return gap, reasons

    def _restyle(
        self, words: Words, at: int, unless: Typographer | None = None
    ) -> tuple[str, list[str]]:
        before = words.tokens[at - 1].text[-1] if at else ""
        after = words.tokens[at].text[0] if at < len(words) else ""
        text, reasons = self.typographer.restyle(before + words.gaps[at].text + after, unless)
        return text.removeprefix(before).removesuffix(after), reasons


def _where(words: Words, at: int) -> str:
    return {0: "at the start", len(words): "at the end"}.get(at, "")


def _place(words: Words, at: int, gap: str) -> Place:
    if where := _where(words, at):
        first = max(n for n in range(at or 1) if words.opens_sentence(n, words.gaps[n].text))
        openings = dict.fromkeys(" ".join(words.keys[first : first + n]) for n in (1, 2))
        is_label = len(words) <= MAX_LABEL_WORDS and words.text[0].isupper()
        clues = tuple(f"of a sentence that opens with “{each}”" for each in openings)
        return Place((gap, where, is_label), clues)
    before, after = words.keys[at - 1 : at + 1]
    opening = "" if at > 1 else "an opening "
    return Place(gap, (f"after {opening}“{before}”", f"before “{after}”"))
