"""Write a whole sentence, from nothing or from a draft."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import regex
from django import forms
from django.core.validators import MaxLengthValidator
from django.utils.translation import gettext, gettext_lazy, gettext_noop

from evaluation.text.protected import find_pieces
from hits.kinds.base import Content, Dice, ItemForm, Kind, Typed, Value
from hits.kinds.fields import Tick, piece_fault, pieces_to_keep, tidy, visible
from hits.kinds.simulation import rewordings
from hits.models import Item

MAX_CHARACTERS = 5000
MOST_GROWTH = 1000  # a text near the limit, or a draft past it, must leave room to answer
MAX_SECONDS = 7 * 24 * 3600

_ADDRESS = regex.compile(r"[@/#\d]|\w\.\w")
_IF_SAME = " If it must stay the same, also put x in Answer.same."


def content(*, source: str, draft: str = "") -> Content:
    return {"source": source, "draft": draft}


def source_column(content: Content) -> dict[str, str]:
    return {"source": content["source"]}


def source_and_draft_columns(content: Content) -> dict[str, str]:
    return {"source": content["source"], "draft": content["draft"]}


class Sentence(forms.CharField):
    keeps_breaks = False

    def to_python(self, value: object) -> str:
        typed = (super().to_python(value) or "").replace("\r\n", "\n")
        stretches = regex.split(r"([\n\t])", typed) if self.keeps_breaks else [typed]
        text = "".join(each if at % 2 else tidy(each) for at, each in enumerate(stretches))
        return text if visible(text) else ""


class Seconds(forms.FloatField):
    """The time that the page measured. A worker cannot mend it, so a bad value is dropped."""

    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except forms.ValidationError:
            return None


class WritingForm(ItemForm):
    text = Sentence(error_messages={"required": gettext_lazy("Write the whole sentence.")})
    pasted = forms.BooleanField(required=False)
    seconds = Seconds(required=False, min_value=0, max_value=MAX_SECONDS)

    typed_fields = ["text"]

    def __init__(self, item: Item, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(item, data)
        shown = max(len(self.content["source"]), len(self.content["draft"]))
        limit = max(MAX_CHARACTERS, shown + MOST_GROWTH)
        field = cast(Sentence, self.fields["text"])
        field.validators.append(MaxLengthValidator(limit))
        field.keeps_breaks = bool(regex.search(r"[\n\t]", self.content["source"]))

    @property
    def fixed_pieces(self) -> list[str]:
        return pieces_to_keep(self.content["source"], self.content)

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"]
        if self.fixed_pieces and (fault := piece_fault(tidy(self.content["source"]), tidy(text))):
            raise forms.ValidationError(fault)
        return text


class FromScratchForm(WritingForm):
    same = Tick(required=False, column="same")

    typed_fields = ["text", "same"]

    def clean(self) -> Value:
        value, source = self.cleaned_data, self.content["source"]
        is_meant = value.pop("same", False)
        is_copy = visible(value.get("text", "")) == visible(source)
        if is_copy and _is_prose(source) and not is_meant:
            message = gettext(
                "This is a copy of the text you were given. Write your own or, if it must stay "
                "the same, say so."
            )
            self.add_error("text", forms.ValidationError(message, code="copy"))
        return value

    @property
    def is_copy(self) -> bool:
        return self.has_error("text", "copy")


def _is_prose(text: str) -> bool:
    """Whether `text` has more than names, numbers and addresses, which may have no other form."""
    words = [word for word in text.split() if not _ADDRESS.search(word)]
    return any(word.islower() or regex.search(r"\p{Lo}", word) for word in words)


@dataclass(frozen=True, kw_only=True)
class WritingKind(Kind):
    label: str  # of the box
    draft_label: str = ""
    is_bilingual: bool = False
    family: str = "writing"


def _simulate_rewrite(item: Item, dice: Dice) -> Typed:
    text = item.content["draft"] or item.content["source"]
    return {"text": dice.own.choice(rewordings(text) or [f"{text} too"])}


def _simulate_translate(item: Item, dice: Dice) -> Typed:
    source = item.content["source"]
    ciphered = codecs.encode(source, "rot13")
    for piece in find_pieces(source):
        ciphered = ciphered[: piece.start] + piece.text + ciphered[piece.end :]
    return {"text": dice.own.choice(rewordings(ciphered) or [f"{ciphered} too"])}


REWRITE = WritingKind(
    name="rewrite",
    simulate=_simulate_rewrite,
    title=gettext_noop("Rewrite the sentences"),
    summary=gettext_noop(
        "Say each sentence in other words, keeping its meaning and fixing its errors."
    ),
    label=gettext_noop("The same, in other words"),
    form=FromScratchForm,
    seconds_per_item=60,
    columns=source_column,
    file_prompt="In Answer.text, say all of Input.source in other words, and fix any errors."
    + _IF_SAME,
)

TRANSLATE = WritingKind(
    name="translate",
    is_from_scratch=True,
    simulate=_simulate_translate,
    title=gettext_noop("Translate the sentences"),
    summary=gettext_noop("Translate each sentence from scratch, without online translation tools."),
    label=gettext_noop("Your translation"),
    is_bilingual=True,
    form=FromScratchForm,
    seconds_per_item=120,
    columns=source_column,
    file_prompt="In Answer.text, translate Input.source from scratch, with no online translator."
    + _IF_SAME,
)

POST_EDIT = WritingKind(
    name="post-edit",
    shows_machine_draft=True,
    simulate=lambda item, dice: {"text": item.content["draft"]},
    title=gettext_noop("Correct the machine translations"),
    summary=gettext_noop("Edit each machine translation until it is accurate and reads well."),
    label=gettext_noop("Your corrected translation"),
    draft_label=gettext_noop("Machine translation"),
    is_bilingual=True,
    form=WritingForm,
    seconds_per_item=60,
    columns=source_and_draft_columns,
    file_prompt=(
        "In Answer.text, put Input.draft, corrected to be an accurate and fluent translation of "
        "Input.source. If it needs no change, copy it."
    ),
)

GROUND = WritingKind(
    name="ground",
    title=gettext_noop("Improve the paraphrases"),
    summary=gettext_noop(
        "Edit each paraphrase until it reads better than its original and means the same."
    ),
    label=gettext_noop("Your improved paraphrase"),
    draft_label=gettext_noop("Suggested paraphrase"),
    form=WritingForm,
    seconds_per_item=45,
    columns=source_and_draft_columns,
    file_prompt=(
        "In Answer.text, put Input.draft, edited to be more fluent than Input.source and to mean "
        "the same. If it needs no change, copy it."
    ),
    simulate=_simulate_rewrite,
)
