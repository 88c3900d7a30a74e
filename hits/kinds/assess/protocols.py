"""What a rater gives under each protocol."""

from typing import NamedTuple

from django.utils.translation import gettext, gettext_noop

from evaluation.error_marks import MQM_CATEGORIES


class Protocol(NamedTuple):
    name: str
    title: str
    summary: str
    seconds: int  # a guess, for one translation of one sentence
    has_score: bool = True
    has_marks: bool = True
    has_categories: bool = False
    outputs_at_once: int = 1


PROTOCOLS = {
    each.name: each
    for each in (
        Protocol(
            "da", gettext_noop("Score translations"), "A score from 0 to 100", 20, has_marks=False
        ),
        Protocol(
            "esa",
            gettext_noop("Mark errors, then score"),
            "Minor and major errors, then a score",
            35,
        ),
        Protocol(
            "mqm",
            gettext_noop("Mark and classify errors"),
            "Errors, each with a category and a severity",
            60,
            has_score=False,
            has_categories=True,
        ),
        Protocol(
            "side-by-side",
            gettext_noop("Compare translations"),
            "Errors and scores for two or more translations at once",
            30,
            outputs_at_once=2,
        ),
    )
}

# For makemessages, which finds only literal texts.
CATEGORY_PARTS = {
    gettext_noop("Accuracy"),
    gettext_noop("Mistranslation"),
    gettext_noop("Omission"),
    gettext_noop("Addition"),
    gettext_noop("Untranslated text"),
    gettext_noop("Fluency"),
    gettext_noop("Grammar"),
    gettext_noop("Spelling"),
    gettext_noop("Punctuation"),
    gettext_noop("Register"),
    gettext_noop("Inconsistency"),
    gettext_noop("Character encoding"),
    gettext_noop("Style"),
    gettext_noop("Awkward"),
    gettext_noop("Terminology"),
    gettext_noop("Inappropriate for context"),
    gettext_noop("Inconsistent use of terminology"),
    gettext_noop("Locale convention"),
    gettext_noop("Non-translation"),
    gettext_noop("Other"),
    gettext_noop("Source error"),
}


def category_labels() -> dict[str, str]:
    """MQM's standard categories in a rater's language. A researcher's own stay as written."""
    return {each: "/".join(map(gettext, each.split("/"))) for each in MQM_CATEGORIES}
