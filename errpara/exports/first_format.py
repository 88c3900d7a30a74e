"""Reads the ratings in a bundle of format 1, which kept sliders and comparisons apart.

Each function makes the rows of one of today's records. A bundle has only one of the two kinds.
"""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

Row = dict[str, Any]
Read = Callable[[str], Iterator[Any]]  # gives the bundle's rows of the record with this name


def _rated_texts(read: Read) -> Iterator[Row]:
    for row in read("candidates"):
        yield row | ({"state": "spared"} if row["state"] == "unsampled" else {})
    for row in read("system_outputs"):
        yield row | {"key": row["system"], "systems": [row["system"]]}


def _showings(read: Read) -> Iterator[Row]:
    for row in read("showings"):
        yield row | {"rated_text": row["candidate"]}
    _, first = _outputs(read)
    for row in read("shown_outputs"):
        yield row | {"rated_text": first[row["entry"], row["systems"][0]]}


def _judgments(read: Read) -> Iterator[Row]:
    return (row for row in read("judgments") if row["candidate"] is None)


def _ratings(read: Read) -> Iterator[Row]:
    entries = {row["id"]: row["entry"] for row in read("candidates")}
    turns = {row["id"]: _times(row) for row in read("assignments")}
    times = {row["id"]: turns.get(row["assignment"], {}) for row in read("answers")}
    for row in read("judgments"):
        if (text := row["candidate"]) is not None:
            role = "control" if row["is_control"] else "rating"
            said = {"entry": entries[text], "rated_text": text, "role": role, "score": row["value"]}
            yield row | said | times.get(row["answer"], {})
    own, first = _outputs(read)
    for row in read("assessments"):
        place = row["entry"], row["systems"][0]
        yield row | {"rated_text": (first if row["answer"] else own).get(place)}


def _outputs(read: Read) -> tuple[dict[Any, int], dict[Any, int]]:
    """Give each output's id, and that of the first with its text, both by entry and system."""
    own, first, by_text = {}, {}, dict[Any, int]()
    for row in read("system_outputs"):
        place = row["entry"], row["system"]
        own[place] = row["id"]
        first[place] = by_text.setdefault((row["entry"], row["text"]), row["id"])
    return own, first


def _times(turn: Row) -> dict[str, float]:
    times = {"started": turn["accepted_at"], "ended": turn["submitted_at"]}
    return {name: datetime.fromisoformat(time).timestamp() for name, time in times.items() if time}


UPGRADES: dict[str, Callable[[Read], Iterator[Row]]] = {
    "rated_texts": _rated_texts,
    "showings": _showings,
    "judgments": _judgments,
    "ratings": _ratings,
}
