"""Say whether a changed sentence is grammatical and still means what the original does."""

import json
from functools import cached_property

from django.utils.translation import gettext_lazy, gettext_noop

from hits.kinds.base import Content, Context, Dice, ItemForm, Kind, Typed, context_of
from hits.kinds.fields import Word
from hits.kinds.sentences import bracketed, cut_at_changes, seconds_to_read
from hits.models import Item

# Of simulated workers.
ACCEPTABLE = 0.75
VOTES_RIGHT = 0.9


def content(
    *, original: str, before: str, change: str, after: str, context: Context | None = None
) -> Content:
    """Make an item's content. With a `context`, even an empty one, the vote is on a whole sentence.

    Each change within `change` is then marked by itself. Give gold items a context whenever the
    others have one, or they stand out.
    """
    span = {"original": original, "before": before, "change": change, "after": after}
    return span if context is None else span | {"is_whole": True} | context.stored


def sides(content: Content) -> tuple[list[str], list[str]]:
    """The stretches of the original and of the new sentence, with what differs marked."""
    original, new = content["original"], [content["before"], content["change"], content["after"]]
    if content.get("is_whole") and len(changes := cut_at_changes("".join(new), original)) > 1:
        return cut_at_changes(original, "".join(new)), changes
    before = new[0] if original.startswith(new[0]) else ""
    words = original.removeprefix(before).removesuffix(new[2])
    return [before, words, original[len(before + words) :]], new


def columns(content: Content) -> dict[str, str]:
    old, new = sides(content)
    shown = {"original": content["original"], "new": bracketed(new)}
    if content.get("is_whole"):
        return shown | {"original_marked": bracketed(old)} | context_of(content).stored
    return shown | {"replaced": old[1]}


class YesOrNo(Word):
    SPELLINGS = {"y": "yes", "1": "yes", "true": "yes", "n": "no", "0": "no", "false": "no"}


class VerifyForm(ItemForm):
    vote = YesOrNo(
        choices=[("yes", gettext_lazy("Yes")), ("no", gettext_lazy("No"))],
        error_messages=dict.fromkeys(
            ["required", "invalid_choice"], gettext_lazy("Choose Yes or No.")
        ),
    )

    typed_fields = ["vote"]
    shares_fields = True

    @cached_property
    def sides(self) -> tuple[list[str], list[str]]:
        return sides(self.content)

    @property
    def original_json(self) -> str:
        return json.dumps(self.sides[0], ensure_ascii=False)

    @property
    def source(self) -> tuple[str, Context]:
        """The original and its context. Items that share them are shown together."""
        return self.content["original"], context_of(self.content)


def _simulate(item: Item, dice: Dice) -> Typed:
    is_acceptable = item.gold == "yes" if item.gold else dice.shared.random() < ACCEPTABLE
    return {"vote": "yes" if is_acceptable == (dice.own.random() < VOTES_RIGHT) else "no"}


KIND = Kind(
    name="verify",
    title=gettext_noop("Check the new sentences"),
    summary="Say whether each changed sentence is grammatical and means what its original does.",
    form=VerifyForm,
    seconds_per_item=10,
    seconds_for=lambda content: seconds_to_read(content["original"]),
    columns=columns,
    file_prompt=(
        "In Answer.vote, put yes if each [[change]] in Input.new is grammatical and keeps the "
        "original’s meaning; else no. Faults elsewhere in the sentence do not count."
    ),
    choice_field="vote",
    has_varied_answers=True,
    simulate=_simulate,
    review=lambda content, value: sides(content)[1],
)
