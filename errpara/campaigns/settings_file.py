"""Settings from a TOML file, which override those of a preset."""

import difflib
import re
import tomllib
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from django.db.models import DecimalField

from errpara.campaigns.registry import all_settings
from errpara.formats.text import TextFile
from evaluation.errors import UserError

TYPES: dict[type, tuple[list[type], str]] = {
    bool: ([bool], "true or false, without quotes"),
    int: ([int], "a whole number, without quotes"),
    Decimal: ([Decimal, int, str], "an amount, such as 0.25"),
    str: ([str], "text in quotes"),
}
UNQUOTED_AMOUNT = re.compile(r"^[\w-]+ *= *([$£€] ?[\d.,]+|[\d.]+(,[\d.,]+| ?[$£€]))", re.MULTILINE)


def read_settings(file: TextFile, *, open_beside: Callable[[str], TextFile]) -> dict[str, Any]:
    """The settings in `file`. Those that are paths are read with `open_beside`."""
    try:
        given = tomllib.loads(file.text, parse_float=_decimal)
    except tomllib.TOMLDecodeError as error:
        remedy = "Write lines of name = value."
        if typed := UNQUOTED_AMOUNT.search(file.text):
            remedy = f"In TOML, write {typed[1]} with a decimal point and no comma or sign."
        raise UserError(f"{file.name} is not TOML: {error}. {remedy}") from None
    except (RecursionError, ValueError):  # the second for a number of thousands of digits
        raise UserError(f"{file.name} has a value that is too deep or too long.") from None

    settings = {name.lower().replace("-", "_"): value for name, value in given.items()}
    known = all_settings()
    for name, value in settings.items():
        if not (setting := known.get(name)):
            close = difflib.get_close_matches(name, known, n=1)
            remedy = f"Did you mean {close[0]}?" if close else "`errpara settings` lists them."
            raise UserError(f"{file.name}: there is no setting '{name}'. {remedy}")
        if setting.is_list and isinstance(value, list | dict):
            settings[name] = value = _as_text(value) or setting.empty_list
        # Checked here, since Django would quietly round 2.5 down, and take true for 1.
        is_money = isinstance(setting.field, DecimalField)
        accepted, description = TYPES[Decimal if is_money else type(setting.default)]
        if type(value) not in accepted:
            raise UserError(f"{file.name}: {name} must be {description}.")
    return {
        name: open_beside(value).text if value and known[name].is_file else value
        for name, value in settings.items()
    }


def _as_text(value: list[Any] | dict[str, Any]) -> str:
    """A list or a table, as it would be typed in the admin."""
    if isinstance(value, list):
        return ", ".join(map(str, value))
    chains = {n: " > ".join(map(str, s)) if isinstance(s, list) else s for n, s in value.items()}
    return "\n".join(f"{name} = {steps}" for name, steps in chains.items())


def _decimal(text: str) -> Decimal:
    """Read an amount without zeros past the cents, so that 0.100 is not refused."""
    return Decimal(re.sub(r"(\.\d\d)0+$", r"\1", text))
