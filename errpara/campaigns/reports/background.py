"""A worker computes a large campaign's scores, so that its page never waits for them."""

import json
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from errpara.campaigns.kept_figures import ask_for_figures, is_at_rest, keep_figures, last_kept
from errpara.campaigns.models import Campaign, KeptFigures
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.reports.reporter import Report
from errpara.core.locks import lock
from errpara.core.watchdog import watchdog

# Up to this many sentences, a page computes the scores itself if none are kept.
SMALL_CAMPAIGN = 2000
REFRESH_AFTER = timedelta(minutes=1)


class Latest(NamedTuple):
    report: Report
    as_of: datetime | None = None  # of its scores and funnel, if they may be behind


def latest_report(campaign: Campaign) -> Latest | None:
    """What can be shown at once, if anything. Newer scores are asked for when they are due."""
    is_slow = study_of(campaign).reporter.has_slow_figures
    if not is_slow or not campaign.entries.all()[SMALL_CAMPAIGN:].exists():
        return Latest(build_report(campaign, reuse=True))
    if not (kept := last_kept(campaign)):
        # An empty row is being filled, or was left by a failure, which must not repeat at once.
        recent = {"as_of__gt": timezone.now() - REFRESH_AFTER, "text": ""}
        if not KeptFigures.objects.filter(campaign=campaign, **recent).exists():
            ask_for_figures(campaign)
        return None
    report = build_report(campaign, scores=json.loads(kept.text))
    if is_at_rest(campaign):
        return Latest(report)
    if timezone.now() - kept.as_of > REFRESH_AFTER:
        ask_for_figures(campaign)
    return Latest(report, kept.as_of)


def wanted_figures() -> QuerySet[KeptFigures]:
    return KeptFigures.objects.filter(is_wanted=True)


def compute_if_wanted(*, campaign_id: int) -> None:
    with lock(f"{campaign_id}/figures", wait=False) as held:
        # Struck out first, so that a failure is tried again for a later reader, not every sweep.
        wanted = wanted_figures().filter(campaign=campaign_id)
        if held and wanted.exists():
            wanted.filter(text="").update(as_of=timezone.now())
            wanted.update(is_wanted=False)
            with watchdog.patient():
                keep_figures(Campaign.objects.get(pk=campaign_id))
