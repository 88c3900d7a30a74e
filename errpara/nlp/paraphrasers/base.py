"""What a paraphraser gives, and the checks that every suggestion passes first."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from evaluation.meaning import why_unsafe
from evaluation.text.protected import broken_piece
from evaluation.text.ranges import Range
from evaluation.text.retyping import retypes_sentence
from evaluation.text.tokens import folded_words, is_word, primary_language, single_spaced, tokenize
from evaluation.text.word_classes import CAPITALISED_NOUNS

MAX_PARAPHRASES = 3
MAX_CHARACTERS = 500

# A sentence, and a span of it.
Place = tuple[str, Range]
Translate = Callable[[Sequence[str]], list[str]]

_SENTENCE_ENDS = ".!?…。"
# The last point of "U.N." ends no sentence.
_ENDING = re.compile(rf"(?<!\b\w\.\w)[{_SENTENCE_ENDS}]+$")
_QUOTES = " \"'“”„«»‘’([¿¡"


class Paraphraser(Protocol):
    signature: str

    def paraphrase(self, places: Sequence[Place]) -> list[list[str]]:
        """For each place, up to three distinct texts that could stand in for the span."""


def select(place: Place, suggestions: Iterable[str], language: str, *, strict: bool) -> list[str]:
    """The first few suggestions that are new and seem to keep the meaning, made to fit."""
    sentence, span = place
    before, original, after = sentence[: span.start], sentence[slice(*span)], sentence[span.end :]
    kept: dict[tuple[str, ...], str] = {}
    has_capital_nouns = primary_language(language) in CAPITALISED_NOUNS
    for suggestion in map(str.strip, filter(_is_usable, suggestions)):
        inner = _between(before, suggestion, after)
        # A name keeps its capital, unless the machine has made a sentence of the span.
        is_sentence = inner == suggestion and (strict or bool(_ENDING.search(suggestion)))
        text = fit(place, inner, may_lower=is_sentence and not has_capital_nouns)
        if broken_piece(sentence, before + text + after):
            continue
        if retypes_sentence(before, original, after, text):
            continue
        if len(text) > MAX_CHARACTERS or wording(text) == wording(original):
            continue
        if not why_unsafe(original, text, language, strict=strict):
            kept.setdefault(wording(text), text)
    return list(kept.values())[:MAX_PARAPHRASES]


def _between(before: str, suggestion: str, after: str) -> str:
    """Take the span's part of a suggestion, if the model gave the whole sentence back."""
    inner = suggestion.removeprefix(before.lstrip()).removesuffix(after.rstrip())
    is_whole = len(inner) == len(suggestion) - len(before.lstrip()) - len(after.rstrip())
    return inner if is_whole and is_word(inner) and is_word(before + after) else suggestion


def fit(place: Place, suggestion: str, *, may_lower: bool) -> str:
    """Give a suggestion the span's case and closing mark, as machines write whole sentences."""
    sentence, span = place
    original = sentence[span.start : span.end]
    text = _ENDING.sub("", single_spaced(suggestion)) + "".join(_ENDING.findall(original))
    if sentence.isupper() and all(each.isupper() for each in sentence if each.isalpha()):
        return text.upper()
    before = sentence[: span.start].rstrip(_QUOTES)
    opens_sentence = not before or before[-1] in f"{_SENTENCE_ENDS}:"
    if original[:1].isupper() and opens_sentence:
        return text[:1].upper() + text[1:]
    first = "".join(token.text for token in tokenize(text)[:1])
    keeps_capital = first in {token.text for token in tokenize(original)} or first == "I"
    if may_lower and original[:1].islower() and first.istitle() and not keeps_capital:
        return text[:1].lower() + text[1:]
    return text


def _is_usable(text: str) -> bool:
    """Whether a text has a word, and no control or half surrogate, which a database refuses."""
    kinds = {unicodedata.category(character) for character in "".join(text.split())}
    return is_word(text) and kinds.isdisjoint({"Cc", "Cs"})


def wording(text: str) -> tuple[str, ...]:
    return tuple(folded_words(text))
