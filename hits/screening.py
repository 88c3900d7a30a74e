"""Reads what a researcher writes to screen workers: a qualification test, and prescreeners."""

import re
from typing import NamedTuple

from django.core.exceptions import ValidationError

RIGHT, WRONG = "*", "-"
_LINE = re.compile(r"([\w-]+)\s*[=:]\s*(\S.*)")


class Question(NamedTuple):
    text: str
    options: list[str]
    right: list[int]


def parse_test(text: str) -> list[Question]:
    """Read a qualification test.

    A question is a line, then its options: `*` before a right one, `-` before a wrong one.
    """
    questions: list[Question] = []
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if line.startswith((RIGHT, WRONG)):
            if not questions or not line[1:].strip():
                raise ValidationError(f"Line {number}: an option needs text, and a question above.")
            if line.startswith(RIGHT):
                questions[-1].right.append(len(questions[-1].options))
            questions[-1].options.append(line[1:].strip())
        elif line:
            questions.append(Question(line, [], []))
    for question in questions:
        if not 0 < len(question.right) < len(question.options):
            raise ValidationError(
                f"“{question.text}” needs a right option, on a line that starts with {RIGHT}, "
                f"and a wrong one, on a line that starts with {WRONG}."
            )
    return questions


def validate_test(text: str) -> None:
    parse_test(text)


def parse_filters(text: str) -> dict[str, str]:
    """Read Prolific's prescreeners, one `filter-id = choices` a line."""
    filters = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if found := _LINE.fullmatch(line):
            filters[found[1].lower()] = found[2]
        elif line:
            raise ValidationError(f"Line {number}: write a filter’s id, then =, then its choices.")
    return filters


def validate_filters(text: str) -> None:
    parse_filters(text)
