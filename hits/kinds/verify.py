"""Say whether a changed sentence is grammatical and still means what the original does."""

from django import forms

from hits.kinds.base import Content, ItemForm, Kind


def content(*, original: str, before: str, change: str, after: str) -> Content:
    return {"original": original, "before": before, "change": change, "after": after}


class VerifyForm(ItemForm):
    vote = forms.ChoiceField(
        choices=[("yes", "Yes"), ("no", "No")],
        widget=forms.RadioSelect,
        error_messages=dict.fromkeys(["required", "invalid_choice"], "Choose Yes or No."),
    )


KIND = Kind(name="verify", title="Check the new sentences", form=VerifyForm)
