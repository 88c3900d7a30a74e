"""Keep or discard a text before anyone works on it."""

from django.utils.translation import gettext_lazy, gettext_noop

from hits.kinds.base import Content, ItemForm, Kind
from hits.kinds.fields import Word


def content(*, text: str) -> Content:
    return {"text": text}


class ScreenForm(ItemForm):
    verdict = Word(
        choices=[("keep", gettext_lazy("Keep")), ("discard", gettext_lazy("Discard"))],
        error_messages=dict.fromkeys(
            ["required", "invalid_choice"], gettext_lazy("Choose Keep or Discard.")
        ),
    )

    typed_fields = ["verdict"]


KIND = Kind(
    name="screen",
    title=gettext_noop("Keep or discard"),
    summary="Pick out texts with personal data, web addresses, code, markup or another language.",
    form=ScreenForm,
    seconds_per_item=8,
    columns=lambda content: {"text": content["text"]},
    file_prompt=(
        "In Answer.verdict, put discard if Input.text has personal data, a URL, code or markup, or "
        "is in another language; else keep, even if it is informal or misspelled."
    ),
    choice_field="verdict",
    simulate=lambda item, dice: {"verdict": "keep"},
)
