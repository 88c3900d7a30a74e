from errpara.studies.models.paraphrases import EditRequest, ErrorSpan, Paraphrase
from errpara.studies.models.ratings import Candidate, Judgment, RaterChoice, Scale, Showing
from errpara.studies.models.variants import ArchivedGain, Selection, Variant

__all__ = [
    "ArchivedGain",
    "Candidate",
    "EditRequest",
    "ErrorSpan",
    "Judgment",
    "Paraphrase",
    "RaterChoice",
    "Scale",
    "Selection",
    "Showing",
    "Variant",
]
