from typing import Any

from django import forms

from errpara.campaigns.models import Campaign
from errpara.uploads import upload_text
from errpara.validation import as_validation_error

MAX_LINKS_AT_ONCE = 500


class CampaignForm(forms.ModelForm[Campaign]):
    phrase_file = forms.FileField(
        label="Phrase table",
        required=False,
        help_text="Pairs of phrases that mean the same, one pair a line, separated by a tab.",
    )

    def clean_phrase_file(self) -> Any:
        if upload := self.cleaned_data["phrase_file"]:
            with as_validation_error():
                self.instance.phrase_table = upload_text(upload).text
        return upload

    @property
    def changed_fields(self) -> list[str]:
        return ["phrase_table" if name == "phrase_file" else name for name in self.changed_data]


class InviteForm(forms.Form):
    count = forms.IntegerField(
        label="How many", min_value=1, max_value=MAX_LINKS_AT_ONCE, initial=6
    )


class SupplyForm(forms.Form):
    texts = forms.FileField(label="The pending texts", help_text="As you downloaded them.")
    translations = forms.FileField(label="Their translations", help_text="Line by line.")
