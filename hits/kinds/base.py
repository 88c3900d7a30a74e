from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django import forms

from hits.models import Item

Content = dict[str, Any]
Value = dict[str, Any]


class ItemForm(forms.Form):
    """Takes the answer to one item. Its cleaned data is what is stored."""

    # The browser's own bubbles would hide the page's messages.
    use_required_attribute = False

    def __init__(self, item: Item, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(data, prefix=str(item.position), auto_id="item-%s")
        self.item = item
        self.content: Content = item.content


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    form: type[ItemForm]

    @property
    def items_template(self) -> str:
        return f"hits/kinds/{self.name}/items.html"

    @property
    def instructions_template(self) -> str:
        return f"hits/kinds/{self.name}/instructions.html"

    def forms(self, items: Iterable[Item], data: Mapping[str, Any] | None = None) -> list[ItemForm]:
        return [self.form(item, data) for item in items]
