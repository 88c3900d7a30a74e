"""Output that cannot be used: no translation at all, or one with a broken placeholder."""

from itertools import pairwise, starmap
from operator import ne

import regex

from errpara.engines.base import Untranslated
from evaluation.text.protected import broken_piece
from evaluation.text.tokens import UNSPACED_SCRIPTS

MIN_REPEATS = 4
MIN_LOOP_CHARACTERS = 8  # 哈哈哈哈 is laughter
MAX_PHRASE_UNITS = 40
QUOTED_CHARACTERS = 30

_UNSPACED = f"[{UNSPACED_SCRIPTS}]"
_UNIT = regex.compile(rf"(?={_UNSPACED})\X|[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+", regex.V1)
# A loop inside one word, or of punctuation alone.
_STUTTER_REPEATS = 16
_STUTTER = regex.compile(rf"(\D{{1,12}}?)\1{{{_STUTTER_REPEATS - 1},}}")


def find_fault(source_text: str, translation: str) -> str:
    """Why `translation` cannot be used, or an empty string if it can."""
    if isinstance(translation, Untranslated):
        return translation.reason
    if not translation.strip():
        return "returned nothing" if source_text.strip() else ""
    return find_loop(source_text, translation) or broken_piece(source_text, translation)


def find_loop(source_text: str, translation: str) -> str:
    """What `translation` says over and over, as a fault, or an empty string."""
    repeats, phrase = _longest_loop(translation)
    is_long = repeats >= MIN_REPEATS and repeats * len(phrase) >= MIN_LOOP_CHARACTERS
    # A source that repeats itself may be rendered with a few more repeats.
    if is_long and repeats > 2 * _longest_loop(source_text)[0]:
        return f"loops on '{phrase[:QUOTED_CHARACTERS]}'"
    words = translation.split()
    stutter = _may_stutter(words) and _STUTTER.search(" ".join(words))
    if stutter and not _STUTTER.search(source_text):
        return f"loops on '{stutter[1].strip()}'"
    return ""


def _may_stutter(words: list[str]) -> bool:
    """Whether a word is long enough, or recurs enough, to merit the slow search for a stutter."""
    repeated = len(words) - len(set(words))
    return max(map(len, words), default=0) >= _STUTTER_REPEATS or repeated >= _STUTTER_REPEATS - 2


def _longest_loop(text: str) -> tuple[int, str]:
    """The phrase that is said most times in a row, and how many times."""
    matches = list(_UNIT.finditer(text))
    units = [match[0].casefold() for match in matches]
    most, phrase = 1, ""
    if len(set(pairwise(units))) == len(units) - 1 and all(starmap(ne, pairwise(units))):
        return most, phrase  # no word is doubled, and no two words recur
    for period in range(1, min(MAX_PHRASE_UNITS, len(units) // 2) + 1):
        echoes = 0
        for index in range(period, len(units)):
            echoes = echoes + 1 if units[index] == units[index - period] else 0
            if (repeats := 1 + echoes // period) > most:
                said = text[matches[index - period + 1].start() : matches[index].end()]
                if said != "000":  # 1,000,000,000,000 is a fair rendering of "a trillion"
                    most, phrase = repeats, " ".join(said.split())
    return most, phrase


def is_sound(text: str, translation: str) -> bool:
    return bool(translation) and not find_fault(text, translation)
