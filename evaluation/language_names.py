"""Languages' names in English, as langcodes gives them.

To give one, langcodes loads every name in every language, which takes 270 MB the first time.
"""

import gzip
import json
from functools import cache
from importlib.resources import files

import langcodes


def language_name(tag: str) -> str:
    """Such as `German` for de, and `Portuguese (Brazil)` for pt-BR."""
    parsed = langcodes.get(tag).simplify_script()
    name = _name(parsed.language or "und", unknown="und")
    details = [(parsed.script, "Zzzz"), (parsed.territory, "ZZ")]
    detail = ", ".join(_name(code, unknown) for code, unknown in details if code)
    return f"{name} ({detail})" if detail else name


def _name(code: str, unknown: str) -> str:
    return _names().get(code) or f"{_names()[unknown]} [{code}]"


@cache
def _names() -> dict[str, str]:
    packed = (files("evaluation") / "data" / "language_names.json.gz").read_bytes()
    return dict(json.loads(gzip.decompress(packed)))
