"""The columns of a TERp alignment and the rate of edits, apart from the compiled searches."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from evaluation.text.ranges import Range


class Edit(StrEnum):
    MATCH = "match"
    STEM = "stem"
    SYNONYM = "synonym"
    PARAPHRASE = "paraphrase"
    SUBSTITUTION = "substitution"
    DELETION = "deletion"  # a reference token with no partner
    INSERTION = "insertion"  # a hypothesis token with no partner


_ERRORS = frozenset({Edit.SUBSTITUTION, Edit.DELETION, Edit.INSERTION})


class Column(NamedTuple):
    """A piece of the reference over a piece of the hypothesis, as ranges of the original texts.

    Columns come in the order of the reference; `shifted` says that the hypothesis piece moved.
    """

    edit: Edit
    reference: Range | None
    hypothesis: Range | None
    shifted: bool = False

    @property
    def is_error(self) -> bool:
        return self.shifted or self.edit in _ERRORS


def percent(cost: float, reference_length: float) -> float:
    """Cost for each token of the reference. An empty reference gives 100, or 0 at no cost."""
    if not reference_length:
        return 100.0 if cost else 0.0
    return 100 * (cost / reference_length)


def to_json(columns: Iterable[Column]) -> list[dict[str, Any]]:
    """Turn columns into plain lists and dictionaries, for `json.dumps` or a JSON field."""
    return [
        {
            "edit": column.edit.value,
            "reference": list(column.reference) if column.reference else None,
            "hypothesis": list(column.hypothesis) if column.hypothesis else None,
            "shifted": column.shifted,
        }
        for column in columns
    ]


def from_json(rows: Iterable[Mapping[str, Any]]) -> list[Column]:
    """Read the columns that `to_json` gave."""
    return [
        Column(
            Edit(row["edit"]),
            Range(*row["reference"]) if row["reference"] else None,
            Range(*row["hypothesis"]) if row["hypothesis"] else None,
            row["shifted"],
        )
        for row in rows
    ]
