"""Spacing, repeated marks, and the shapes of quotes and apostrophes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import regex

from errpara.improving.rewriting.tally import DOUBT, in_cases
from errpara.improving.rewriting.words import Pair


class Habit(NamedTuple):
    """The pattern sees a word or a gap, with the letter on each side of a gap."""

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
        """The text as people would set it, and the reasons."""
        reasons = []
        declined = unless.declined if unless else ()
        for habit in HABITS:
            if habit in self._habits and habit not in declined and habit.pattern.search(text):
                text = habit.pattern.sub(habit.replacement, text)
                reasons.append(self._habits[habit])
        return text, reasons
