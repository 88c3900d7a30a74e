"""Errors that a rater marks in a translation, and what MQM makes them cost."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

MINOR, MAJOR = "minor", "major"
SEVERITIES = (MINOR, MAJOR)
OMISSION, UNCLASSIFIED = "Omission", "Marked words"

# Those of Freitag et al. (2021), "Experts, Errors, and Context".
MQM_CATEGORIES = (
    *(
        f"Accuracy/{each}"
        for each in ("Mistranslation", "Omission", "Addition", "Untranslated text")
    ),
    *(f"Fluency/{each}" for each in ("Grammar", "Spelling", "Punctuation", "Register")),
    *("Fluency/Inconsistency", "Fluency/Character encoding", "Style/Awkward"),
    *("Terminology/Inappropriate for context", "Terminology/Inconsistent use of terminology"),
    *("Locale convention", "Non-translation", "Other", "Source error"),
)
# The key is a severity, a category, or both. Of those that fit an error, the longest counts.
MQM_WEIGHTS = {
    MINOR: 1.0,
    MAJOR: 5.0,
    "critical": 5.0,
    "trivial": 0.1,
    "neutral": 0.0,
    "minor/fluency/punctuation": 0.1,
    "non-translation": 25.0,
    "source error": 0.0,
    "source issue": 0.0,
    "accuracy/creative reinterpretation": 0.0,
}
# Files spell categories in many ways. As in Marot, Google's viewer, the first of these that is
# found in "severity:category" says which standard weight applies.
_STANDARD = {
    "neutral": "^neutral:",
    "minor/fluency/punctuation": "minor:.*punctuation",
    "trivial": "trivial:",
    "accuracy/creative reinterpretation": ":.*reinterpretation",
    "source issue": ":source issue",
    "source error": ":source",
    "non-translation": "non.translation",
    **{severity: f"{severity}:" for severity in (MINOR, MAJOR, "critical")},
}


class Mark(NamedTuple):
    """An error, at code points of the translation or its source. An omission may have no place."""

    start: int | None
    end: int | None
    severity: str
    category: str = ""
    is_in_source: bool = False
    comment: str = ""

    @property
    def kind(self) -> str:
        """Its category, or what can be said of an error that was given none."""
        return self.category or (OMISSION if self.start is None else UNCLASSIFIED)


def penalty(marks: Iterable[Mark], weights: Mapping[str, float] = MQM_WEIGHTS) -> float:
    return sum(weight(mark, weights) or 0.0 for mark in marks)


def weight(mark: Mark, weights: Mapping[str, float] = MQM_WEIGHTS) -> float | None:
    """What an error costs, or None if its severity has no weight."""
    parts = [part.strip(" !") for part in mark.category.casefold().split("/") if part]
    severity = mark.severity.casefold()
    standard = _standard_key(f"{severity}:{mark.category.casefold().strip()}")
    for size in range(len(parts), 0, -1):
        category = "/".join(parts[:size])
        for key in (f"{severity}/{category}", category):
            if key in weights and (key == standard or key not in MQM_WEIGHTS):
                return weights[key]
    return weights.get(standard)


@lru_cache(maxsize=1024)
def _standard_key(error: str) -> str:
    return next((key for key, pattern in _STANDARD.items() if re.search(pattern, error)), "")


def stretches(text: str, marks: Iterable[Mark]) -> list[tuple[str, str]]:
    """The whole text in pieces, each with the severity of its shortest mark, or a blank.

    A piece that has several marks is "nested" too, so that an error within another can be seen.
    """
    placed = [
        (m.start, m.end, MAJOR if m.severity in (MAJOR, "critical") else MINOR)
        for m in marks
        if m.start is not None and m.end
    ]
    placed.sort(key=lambda each: (each[1] - each[0], each[2] != MAJOR))
    edges = {0, len(text), *(min(edge, len(text)) for *both, _ in placed for edge in both)}
    pieces = []
    for start, end in pairwise(sorted(edges)):
        covering = [severity for first, last, severity in placed if first <= start and end <= last]
        pieces.append((text[start:end], "".join(covering[:1]) + " nested" * (len(covering) > 1)))
    return pieces
