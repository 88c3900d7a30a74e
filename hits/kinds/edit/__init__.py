"""Edit a whole sentence so that a machine translates it better, or say that it is fine."""

import re
import unicodedata
from collections.abc import Sequence

from django import forms
from django.utils.translation import gettext, gettext_noop

from evaluation.spans.proposals import count_words
from evaluation.text.changes import mark_changes
from evaluation.text.matching import Matcher
from evaluation.text.parts import broken_shape, shaped_like
from evaluation.text.ranges import Range
from evaluation.text.tokens import split_at_spaces
from hits.kinds.base import (
    NO_CONTEXT,
    Content,
    Context,
    Dice,
    ItemForm,
    Kind,
    Typed,
    Value,
    context_of,
    flatten,
    unflatten,
)
from hits.kinds.fields import Reason, Tick, drawn, piece_fault, pieces_to_keep, terms_of
from hits.kinds.sentences import bracketed, cut_at, cut_at_changes, seconds_to_read
from hits.kinds.simulation import rewordings
from hits.kinds.writing import MOST_GROWTH
from hits.models import Item

# An answer is a fragment if it lacks this many of the sentence's words, and over half of them.
FRAGMENT_LACKS = 3

SECONDS_A_CHANGE, WORDS_A_CHANGE = 8, 7

SAYS_FINE = 0.3  # of simulated workers


def content(
    *,
    original: str,
    draft: str,
    spans: Sequence[Range],
    context: Context = NO_CONTEXT,
    terms: Sequence[str] = (),
) -> Content:
    """Make an item's content. The box starts with `draft`, and `spans` are hints within it.

    `terms` must be kept, as placeholders and tags always must.
    """
    marked = flatten("stretch", cut_at(draft, spans))
    return {"original": original, "draft": draft} | marked | context.stored | flatten("term", terms)


def rewritten(content: Content, value: Value) -> str:
    """The sentence that an answer stands for: the draft, unless the worker changed it."""
    return str(content["draft"] if value["unable"] else value["text"])


def columns(content: Content) -> dict[str, str]:
    shown = {"sentence": bracketed(unflatten("stretch", content))}
    if content["draft"] != content["original"]:
        shown["before_machine_changes"] = content["original"]
    if kept := pieces_to_keep(content["original"], content):
        shown["keep_exactly"] = "  ".join(kept)
    return shown | context_of(content).stored


def _without_brackets(content: Content, typed: str) -> str:
    """Drop the [[ ]] that a vendor's file puts round the spans, but none of the text's own."""
    own = content["original"] + content["draft"]
    if "[[" not in own and "]]" not in own:
        return typed.replace("[[", "").replace("]]", "")
    stretches = unflatten("stretch", content)
    if typed.split() == bracketed(stretches).split():
        return str(content["draft"])
    kept = "|".join(map(re.escape, re.findall(r"\[\[[^\[\]]*\]\]", own))) or "(?!)"
    # Among brackets of the text's own, only a pair that stands where a span's did is known.
    for before, after in zip(stretches[::2], stretches[2::2], strict=False):
        left, right = re.escape(before[-3:]), re.escape(after[:3])
        typed = re.sub(rf"(?<={left})(?!{kept})\[\[(.*?)\]\](?={right})", r"\1", typed, count=1)
    return typed


def _spaced_like(model: str, typed: str) -> str:
    """Return `typed` with the characters of `model` wherever their words are the same.

    Browsers and spreadsheets flatten no-break spaces, and alter line breaks and accents, which is
    no edit. But they make no special space of a plain one, so those that were typed stay.
    """
    typed = unicodedata.normalize("NFC", typed).strip()
    typed = re.sub(r"[ \t\r\n]+", lambda gap: _tidy_gap(gap[0], model), typed)
    old, new = split_at_spaces(model), split_at_spaces(typed)
    words = [unicodedata.normalize("NFC", word.text) for word in old]
    for i, j, size in reversed(Matcher(words, [word.text for word in new]).get_matching_blocks()):
        for at in reversed(range(size)):
            ours, theirs = old[i + at], new[j + at]
            start, own_start = theirs.start, ours.start
            if at and not typed[new[j + at - 1].end : start].strip(" \t\n"):
                start, own_start = new[j + at - 1].end, old[i + at - 1].end
            typed = typed[:start] + model[own_start : ours.end] + typed[theirs.end :]
    return model[: old[0].start] + typed + model[old[-1].end :] if old else typed


