"""What a bundle carries of the shared models. Each comes after those that it refers to."""

from errpara.campaigns.exports import Record
from errpara.studies.models import (
    EditRequest,
    ErrorSpan,
    Judgment,
    Paraphrase,
    RatedText,
    RaterChoice,
    Rating,
    Selection,
    Showing,
    Variant,
)
from hits import models as crowd

SPAN_RECORD = Record(
    "spans",
    ErrorSpan,
    "entry__campaign",
    "entry start end item is_answered is_suggested is_edited score",
)
REQUEST_RECORD = Record("edit_requests", EditRequest, "entry__campaign", "entry round item")
PARAPHRASE_RECORD = Record(
    "paraphrases",
    Paraphrase,
    "entry__campaign",
    "entry span part_of start end text engine measures status yes_votes votes votes_asked "
    "probability",
    withheld="waiting_since",
)
ANSWER_RECORDS = [
    Record(
        "paraphrase_answers",
        Paraphrase.answers.through,
        "paraphrase__entry__campaign",
        "paraphrase answer",
    ),
    Record(
        "paraphrase_items",
        Paraphrase.items.through,
        "paraphrase__entry__campaign",
        "paraphrase item",
    ),
]
VARIANT_RECORDS = [
    Record(
        "variants",
        Variant,
        "entry__campaign",
        "entry number text replacements stage failure translation scores is_steered is_extra",
    ),
    Record("selections", Selection, "entry__campaign", "entry variant by why reasons shortlist"),
]
JUDGMENT_RECORD = Record(
    "judgments", Judgment, "worker__project__campaign", "paraphrase worker answer value"
)
RATING_RECORDS = [
    Record(
        "rated_texts",
        RatedText,
        "entry__campaign",
        "entry key systems text authors state scale source_language language source paraphrase "
        "suggested statistics",
        ids={"authors": crowd.Worker},
    ),
    Record(
        "showings",
        Showing,
        "rated_text__entry__campaign",
        "item rated_text systems is_control is_swapped",
    ),
    Record(
        "ratings",
        Rating,
        "worker__project__campaign",
        "worker entry rated_text answer role scale systems score marks text is_prefilled started "
        "ended imported",
        withheld="digest is_pending",
    ),
    Record("rater_choices", RaterChoice, "worker__project__campaign", "worker counts"),
]
