"""Settings from a TOML file, which override those of a preset."""

import difflib
import tomllib
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from django.db.models import DecimalField

from errpara.campaigns.models import Campaign
from errpara.campaigns.models.settings import SETTINGS
from errpara.errors import UserError
from errpara.files.text import TextFile


def read_settings(file: TextFile, *, open_beside: Callable[[str], TextFile]) -> dict[str, Any]:
    """The settings in `file`. Its `phrase_table` is a path, which `open_beside` reads."""
    try:
        given = tomllib.loads(file.text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{file.name} is not TOML: {error}. Write lines of name = value.") from None

    settings = {name.lower().replace("-", "_"): value for name, value in given.items()}
    for name, value in settings.items():
        if name not in SETTINGS:
            close = difflib.get_close_matches(name, SETTINGS, n=1)
            remedy = f"Did you mean {close[0]}?" if close else f"Use: {', '.join(SETTINGS)}."
            raise UserError(f"{file.name}: there is no setting '{name}'. {remedy}")
        if not _is_of_its_type(name, value):
            raise UserError(f"{file.name}: {name} cannot be {value}. Check its type in the guide.")
    if settings.get("phrase_table"):
        settings["phrase_table"] = open_beside(settings["phrase_table"]).text
    return settings


def _is_of_its_type(name: str, value: object) -> bool:
    # Django would quietly round 2.5 down, and take true for 1.
    if isinstance(Campaign._meta.get_field(name), DecimalField):
        return type(value) in (Decimal, int, str)
    return type(value) is type(getattr(Campaign(), name))
