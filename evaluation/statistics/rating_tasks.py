"""Tasks of direct assessment, with degraded copies that show whether a rater is reading."""

import math
import random
from bisect import bisect_right
from collections.abc import Hashable, Mapping, Sequence
from itertools import cycle, islice
from operator import ne
from typing import NamedTuple

from evaluation.statistics.signed_ranks import first_highest_p, rank_sum_p
from evaluation.text.tokens import Token, fold, is_word, tokenize

# The lengths of text, in words, from which the replaced run has 1, 2, ... 6 words.
RUN_STEPS = (1, 2, 6, 9, 16, 20)
# Of the task's length. A rater who remembered the partner would compare instead of rating.
MIN_DISTANCE = 0.4
# With fewer, even a perfect rater cannot get below p = 0.05.
MIN_PAIRS = 5
# With so many controls, and again with copies of so many texts, a stricter test loses few who read.
AMPLE = 10
LEVELS = (0.05, 0.04, 0.025)
REAL_TEXTS_A_CONTROL = 7
# For each control that is wanted, since a copy may come out the same as an earlier one.
TRIES = 3


class Slot(NamedTuple):
    """A place in a task. `index` says which of the task's texts it holds, or holds a copy of."""

    index: int  # type: ignore[assignment]
    text: str
    is_control: bool


class Check(NamedTuple):
    """A rater's test. It has no `p_value` if there were too few controls for one."""

    controls: int
    p_value: float | None
    is_passed: bool


class Plan(NamedTuple):
    raters: int
    ratings: int


