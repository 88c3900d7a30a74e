"""Say the marked part of a sentence in other words."""

from collections.abc import Mapping
from typing import Any

from django import forms

from hits.kinds.base import Content, ItemForm, Kind, Value
from hits.kinds.fields import tidy, visible

MAX_CHARACTERS = 500


def content(*, before: str, span: str, after: str) -> Content:
    # Three strings and no offsets, since JavaScript counts characters differently.
    return {"before": before, "span": span, "after": after}


def columns(content: Content) -> dict[str, str]:
    return {"sentence": "{before}[[{span}]]{after}".format(**content), "span": content["span"]}


class Tick(forms.BooleanField):
    """Django takes any word but "false" for a tick, and a spreadsheet may hold anything."""

    TICKED = {"on", "x", "y", "yes", "true", "1", "1.0"}
    BLANK = {"", "-", "off", "n", "no", "false", "0", "0.0"}

    class Input(forms.CheckboxInput):
        def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
            return str(data.get(name, "")).strip().lower()

    widget = Input

    def to_python(self, value: object) -> bool:
        if value not in self.TICKED | self.BLANK:
            raise forms.ValidationError("For “unable”, write x or leave it blank.")
        return value in self.TICKED


class ParaphraseForm(ItemForm):
    text = forms.CharField(required=False, max_length=MAX_CHARACTERS)
    unable = Tick(required=False)
    pasted = forms.BooleanField(required=False, widget=forms.HiddenInput)

    typed_fields = ["text", "unable"]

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
