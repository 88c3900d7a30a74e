"""The small forms and filters of the pages that every study shares."""

from collections.abc import Collection
from typing import Any

from django import forms

from errpara.campaigns.configuration import for_a_page
from errpara.core.languages import list_languages, normalise_languages
from errpara.core.validation import FieldError, as_validation_error
from evaluation.errors import UserError
from hits.admin.base import kind_label
from hits.channels import PUBLISHABLE
from hits.channels.files.items import LAYOUTS
from hits.kinds import KINDS
from hits.models import Membership
from hits.models.people import MAX_NOTE_CHARACTERS
from hits.offers import MAX_LINKS_AT_ONCE


class LanguagesField(forms.Field):
    """Names or codes of languages, which it gives as a list of codes."""

    def to_python(self, value: Any) -> list[str]:
        with as_validation_error():
            return list_languages(value or "")


def add_refusal(form: forms.BaseForm, error: UserError, **shown_in: str) -> None:
    """Show why something was refused: beside the field at fault, or else under that field's label.

    `shown_in` gives the field of each setting that this form asks for under another name.
    """
    if not isinstance(error, FieldError):
        form.add_error(None, str(error))
        return
    for name, faults in error.by_field().items():
        if (field := shown_in.get(name, name)) in form.fields:
            form.add_error(field, forms.ValidationError(faults))
        else:
            form.add_error(None, for_a_page(FieldError({name: error.faults[name]}, error.language)))


class SpeakerForm(forms.Form):
    languages = forms.CharField(
        required=False, max_length=100, widget=forms.TextInput({"placeholder": "en fr"})
    )
    is_expert = forms.BooleanField(label="Experts", required=False)
    is_blind = forms.BooleanField(label="Translate back only", required=False)

    def clean_languages(self) -> str:
        with as_validation_error():
            return normalise_languages(self.cleaned_data["languages"])


class InviteForm(SpeakerForm):
    names = forms.CharField(
        label="Names (optional)",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One a line, for one link each. Payout sheets then say whom to pay.",
    )
    count = forms.IntegerField(
        label="How many, if unnamed",
        required=False,
        min_value=1,
        max_value=MAX_LINKS_AT_ONCE,
        initial=6,
    )

    def clean_names(self) -> list[str]:
        names = list(filter(None, map(str.strip, self.cleaned_data["names"].splitlines())))
        if len(names) > MAX_LINKS_AT_ONCE:
            raise forms.ValidationError(f"Give at most {MAX_LINKS_AT_ONCE} names at once.")
        if any(len(name) > MAX_NOTE_CHARACTERS for name in names):
            raise forms.ValidationError(
                f"A name can have at most {MAX_NOTE_CHARACTERS} characters. Put one on each line."
            )
        return names

    def clean_count(self) -> int:
        if not (count := len(self.cleaned_data.get("names", [])) or self.cleaned_data["count"]):
            raise forms.ValidationError("Give names, or say how many links to make.")
        return int(count)


class PublishForm(forms.Form):
    channel = forms.ChoiceField(choices=[(n, n) for n in PUBLISHABLE], widget=forms.HiddenInput)
    kind = forms.ChoiceField(
        required=False, choices=[("", "Every kind"), *((n, kind_label(n)) for n in KINDS)]
    )
    limit = forms.IntegerField(label="Most HITs", required=False, min_value=1, max_value=10**9)

    def __init__(self, *args: Any, kinds: Collection[str] = KINDS, **kwargs: Any) -> None:
        """Offer only `kinds`. Any other is still valid, and has no open HITs."""
        super().__init__(*args, **kwargs)
        select = self.fields["kind"].widget
        select.choices = [(n, label) for n, label in select.choices if not n or n in kinds]


class ItemsForm(SpeakerForm):
    field_order = ["worker", "layout"]

    layout = forms.ChoiceField(
        choices=list(LAYOUTS.items()), initial="items", widget=forms.RadioSelect
    )
    worker = forms.CharField(
        label="For whom",
        required=False,
        help_text="Name each person, and a slot of every HIT in their file is kept for them. "
        "Files with no name are all the same file.",
    )


class ResultsForm(forms.Form):
    file = forms.FileField(label="Answers", help_text="CSV or xlsx with Input and Answer columns.")
    name = forms.CharField(label="Worker", required=False, help_text="For rows with no WorkerId.")
    encoding = forms.CharField(required=False, help_text="Leave it blank to have it recognised.")


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Membership.Role.choices, initial=Membership.Role.VIEWER)


class CloneForm(forms.Form):
    name = forms.CharField(label="Name of the copy", max_length=100)
