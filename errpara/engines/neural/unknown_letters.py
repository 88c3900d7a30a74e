"""Puts back the characters that a model has no piece for, such as the Ä of t5's "Ärzte"."""

import re
import unicodedata
from collections.abc import Callable
from itertools import product

import regex

from errpara.engines.base import Untranslated
from evaluation.text.dictionary import load_dictionary

UNKNOWN = "\ue000"  # stands where the model wrote its piece for any unknown character
MOST_GAPS = 2
MIN_STEM = 4

_WORD = regex.compile(rf"[\p{{L}}\p{{M}}{UNKNOWN}]+")
_FRACTION = regex.compile(r"(\d?)([¼-¾⅐-⅞])")
_POWER = regex.compile(r"\d+[⁰¹²³⁴-⁹]+")
# Not the signs that are also written in letters or plain marks, such as ™.
EMOJI = regex.compile(r"(?![©®™ℹ‼⁉])(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X")


def mend(output: str, source: str, language: str, can_write: Callable[[str], bool]) -> str:
    """Restore unknown characters from the source or a dictionary, or give Untranslated."""
    lacked = "".join(sorted(each for each in set(source) if each.strip() and not can_write(each)))
    copies = _copies(source, lacked)
    mended, done = "", 0
    for word in _WORD.finditer(output):
        if not (spelt := _respelt(word[0], copies, language, can_write)):
            shown = word[0].replace(UNKNOWN, "?")
            return Untranslated.because(
                f"has a character that the model cannot write, in “{shown}”"
            )
        mended, done = mended + output[done : word.start()] + spelt, word.end()
    return _with_signs(_with_emoji(mended + output[done:], source), source, lacked)


def plain_fractions(text: str) -> str:
    """Write 2½ as 2 1/2, since these models read it as 21?2."""
    return _FRACTION.sub(lambda m: f"{m[1] and f'{m[1]} '}{_folded(m[2]).replace('⁄', '/')}", text)


def _with_emoji(output: str, source: str) -> str:
    """Put the emoji that were passed over at the end."""
    written, lost = [each[0] for each in EMOJI.findall(output)], ""
    for emoji in EMOJI.findall(source):
        if emoji[0] in written:  # perhaps without its skin tone
            written.remove(emoji[0])
        else:
            lost += emoji
    return f"{output} {lost}" if output and lost else output


def _with_signs(output: str, source: str, lacked: str) -> str:
    """Restore flattened powers, and fail an output that has lost a currency sign."""
    for power in _POWER.findall(source):
        if not _stands_alone(flat := _folded(power)).search(source):
            output = _stands_alone(flat).sub(power, output)
    for sign in regex.findall(r"\p{Sc}", lacked):
        if output.count(sign) != source.count(sign):
            return Untranslated.because(f"loses “{sign}”, which the model cannot write")
    return output


def _stands_alone(number: str) -> regex.Pattern[str]:
    return regex.compile(rf"(?<!\d){regex.escape(number)}(?!\d)")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _copies(source: str, lacked: str) -> dict[str, list[str]]:
    """The source's words and signs that the model cannot write, by how it would write them."""
    copies: dict[str, list[str]] = {}
    if lacked:
        gap = f"[{re.escape(lacked)}]+"
        for word in regex.findall(rf"(?:[\p{{L}}\p{{M}}]|{gap})+", source):
            if (written := re.sub(gap, UNKNOWN, word)) != word:
                copies.setdefault(written, []).append(word)
    return copies


def _respelt(
    word: str, copies: dict[str, list[str]], language: str, can_write: Callable[[str], bool]
) -> str:
    for written, words in copies.items():
        is_bare = len(word) >= MIN_STEM and word == written.replace(UNKNOWN, "") not in words
        if word == written or is_bare:
            return words.pop(0) if words[1:] else words[0]
    if UNKNOWN not in word:
        return word
    # A sign, such as an emoji, that has come to stand beside another word.
    signs = {sign for words in copies.values() for w in words for sign in regex.findall(r"\PL+", w)}
    spelt = _from_dictionary(word, language, can_write)
    is_at_edge = word.count(UNKNOWN) == 1 and word.endswith(UNKNOWN)
    return spelt or (word.replace(UNKNOWN, *signs) if is_at_edge and len(signs) == 1 else "")


def _from_dictionary(word: str, language: str, can_write: Callable[[str], bool]) -> str:
    """The spelling that is a word or, as in a German compound, begins with the longest one."""
    dictionary, (first, *rest) = load_dictionary(language), word.split(UNKNOWN)
    if len(rest) > MOST_GAPS or len(word) < 2:
        return ""
    both_cases = {case for each in dictionary.letters for case in (each, each.upper())}
    letters = sorted(each for each in both_cases if len(each) == 1 and not can_write(each))

    def evidence(spelt: str) -> tuple[int, int, bool]:
        plain = spelt.casefold()
        least = min(max(word.rindex(UNKNOWN) + 2, MIN_STEM), len(plain))
        stems = (plain[:end] for end in range(len(plain), least - 1, -1))
        stem = next(filter(dictionary.counts.__contains__, stems), "")
        is_cased = spelt.isupper() or spelt[1:].islower()
        return len(stem), dictionary.counts.get(stem, 0), is_cased

    spellings = (
        first + "".join(letter + part for letter, part in zip(chosen, rest, strict=True))
        for chosen in product(letters, repeat=len(rest))
    )
    best = max(spellings, key=evidence, default="")
    return best if best and evidence(best)[0] else ""
