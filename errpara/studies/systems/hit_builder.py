"""Lays a HIT out: each passage once for each system or group of systems, blind, with controls."""

import math
import random
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import cycle, takewhile
from operator import eq
from string import ascii_uppercase
from typing import NamedTuple

from errpara.studies.models import Showing
from errpara.studies.systems.passages import Passage, Segment, count_texts
from errpara.studies.systems.settings import Settings
from evaluation.error_marks import Mark
from evaluation.statistics.passages import split
from evaluation.statistics.rating_tasks import degrade
from evaluation.text.tokens import tokenize
from hits.kinds import Content, assess
from hits.kinds.base import Context

# On each side of a passage. Every system's copy of the passage carries its own.
CONTEXT_CHARACTERS = 20_000
PRACTICE_WORDS = range(6, 40)
PRACTICE_TRIES = 50


class Shown(NamedTuple):
    content: Content
    entry: int
    showing: Showing


class Copy(NamedTuple):
    system: str
    text: str  # degraded


class Column(NamedTuple):
    """A system's translation of a document. A control has copies in place of some segments."""

    system: str
    copies: Mapping[int, Copy] = {}  # by entry

    def text_of(self, segment: Segment) -> str | None:
        if copy := self.copies.get(segment.entry):
            return copy.text
        output = segment.outputs.get(self.system)
        return output.text if output else None

    def system_of(self, segment: Segment) -> str:
        return self.copies.get(segment.entry, self).system


