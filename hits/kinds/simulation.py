"""What the simulated answers of several kinds share."""

import random
import re

from evaluation.text.protected import find_pieces, has_free_words
from evaluation.text.ranges import Range
from evaluation.text.wordnet import synonyms
from hits.kinds.base import Dice

GIVES_UP = 0.1
AGREES = 0.8


def rewordings(text: str) -> list[str]:
    """The text with a word swapped for a WordNet synonym, or else with one dropped."""
    pieces = find_pieces(text)
    words = [w for w in re.finditer(r"\w+", text) if has_free_words(text, Range(*w.span()), pieces)]
    swaps = [
        text[: word.start()] + synonym + text[word.end() :]
        for word in words
        if len(word[0]) > 3
        for synonym in synonyms(word[0])[:2]
    ]
    return swaps or [text[: word.start()] + text[word.end() :] for word in words if len(words) > 1]


def opinion(dice: Dice) -> random.Random:
    """Pick the dice for an opinion. Most workers throw the shared ones, and so agree."""
    return dice.shared if dice.own.random() < AGREES else dice.own
