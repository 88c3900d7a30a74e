"""JSON lines that hold a `text`, with a `rewrite` of it for a memory or `rewrites` to choose from.

Blank lines and other keys are ignored, as is the letter case of a key.
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from errpara.formats.lines import excess_length, split_lines
from errpara.formats.text import TextFile
from evaluation.errors import UserError

MAX_REWRITES = 100

MEMORY_ROW = '{"text": "…", "rewrite": "…"}'
REWRITES_ROW = '{"text": "…", "rewrites": ["…"]}'


class Rewrite(NamedTuple):
    text: str
    rewrite: str
    is_simulated: bool = False


def read_memory(file: TextFile) -> list[Rewrite]:
    return [
        Rewrite(
            _text(row.get("text"), "text", place, MEMORY_ROW),
            _text(row.get("rewrite"), "rewrite", place, MEMORY_ROW),
            row.get("simulated") is True,
        )
        for place, row in _objects(file, MEMORY_ROW)
    ]


def read_rewrites(file: TextFile) -> list[tuple[str, list[str]]]:
    """Read each text with its rewrites. A single one needs no list, and may be `rewrite`."""
    rows = []
    for place, row in _objects(file, REWRITES_ROW):
        text = _text(row.get("text"), "text", place, REWRITES_ROW)
        given = row.get("rewrites", row.get("rewrite"))
        rewrites = given if isinstance(given, list) else [given]
        if len(rewrites) > MAX_REWRITES:
            raise UserError(
                f"{place} has {len(rewrites):,} rewrites, over the limit of {MAX_REWRITES}. "
                "Give fewer."
            )
        rows.append((text, [_text(each, "rewrites", place, REWRITES_ROW) for each in rewrites]))
    return rows


def _objects(file: TextFile, example: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, line in enumerate(split_lines(file), start=1):
        if not line:
            continue
        place = f"{file.name}, line {number},"
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise UserError(f"{place} is not a JSON object. Put one {example} on each line.")
        yield place, {key.strip().lower(): value for key, value in row.items()} | row


def _text(value: object, key: str, place: str, example: str) -> str:
    if not isinstance(value, str):
        raise UserError(f"{place} has no string for '{key}'. Give {example}.")
    if excess := excess_length(value):
        raise UserError(f"{place} has a {key.removesuffix('s')} of {excess}. Split it.")
    if "\0" in value:
        raise UserError(f"{place} has a NUL character. Remove it.")
    # JSON can spell half a surrogate pair, which could be neither stored nor printed.
    return value.encode(errors="replace").decode().strip()
