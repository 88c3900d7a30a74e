"""The stored rows that a bundle carries. Renaming a field of a record needs a new FORMAT."""

from collections.abc import Iterator
from typing import Any

from errpara.campaigns.exports import Record
from errpara.campaigns.models import Campaign, Component, Entry, StepTime, TokenUse
from errpara.campaigns.registry import presets
from errpara.campaigns.reports.report import public_settings
from errpara.corpus.models import Corpus, Sentence
from hits import models as crowd

FORMAT = 3
ONE_LANGUAGE_FORMAT = 2  # which earlier releases read too
MANIFEST = "errpara.json"


class CampaignRecord(Record):
    """The campaign's record, in which its settings stand beside its fields."""

    def rows(self, campaign: Campaign) -> Iterator[dict[str, Any]]:
        return (row | public_settings(campaign) for row in super().rows(campaign))


CAMPAIGN = CampaignRecord(
    "campaign",
    Campaign,
    "pk",
    "name corpus preset edition_of",
    withheld="project settings state is_prepared choice_notes problem retry_at created_at origin "
    "is_whole follows is_borrowed",
)
# Each comes after those that it refers to, and a study's own come after all of them.
COMMON_RECORDS = [
    Record(
        "corpus",
        Corpus,
        "campaigns",
        "name source_language target_language description file_format release",
        # A campaign may leave out its corpus's main language, so the first row is taken for that.
        withheld="owner created_at is_whole file_options edition_of",
    ),
    Record(
        "corpus_sentences",
        Sentence,
        "corpus__campaigns",
        (
            "corpus key document text references supplied_translation blank_lines_before "
            "blank_lines_after outputs known_errors context earlier_text is_gone place"
        ),
        withheld="kept_translation",
        manager="all_releases",
    ),
    CAMPAIGN,
    Record("components", Component, "campaign", "campaign role signature"),
    Record("token_uses", TokenUse, "campaign", "campaign model prompt_tokens reply_tokens cost"),
    Record("step_times", StepTime, "campaign", "campaign step rows seconds"),
    Record(
        "workers",
        crowd.Worker,
        "project__campaign",
        (
            "pseudonym channel is_simulated languages is_expert is_blind standing test_percent "
            "signals flags"
        ),
        withheld=(
            "project token external_id note marks is_stranger origin consented_at created_at "
            "erased_at carried_from"
        ),
    ),
    Record(
        "batches",
        crowd.Batch,
        "project__campaign",
        "kind language source_language level is_blind hits_per_worker reward seconds minutes",
        withheld="project",
    ),
    Record(
        "hits",
        crowd.HIT,
        "batch__project__campaign",
        "batch seconds slots unfilled_slots open_slots has_news",
        withheld="created_at",
    ),
    Record(
        "entries",
        Entry,
        "campaign",
        (
            "campaign sentence stage failure translation is_supplied back_translation alignment "
            "is_capped outcome gain flags twin_of source"
        ),
        withheld="overruled_to is_offered is_held is_reopened is_outdated own_system needs_draft",
    ),
    Record(
        "items",
        crowd.Item,
        "hit__batch__project__campaign",
        "hit position content subject gold is_page_only",
        ids={"subject": Entry},
    ),
    Record(
        "assignments",
        crowd.Assignment,
        "worker__project__campaign",
        "hit worker status reward cost accepted_at submitted_at seconds counts decision",
        withheld="expires_at listing allotment external_id token finish_url feedback",
    ),
    Record(
        "answers", crowd.Answer, "assignment__worker__project__campaign", "assignment item value"
    ),
    Record(
        "payments",
        crowd.Payment,
        "assignment__worker__project__campaign",
        "assignment kind amount fee currency status sheet paid_at",
        withheld="order code reason may_resend created_at",
    ),
]

LEFT_OUT = {
    "campaigns.Translation": "a cache that all campaigns share, and that no bundle may write to",
    "campaigns.KeptFigures": "computed again from the rows",
    "studies.RaterCheck": "computed again from the ratings",
    "campaigns.Sample": "only shown before a campaign starts",
    "error_driven.VoteWeights": "computed again from the votes",
    "error_driven.ProposedSpans": "only matters until spans are picked",
    "error_driven.MarkRequest": "only matters while work is handed out",
    "whispers.ScreeningRequest": "only matters while work is handed out",
    "error_driven.ChoiceRequest": "only matters while work is handed out",
    "campaigns.LostRequest": "concerns an account with a hosted service",
    "campaigns.Receipt": "holds replies to this installation's users",
    "corpus.DeliveredTranslation": "it is of use only with the file",
    "corpus.FilePart": "the file may hold columns that were never imported",
    "hits.Project": "made anew from the campaign, with new links",
    "hits.Listing": "without one, an archive has no way to a platform",
    "hits.StandingOrder": "an archive publishes nothing",
    "hits.Allotment": "part of a listing",
    "hits.HIT_barred_workers": "only matters while work is handed out",
    "hits.Authorship": "only matters while work is handed out",
    "hits.Membership": "names users of this installation",
}


def records_of(preset: str) -> list[Record]:
    return [*COMMON_RECORDS, *presets()[preset].records]
