from errpara.studies.models.paraphrases import EditRequest, ErrorSpan, Paraphrase
from errpara.studies.models.ratings import Candidate, Judgment, RaterChoice, Scale, Showing
from errpara.studies.models.variants import Selection, Variant

__all__ = [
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
