"""Score a pair of texts on a slider.

The questions and the ends of the sliders are those of Federmann, Elachqar and Quirk (2019),
"Multilingual Whispers: Generating Paraphrases with Translation", Table 3.
"""

from dataclasses import dataclass

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy, gettext_noop

from evaluation.text.matching import Matcher
from hits.kinds.base import NO_CONTEXT, Content, Context, Dice, ItemForm, Kind, Typed, context_of
from hits.models import Item

# Of simulated workers.
RATING_NOISE = 4
# A degraded copy loses this much more, as it would with a rater who could read.
CONTROL_PENALTY = 25


def content(*, a: str, b: str, shows_number: bool, context: Context = NO_CONTEXT) -> Content:
    return {"a": a, "b": b, "shows_number": shows_number} | context.stored


def candidate_columns(content: Content) -> dict[str, str]:
    return {"a": content["a"], "b": content["b"]}


def translation_columns(content: Content) -> dict[str, str]:
    return {"source": content["a"], "candidate": content["b"]} | context_of(content).stored


def score_field(lowest: int, highest: int) -> forms.IntegerField:
    out_of_range = format_lazy(
        gettext_lazy("Give a whole number from {least} to {most}."), least=lowest, most=highest
    )
    messages = dict.fromkeys(["invalid", "min_value", "max_value"], out_of_range)
    return forms.IntegerField(
        min_value=lowest,
        max_value=highest,
        error_messages=messages | {"required": gettext_lazy("Give a score.")},
    )


class AdequacyForm(ItemForm):
    score = score_field(0, 100)

    typed_fields = ["score"]


class FluencyForm(ItemForm):
    score = score_field(-50, 50)

    typed_fields = ["score"]


@dataclass(frozen=True, kw_only=True)
class RatingKind(Kind):
    question: str
    marks: tuple[str, ...] = (
        gettext_noop("Not at all"),
        gettext_noop("Perfectly"),
    )  # along the slider, from the left
    labels: tuple[str, str] = (gettext_noop("Candidate text A"), gettext_noop("Candidate text B"))
    is_bilingual: bool = False
    family: str = "rating"


def _likeness(item: Item, dice: Dice) -> float:
    """Rate a text as a program can, by how much of its source it keeps."""
    kept = Matcher(item.content["a"], item.content["b"]).ratio()
    score = (
        100 * kept - CONTROL_PENALTY * dice.hidden["is_control"] + dice.own.gauss(0, RATING_NOISE)
    )
    return min(max(score, 0), 100)


def _simulate_adequacy(item: Item, dice: Dice) -> Typed:
    return {"score": str(round(_likeness(item, dice)))}


def _simulate_fluency(item: Item, dice: Dice) -> Typed:
    preference = round((_likeness(item, dice) - 100) / 2)
    return {"score": str(-preference if dice.hidden["is_swapped"] else preference)}


ADEQUACY = RatingKind(
    name="adequacy",
    simulate=_simulate_adequacy,
    title=gettext_noop("Rate the meaning"),
    summary="Rate how accurately one text conveys the meaning of another.",
    question=gettext_noop(
        "How accurately does candidate text B convey the original semantics of candidate text A?"
    ),
    form=AdequacyForm,
    seconds_per_item=15,
    columns=candidate_columns,
    file_prompt=(
        "In Answer.score, put how accurately Input.b conveys the original semantics of Input.a, "
        "from 0 (not at all) to 100 (perfectly)."
    ),
)

FLUENCY = RatingKind(
    name="fluency",
    simulate=_simulate_fluency,
    title=gettext_noop("Rate the fluency"),
    summary="Say which of two texts is more fluent, and by how much.",
    question=gettext_noop("Which of the two candidate texts is more fluent?"),
    marks=(gettext_noop("Candidate A"), gettext_noop("No difference"), gettext_noop("Candidate B")),
    form=FluencyForm,
    seconds_per_item=15,
    columns=candidate_columns,
    file_prompt=(
        "In Answer.score, put which text is more fluent, "
        "from -50 (Input.a) through 0 (no difference) to 50 (Input.b)."
    ),
)

TRANSLATION_ADEQUACY = RatingKind(
    name="translation-adequacy",
    title=gettext_noop("Rate the translations"),
    summary="Rate how accurately each translation conveys the meaning of its source.",
    question=gettext_noop(
        "How accurately does the above candidate text convey the original semantics "
        "of the source text?"
    ),
    labels=(gettext_noop("Source text"), gettext_noop("Candidate text")),
    is_bilingual=True,
    form=AdequacyForm,
    seconds_per_item=20,
    columns=translation_columns,
    file_prompt=(
        "In Answer.score, put how accurately Input.candidate conveys the original semantics of "
        "Input.source, from 0 (not at all) to 100 (perfectly)."
    ),
    simulate=_simulate_adequacy,
)
