"""The installed studies. Each is an app in INSTALLED_APPS whose `study.py` names a `STUDY`."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.dispatch import receiver
from django.utils.module_loading import module_has_submodule

from errpara.campaigns.models import Campaign
from errpara.campaigns.setting_groups import Group, Setting
from errpara.campaigns.study import Job, Study
from evaluation.errors import UserError
from hits.quality.signals import raters_asked_about

Part = TypeVar("Part")


@cache
def studies() -> list[type[Study]]:
    modules = (
        import_module(f"{app.name}.study")
        for app in apps.get_app_configs()
        if module_has_submodule(app.module, "study")
    )
    return [module.STUDY for module in modules if hasattr(module, "STUDY")]


def gather(parts_of: Callable[[type[Study]], Iterable[tuple[str, Part]]]) -> dict[str, Part]:
    """The parts of every study, by name. Studies that use one name must mean the same part."""
    found: dict[str, Part] = {}
    for study in studies():
        for name, part in parts_of(study):
            if found.setdefault(name, part) != part:
                raise ImproperlyConfigured(f"Another study than {study.__name__} defines '{name}'.")
    return found


@cache
def presets() -> dict[str, type[Study]]:
    return gather(lambda study: ((preset, study) for preset in study.presets))


def study_of(campaign: Campaign) -> Study:
    if not (study := presets().get(campaign.preset)):
        raise UserError(
            f"{campaign} needs the study '{campaign.preset}'. Add it to INSTALLED_APPS."
        )
    return study(campaign)


def has_settings(campaign: Campaign, group: type[Group]) -> bool:
    """Whether the campaign's study uses this group of settings."""
    return isinstance(study_of(campaign).settings, group)


@cache
def jobs() -> dict[str, Job]:
    found = gather(lambda study: study.jobs.items())
    return dict(sorted(found.items(), key=lambda each: each[1].place))


@cache
def all_settings() -> dict[str, Setting[Any]]:
    return gather(lambda study: study.settings_class.declared.items())


def preset_choices() -> dict[str, str]:
    return {preset: study.presets[preset] for preset, study in presets().items()}


def stage_choices() -> dict[str, str]:
    return gather(lambda study: study.stage_choices())


@receiver(raters_asked_about)
def _raters_in_doubt(project: int, workers: list[int], **kwargs: Any) -> Mapping[int, bool]:
    """Pass the question of `hits`, which knows no studies, on to the project's study."""
    campaign = Campaign.objects.filter(project=project, edition_of=None).first()
    return study_of(campaign).raters_in_doubt(workers) if campaign else {}
