"""Assess translations in their document: mark their errors, score them, or both."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext

from evaluation.error_marks import Mark, stretches
from evaluation.text.tokens import tokenize
from hits.kinds.assess import marks as marking
from hits.kinds.assess.protocols import PROTOCOLS, Protocol, category_labels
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
)
from hits.kinds.fields import Tick
from hits.kinds.rating import score_field
from hits.models import Item

MAX_TYPED_CHARACTERS = 20_000
# Of simulated workers.
SCORE_NOISE, ERROR_COST, CONTROL_ERRORS = 4, 15, 3


class Line(NamedTuple):
    """A segment that is shown only as context, with a translation for each column."""

    source: str
    texts: Sequence[str]


class Exercise(NamedTuple):
    """A translation that was damaged on purpose. With no range, its end was cut off."""

    source: str
    text: str
    sound_text: str
    start: int | None = None
    end: int | None = None


def content(
    *,
    source: str,
    text: str,
    document: int,
    row: int,
    label: str = "",
    context: Context = NO_CONTEXT,
    before: Sequence[Line] = (),
    after: Sequence[Line] = (),
    suggested: Sequence[Mark] = (),
    severities: Sequence[str] = (),
    categories: Sequence[str] = (),
) -> Content:
    """Make an item. Those of one `document` and `row` stand side by side, under their labels."""
    lists = {"before": before, "after": after, "severities": severities, "categories": categories}
    return {
        "source": source,
        "text": text,
        "document": document,
        "row": row,
        "label": label,
        **context.stored,
        **{name: json.dumps(each, ensure_ascii=False) for name, each in lists.items() if each},
        "suggested": marking.to_json(suggested) if suggested else "",
    }


def with_practice(content: Content, exercises: Sequence[Exercise]) -> Content:
    """Add the exercises to the content of a HIT's first item."""
    return content | {"practice": json.dumps(exercises, ensure_ascii=False)}


def marks_in(value: Value) -> list[Mark]:
    return marking.from_json(value.get("marks", ""))


def _listed(content: Content, name: str) -> list[Any]:
    return list(json.loads(content.get(name, "[]")))


def _shown_lines(content: Content, name: str) -> list[Line]:
    """Read lines of context. Where both of two columns have the same text, it is shown once."""
    return [
        Line(source, texts[:1] if len(texts) == 2 and texts[0] == texts[1] else texts)
        for source, texts in _listed(content, name)
    ]


def _typed_suggestions(content: Content) -> str:
    return marking.as_typed(marking.from_json(content["suggested"]), content["text"])


class AssessForm(ItemForm):
    @property
    def note(self) -> Context:
        """The context without its neighbours, which the page shows as lines of the document."""
        return Context(note=context_of(self.content).note)

    @property
    def before(self) -> list[Line]:
        return _shown_lines(self.content, "before")

    @property
    def after(self) -> list[Line]:
        return _shown_lines(self.content, "after")

    @property
    def category_labels(self) -> str:
        return json.dumps(category_labels(), ensure_ascii=False)

    @property
    def exercises(self) -> list[Exercise]:
        return [Exercise(*each) for each in _listed(self.content, "practice")]


class ScoreForm(AssessForm):
    score = score_field(0, 100)

    typed_fields = ["score"]