def _tidy_gap(gap: str, model: str) -> str:
    """Reduce a gap to a space, but keep line breaks and tabs if `model` has them."""
    return "".join(sign for sign in gap if sign in "\t\n" and sign in model) or " "


def _fault(content: Content, text: str) -> str:
    original = content["original"]
    if text == original:
        return ""
    words, had = count_words(text), min(count_words(original), count_words(content["draft"]))
    if not drawn(text) or (2 * words < had and had - words >= FRAGMENT_LACKS):
        return gettext("Give the whole sentence with your changes in it, not only the new words.")
    if len(text) > 2 * len(original) + MOST_GROWTH:
        return gettext("This is far longer than the sentence. Add nothing to its meaning.")
    if broken_shape(original, text):
        return gettext("Keep the line breaks and tabs as they are.")
    return piece_fault(original, text, terms_of(content))


class EditForm(ItemForm):
    """Takes an edited sentence. `why` is stored only with `unable`, and then `text` is empty."""

    text = forms.CharField(required=False)
    unable = Tick(required=False)
    why = Reason("fine", "unclear")
    pasted = forms.BooleanField(required=False)
    # The page fills the box in, so there the draft alone is no answer. In a file it is one.
    prefilled = forms.BooleanField(required=False)

    typed_fields = ["text", "unable", "why"]
    shares_fields = True

    @property
    def stretches(self) -> list[str]:
        return unflatten("stretch", self.content)

    @property
    def original_stretches(self) -> list[str]:
        return cut_at_changes(self.content["original"], self.content["draft"])

    @property
    def fixed_pieces(self) -> list[str]:
        return pieces_to_keep(self.content["original"], self.content)

    def clean(self) -> Value:
        if self.errors:
            return self.cleaned_data
        value = self.cleaned_data
        why, is_prefilled = value.pop("why"), value.pop("prefilled")
        text = self._sentence(value["text"])
        if text == self.content["draft"] and not (why or is_prefilled):
            why = "fine"
        if text in ("", self.content["draft"]) and (why or value["unable"]):
            return value | {"text": "", "unable": True, "why": why or "unclear"}
        if text == self.content["draft"]:
            self.add_error("text", gettext("Change the sentence, or choose “Fine as it is”."))
        elif fault := _fault(self.content, text):
            self.add_error("text", fault)
        return value | {"text": text}

    def _sentence(self, typed: str) -> str:
        if not (typed := _without_brackets(self.content, typed).strip()):
            return ""
        original, draft = self.content["original"], self.content["draft"]
        text = _spaced_like(draft, typed)
        is_original = text != draft and _spaced_like(original, typed) == original
        if is_original or text == draft:
            return str(original if is_original else draft)
        return shaped_like(original, text)


def _seconds(content: Content) -> float:
    changes = count_words(content["draft"]) / WORDS_A_CHANGE
    return seconds_to_read(content["draft"]) + SECONDS_A_CHANGE * changes


def _simulate(item: Item, dice: Dice) -> Typed:
    options = [each for each in rewordings(item.content["draft"]) if drawn(each)]
    options = [each for each in options if not _fault(item.content, each)]
    if not options or dice.own.random() < SAYS_FINE:
        return {"unable": "on", "why": "fine"}
    return {"text": dice.own.choice(options)}


KIND = Kind(
    name="edit",
    title=gettext_noop("Make the sentences easy to translate"),
    summary="Mend what would trip up a translation system in each sentence, or say it is fine.",
    form=EditForm,
    seconds_per_item=35,
    seconds_for=_seconds,
    seconds_if_fine=lambda content: seconds_to_read(content["draft"]),
    columns=columns,
    file_prompt=(
        "A machine will translate each sentence. In Answer.text, put the whole sentence with its "
        "spelling, slang, abbreviations, idioms, missing words and punctuation mended. Keep the "
        "meaning and the tone. [[ ]] marks likely trouble. If it needs no change, put x in "
        "Answer.unable and fine in Answer.why; if you cannot understand it, x and unclear."
    ),
    skip_field="unable",
    simulate=_simulate,
    review=lambda content, value: mark_changes(content["draft"], rewritten(content, value)),
)
