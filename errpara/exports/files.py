"""A campaign's files other than its tables, the same in the API, the admin and the terminal."""

from errpara.campaigns.exports import Export
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import gather, study_of
from errpara.exports.bundle_writer import bundle_chunks

BUNDLE = Export("dataset.zip", "Dataset bundle", "application/zip", bundle_chunks)
EXPORTS = gather(lambda study: ((each.name, each) for each in study.exports))
EXPORTS[BUNDLE.name] = BUNDLE


def exports_of(campaign: Campaign) -> list[Export]:
    return [*study_of(campaign).exports, BUNDLE]


def why_not_offered(export: Export, campaign: Campaign) -> str:
    if export in exports_of(campaign):
        return ""
    offered = ", ".join(each.name for each in exports_of(campaign))
    return f"The preset {campaign.preset} makes no {export.name}. Export its tables, or {offered}."