def degrade(text: str, donors: Sequence[str], dice: random.Random) -> str | None:
    """Replace a run of words with as many from a donor. None if no donor can do it."""
    words = _words(text)
    if not words:
        return None
    length = max(bisect_right(RUN_STEPS, len(words)), len(words) // 4)
    keys, own_starts = _folded(words), _starts(len(words), length, dice)
    for donor in dice.sample(donors, len(donors)):
        theirs = _words(donor)
        if (their_keys := _folded(theirs)) == keys:
            continue
        starts = _starts(len(theirs), length, dice)
        failed = None
        for old in own_starts:
            if (run := keys[old : old + length]) == failed:
                continue  # or a text that repeats one word would take time in its length cubed
            changed = {new: sum(map(ne, run, their_keys[new : new + length])) for new in starts}
            # The best run has no stray capital to give it away unread, and changes every word.
            fitness = {
                new: (words[old].text[0].isupper() == theirs[new].text[0].isupper(), count)
                for new, count in changed.items()
                if count
            }
            if fitness:
                new = max(fitness, key=fitness.__getitem__)
                patch = donor[theirs[new].start : theirs[new + length - 1].end]
                return text[: words[old].start] + patch + text[words[old + length - 1].end :]
            failed = run
    return None


def lay_out_task(
    texts: Sequence[str], *, controls: int, donors: Sequence[str], dice: random.Random
) -> list[Slot]:
    """Lay out every text once, at random, and up to `controls` degraded copies far from them.

    A short task has several copies of a text, or it could not check its rater.
    """
    order = dice.sample(range(len(texts)), len(texts))
    indexes = {texts[index]: index for index in order}.values()
    made: list[Slot] = []
    taken = set(texts)
    for index in islice(cycle(indexes), len(indexes) + TRIES * controls):
        if len(made) >= controls:
            break
        if (copy := degrade(texts[index], donors, dice)) and copy not in taken:
            made.append(Slot(index, copy, is_control=True))
            taken.add(copy)

    size, copies = len(texts) + len(made), {texts[slot.index]: slot for slot in made}
    placed = {}
    pairs = _distant_pairs(len(copies), size, dice)
    for (text, control), (here, there) in zip(copies.items(), pairs, strict=True):
        placed[here], placed[there] = control, Slot(control.index, text, is_control=False)
    partners = {control.index for control in copies.values()}
    rest = [Slot(index, text, False) for index, text in enumerate(texts) if index not in partners]
    rest += [slot for slot in made if slot not in copies.values()]
    dice.shuffle(rest)
    return [placed[place] if place in placed else rest.pop() for place in range(size)]


def left_out_of_files(slots: Sequence[Slot]) -> list[int]:
    """The places to leave out of a file: one of each control's pair, as a search would find both.

    The control stands in for its partner, as far as that costs a seventh of the real ratings.
    A task that is too short to check a rater that way goes out whole.
    """
    place_of = {(slot.index, slot.is_control): place for place, slot in enumerate(slots)}
    paired = [slot.index for slot in slots if slot.is_control]
    most = (len(slots) - len(paired)) // REAL_TEXTS_A_CONTROL
    if most < min(MIN_PAIRS, len(paired)) or len(set(paired)) < len(paired):
        return []
    # Chosen by their text, since their order on the page would tell where the controls are.
    paired.sort(key=lambda index: slots[place_of[index, True]].text)
    return [place_of[index, rank >= most] for rank, index in enumerate(paired)]


def check_rater(
    real: Mapping[Hashable, float], controls: Mapping[Hashable, Sequence[float]]
) -> Check:
    """Test that a rater's controls score lower. Both are keyed by the real text."""
    groups = [[real[text], *copies] for text, copies in controls.items() if text in real]
    degraded = [score for copies in controls.values() for score in copies]
    paired = sum(len(group) - 1 for group in groups)
    if paired >= max(MIN_PAIRS, len(degraded) / 2):
        count, p_value = paired, first_highest_p(groups)
    elif len(degraded) >= MIN_PAIRS:  # a file of a full task holds only one of each pair
        count, p_value = len(degraded), rank_sum_p([*real.values()], degraded)
    else:
        return Check(len(degraded), None, is_passed=False)
    level = LEVELS[0] if count < AMPLE else LEVELS[1] if len(controls) < AMPLE else LEVELS[2]
    return Check(count, p_value, is_passed=p_value < level)


def plan(*, tasks: int, candidates_per_task: int, redundancy: int, tasks_per_rater: int) -> Plan:
    """Count the raters and ratings needed. Nobody does a task twice, so redundancy sets a floor."""
    raters = max(redundancy, math.ceil(tasks * redundancy / tasks_per_rater))
    return Plan(raters, tasks * candidates_per_task * redundancy)


def _words(text: str) -> list[Token]:
    """Words as a reader counts them: `can't` is one, as is each character of Chinese or Thai."""
    words: list[Token] = []
    may_continue = False
    for token in tokenize(text):
        if not is_word(token.text):
            continue
        # Written twice, a word is still one token, unless its script has no spaces.
        is_spaced = token.text.isascii() or len(tokenize(token.text * 2)) == 1
        start = token.start
        if may_continue and is_spaced and not any(map(str.isspace, text[words[-1].end : start])):
            start = words.pop().start
        words.append(Token(text[start : token.end], start, token.end))
        may_continue = is_spaced
    return words


def _starts(words: int, length: int, dice: random.Random) -> list[int]:
    """Where a run of `length` words can start, in random order."""
    starts = list(range(words - length + 1))
    dice.shuffle(starts)
    return starts


def _folded(words: Sequence[Token]) -> list[str]:
    return [fold(word.text) for word in words]


def _distant_pairs(count: int, size: int, dice: random.Random) -> list[tuple[int, int]]:
    """Places for controls and partners.

    They are drawn on a ring that is then cut anywhere, so that every place is as likely as any
    other to hold a control. On a line, distant pairs would gather at the ends.
    """
    if not count:
        return []
    half = size // 2
    least = min(half, math.ceil(MIN_DISTANCE * size))
    firsts = dice.sample(range(half), count)
    # Opposite places always fit, however many controls there are. Swaps then vary the distance.
    places = [place for first in firsts for place in (first, first + half)]
    for _ in range(20 * count):
        moved, target = dice.randrange(len(places)), dice.randrange(size)
        swap = {places[moved]: target, target: places[moved]}
        trial = [swap.get(place, place) for place in places]
        gaps = (abs(a - b) for a, b in zip(trial[::2], trial[1::2], strict=True))
        if all(least <= gap <= size - least for gap in gaps):
            places = trial
    cut = dice.randrange(size)
    places = [(place + cut) % size for place in places]
    pairs = zip(places[::2], places[1::2], strict=True)
    return [dice.choice([(a, b), (b, a)]) for a, b in pairs]
