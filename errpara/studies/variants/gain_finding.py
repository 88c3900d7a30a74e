"""What the rating of a gain found, as the campaign's own report and its bundle give it."""

from collections.abc import Iterator, Mapping
from typing import Any

from errpara.campaigns.exports import Record
from errpara.campaigns.follow_ups import DELIVERED, ORIGINAL
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.tabs import page_url
from errpara.studies.models import ArchivedGain
from errpara.studies.variants.gain_rating import Outputs, changes_of


def rated_gain(campaign: Campaign) -> dict[str, Any] | None:
    """Give the report what a comparison found, and how many translations have changed since."""
    comparisons = list(campaign.follow_ups.select_related("project"))
    changes = changes_of(campaign) if comparisons else {}
    known = [_finding_of(each, changes) for each in comparisons]
    if campaign.is_archive and (kept := ArchivedGain.objects.filter(campaign=campaign).first()):
        gone = {"campaign": kept.name, "state": Campaign.State.FINISHED, "url": None}
        known.append(gone | {"finding": kept.finding, "changed_since": kept.changed_since})
    return max(known, key=_standing, default=None)


def _standing(gain: Mapping[str, Any]) -> tuple[bool, ...]:
    """Rank a comparison by whether it is current, has a finding and has begun. The latest wins."""
    return not gain["changed_since"], bool(gain["finding"]), gain["state"] != Campaign.State.DRAFT


def _finding_of(comparison: Campaign, changes: Mapping[str, Outputs]) -> dict[str, Any]:
    finding = None
    if comparison.state == Campaign.State.FINISHED:
        finding = study_of(comparison).guide.compare(ORIGINAL, DELIVERED)
    return {
        "campaign": comparison.name,
        "state": comparison.state,
        "url": page_url(comparison, "report" if finding else "overview"),
        "finding": finding and finding | {"simulated": comparison.has_simulated_workers()},
        "changed_since": changed_since(comparison, changes),
    }


def changed_since(comparison: Campaign, changes: Mapping[str, Outputs]) -> int:
    """Count the translations that are no longer as the comparison has them."""
    rated = dict(comparison.corpus.sentences.exclude(outputs={}).values_list("key", "outputs"))
    return sum(rated.get(key) != changes.get(key) for key in {*rated, *changes})


class GainRecord(Record):
    """Carries the finding in a bundle, since the comparison itself stays behind."""

    def rows(self, campaign: Campaign) -> Iterator[dict[str, Any]]:
        if (gain := rated_gain(campaign)) and gain["finding"]:
            named = {"id": 1, "campaign": campaign.pk, "name": gain["campaign"]}
            yield named | {each: gain[each] for each in ("finding", "changed_since")}


GAIN_RECORD = GainRecord(
    "rated_gain", ArchivedGain, "campaign", "campaign name finding changed_since"
)
