"""How several kinds read what people type."""

import unicodedata
from collections.abc import Mapping
from typing import Any, ClassVar

from django import forms
from django.utils.translation import gettext

from evaluation.text.tokens import single_spaced


class Word(forms.ChoiceField):
    """A choice, however a spreadsheet spells it."""

    SPELLINGS: ClassVar[dict[str, str]] = {}

    widget = forms.RadioSelect

    def to_python(self, value: object) -> str:
        word = str(super().to_python(value)).strip().lower()
        return self.SPELLINGS.get(word, word)


class Tick(forms.BooleanField):
    """A tick box that refuses unknown words, which Django would take for a tick."""

    TICKED = {"on", "x", "y", "yes", "true", "1", "1.0"}
    BLANK = {"", "-", "off", "n", "no", "false", "0", "0.0"}

    class Input(forms.CheckboxInput):
        def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
            return str(data.get(name, "")).strip().lower()

    widget = Input

    def __init__(self, *, column: str = "unable", **options: Any) -> None:
        super().__init__(**options)
        self.column = column

    def to_python(self, value: object) -> bool:
        if value not in self.TICKED | self.BLANK:
            raise forms.ValidationError(f"For “{self.column}”, write x or leave it blank.")
        return value in self.TICKED


def keep_pieces(fault: str) -> str:
    return gettext(
        "This {fault}. Placeholders, tags, addresses and fixed terms may move, but must stay as "
        "they are."
    ).format(fault=fault)


def tidy(text: str) -> str:
    return single_spaced(unicodedata.normalize("NFC", text))


def drawn(text: str) -> str:
    """Remove from `text` the characters that draw nothing."""
    kept = (c for c in text if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf"))
    return unicodedata.normalize("NFC", "".join(kept)).strip()


def visible(text: str) -> str:
    """Fold away letter case, spacing and the characters that draw nothing."""
    return " ".join(unicodedata.normalize("NFKC", drawn(text)).casefold().split())
