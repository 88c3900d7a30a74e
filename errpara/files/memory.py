"""A memory of rewrites: JSON lines, each with a `text` and a `rewrite` of it."""

import json
from typing import NamedTuple

from errpara.errors import UserError
from errpara.files.lines import MAX_SEGMENT_CHARACTERS, split_lines
from errpara.files.text import TextFile

EXAMPLE = '{"text": "…", "rewrite": "…"}'


class Rewrite(NamedTuple):
    text: str
    rewrite: str
    is_simulated: bool = False


def read_memory(file: TextFile) -> list[Rewrite]:
    """Blank lines and other keys are ignored."""
    return [
        _read_row(line, f"{file.name}, line {number},")
        for number, line in enumerate(split_lines(file), start=1)
        if line
    ]


def _read_row(line: str, place: str) -> Rewrite:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict):
        raise UserError(f"{place} is not a JSON object. Put one {EXAMPLE} on each line.")
    for key in ("text", "rewrite"):
        if not isinstance(row.get(key), str):
            raise UserError(f"{place} has no string for '{key}'. Give {EXAMPLE}.")
        if len(row[key]) > MAX_SEGMENT_CHARACTERS:
            raise UserError(
                f"{place} has a {key} of {len(row[key]):,} characters, over the limit of "
                f"{MAX_SEGMENT_CHARACTERS:,}. Put one sentence on each line."
            )
    # JSON can spell half a surrogate pair, which could be neither stored nor printed.
    text, rewrite = (row[key].encode(errors="replace").decode() for key in ("text", "rewrite"))
    return Rewrite(text.strip(), rewrite.strip(), row.get("simulated") is True)
