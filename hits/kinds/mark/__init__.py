"""Mark what looks wrong in a translation, without seeing its source."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext, gettext_lazy, gettext_noop

from evaluation.text.ranges import Range
from evaluation.text.tokens import compounds, is_word, tokenize
from hits.kinds.base import Content, Dice, ItemForm, Kind, Typed, Value
from hits.kinds.fields import Tick
from hits.kinds.mark.quoting import find_quoted
from hits.kinds.sentences import cut_at
from hits.kinds.simulation import opinion
from hits.models import Item

# Of simulated workers.
LOOKS_FINE = 0.2

MAX_CHARACTERS = 20_000


def content(*, text: str) -> Content:
    return {"text": text}


def marked(content: Content, value: Value) -> list[Range]:
    """Each marked token of the text, in order. There are none if nothing looked wrong."""
    return [_range(key) for key in value["ranges"].split()]


def _key(start: int, end: int) -> str:
    # Offsets into a text that never changes outlive any way of splitting it into words.
    return f"{start}-{end}"


def _range(key: str) -> Range:
    return Range(*map(int, key.split("-")))


class Target(NamedTuple):
    """What one tap marks: a token, or several that read as one word, such as `can't`."""

    key: str
    text: str
    gap: str  # up to the next one


def targets(text: str) -> list[Target]:
    whole = compounds(text)
    inside = {at for word in whole for at in range(word.start, word.end)}
    words = whole + [token for token in tokenize(text) if token.start not in inside]
    words.sort(key=lambda word: word.start)
    starts = [*(word.start for word in words), len(text)]
    return [
        Target(_key(word.start, word.end), word.text, text[word.end : following])
        for word, following in zip(words, starts[1:], strict=True)
    ]


def _tokens_touching(text: str, ranges: Iterable[Range]) -> list[Range]:
    covered = {at for each in ranges for at in range(*each)}
    tokens = (Range(token.start, token.end) for token in tokenize(text))
    return [token for token in tokens if not covered.isdisjoint(range(*token))]


class MarkForm(ItemForm):
    """Takes `words` from the page or `wrong` from a file, and stores either as `ranges`."""

    words = forms.MultipleChoiceField(
        required=False, error_messages={"invalid_choice": gettext_lazy("Mark the words again.")}
    )
    wrong = forms.CharField(required=False, max_length=MAX_CHARACTERS)
    fine = Tick(required=False, column="fine")

    typed_fields = ["wrong", "fine"]

    def __init__(self, item: Item, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(item, data)
        self.targets = targets(self.content["text"])
        choices = [(target.key, target.text) for target in self.targets]
        self.fields["words"].choices = choices  # type: ignore[attr-defined]

    def clean_wrong(self) -> list[Range]:
        otherwise = gettext("If nothing looks wrong, put x in Answer.fine.")
        return find_quoted(self.cleaned_data["wrong"], self.content["text"], otherwise)

    def clean(self) -> Value:
        if self.errors:
            return self.cleaned_data
        pointed_at = [*map(_range, self.cleaned_data["words"]), *self.cleaned_data["wrong"]]
        tokens = _tokens_touching(self.content["text"], pointed_at)
        is_fine = self.cleaned_data["fine"]
        if tokens and is_fine:
            raise forms.ValidationError(
                gettext("Mark words or say that nothing looks wrong, but not both.")
            )
        if not tokens and not is_fine:
            raise forms.ValidationError(gettext("Mark a word, or say that nothing looks wrong."))
        return {"ranges": " ".join(_key(*token) for token in tokens), "fine": is_fine}


def _simulate(item: Item, dice: Dice) -> Typed:
    words = [each.key for each in targets(item.content["text"]) if is_word(each.text)]
    shared = opinion(dice)
    if not words or shared.random() < LOOKS_FINE:
        return {"fine": "on"}
    first = shared.randrange(len(words))
    return {"words": words[first : first + shared.randint(1, 3)]}


KIND = Kind(
    name="mark",
    title=gettext_noop("Mark what looks wrong"),
    summary="Mark the words that look wrong in each machine translation.",
    form=MarkForm,
    seconds_per_item=20,
    columns=lambda content: {"translation": content["text"]},
    file_prompt=(
        "In Answer.wrong, list the words of Input.translation that look wrong, with commas "
        "between, or copy it with [[brackets]] around them; if nothing looks wrong, put x in "
        "Answer.fine."
    ),
    simulate=_simulate,
    review=lambda content, value: cut_at(content["text"], marked(content, value)),
)
