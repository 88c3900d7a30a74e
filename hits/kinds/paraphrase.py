"""Say the marked part of a sentence in other words."""

from collections.abc import Sequence

from django import forms

from hits.kinds.base import Content, ItemForm, Kind, Value, flatten, unflatten
from hits.kinds.fields import Tick as Tick
from hits.kinds.fields import tidy, visible

MAX_CHARACTERS = 500


def content(*, before: str, span: str, after: str, suggestions: Sequence[str] = ()) -> Content:
    """`suggestions` are machine-made. Repeats, and any that the form would refuse, are dropped."""
    usable = [
        text
        for text in dict.fromkeys(map(tidy, suggestions))
        if visible(text) not in ("", visible(span)) and len(text) <= MAX_CHARACTERS
    ]
    # Three strings and no offsets, since JavaScript counts characters differently.
    return {"before": before, "span": span, "after": after} | flatten("suggestion", usable)


def suggested(content: Content) -> list[str]:
    return unflatten("suggestion", content)


def is_suggested(content: Content, value: Value) -> bool:
    """Whether the answer is one of the suggestions, apart from letter case and spacing."""
    return not value["unable"] and visible(value["text"]) in map(visible, suggested(content))


def columns(content: Content) -> dict[str, str]:
    shown = {"sentence": "{before}[[{span}]]{after}".format(**content), "span": content["span"]}
    return shown | flatten("machine_suggestion", suggested(content))


class ParaphraseForm(ItemForm):
    text = forms.CharField(required=False, max_length=MAX_CHARACTERS)
    unable = Tick(required=False)
    pasted = forms.BooleanField(required=False, widget=forms.HiddenInput)

    typed_fields = ["text", "unable"]

    @property
    def suggestions(self) -> list[str]:
        return suggested(self.content)

    def clean_text(self) -> str:
        return tidy(self.cleaned_data["text"])

    def clean(self) -> Value:
        if self.errors or self.cleaned_data["unable"]:
            return self.cleaned_data
        words = visible(self.cleaned_data["text"])
        if not words:
            self.add_error("text", "Type a paraphrase, or tick “Unable to paraphrase”.")
        elif words == visible(self.content["span"]):
            self.add_error("text", "These are the same words. Say it another way.")
        elif is_suggested(self.content, self.cleaned_data):
            self.cleaned_data["pasted"] = False
        return self.cleaned_data


KIND = Kind(
    name="paraphrase",
    title="Say it another way",
    summary="Rephrase a few marked words in each sentence, keeping the meaning.",
    form=ParaphraseForm,
    seconds_per_item=30,
    columns=columns,
    file_prompt="In Answer.text, put other words for the [[span]]; or put x in Answer.unable.",
    skip_field="unable",
)
