"""Whole sentences made from the paraphrases of their spans, and cut into such changes again."""

import random
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from evaluation.text.matching import Matcher
from evaluation.text.ranges import Placed, Range, cover, overlap
from evaluation.text.tokens import Token, is_word, tokenize, whole_words

FINAL_MARKS = ".!?:…。！？： "


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


class Change(NamedTuple):
    """A replacement with its reason in words."""

    start: int
    end: int
    text: str
    why: str

    def shifted(self, by: int) -> "Change":
        return self._replace(start=self.start + by, end=self.end + by)


class Variant(NamedTuple):
    text: str
    replacements: tuple[Replacement, ...]


class Variants(NamedTuple):
    kept: list[Variant]
    is_capped: bool


def compatible(first: Placed, second: Placed) -> bool:
    """Whether both can be made. Two insertions at one place cannot, as neither comes first."""
    return not overlap(first, second) and (first.start, first.end) != (second.start, second.end)


def rewrite(text: str, replacements: Sequence[Replacement]) -> str:
    """Make each replacement in `text`. They must not overlap."""
    for start, end, new in sorted(replacements, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def cut(text: str, new: str) -> tuple[Replacement, ...]:
    """The changes that make `new` of `text`, in order. Each has whole words on both its sides.

    So an insertion, a deletion or a change of punctuation takes in the word beside it.
    """
    old_words, new_words = (whole_words(each) or tokenize(each) for each in (text, new))
    matcher = Matcher([word.text for word in old_words], [word.text for word in new_words])
    same = [
        (Token("", 0, 0), Token("", 0, 0)),
        *(
            (old_words[i + at], new_words[j + at])
            for i, j, size in matcher.get_matching_blocks()
            for at in range(size)
        ),
        (Token("", len(text), len(text)), Token("", len(new), len(new))),
    ]
    found: list[tuple[Range, Range]] = []
    for (left, new_left), (right, new_right) in pairwise(same):
        old, fresh = Range(left.end, right.start), Range(new_left.end, new_right.start)
        gaps = text[slice(*old)], new[slice(*fresh)]
        if gaps[0] == gaps[1]:
            continue
        if not all(map(is_word, gaps)):
            if left.text:
                old, fresh = Range(left.start, old.end), Range(new_left.start, fresh.end)
            else:
                old, fresh = Range(old.start, right.end), Range(fresh.start, new_right.end)
        if found and old.start < found[-1][0].end:
            old, fresh = (cover(pair) for pair in zip(found.pop(), (old, fresh), strict=True))
        found.append((old, fresh))
    return tuple(_trimmed(text, old, new[slice(*fresh)]) for old, fresh in found)


def _trimmed(text: str, place: Range, new: str) -> Replacement:
    """Make a replacement, without the spaces and marks that both sides begin or end with."""
    start, end = place
    while min(end - start, len(new)) > 1 and text[start] == new[0] and _is_gap(new[0]):
        start, new = start + 1, new[1:]
    while min(end - start, len(new)) > 1 and text[end - 1] == new[-1] and _is_gap(new[-1]):
        end, new = end - 1, new[:-1]
    return Replacement(start, end, new)


def _is_gap(character: str) -> bool:
    return character.isspace() or unicodedata.category(character)[0] == "P"


def carry(text: str, rewritten: str, edited: str) -> str | None:
    """Make a rewrite's changes in a later version of its text. None if both changed one place.

    The marks that end the sentence are no such place: the later version's prevail, if they differ.
    """
    bodies = [each.rstrip(FINAL_MARKS) for each in (text, rewritten, edited)]
    if not all(bodies):
        return None
    ours, theirs = (set(cut(bodies[0], each)) for each in bodies[1:])
    if not all(compatible(a, b) for a in ours - theirs for b in theirs - ours):
        return None
    ending = edited[len(bodies[2]) :]
    if ending == text[len(bodies[0]) :]:
        ending = rewritten[len(bodies[1]) :]
    return rewrite(bodies[0], [*ours | theirs]) + ending


def moved(place: Placed, replacements: Sequence[Replacement]) -> Range:
    """Where `place` is once the replacements are made. It takes in any that it cuts."""
    start, end = cover([place, *(each for each in replacements if overlap(each, place))])

    def shift(at: int) -> int:
        return at + sum(len(new) - (b - a) for a, b, new in replacements if b <= at)

    return Range(shift(start), shift(end))


def build_variants(
    text: str,
    paraphrases: Mapping[Range, Sequence[str]],
    *,
    keep_own_words: bool,
    cap: int,
    seed: int,
) -> Variants:
    """Each distinct sentence, other than `text`, that the paraphrases of its spans combine into.

    A span with no paraphrase always keeps its words, and paraphrases that overlap are
    alternatives. Past `cap` combinations a seeded uniform sample is taken, which leaves the mean
    variant unbiased.
    """
    combinations = _Combinations(paraphrases, keep_own_words, len(text))
    # Where spans may keep their words, combination 0 is the original.
    first, total = int(keep_own_words), combinations.total
    is_capped = total - first > cap
    numbers = _sample(first, total, cap, f"{seed}:{text}") if is_capped else range(first, total)

    by_text: dict[str, Variant] = {}
    for number in numbers:
        replacements = combinations[number]
        variant = Variant(rewrite(text, replacements), replacements)
        by_text.setdefault(variant.text, variant)
    by_text.pop(text, None)
    return Variants(list(by_text.values()), is_capped)


class _Combinations:
    """Numbers the sets of disjoint replacements without listing them, from the text's end back."""

    def __init__(self, paraphrases: Mapping[Range, Sequence[str]], keeps: bool, end: int) -> None:
        places = sorted(paraphrases, key=lambda place: (place.end, place.start))
        self._replacements = [
            Replacement(*place, new) for place in places for new in sorted(set(paraphrases[place]))
        ]
        self._keeps, self._end = keeps, end
        self._counts: dict[int, int] = {}  # of the combinations that end by each offset
        for limit in sorted({end, *(each.start for each in self._replacements)}):
            lasts = self._lasts(limit)
            self._counts[limit] = (keeps or not lasts) + sum(self._counts[r.start] for r in lasts)
        self.total = self._counts[end]

    def __getitem__(self, number: int) -> tuple[Replacement, ...]:
        taken: list[Replacement] = []
        limit = self._end
        while (lasts := self._lasts(limit)) and (number := number - self._keeps) >= 0:
            for last in lasts:
                if number < self._counts[last.start]:
                    break
                number -= self._counts[last.start]
            taken.append(last)
            limit = last.start
        return tuple(reversed(taken))

    def _lasts(self, limit: int) -> list[Replacement]:
        """The replacements that can be last before `limit`, skipping none unless words are kept."""
        fitting = [each for each in self._replacements if each.end <= limit]
        latest = 0 if self._keeps else max((each.start for each in fitting), default=0)
        return [each for each in fitting if each.end > latest]


def _sample(first: int, total: int, count: int, seed: str) -> list[int]:
    # random.sample cannot take a range longer than a machine word, and dozens of spans make one.
    generator = random.Random(seed)
    numbers: set[int] = set()
    while len(numbers) < count:
        numbers.add(generator.randrange(first, total))
    return sorted(numbers)
