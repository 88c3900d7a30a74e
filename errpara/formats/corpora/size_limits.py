"""The limits that a catalogue sets on the size of a translation."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from errpara.formats.corpora.stamps import TOO_LONG

OVER_LIMIT = "translations over their limit of size"
_XLIFF_UNITS = {"": "characters", "char": "characters", "glyph": "characters", "byte": "bytes"}


class Limit(NamedTuple):
    most: int
    unit: str = "characters"  # or bytes, of UTF-8

    def __str__(self) -> str:
        return f"The translation may have at most {self.most} {self.unit}."


def excess(text: str, limits: Iterable[Limit]) -> str:
    """The note for a translation that is over a limit, or a blank."""
    for most, unit in limits:
        if (size := len(text.encode(errors="replace") if unit == "bytes" else text)) > most:
            return f"{TOO_LONG}{size} {unit}, over the limit of {most}"
    return ""


def po_limits(flags: str) -> list[Limit]:
    return [Limit(int(each)) for each in re.findall(r"max-length:\s*(\d{1,9})", flags)]


def xliff_limits(unit: Any) -> list[Limit]:
    """A unit's limits, which it may have from a group. A width in pixels cannot be checked."""
    holders = [unit, *unit.iterancestors("{*}group")]
    given = [item for each in holders for item in each.items() if item[1]]
    nearest = {name.rpartition("}")[2]: value.strip() for name, value in reversed(given)}
    said = (
        (nearest.get("maxwidth", ""), _XLIFF_UNITS.get(nearest.get("size-unit", ""))),
        (nearest.get("maxbytes", ""), "bytes"),
        (nearest.get("sizeRestriction", "").rpartition(",")[2].strip(), "characters"),  # least,most
    )
    return [Limit(int(n), kind) for n, kind in said if kind and re.fullmatch(r"[1-9]\d{0,8}", n)]
