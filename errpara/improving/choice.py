"""The one way in which a sentence's rewrite is chosen, for campaigns, `improve` and `choose`.

Each edit is translated alone, so that a bad one spoils no other. Those that the judge approves are
then tried together. The original is always an option, and wins a tie.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from errpara.improving.judge import Judge, Option, Ruling, Trust
from evaluation.spans.variants import Change, Replacement, compatible, rewrite
from evaluation.text.ranges import Range

Translate = Callable[[list[str]], Mapping[str, str]]
"""Gives translations by text. A text that it leaves out is no option."""


class Edit(NamedTuple):
    """Changes that are made together or not at all."""

    changes: tuple[Change, ...]
    trust: Trust = Trust.UNKNOWN

    def applied_to(self, text: str) -> str:
        return rewrite(text, self.replacements)

    def lies_in(self, place: Range) -> bool:
        return all(place.start <= each.start and each.end <= place.end for each in self.changes)

    def shifted(self, by: int) -> "Edit":
        return self._replace(changes=tuple(each.shifted(by) for each in self.changes))

    @property
    def replacements(self) -> tuple[Replacement, ...]:
        return tuple(Replacement(start, end, new) for start, end, new, _ in self.changes)


class Case(NamedTuple):
    text: str
    edits: Sequence[Edit]
    """Where two overlap, the earlier is the likelier."""
    translation: str = ""
    """The one to beat, if it is not the engine's."""

    def original(self, known: Mapping[str, str]) -> Option:
        own = known.get(self.text, "")
        is_other = self.translation not in ("", own)
        return Option(self.text, self.translation or own, is_other_systems=is_other)


class JudgedEdit(NamedTuple):
    edit: Edit
    text: str
    translation: str
    ruling: Ruling


class Choice(NamedTuple):
    """What was chosen for a text. `chosen` is `text` with the `changes` made."""

    text: str
    chosen: str
    translation: str
    original_translation: str
    changes: list[Change]
    why: str
    candidates: list[JudgedEdit]
    """The usable ones whose translation is not the original's, best first."""
    untried: Sequence[Edit] = ()
    """Combinations of approved edits, for which no translation was given."""
    is_any_barred: bool = False
    """Whether an edit was refused whatever it gains, as one that changes the meaning is."""


def choose(cases: Sequence[Case], *, judge: Judge, translate: Translate) -> list[Choice]:
    """Choose each case's best rewrite, or else its text.

    `translate` is called at most twice, with no blank text and none twice.
    """
    known: dict[str, str] = {}

    def try_out(edits: Sequence[Sequence[Edit]]) -> list[list[JudgedEdit]]:
        pairs = list(zip(cases, edits, strict=True))
        texts = (text for case, own in pairs for text in texts_to_translate(case.text, own))
        if wanted := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(translate(wanted))
        offers = [_offers(case.text, own, known) for case, own in pairs]
        originals = (case.original(known) for case in cases)
        rulings = judge.rule_on_each(list(zip(originals, map(list, offers), strict=True)))
        return [
            [
                JudgedEdit(edit, option.text, option.translation, ruling)
                for (option, edit), ruling in zip(offered.items(), own, strict=True)
            ]
            for offered, own in zip(offers, rulings, strict=True)
        ]

    alone = try_out([first_edits(case.edits) for case in cases])
    merged = [_merged(candidates) for candidates in alone]
    return [
        _decide(case, case.original(known).translation, first + second)._replace(
            untried=[edit for edit in edits if edit.applied_to(case.text) not in known],
            is_any_barred=not all(each.ruling.is_usable for each in first),
        )
        for case, edits, first, second in zip(cases, merged, alone, try_out(merged), strict=True)
    ]


def choose_rewrites(
    rows: Iterable[tuple[str, Sequence[str]]],
    *,
    judge: Judge,
    translate: Callable[[Sequence[str]], list[str]],
) -> list[Choice]:
    """Choose, for each text, among whole rewrites of it."""
    cases = [
        Case(text, [Edit((Change(0, len(text), new, ""),)) for new in rewrites if text])
        for text, rewrites in rows
    ]
    return choose(cases, judge=judge, translate=by_text(translate))


def reproduces(own: str, supplied: str) -> bool:
    """Whether the engine's translation is the supplied one, which is then its to replace."""
    return own.split() == supplied.split()


def by_text(translate: Callable[[Sequence[str]], list[str]]) -> Translate:
    return lambda texts: dict(zip(texts, translate(texts), strict=True))


def first_edits(edits: Sequence[Edit]) -> list[Edit]:
    """The edits to try first: each alone, and all that fit, since some help only together."""
    return [*edits, combine(edits)] if edits else []


def texts_to_translate(text: str, edits: Iterable[Edit]) -> list[str]:
    return [each for each in (text, *(edit.applied_to(text) for edit in edits)) if each.strip()]


def combine(edits: Iterable[Edit]) -> Edit:
    """Merge the edits that clash with no earlier one. The least trusted sets the trust."""
    taken: list[Edit] = []
    for edit in edits:
        if all(compatible(a, b) for each in taken for a in each.changes for b in edit.changes):
            taken.append(edit)
    changes = sorted(change for edit in taken for change in edit.changes)
    return Edit(tuple(changes), max((edit.trust for edit in taken), key=list(Trust).index))


def _offers(text: str, edits: Sequence[Edit], known: Mapping[str, str]) -> dict[Option, Edit]:
    """The new texts that have a translation, each with the first edit that makes it."""
    edit_of: dict[str, Edit] = {}
    for edit in edits:
        if (new := edit.applied_to(text)) != text and new in known:
            edit_of.setdefault(new, edit)
    return {Option(new, known[new], edit.trust): edit for new, edit in edit_of.items()}


def _merged(candidates: list[JudgedEdit]) -> list[Edit]:
    """Merge the approved edits, if that is new. A whole whose parts are there is left out."""
    parts = [
        each
        for each in _best_first(candidates)
        if not any(set(other.edit.changes) < set(each.edit.changes) for other in candidates)
    ]
    if not (approved := [each.edit for each in parts if each.ruling.margin > 0]):
        return []
    merged = combine(approved)
    return [] if any(each.edit.changes == merged.changes for each in candidates) else [merged]


def _decide(case: Case, original: str, tried: list[JudgedEdit]) -> Choice:
    # A change that is refused outright must not get in under cover of better ones.
    barred = [set(each.edit.changes) for each in tried if not each.ruling.is_usable]
    differing = [each for each in _best_first(tried) if each.translation != original]
    usable = [each for each in differing if not any(b <= set(each.edit.changes) for b in barred)]
    if usable and (best := usable[0]).ruling.margin > 0:
        why = f"Rewritten, since {best.ruling.why}."
        changes = list(best.edit.changes)
        return Choice(case.text, best.text, best.translation, original, changes, why, usable)
    if refused := [each for each in differing if each.ruling.margin <= 0]:
        why = f"Kept. The best rewrite was refused, since {refused[0].ruling.why}."
    elif tried:
        why = "Kept, since no rewrite changes the translation."
    else:
        why = "Kept, since there is no rewrite to try."
    return Choice(case.text, case.text, original, original, [], why, usable)


def _best_first(candidates: Iterable[JudgedEdit]) -> list[JudgedEdit]:
    return sorted(candidates, key=lambda each: -each.ruling.margin)
