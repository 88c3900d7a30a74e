"""What the rating of a gain found, as the campaign's own report and its bundle give it."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from errpara.campaigns.exports import Record
from errpara.campaigns.follow_ups import DELIVERED, ORIGINAL
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.reporter import Report, estimate_cell
from errpara.campaigns.tabs import page_url
from errpara.core.addresses import site_url
from errpara.studies.models import ArchivedGain
from errpara.studies.variants.gain_rating import Outputs, changes_of
from evaluation.statistics.signed_ranks import LEAST_PAIRS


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
    rated = dict(comparison.corpus.sentences.exclude(outputs={}).values_list("key", "outputs"))
    finding = None
    if comparison.state == Campaign.State.FINISHED:
        finding = study_of(comparison).guide.compare(ORIGINAL, DELIVERED)
    return {
        "campaign": comparison.name,
        "state": comparison.state,
        "url": page_url(comparison, "report" if finding else "overview"),
        "finding": finding and finding | {"simulated": comparison.has_simulated_workers()},
        "changed_since": sum(rated.get(key) != changes.get(key) for key in {*rated, *changes}),
    }


def rate_gain_command(report: Report) -> str:
    language = ["--lang", report["lang"]] if "lang" in report else []
    return shlex.join(["errpara", "campaign", "rate-gain", report["campaign"], *language])


def gain_lines(report: Report) -> list[str]:
    """Say what the rating of the gain found, for the report's headline."""
    gain = report["rated_gain"]
    name, finding = gain["campaign"], gain["finding"]
    link = [f"See {name} at {site_url()}{gain['url']}"] if gain["url"] else []
    if changed := gain["changed_since"]:
        stale = (
            f"Translations that have changed since {name} was made to rate them: {changed:,}. So "
            "the gain of what is now delivered is not known. To rate it again, choose Rate the "
            f"gain or run `{rate_gain_command(report)}`."
        )
        earlier = [f"Before that, {_scores(finding)}."] if finding else []
        return [stale, *earlier, *link]
    if finding:
        return [f"In {name}, {_scores(finding)}: {_verdict(finding)}.", *link]
    if gain["state"] == Campaign.State.FINISHED:
        return [f"{name} has finished, but has no ratings that count. See its raters.", *link]
    return [f"The gain will show here once {name}, which rates it, has finished.", *link]


def _scores(finding: Mapping[str, Any]) -> str:
    unit = "in MQM" if finding.get("is_mqm") else "of 100"
    return (
        f"{'simulated workers' if finding['simulated'] else 'people'} compared the translations "
        f"that changed ({finding['sentences']:,}) with the originals, blind. They gave "
        f"{finding['before']:.1f} {unit} before and {finding['after']:.1f} after. "
        f"The change is {' '.join(estimate_cell(finding['difference'], '+'))}"
    )


def _verdict(finding: Mapping[str, Any]) -> str:
    if finding["is_clear"]:
        return "a gain" if finding["after"] > finding["before"] else "a loss"
    if finding["sentences"] < LEAST_PAIRS:
        return "too few sentences to rule out chance"
    return "no clear difference"


class GainRecord(Record):
    """Carries the finding in a bundle, since the comparison itself stays behind."""

    def rows(self, campaign: Campaign) -> Iterator[dict[str, Any]]:
        if (gain := rated_gain(campaign)) and gain["finding"]:
            named = {"id": 1, "campaign": campaign.pk, "name": gain["campaign"]}
            yield named | {each: gain[each] for each in ("finding", "changed_since")}


GAIN_RECORD = GainRecord(
    "rated_gain", ArchivedGain, "campaign", "campaign name finding changed_since"
)
