"""Turns the words that a researcher selects or types into a change to a sentence's spans."""

import re
from collections.abc import Mapping
from typing import Any, cast

from django import forms

from errpara.campaigns.models import Entry
from errpara.studies.error_driven.span_edits import add_span, drop_span, move_span, showing
from errpara.studies.models import ErrorSpan
from evaluation.errors import UserError
from evaluation.text.ranges import Range
from evaluation.text.tokens import tokenize, touched
from hits.offers import unpublished


class SpanForm(forms.Form):
    words = forms.CharField(
        required=False, widget=forms.TextInput({"class": "long", "dir": "auto"})
    )
    occurrence = forms.IntegerField(
        required=False,
        min_value=1,
        help_text="If the words occur twice: 1 for the first, and so on.",
    )
    # Where the selection began, in code points. It is blank if the words were typed.
    start = forms.IntegerField(required=False, min_value=0, widget=forms.HiddenInput)
    span = forms.ModelChoiceField(ErrorSpan.objects.none(), required=False)
    drop = forms.ModelChoiceField(ErrorSpan.objects.none(), required=False)

    def __init__(self, entry: Entry, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(data)
        self.entry = entry
        for name in ("span", "drop"):
            field = cast("forms.ModelChoiceField[ErrorSpan]", self.fields[name])
            field.queryset = entry.spans.all()
            field.error_messages["invalid_choice"] = "This sentence has no such span."

    def spans(self) -> list[tuple[ErrorSpan, bool]]:
        """Each span, and whether it is published."""
        shown_in = {span: showing(span) for span in self.entry.spans.all()}
        return [(span, hits.count() > unpublished(hits).count()) for span, hits in shown_in.items()]

    def apply(self) -> str:
        """Make the change, and say what it was."""
        if not self.is_valid():
            raise UserError(
                " ".join(str(each) for errors in self.errors.values() for each in errors)
            )
        if span := self.cleaned_data["drop"]:
            drop_span(span=span)
            return f"Dropped the span “{span}”."
        start, end = self._locate()
        if span := self.cleaned_data["span"]:
            return f"The span is now “{move_span(span=span, start=start, end=end)}”."
        return f"Added the span “{add_span(entry=self.entry, start=start, end=end)}”."

    def _locate(self) -> tuple[int, int]:
        text = self.entry.sentence.text
        words, occurrence, start = map(self.cleaned_data.get, ("words", "occurrence", "start"))
        if not words:
            raise UserError("No words were given. Select some.")
        pattern = r"\s+".join(map(re.escape, words.split()))
        if start is not None and (selected := re.match(pattern, text[start:])):
            return _whole(text, start, start + selected.end())
        found = [
            each for each in re.finditer(pattern, text) if _whole(text, *each.span()) == each.span()
        ]
        if not found:
            raise UserError(f"“{words}” is not in the sentence. Copy whole words exactly.")
        if len(found) > 1 and not (occurrence and occurrence <= len(found)):
            raise UserError(
                f"“{words}” occurs {len(found)} times. Give the occurrence, from 1 to {len(found)}."
            )
        return found[occurrence - 1 if occurrence and len(found) > 1 else 0].span()


def _whole(text: str, start: int, end: int) -> tuple[int, int]:
    """With the rest of any word that it cuts."""
    tokens = tokenize(text)
    inside = tokens[touched(tokens, Range(start, end))]
    return (inside[0].start, inside[-1].end) if inside else (start, end)
