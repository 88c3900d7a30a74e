"""The marker before the letter that works a menu item or a button, as in "E&xit" or "_Open"."""

from typing import NamedTuple

import regex

from evaluation.text.dictionary import ENGLISH_STOP_WORDS, load_dictionary
from evaluation.text.ranges import Range
from evaluation.text.syntax import covered, find_syntax

MAX_LABEL = 150  # characters

_MARKED_WORD = regex.compile(r"(?<![\w&~])(\p{L}*+)([&_~])(\p{L}[\p{L}\p{M}]*+)(?![\w&~=/@]|\.\w)")
_APART = regex.compile(r" ?\(([&_~])([A-Za-z0-9])\)")
_ENDING = regex.compile(r"(?r)\s*(?:\.\.\.|[…:：])?\s*$")


class Accelerator(NamedTuple):
    start: int  # of the marker, or of the whole "(&F)"
    end: int
    sign: str
    letter: str
    word: Range  # that it is in

    def removed_from(self, text: str) -> str:
        return text[: self.start] + text[self.end :]

    def added_to(self, text: str) -> str:
        """Mark the same letter, best at a word's start, or else the first one.

        Where the words are in another script, the key is named after them, as in "(&F)".
        """
        text = regex.sub(r"(?<!&)&(?= )", "&&", text) if self.sign == "&" else text
        fixed = covered(find_syntax(text))
        letters = [at for at, each in enumerate(text) if each.isalpha() and at not in fixed]
        same = [at for at in letters if text[at].lower() == self.letter.lower()]
        same.sort(key=lambda at: text[at - 1 : at].isalpha())
        latin = [at for at in letters if text[at].isascii()]
        if places := same or (latin if 2 * len(latin) > len(letters) else []):
            return text[: places[0]] + self.sign + text[places[0] :]
        end = _ENDING.search(text).start()  # type: ignore[union-attr]
        return f"{text[:end]}({self.sign}{self.letter.upper()}){text[end:]}"


def find_accelerator(text: str) -> Accelerator | None:
    """Find the one marker of a label. A text with two of a sign has none."""
    if len(text) > MAX_LABEL or not any(sign in text for sign in "&_~"):
        return None
    if apart := _APART.search(text):
        return Accelerator(*apart.span(), apart[1], apart[2], Range(*apart.span()))
    pieces = find_syntax(text)
    for word in _MARKED_WORD.finditer(text):
        # A word with a marker in it looks like a name in code.
        fixed = covered([piece for piece in pieces if piece.text != word[0]])
        signs = [at for at in marks(text, word[2]) if at not in fixed]
        if signs == [word.start(2)] and _is_marker(text, *word.groups()):
            return Accelerator(*word.span(2), word[2], word[3][0], Range(*word.span()))
    return None


def marks(text: str, sign: str) -> list[int]:
    """Where the sign stands before a letter or a digit, and is neither doubled nor an entity's."""
    found = regex.finditer(rf"&&|&\w+;|({sign})(?=[^\W_])", text)
    return [each.start() for each in found if each[1]]


def _is_marker(text: str, before: str, sign: str, after: str) -> bool:
    """Whether a sign marks a letter, unlike those of "R&D", "rock&roll", "user_name" and "_id"."""
    if not before:
        is_quoted = regex.search(f"[\"'“‘«]{sign}", text)
        is_sentence = regex.search(r"(?<!\.)\.$", text) or (text[0] + after[0]).islower()
        return text[0] == "&" or not (is_quoted or is_sentence or after == "id")
    if after[0].isupper() or before[1:].isupper():
        return before + after == "OK"
    counts = load_dictionary("en").counts
    whole, *halves = (counts.get(each.lower(), 0) for each in (before + after, before, after))
    if before[0].islower() and sign != "&":
        return whole > min(halves)
    if before[0].islower() and len(before + after) < 4:  # "q&a", "at&t"
        return before + after in ENGLISH_STOP_WORDS
    return bool(whole or min(len(before), len(after)) < 3 or not all(halves))
