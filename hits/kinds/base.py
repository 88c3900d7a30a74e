import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any, ClassVar, NamedTuple

from django import forms
from django.template.loader import render_to_string
from django.utils.translation import get_language

from evaluation.text.language_names import language_name
from hits.models import Answer, Item

Content = dict[str, Any]
Value = dict[str, Any]
Typed = dict[str, Any]  # what someone enters in an item's form


class Dice(NamedTuple):
    """What a simulated worker answers by, since it understands nothing."""

    shared: random.Random  # the same for every worker who meets the item
    own: random.Random
    hidden: Mapping[str, Any]  # facts about the item that no page shows


Simulate = Callable[[Item, Dice], Typed]


def flatten(name: str, texts: Iterable[str]) -> dict[str, str]:
    """Store a list as `name1`, `name2` and so on, since content holds no lists."""
    return {f"{name}{number}": text for number, text in enumerate(texts, start=1)}


def unflatten(name: str, content: Content) -> list[str]:
    keys = (f"{name}{number}" for number in count(1))
    return [content[key] for key in takewhile(content.__contains__, keys)]


@dataclass(frozen=True)
class Context:
    """What helps a worker to understand a sentence: a note on it, or the sentences around it."""

    note: str = ""
    before: str = ""
    after: str = ""

    @property
    def stored(self) -> dict[str, str]:
        """The context as an item's content and a vendor's file hold it."""
        return {f"context_{name}": text for name, text in vars(self).items() if text}


NO_CONTEXT = Context()


def context_of(content: Content) -> Context:
    return Context(*(content.get(f"context_{name}", "") for name in vars(NO_CONTEXT)))


class ItemForm(forms.Form):
    """Takes the answer to one item. Its cleaned data is what is stored."""

    # The browser's own bubbles would hide the page's messages.
    use_required_attribute = False

    # The fields that a person fills in, as opposed to those that the page does.
    typed_fields: ClassVar[list[str]]
    # A form that never changes its fields need not copy them, which is slower than checking them.
    shares_fields: ClassVar[bool] = False

    def __init__(self, item: Item, data: Mapping[str, Any] | None = None) -> None:
        if self.shares_fields:
            self.base_fields = {}  # type: ignore[misc]
        super().__init__(data, prefix=str(item.position), auto_id="item-%s")
        self.fields = self.fields or dict(type(self).base_fields)
        self.item = item
        self.content: Content = item.content

    @property
    def context(self) -> Context:
        return context_of(self.content)

    @property
    def language_name(self) -> str:
        return language_name(self.item.hit.batch.language, spoken=get_language() or "en")


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    summary: str
    form: type[ItemForm]
    seconds_per_item: int  # a guess at the time for a usual item
    columns: Callable[[Content], dict[str, str]]  # an item as a spreadsheet shows it
    file_prompt: str  # the task, for someone who has only the spreadsheet
    simulate: Simulate
    choice_field: str = ""  # holds one of a few answers, which can be compared
    skip_field: str = ""  # lets a worker pass an item by
    family: str = ""  # the kinds of a family share a folder, and all but their instructions
    practice_template: str = ""  # comes before a worker's first HIT of the kind
    has_varied_answers: bool = False  # so the same choice throughout a HIT is suspect
    shows_machine_draft: bool = False
    is_from_scratch: bool = False  # whoever has seen a machine's draft may not do it blind
    # What the review template needs to know about an answer, as `answer.review`.
    review: Callable[[Content, Value], Any] = lambda content, value: None
    seconds_for: Callable[[Content], float] | None = None  # where the time depends on the item
    # Where skipping an item as "fine" is a full answer: the time for that, which is only to read.
    seconds_if_fine: Callable[[Content], float] | None = None

    def seconds(self, content: Content) -> float:
        """A guess at the time for one item, by which it is paid."""
        return self.seconds_for(content) if self.seconds_for else self.seconds_per_item

    @property
    def is_writing(self) -> bool:
        """Whether a worker gives words of their own, which others will judge."""
        return "text" in self.form.typed_fields

    @property
    def items_template(self) -> str:
        return f"kinds/{self.family or self.name}/items.html"

    @property
    def instructions_template(self) -> str:
        return (
            f"kinds/{self.family or self.name}/{self.name if self.family else 'instructions'}.html"
        )

    def render_review(self, answers: Iterable[Answer], language: str) -> str:
        """Render answers for the researcher who reviews an assignment."""
        shown = [
            {
                "item": each.item,
                "value": each.value,
                "review": self.review(each.item.content, each.value),
            }
            for each in answers
        ]
        template = f"kinds/{self.family or self.name}/review.html"
        return render_to_string(template, {"answers": shown, "language": language})

    def forms(self, items: Iterable[Item], data: Mapping[str, Any] | None = None) -> list[ItemForm]:
        return [self.form(item, data) for item in items]
