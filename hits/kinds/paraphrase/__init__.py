"""Say the marked part of a sentence in other words."""

import json
from collections.abc import Sequence

from django import forms
from django.utils.translation import gettext, gettext_noop

from evaluation.text.protected import NO_GLOSSARY, Glossary, find_pieces
from evaluation.text.retyping import retypes_sentence
from hits.kinds.base import Content, Dice, ItemForm, Kind, Typed, Value, flatten, unflatten
from hits.kinds.fields import (
    Reason,
    Tick,
    drawn,
    piece_fault,
    pieces_to_keep,
    terms_of,
    tidy,
    visible,
)
from hits.kinds.paraphrase.widening import Parts, find_widening, steps
from hits.kinds.simulation import GIVES_UP, rewordings
from hits.models import Item

# Of simulated workers.
TAKES_SUGGESTION = 0.3

MAX_CHARACTERS = 500

REASONS = {
    "name": gettext_noop("It is a name"),
    "fine": gettext_noop("It is fine as it is"),
    "unclear": gettext_noop("I cannot understand it"),
}


def content(
    *,
    before: str,
    span: str,
    after: str,
    suggestions: Sequence[str] = (),
    terms: Sequence[str] = (),
) -> Content:
    """Make an item's content.

    `suggestions` are machine-made. Repeats, and any that the form would refuse, are dropped.
    `terms` must be kept, as placeholders and tags always must.
    """
    parts = Parts(before, span, after)
    usable = [text for text in dict.fromkeys(map(tidy, suggestions)) if is_usable(parts, text)]
    # Three strings and no offsets, since JavaScript counts characters differently.
    return parts._asdict() | flatten("suggestion", usable) | flatten("term", terms)


def parts_of(content: Content, value: Value | None = None) -> Parts:
    """The sentence around the span, or around the words that the answer `value` replaces."""
    parts = Parts(content["before"], content["span"], content["after"])
    return parts.widened(value.get("left", 0), value.get("right", 0)) if value else parts


def suggested(content: Content) -> list[str]:
    return unflatten("suggestion", content)


def is_suggested(content: Content, value: Value) -> bool:
    """Whether the answer is one of the suggestions, apart from letter case and spacing."""
    return not value["unable"] and visible(value["text"]) in map(visible, suggested(content))


def columns(content: Content) -> dict[str, str]:
    shown = {"sentence": "{before}[[{span}]]{after}".format(**content), "span": content["span"]}
    if kept := [
        each
        for each in pieces_to_keep("".join(parts_of(content)), content)
        if each in content["span"]
    ]:
        shown["keep_exactly"] = "  ".join(kept)
    return shown | flatten("machine_suggestion", suggested(content))


def is_usable(parts: Parts, text: str, terms: Glossary = NO_GLOSSARY) -> bool:
    return len(text) <= MAX_CHARACTERS and not _fault(parts, text, terms)


def _fault(parts: Parts, text: str, terms: Glossary = NO_GLOSSARY) -> str:
    if not drawn(text):
        return gettext("Type a paraphrase, or tick “Unable to paraphrase”.")
    if drawn(parts.span).split() == drawn(text).split():
        return gettext("These are the same words. Say it another way.")
    old, new = "".join(parts), parts.before + tidy(text) + parts.after
    if find_pieces(old, terms) and (fault := piece_fault(old, new, terms)):
        return fault
    if retypes_sentence(*parts, text):
        return gettext(
            "This repeats the rest of the sentence. Give only the words that replace "
            "“{words}”, or replace more words."
        ).format(words=parts.span)
    return ""


class ParaphraseForm(ItemForm):
    """Takes a paraphrase.

    It stores `why`, and the characters added on the `left` and `right`, only if there are any.
    """

    text = forms.CharField(required=False, max_length=MAX_CHARACTERS)
    replaces = forms.CharField(required=False, max_length=10 * MAX_CHARACTERS)
    unable = Tick(required=False)
    why = Reason(*REASONS)
    pasted = forms.BooleanField(required=False)

    typed_fields = ["text", "unable", "why", "replaces"]
    shares_fields = True
    reasons = REASONS

    @property
    def suggestions(self) -> list[str]:
        return suggested(self.content)

    @property
    def fixed_pieces(self) -> list[str]:
        return pieces_to_keep("".join(parts_of(self.content)), self.content)

    @property
    def widening_steps(self) -> str:
        return json.dumps(steps(parts_of(self.content)), ensure_ascii=False)

    def clean(self) -> Value:
        if self.errors:
            return self.cleaned_data
        value = self.cleaned_data
        typed, quote, why = value["text"], value.pop("replaces"), value.pop("why")
        value["text"] = tidy(typed)
        if value["unable"] or (why and not typed):
            return value | {"unable": True} | ({"why": why} if why else {})
        if quote:
            left, right = find_widening(parts_of(self.content), quote)
            value |= {side: size for side, size in (("left", left), ("right", right)) if size}
        if fault := _fault(parts_of(self.content, value), typed, terms_of(self.content)):
            self.add_error("text", fault)
        elif is_suggested(self.content, value):
            value["pasted"] = False
        return value


def _simulate(item: Item, dice: Dice) -> Typed:
    if (suggestions := suggested(item.content)) and dice.own.random() < TAKES_SUGGESTION:
        return {"text": dice.own.choice(suggestions)}
    parts = parts_of(item.content)
    options = [
        each for each in rewordings(parts.span) if is_usable(parts, each, terms_of(item.content))
    ]
    if not options or dice.own.random() < GIVES_UP:
        return {"unable": "on", "why": dice.own.choice(list(REASONS))}
    return {"text": dice.own.choice(options)}


def _review(content: Content, value: Value) -> dict[str, object]:
    return {"replaced": parts_of(content, value).span, "is_suggested": is_suggested(content, value)}


KIND = Kind(
    name="paraphrase",
    title=gettext_noop("Say it another way"),
    summary="Rephrase a few marked words in each sentence, keeping the meaning.",
    form=ParaphraseForm,
    seconds_per_item=30,
    columns=columns,
    file_prompt=(
        "In Answer.text, put other words for the [[span]]. To replace more, copy the span with the "
        "words beside it into Answer.replaces. If you cannot, put x in Answer.unable, and name, "
        "fine or unclear in Answer.why."
    ),
    skip_field="unable",
    simulate=_simulate,
    review=_review,
)
