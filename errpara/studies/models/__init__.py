from errpara.studies.models.paraphrases import EditRequest, ErrorSpan, Judgment, Paraphrase
from errpara.studies.models.ratings import (
    RatedText,
    RaterCheck,
    RaterChoice,
    Rating,
    Scale,
    Showing,
)
from errpara.studies.models.variants import ArchivedGain, Selection, Variant

__all__ = [
    "ArchivedGain",
    "EditRequest",
    "ErrorSpan",
    "Judgment",
    "Paraphrase",
    "RatedText",
    "RaterCheck",
    "RaterChoice",
    "Rating",
    "Scale",
    "Selection",
    "Showing",
    "Variant",
]
