"""Pick the best of a few translations, without seeing their source."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from django.utils.translation import gettext, gettext_noop

from evaluation.text.ranges import Range
from hits.kinds.base import Content, Dice, ItemForm, Kind, Typed, Value, flatten, unflatten
from hits.kinds.fields import Word
from hits.kinds.sentences import cut_at, cut_at_changes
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


def chosen(content: Content, value: Value) -> str | None:
    """Return the chosen option, or None if the worker could not tell or found none better."""
    return None if value["best"] == NONE else options(content)[int(value["best"]) - 1]


def contrast(text: str, others: Sequence[str]) -> list[str]:
    """The stretches of `text`, marked where any of the others lacks its words."""
    cuts = (accumulate(map(len, cut_at_changes(text, other))) for other in others if other != text)
    return cut_at(text, (Range(*each) for ends in cuts for each in zip(ends, ends, strict=False)))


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
        self.choices = [*numbered, (NONE, gettext("I cannot tell, or none is better"))]
        self.fields["best"] = OptionNumber(
            choices=self.choices,
            error_messages={
                "required": gettext("Choose a translation, or say that you cannot tell."),
                "invalid_choice": gettext("Give a number from 1 to {most}, or write none.").format(
                    most=len(numbered)
                ),
            },
        )

    @property
    def rows(self) -> list[tuple[str, str, list[str]]]:
        """Each choice's value and label, with its translation's stretches. The last has none."""
        return [
            (key, text, [] if key == NONE else contrast(text, self.options))
            for key, text in self.choices
        ]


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
    columns=lambda content: flatten("option", options(content)),
    file_prompt=(
        "In Answer.best, put the number of the option that reads best and makes most sense; "
        f"or put {NONE} if you cannot tell, or none is better."
    ),
    choice_field="best",
    has_varied_answers=True,
    simulate=_simulate,
    review=_review,
)
