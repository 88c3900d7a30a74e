"""Gives a campaign its preset's value for each setting that the researcher leaves out."""

from collections.abc import Collection
from typing import Any

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import DEFAULT_PRESET, all_settings, study_of
from errpara.core.validation import as_user_error


def draft_campaign(*, preset: str = DEFAULT_PRESET, **given: Any) -> Campaign:
    """An unsaved campaign. `given` holds its name, its corpus and any settings."""
    campaign = Campaign(preset=preset)
    campaign.assign(given)
    with as_user_error():
        campaign.clean_fields()
    take_defaults(campaign, but=given)
    return campaign


def take_defaults(campaign: Campaign, *, but: Collection[str]) -> None:
    for _ in range(2):  # one default may follow another
        defaults = study_of(campaign).preset_defaults()
        campaign.assign({name: value for name, value in defaults.items() if name not in but})


def follow_defaults(*, before: Campaign, after: Campaign, but: Collection[str]) -> list[str]:
    """Move each setting that stood at its default to the new default, and name those that moved."""
    declared = {name: setting.default for name, setting in all_settings().items()}
    old, new = (declared | study_of(each).preset_defaults() for each in (before, after))
    moved = [n for n in declared if n not in but and before.value_of(n) == old[n] != new[n]]
    after.assign({name: new[name] for name in moved})
    return moved
