"""How several kinds read what people type."""

import unicodedata
from typing import ClassVar

from django import forms


class Word(forms.ChoiceField):
    """A choice, however a spreadsheet spells it."""

    SPELLINGS: ClassVar[dict[str, str]] = {}

    widget = forms.RadioSelect

    def to_python(self, value: object) -> str:
        word = str(super().to_python(value)).strip().lower()
        return self.SPELLINGS.get(word, word)


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def visible(text: str) -> str:
    """`text` apart from letter case, spacing and characters that draw nothing."""
    drawn = "".join(c for c in text if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf"))
    return " ".join(unicodedata.normalize("NFKC", drawn).casefold().split())