class HITBuilder:
    def __init__(self, settings: Settings, passages: Sequence[Passage], seed: str) -> None:
        self.settings, self.dice = settings, random.Random(seed)
        self.severities, self.categories = settings.severities, settings.categories
        self.segments = [segment for passage in passages for segment in passage.segments]
        texts = [output.text for each in self.segments for output in each.outputs.values()]
        self.donors = self.dice.sample(texts, min(len(texts), 200))
        self.donors.append(" ".join(self.donors[:2]))  # with few texts, none may be long enough

    def hit(self, passages: Sequence[Passage], systems: Collection[str]) -> list[Shown]:
        shown: list[Shown] = []
        controls_left = self.settings.controls_per_hit
        # A short HIT has several copies of each text, or it could not check its rater.
        rounds = math.ceil(controls_left / sum(count_texts(p.unrated(systems)) for p in passages))
        for passage in passages:
            unrated = passage.unrated(systems)
            columns = [Column(name) for name in sorted({each.system for each in unrated})]
            wanted = {(each.entry_id, each.text) for each in unrated}
            self.dice.shuffle(columns)
            groups = split(columns, max(len(columns) // self.settings.outputs_at_once, 1))
            real = self.dice.sample(groups, len(groups))
            for first, group in [*enumerate(real)] * rounds:
                in_turn = [each for each in real[first:] + real[:first] if len(each) == len(group)]
                control = self._control(passage, in_turn, wanted, controls_left)
                if copies := {(at, copy.text) for c in control for at, copy in c.copies.items()}:
                    groups.append(control)
                    wanted |= copies
                    controls_left -= len(copies)
            self.dice.shuffle(groups)
            for group in groups:
                number = shown[-1].content["document"] + 1 if shown else 1
                shown += self._document(passage, group, wanted, number)
        practice = self._exercises({each.entry for each in shown})
        return [
            shown[0]._replace(content=assess.with_practice(shown[0].content, practice)),
            *shown[1:],
        ]

    def _control(
        self,
        passage: Passage,
        groups: Sequence[Sequence[Column]],
        wanted: Collection[tuple[int, str]],
        most: int,
    ) -> list[Column]:
        """Copy the first group with some rows degraded. To the rater, these are further systems.

        The rows come from each group in turn, as copies of one hopeless system would check nobody.
        A whole row is degraded, since a copy beside its partner could be told without reading.
        """
        copies: list[dict[int, Copy]] = [{} for _ in groups[0]]
        rows = list(zip(passage.segments, cycle(groups)))
        for segment, group in self.dice.sample(rows, len(rows)):
            texts = [column.text_of(segment) or "" for column in group]
            taken = {each.text for each in segment.outputs.values()}
            taken |= {text for entry, text in wanted if entry == segment.entry}
            worse = {text: self._degraded(text, segment) for text in dict.fromkeys(texts)}
            is_new = all((segment.entry, text) in wanted for text in worse)
            if is_new and len(set(worse.values()) - {None, *taken}) == len(worse) <= most:
                most -= len(worse)
                for own, column, text in zip(copies, group, texts, strict=True):
                    own[segment.entry] = Copy(column.system, worse[text] or text)
        control = [Column(c.system, own) for c, own in zip(groups[0], copies, strict=True)]
        return self.dice.sample(control, len(control))

    def _degraded(self, text: str, segment: Segment) -> str | None:
        """Damage `text`, with words of another sentence, since another system's might mend it."""
        own = [each.text for each in segment.outputs.values() if each.text]
        foreign = [donor for donor in self.donors if not any(each in donor for each in own)]
        return degrade(text, foreign, self.dice) or degrade(text, self.donors, self.dice)

    def _document(
        self, passage: Passage, group: Sequence[Column], wanted: set[tuple[int, str]], number: int
    ) -> list[Shown]:
        """Lay out one group. A text is rated where it first appears, and then leaves `wanted`."""
        rows: dict[int, list[tuple[Column, str]]] = {}
        orders = {}
        for place, segment in zip(passage.places, passage.segments, strict=True):
            # Where rows change sides, a rater's liking for one side favours nobody.
            orders[place] = group if passage.keeps_sides else self.dice.sample(group, len(group))
            for column in orders[place]:
                text = column.text_of(segment)
                if text is not None and (segment.entry, text) in wanted:
                    wanted.remove((segment.entry, text))
                    rows.setdefault(place, []).append((column, text))

        shown, done, document = [], 0, passage.document
        for place, row in rows.items():
            segment, is_last = document[place], place == max(rows)
            before = _context(reversed(document[done:place]), group)[::-1]
            after = _context(document[place + 1 :], group) if is_last else []
            for column, text in row:
                system = column.system_of(segment)
                alike = (
                    ascii_uppercase[n]
                    for n, c in enumerate(orders[place])
                    if c.text_of(segment) == text
                )
                content = assess.content(
                    source=segment.shown,
                    text=text,
                    document=number,
                    row=place,
                    label=" = ".join(alike) if len(group) > 1 else "",
                    suggested=_suggested(segment, system, text),
                    context=self._around(document, place),
                    before=before,
                    after=after,
                    severities=self.severities,
                    categories=self.categories,
                )
                shown.append(Shown(content, segment.entry, _showing(segment, system, text)))
                before, after = [], []  # a row shows its context once
            done = place + 1
        return shown

    def _around(self, document: Sequence[Segment], place: int) -> Context:
        """A sentence's note and, in a gain, its neighbours, which a file has no other rows for."""
        if not self.settings.rates_a_gain:
            return Context(document[place].note)
        before = document[place - 1].shown if place else ""
        after = document[place + 1].shown if place + 1 < len(document) else ""
        return Context(document[place].note, before, after)

    def _exercises(self, in_hit: Collection[int]) -> list[assess.Exercise]:
        """Make an exercise with foreign words and one cut short, from other HITs if possible."""
        some = self.dice.sample(self.segments, min(len(self.segments), PRACTICE_TRIES))
        found: list[assess.Exercise] = []
        for segment in sorted(some, key=lambda each: each.entry in in_hit):
            text = self.dice.choice([*segment.outputs.values()]).text
            if len(words := tokenize(text)) not in PRACTICE_WORDS:
                continue
            if found:
                return [
                    *found,
                    assess.Exercise(segment.shown, text[: words[len(words) // 2].start], text),
                ]
            if copy := self._degraded(text, segment):
                found.append(assess.Exercise(segment.shown, copy, text, *_changed(text, copy)))
        return found


def _showing(segment: Segment, system: str, text: str) -> Showing:
    """Credit a real text to every system that gave it, and a degraded one to its own.

    Both point to the first of the equal outputs, so that a control is tested against their score.
    """
    real = segment.outputs[system].text
    equal = [each for each in segment.outputs.values() if each.text == real]
    systems = [each.system for each in equal] if text == real else [system]
    return Showing(rated_text_id=equal[0].pk, systems=systems, is_control=text != real)


def _context(segments: Iterable[Segment], group: Sequence[Column]) -> list[assess.Line]:
    lines, room = [], CONTEXT_CHARACTERS
    for segment in segments:
        line = assess.Line(segment.shown, [c.text_of(segment) or segment.unchanged for c in group])
        if (room := room - len(line.source) - sum(map(len, line.texts))) < 0:
            break
        lines.append(line)
    return lines


def _changed(text: str, copy: str) -> tuple[int, int]:
    """The range of `copy` that differs from `text`."""
    start = sum(takewhile(bool, map(eq, text, copy)))
    same_end = sum(takewhile(bool, map(eq, text[start:][::-1], copy[start:][::-1])))
    return start, max(len(copy) - same_end, start + 1)


def _suggested(segment: Segment, system: str, text: str) -> list[Mark]:
    """The marks to begin with. A copy keeps those outside its damage, or it would stand out."""
    output = segment.outputs[system]
    marks = [Mark(*each) for each in output.suggested]
    if text == output.text:
        return marks
    (start, end), shift = _changed(output.text, text), len(text) - len(output.text)
    kept = [mark for mark in marks if (mark.end or 0) <= start]
    return kept + [
        mark._replace(start=mark.start + shift, end=mark.end + shift)
        for mark in marks
        if mark.start is not None and mark.end is not None and mark.start + shift >= end
    ]
