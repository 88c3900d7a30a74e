"""The form that creates a campaign or changes its settings, made from their declarations."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any, cast

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import DecimalField
from django.utils.html import escape
from django.utils.text import capfirst

from errpara.admin.forms import add_refusal
from errpara.campaigns.configuration import (
    assign,
    check_settings,
    fixed_fields,
    take_defaults,
    value_of,
)
from errpara.campaigns.editions import TARGET
from errpara.campaigns.models import DEFAULT_PRESET, Campaign
from errpara.campaigns.registry import all_settings, preset_choices, presets, studies, study_of
from errpara.campaigns.setting_groups import Setting
from errpara.core.languages import list_languages
from errpara.core.validation import FieldError, as_validation_error
from errpara.corpus.uploads import uploaded
from evaluation.errors import UserError
from evaluation.text.language_names import language_name
from hits.admin.base import EditForm
from hits.amounts import AmountField

DROP = "drop_{}"
CAMPAIGN_FIELDS = ["name", "corpus", "preset"]


class CampaignForm(EditForm[Campaign]):
    """The form of a campaign, to which `with_settings` adds a field for each setting."""

    preset = forms.ChoiceField(choices=preset_choices, initial=DEFAULT_PRESET)
    refusal: UserError | None = None  # why these very values could not be saved

    class Media:
        js = ["errpara/presets.js"]

    def __init__(self, *args: Any, instance: Campaign | None = None, **kwargs: Any) -> None:
        self._settings = {n: s for n, s in all_settings().items() if n in self.base_fields}
        shown = [each for each in self._settings.values() if not each.is_file]
        stored = {each.name: each.read(instance or Campaign()) for each in shown}
        if instance:
            stored["corpus"] = instance.corpus.main.pk
        kwargs["initial"] = stored | kwargs.get("initial", {})
        super().__init__(*args, instance=instance, **kwargs)
        if not instance:
            self._leave_to_preset()
        elif "preset" in fixed_fields(instance):
            del self.fields["preset"]  # the page shows it as text, and so does not send it
        if instance and "budget" in self.fields and (relatives := instance.relatives()):
            names = escape(", ".join(map(str, relatives)))
            self.fields["budget"].help_text += f" It is shared with {names}, and changes there too."
        self._mark_presets()
        for field in self.fields.values():
            if isinstance(field, AmountField):
                field.currency = self.data.get("currency") or self.instance.currency
        # A page that is older than a setting leaves it as it is.
        for each in shown:
            field = self.fields[each.name]
            if self.is_bound and field.widget.value_omitted_from_data(self.data, {}, each.name):
                field.disabled = True

    def stored_value(self, name: str) -> Any:
        return value_of(self.instance, name)

    def clean(self) -> dict[str, Any]:
        super().clean()
        if self.refusal:
            add_refusal(self, self.refusal)
            return self.cleaned_data
        self.changes = dict(self._changes())
        assign(self.instance, self.changes)
        if self.instance._state.adding and not self.errors:
            take_defaults(self.instance, but=self.changes)
        if not self._goes_by_language():
            try:
                check_settings(self.instance)
            except ValidationError as error:
                faults = ValidationError(error.update_error_dict({}))
                add_refusal(self, FieldError(faults.message_dict))
        return self.cleaned_data

    def _goes_by_language(self) -> bool:
        """Whether its values are yet to be shared out among languages, which saving checks."""
        campaign = self.instance
        if not (campaign.preset in presets() and study_of(campaign).takes_languages):
            return False
        with as_validation_error(TARGET if TARGET in self.fields else None):
            named = list_languages(campaign.target_language)
        engines = (value_of(campaign, name) for name in ("engine", "back_engine"))
        corpus = self.cleaned_data.get("corpus") or (campaign.pk and campaign.corpus)
        return bool(named[1:] or (corpus and corpus.languages()[1:]) or "=" in "".join(engines))

    def _changes(self) -> Iterator[tuple[str, Any]]:
        given = self.cleaned_data
        for name in self.changed_data:
            if (setting := self._settings.get(name)) and setting.is_file and name in given:
                with as_validation_error(name):
                    yield name, uploaded(given[name]).decode().text
            elif name in given and (setting or name in CAMPAIGN_FIELDS):
                yield name, given[name]
        for name in self._settings:
            if given.get(DROP.format(name)) and not given.get(name):
                yield name, ""

    def _leave_to_preset(self) -> None:
        """Leave blank the settings whose defaults depend on what else is chosen."""
        drafts = (Campaign(preset=preset) for preset in presets())
        for name in {name for draft in drafts for name in study_of(draft).preset_defaults()}:
            field = self.fields[name]
            if isinstance(field, forms.BooleanField):
                options = [("", "The preset’s"), (True, "Yes"), (False, "No")]
                self.fields[name] = field = forms.NullBooleanField(
                    label=field.label,
                    help_text=field.help_text,
                    widget=forms.Select(choices=options),
                )
            elif isinstance(field, forms.ChoiceField):
                field.choices = [("", "The preset’s"), *cast("list[Any]", field.choices)]
            else:
                field.widget.attrs["placeholder"] = "Preset’s"
            field.required, field.initial, self.initial[name] = False, None, None

    def _mark_presets(self) -> None:
        """Mark each field with the presets that use it, so that the page can hide the others."""
        for name in self._settings:
            users = (p for p, study in presets().items() if name in study.settings_class.declared)
            self.fields[name].widget.attrs["data-presets"] = " ".join(users)


def with_settings(names: Collection[str]) -> type[CampaignForm]:
    """A CampaignForm with a field for each setting among `names`."""
    fields: dict[str, forms.Field] = {}
    for name, setting in all_settings().items():
        if name in names:
            fields[name] = _form_field(setting)
        if DROP.format(name) in names:
            label = f"Remove the current {setting.label}"
            fields[DROP.format(name)] = forms.BooleanField(label=label, required=False)
    return type(CampaignForm.__name__, (CampaignForm,), fields)


def _form_field(setting: Setting[Any]) -> forms.Field:
    field, label = setting.field, capfirst(setting.label)
    if setting.is_file:
        return forms.FileField(label=label, required=False, help_text=field.help_text)
    if isinstance(field, DecimalField):
        return cast("forms.Field", field.formfield(label=label, form_class=AmountField))
    return cast("forms.Field", field.formfield(label=label))


def sections(settings: Collection[Setting[Any]]) -> dict[str, list[Setting[Any]]]:
    """Group settings by section title: those with none first, the most widely shared last."""
    by_title = defaultdict(list)
    for setting in settings:
        by_title[setting.group.title].append(setting)
    users = Counter(name for study in studies() for name in study.settings_class.declared)

    def place(title: str) -> int:
        return max(users[each.name] for each in by_title[title]) if title else 0

    return {title: by_title[title] for title in sorted(by_title, key=place)}


@cache
def shown_as_text(setting: Setting[Any]) -> Any:
    """A read-only row of the form."""

    def row(campaign: Campaign) -> str:
        value = setting.read(campaign)
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if value and setting.name == TARGET:
            return language_name(value)
        labels = dict(setting.field.choices or ())
        return "-" if value in (None, "") else str(labels.get(value, value))

    row.__name__ = setting.name
    return admin.display(description=setting.label)(row)