class MarkingForm(AssessForm):
    """Stores as `marks` what the page sends as `marks`, or a spreadsheet as `mistakes`."""

    marks = forms.CharField(required=False, max_length=MAX_TYPED_CHARACTERS)
    mistakes = forms.CharField(required=False, max_length=MAX_TYPED_CHARACTERS)

    @property
    def typed_suggestions(self) -> str:
        return _typed_suggestions(self.content)

    def clean(self) -> Value:
        given, text = self.cleaned_data, self.content["text"]
        if "marks" not in given or "mistakes" not in given:
            return given
        severities, categories = (_listed(self.content, n) for n in ("severities", "categories"))
        if typed := given["mistakes"]:
            marks = list(marking.read_typed(typed, text, severities, categories))
        elif self.content["suggested"] and not given["marks"]:
            raise forms.ValidationError(
                gettext("Copy the suggested errors that you agree with, or write none.")
            )
        else:
            marks = marking.read_sent(given["marks"], text)
        if len(marks) > marking.MAX_MARKS:
            message = gettext("Mark at most {most} errors.")
            raise forms.ValidationError(message.format(most=marking.MAX_MARKS))
        if any(mark.severity not in severities for mark in marks):
            message = gettext("An error is one of: {severities}.")
            raise forms.ValidationError(message.format(severities=", ".join(severities)))
        if not categories:
            marks = [mark._replace(category="") for mark in marks]
        elif any(mark.category not in categories for mark in marks):
            raise forms.ValidationError(gettext("Give each error one of the categories."))
        missing = [mark for mark in marks if mark.start is None]  # two such are two omissions
        marks = [*sorted(set(marks) - set(missing)), *missing]
        return {"marks": marking.to_json(marks)} | {n: given[n] for n in ("score",) if n in given}


class SpansAndScoreForm(MarkingForm):
    score = score_field(0, 100)

    typed_fields = ["mistakes", "score"]


class SpansForm(MarkingForm):
    """Takes marks with no score, and proof that the item was looked at, or it seems flawless."""

    checked = Tick(required=False, column="checked")

    typed_fields = ["mistakes"]

    def clean(self) -> Value:
        if not (self.cleaned_data.get("checked") or self.cleaned_data.get("mistakes")):
            raise forms.ValidationError(gettext("Mark its errors, or say that it has no more."))
        return super().clean()


@dataclass(frozen=True, kw_only=True)
class AssessKind(Kind):
    protocol: Protocol
    family: str = "assess"
    practice_template: str = "kinds/assess/practice.html"

    @property
    def instructions_template(self) -> str:
        return "kinds/assess/instructions.html"


def _columns(content: Content) -> dict[str, str]:
    shown = {"document": str(content["document"]), "source": content["source"]}
    shown["translation"] = content["text"]
    if categories := _listed(content, "categories"):
        shown["categories"] = ", ".join(categories)
    if suggested := _typed_suggestions(content):
        shown["suggested"] = suggested
    return shown | context_of(content).stored


def _prompt(protocol: Protocol) -> str:
    kind = " CATEGORY" * protocol.has_categories
    marks = (
        f"In Answer.mistakes, list the errors of Input.translation as “minor{kind}: its words; "
        f"major{kind}: {marking.MISSING}”, or write {marking.NONE}. "
    )
    score = "In Answer.score, rate Input.translation from 0 (nonsense) to 100 (perfect)."
    return (marks * protocol.has_marks + score * protocol.has_score).strip()


def _simulate(item: Item, dice: Dice) -> Typed:
    """Mark a few words at random, and more in a degraded copy."""
    words = tokenize(item.content["text"])
    count = dice.shared.randint(0, 2) + CONTROL_ERRORS * dice.hidden["is_control"]
    severities, categories = (_listed(item.content, n) for n in ("severities", "categories"))
    marks = [
        Mark(word.start, word.end, dice.shared.choice(severities), *categories[:1])
        for word in dice.shared.sample(words, min(count, len(words)) if severities else 0)
    ]
    score = 95 - ERROR_COST * count + dice.own.gauss(0, SCORE_NOISE)
    return {"marks": marking.to_json(marks), "score": str(round(min(score, 100))), "checked": "x"}


def _kind(protocol: Protocol) -> AssessKind:
    with_marks = SpansAndScoreForm if protocol.has_score else SpansForm
    return AssessKind(
        name=protocol.name,
        title=protocol.title,
        summary=f"{protocol.summary}.",
        protocol=protocol,
        form=with_marks if protocol.has_marks else ScoreForm,
        seconds_per_item=protocol.seconds,
        columns=_columns,
        file_prompt=_prompt(protocol),
        simulate=_simulate,
        review=lambda content, value: stretches(content["text"], marks_in(value)),
    )


KINDS = [_kind(protocol) for protocol in PROTOCOLS.values()]
