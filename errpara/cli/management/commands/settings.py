import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.utils.text import capfirst

from errpara.admin.settings_form import sections
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import all_settings, presets, study_of
from errpara.campaigns.setting_groups import Setting
from errpara.cli import base

INTRODUCTION = """\
# Settings

Give these in a TOML file, in the admin or through the API. A setting that the campaign's preset
does not use is ignored. Those marked † can change after work has begun. Where a preset has a
default of its own, it follows in brackets. `errpara settings` prints this page.
"""


class Command(base.Command):
    help = "Print every setting of a campaign, with its default and its meaning, as Markdown."
    needs_database = False

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(INTRODUCTION)
        for title, settings in sections(all_settings().values()).items():
            self.emit(f"{line}\n" for line in _section(title or "Main settings", settings))


def _section(title: str, settings: list[Setting[Any]]) -> Iterator[str]:
    users = [
        preset
        for preset, study in presets().items()
        if any(each.name in study.settings_class.declared for each in settings)
    ]
    yield from ("", f"## {title}", "")
    if len(users) < len(presets()):
        yield from (f"For {', '.join(f'`{preset}`' for preset in users)}.", "")
    yield from ("| Setting | Default | Meaning |", "|---|---|---|")
    for each in settings:
        yield f"| `{each.name}`{' †' * each.is_changeable} | {_default(each)} | {_meaning(each)} |"


def _default(setting: Setting[Any]) -> str:
    own = {p: study_of(Campaign(preset=p)).preset_defaults().get(setting.name) for p in presets()}
    others = [f"({p}: {_toml(v)})" for p, v in own.items() if v not in (None, setting.default)]
    return " ".join([_toml(setting.default), *others])


def _toml(value: Any) -> str:
    if value in (None, ""):
        return "blank"
    return f"`{value}`" if isinstance(value, Decimal) else f"`{json.dumps(value)}`"


def _meaning(setting: Setting[Any]) -> str:
    parts = [f"{capfirst(setting.label)}.", str(setting.field.help_text)]
    parts += [f"`{value}`: {label}." for value, label in setting.field.flatchoices]
    if setting.is_file:
        parts.append("In TOML, the path of its file.")
    return " ".join(filter(None, parts))
