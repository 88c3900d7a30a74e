"""How several kinds read what people type."""

import unicodedata
from collections.abc import Mapping
from typing import Any, ClassVar

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import get_language_bidi, gettext, gettext_lazy

from evaluation.text.protected import NO_GLOSSARY, Breakage, Glossary, find_breakage, find_pieces
from evaluation.text.tokens import single_spaced
from hits.kinds.base import Content, unflatten

BREAKAGES = {
    Breakage.LOST: gettext_lazy("{piece} is missing or altered."),
    Breakage.ADDED: gettext_lazy("{piece} was added."),
    Breakage.REPEATED: gettext_lazy("{piece} is there too often."),
    Breakage.REORDERED: gettext_lazy("The placeholders or tags do not work in this order."),
    Breakage.SIGNS: gettext_lazy("The number of {piece} signs has changed."),
    Breakage.SHORTCUT: gettext_lazy("Put one {piece} before a letter, for the keyboard shortcut."),
}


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
            message = gettext("For “{column}”, write x or leave it blank.")
            raise forms.ValidationError(message.format(column=self.column))
        return value in self.TICKED


class Reason(Word):
    """Why a worker leaves an item as it is."""

    SPELLINGS = {
        **dict.fromkeys(["it is a name", "a name"], "name"),
        **dict.fromkeys(["it is fine as it is", "fine as it is"], "fine"),
        **dict.fromkeys(["i cannot understand it", "cannot understand"], "unclear"),
    }

    def __init__(self, *reasons: str) -> None:
        wrong = format_lazy(
            gettext_lazy("For “why”, write one of {words}."), words=", ".join(reasons)
        )
        choices = [(reason, reason) for reason in reasons]
        super().__init__(choices=choices, required=False, error_messages={"invalid_choice": wrong})


def terms_of(content: Content) -> Glossary:
    return Glossary.keeping(unflatten("term", content))


def pieces_to_keep(text: str, content: Content) -> list[str]:
    return list(dict.fromkeys(piece.text for piece in find_pieces(text, terms_of(content))))


def piece_fault(source: str, text: str, terms: Glossary = NO_GLOSSARY) -> str:
    """Tell a worker how `text` breaks a piece of `source`, or return "" if it does not."""
    if not (broken := find_breakage(source, text, terms)):
        return ""
    # Isolated, or a page that runs from right to left would turn `%(name)s` round.
    piece = f"\u2066{broken[1]}\u2069" if get_language_bidi() else broken[1]
    fault = BREAKAGES[broken[0]].format(piece=gettext("“{words}”").format(words=piece))
    return gettext(
        "{fault} Placeholders, tags, addresses and fixed terms may move, but must stay as they are."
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
