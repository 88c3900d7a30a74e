"""What the admins share: read-only lists, safe edit forms, and confirming an action."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import CharField, JSONField, Model, QuerySet, TextField, lookups
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.timezone import localdate

from evaluation.errors import UserError
from hits.admin.scoping import Row, ScopedAdmin
from hits.channels import CHANNELS
from hits.models import Batch
from hits.money.statements import Statement


@CharField.register_lookup
@TextField.register_lookup
@JSONField.register_lookup
class Search(lookups.IContains):
    """Finds words of any script on SQLite, whose LIKE folds only ASCII, and sees JSON escaped."""

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        column, parameters = compiler.compile(self.lhs)
        cases = ({each, each.lower()[0], each.upper()[0]} for each in self.rhs)
        pattern = "".join("^" if "^" in each else f"[{''.join(each)}]" for each in cases)
        found = f"{column} GLOB %s"
        if isinstance(self.lhs.output_field, JSONField):
            found = f"EXISTS (SELECT 1 FROM json_tree({column}) WHERE atom GLOB %s)"
        return found, [*parameters, f"*{pattern}*"]


def badge(label: str, tone: str = "") -> str:
    return format_html('<span class="badge {}">{}</span>', tone, label)


@admin.display(ordering="created_at")
def created(row: Any) -> str:
    return date_format(localdate(row.created_at))


def kind_label(kind: str) -> str:
    return str(capfirst(Batch(kind=kind).title))


def channel_label(channel: str) -> str:
    return CHANNELS[channel].title if channel in CHANNELS else channel.capitalize()


def named_by(label_of: Callable[[str], str]) -> type[admin.FieldListFilter]:
    """A filter on a field of codes, which shows their labels."""

    class NamedFilter(admin.AllValuesFieldListFilter):
        def choices(self, changelist: Any) -> Iterator[Any]:
            every, *codes = super().choices(changelist)
            yield every
            yield from ({**each, "display": label_of(str(each["display"]))} for each in codes)

    return NamedFilter


class ReadOnly:
    """An admin that allows no edit, for rows that only the system writes."""

    def has_add_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class Decisions(ReadOnly, ScopedAdmin[Row]):
    """An admin for rows that are changed by actions, never by editing.

    They show who workers are and what they are paid, so viewers do not see them.
    """

    def has_decide_permission(self, request: HttpRequest) -> bool:
        return self.may(request, "change")

    def response_action(
        self, request: HttpRequest, queryset: QuerySet[Row], *args: Any, **kwargs: Any
    ) -> HttpResponse | None:
        changeable = queryset.filter(pk__in=self.rows(request, "change"))
        return super().response_action(request, changeable, *args, **kwargs)


def ask(
    request: HttpRequest,
    *,
    title: str,
    explanation: str,
    describe: Callable[..., Statement],
    act: Callable[..., str],
    carried: Mapping[str, object],
    form_class: Callable[[Any], forms.Form] = forms.Form,
) -> HttpResponse | None:
    """Show what `describe` says, and `act` once exactly that is confirmed. Then return None.

    Both get the form's values, and `act` says what it did. The page sends `carried` again.
    """
    shown = request.POST.get("shown")
    form = form_class(None if shown is None else request.POST)
    given = form.cleaned_data if form.is_valid() else {}
    statement = describe(**given)
    if form.is_valid() and shown == statement.digest:
        try:
            messages.success(request, act(**given))
        except UserError as error:
            form.add_error(None, str(error))
        else:
            return None
    context = {
        "title": title,
        "explanation": explanation,
        "statement": statement,
        "form": form,
        "carried": {**carried, "shown": statement.digest},
    }
    return render(request, "hits/admin/confirm.html", admin.site.each_context(request) | context)


def confirm(
    request: HttpRequest,
    selected: QuerySet[Any],
    *,
    describe: Callable[..., Statement],
    act: Callable[..., str],
    **page: Any,
) -> HttpResponse | None:
    """Confirm an action on a list with `ask`. `describe` and `act` get the rows first."""
    # The rows that were confirmed, not whatever the list's filter matches by the second click.
    if (ids := request.POST.get("confirmed_ids")) is None:
        ids = ",".join(map(str, selected.values_list("pk", flat=True)))
    scope = cast("ScopedAdmin[Any]", admin.site.get_model_admin(selected.model))
    rows = scope.rows(request, "change").filter(pk__in=[*filter(str.isdecimal, ids.split(","))])
    carried = {
        "action": request.POST["action"],
        ACTION_CHECKBOX_NAME: ids.partition(",")[0],
        "confirmed_ids": ids,
    }
    return ask(
        request, describe=partial(describe, rows), act=partial(act, rows), carried=carried, **page
    )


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
