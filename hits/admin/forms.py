from typing import Any

from django import forms

from hits.admin.scoping import Row


class EditForm(forms.ModelForm[Row]):
    """Saves only what this person changed on their page, however long it has been open."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._stored = [] if self.instance._state.adding else self.fields.keys() & self.initial
        for name in self._stored:
            was_shown = not self.is_bound or self.add_initial_prefix(name) in self.data
            self.fields[name].show_hidden_initial = was_shown

    def clean(self) -> dict[str, Any]:
        super().clean()
        for name in self._stored:
            if name not in self.changed_data:
                self.cleaned_data[name] = self.stored_value(name)
            elif self.fields[name].show_hidden_initial:
                self._refuse_if_overtaken(name)
        return self.cleaned_data

    def stored_value(self, name: str) -> Any:
        return getattr(self.instance, name)

    def _refuse_if_overtaken(self, name: str) -> None:
        shown_as, stored = self.add_initial_prefix(name), self.initial[name]
        values = self.data[shown_as], self[name].data
        if all(self.fields[name].has_changed(_lines(stored), _lines(each)) for each in values):
            now = "" if stored is None else str(stored)
            self.add_error(
                name, f"Someone changed this to “{now[:200]}” meanwhile. Save again to replace it."
            )
            self.data = {**dict(self.data.items()), shown_as: now}


def _lines(value: Any) -> Any:
    """Normalise the line breaks of a text, since a browser sends each as two characters."""
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else value
