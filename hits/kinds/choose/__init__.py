"""Pick the best of a few translations, without seeing their source."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from django.utils.translation import gettext, gettext_noop

from evaluation.text.changes import mark_changes
from hits.kinds.base import Content, Dice, ItemForm, Kind, Typed, Value, flatten, unflatten
from hits.kinds.fields import Word
from hits.kinds.simulation import GIVES_UP, opinion
from hits.models import Item

MIN_OPTIONS, MAX_OPTIONS = 2, 6
NONE = "none"


def content(*, options: Sequence[str]) -> Content:
    """Make an item's content. The order of `options` is shown, so it should reveal nothing."""
    if not MIN_OPTIONS <= len(options) <= MAX_OPTIONS:
        raise ValueError(f"A choice has {MIN_OPTIONS} to {MAX_OPTIONS} options: {len(options)}")
    return flatten("option", options)


def options(content: Content) -> list[str]:
    return unflatten("option", content)


def columns(content: Content) -> dict[str, str]:
    return flatten("option", options(content))


def chosen(content: Content, value: Value) -> str | None:
    """Return the chosen option, or None if the worker could not tell or found none better."""
    return None if value["best"] == NONE else options(content)[int(value["best"]) - 1]


class Stretch(NamedTuple):
    text: str
    differs: bool


def contrast(text: str, others: Sequence[str]) -> list[Stretch]:
    """Cut `text` into stretches. One differs if any of the others lacks its words."""
    differs = [False] * len(text)
    for other in others:
        pieces = [piece for piece in mark_changes(other, text) if piece.kind != "deleted"]
        is_new = [piece.kind == "inserted" for piece in pieces for _ in piece.text]
        differs = [old or new for old, new in zip(differs, is_new, strict=True)]
    runs = groupby(range(len(text)), key=differs.__getitem__)
    return [Stretch("".join(text[at] for at in run), flag) for flag, run in runs]


class OptionNumber(Word):
    SPELLINGS = dict.fromkeys(["0", "0.0", "-", "?", "same", "cannot tell"], NONE) | {
        spelling.format(number): str(number)
        for number in range(1, MAX_OPTIONS + 1)
        for spelling in ("{}.0", "option{}", "option {}")
    }


class ChooseForm(ItemForm):
    typed_fields = ["best"]

    def __init__(self, item: Item, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(item, data)
        self.options = options(self.content)
        numbered = [(str(number), text) for number, text in enumerate(self.options, start=1)]
        self.fields["best"] = OptionNumber(
            choices=[*numbered, (NONE, gettext("I cannot tell, or none is better"))],
            error_messages={
                "required": gettext("Choose a translation, or say that you cannot tell."),
                "invalid_choice": gettext("Give a number from 1 to {most}, or write none.").format(
                    most=len(numbered)
                ),
            },
        )

    @property
    def rows(self) -> list[tuple[Any, list[Stretch]]]:
        """Each radio button with its translation. The last button has none."""
        contrasted = [contrast(text, self.options) for text in self.options]
        return list(zip(self["best"], [*contrasted, []], strict=True))


def _simulate(item: Item, dice: Dice) -> Typed:
    shared = opinion(dice)
    if shared.random() < GIVES_UP:
        return {"best": NONE}
    return {"best": str(shared.randint(1, len(options(item.content))))}


def _review(content: Content, value: Value) -> list[tuple[str, bool]]:
    """Each option, and whether it was chosen."""
    return [(text, text == chosen(content, value)) for text in options(content)]


KIND = Kind(
    name="choose",
    title=gettext_noop("Choose the best translation"),
    summary="Pick the best of a few machine translations of each sentence.",
    form=ChooseForm,
    seconds_per_item=25,
    columns=columns,
    file_prompt=(
        "In Answer.best, put the number of the option that reads best and makes most sense; "
        f"or put {NONE} if you cannot tell, or none is better."
    ),
    choice_field="best",
    has_varied_answers=True,
    simulate=_simulate,
    review=_review,
)
