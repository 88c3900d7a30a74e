"""Reads and sets a campaign's settings by name, fills in its preset's defaults, and checks them."""

from collections.abc import Collection, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.text import capfirst

from errpara.campaigns.models import DEFAULT_PRESET, Campaign
from errpara.campaigns.registry import all_settings, presets, study_of
from errpara.core.validation import FieldError, as_user_error
from evaluation.errors import UserError


def value_of(campaign: Campaign, name: str) -> Any:
    """The value of the setting or the field with this name."""
    setting = all_settings().get(name)
    return setting.read(campaign) if setting else getattr(campaign, name)


def label_of(name: str) -> str:
    """What the pages call the setting or the field with this name."""
    setting = all_settings().get(name)
    return str(capfirst(setting.label if setting else name.replace("_", " ")))


def for_a_page(error: UserError) -> str:
    """An error's message, with any settings called as the pages call them."""
    return error.worded(label_of) if isinstance(error, FieldError) else str(error)


def assign(campaign: Campaign, values: Mapping[str, Any]) -> None:
    """Set settings and fields by name, unchecked and unsaved."""
    for name, value in values.items():
        if setting := all_settings().get(name):
            setting.write(campaign, value)
        else:
            setattr(campaign, Campaign._meta.get_field(name).name, value)


def fixed_fields(campaign: Campaign) -> list[str]:
    """The names of the fields and settings that may no longer change."""
    if campaign.is_archive:
        return ["corpus", "preset", *all_settings()]
    tied = ["currency"] if campaign.pk and campaign.relatives().exists() else []
    tied += ["corpus"] if campaign.pk and campaign.project.lead_id else []
    tied += ["corpus", "preset", "target_language"] if campaign.has_languages else []
    # A running campaign may be loading its engines just now.
    if not (campaign.is_prepared or campaign.state == Campaign.State.RUNNING):
        has_entries = campaign.pk and campaign.entries.exists()
        return sorted({"corpus", "preset", *tied}) if has_entries else tied
    fixed = [
        "corpus",
        "preset",
        *(name for name, each in all_settings().items() if not each.is_changeable),
    ]
    people = campaign.project.workers.filter(is_simulated=False, assignments__isnull=False)
    has_promised_money = people.exists() or campaign.listings().exists()
    is_shared = "currency" in tied or campaign.project.lead_id
    return [*fixed, "currency"] if has_promised_money or is_shared else fixed


def draft_campaign(*, preset: str = DEFAULT_PRESET, **given: Any) -> Campaign:
    """An unsaved campaign. `given` holds its name, its corpus and any settings."""
    campaign = Campaign(preset=preset)
    assign(campaign, given)
    clean_values(campaign)
    take_defaults(campaign, but=given)
    return campaign


def take_defaults(campaign: Campaign, *, but: Collection[str]) -> None:
    for _ in range(2):  # one default may follow another
        defaults = study_of(campaign).preset_defaults()
        assign(campaign, {name: value for name, value in defaults.items() if name not in but})


def follow_defaults(*, before: Campaign, after: Campaign, but: Collection[str]) -> list[str]:
    """Move each setting that stood at its default to the new default, and name those that moved."""
    declared = {name: setting.default for name, setting in all_settings().items()}
    old, new = (declared | study_of(each).preset_defaults() for each in (before, after))
    moved = [n for n in declared if n not in but and value_of(before, n) == old[n] != new[n]]
    assign(after, {name: new[name] for name in moved})
    return moved


def check_campaign(campaign: Campaign) -> None:
    """Raise UserError unless the campaign can be stored and run as it stands."""
    clean_values(campaign)
    with as_user_error():
        campaign.full_clean()
        check_settings(campaign)


def clean_values(campaign: Campaign) -> None:
    """Put each field and setting in its usual form, or raise UserError for all that are wrong."""
    faults: dict[str, Any] = {}
    for clean in (Campaign.clean_fields, _clean_settings):
        try:
            clean(campaign)
        except ValidationError as error:
            error.update_error_dict(faults)
    if faults:
        with as_user_error():
            raise ValidationError(faults)


def check_settings(campaign: Campaign) -> None:
    """Raise ValidationError unless the settings are valid, fit together and suit the corpus."""
    _clean_settings(campaign)
    study = study_of(campaign)
    study.settings.check()
    if campaign.corpus_id and not campaign.is_prepared:
        study.check_setup()


def _clean_settings(campaign: Campaign) -> None:
    """Store each of the study's settings in its usual form. Another study's may stay, unused."""
    if campaign.preset not in presets():
        raise ValidationError({"preset": f"Use one of {', '.join(presets())}."})
    own, faults = study_of(campaign).settings.declared, {}
    for name, setting in all_settings().items():
        try:
            if name in own or name in campaign.settings:
                setting.clean(campaign)
        except ValidationError as error:
            faults[name] = error
    if faults:
        raise ValidationError(faults)
