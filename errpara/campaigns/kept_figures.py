"""Keeps a report's slow figures, and computes them on a worker so that no page waits."""

import json
from importlib.metadata import version
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from errpara.campaigns.models import Campaign, KeptFigures
from errpara.campaigns.registry import study_of
from errpara.core.locks import lock
from errpara.core.watchdog import watchdog

Figures = dict[str, Any]

ENDED = [Campaign.State.FINISHED, Campaign.State.ARCHIVED]


def kept_figures(campaign: Campaign) -> Figures:
    """The current figures, which are computed only once for a campaign at rest."""
    if not is_at_rest(campaign):
        return study_of(campaign).reporter.slow_figures(campaign)
    kept = last_kept(campaign)
    return dict(json.loads(kept.text)) if kept else keep_figures(campaign)


def is_at_rest(campaign: Campaign) -> bool:
    """Whether figures that are kept now stay right for as long as their row lasts."""
    return campaign.is_archive or (campaign.state in ENDED and not campaign.unread_hits().exists())


def last_kept(campaign: Campaign) -> KeptFigures | None:
    """Find the kept figures, unless the campaign's state or their basis has changed since."""
    rows = KeptFigures.objects.filter(campaign=campaign, campaign__state=campaign.state)
    if is_at_rest(campaign):
        rows = rows.filter(basis=study_of(campaign).reporter.basis(campaign))
    return rows.filter(version=version("errpara")).first()


def keep_figures(campaign: Campaign) -> Figures:
    # The row is made first, so that a change during the computation leaves none to fill.
    with transaction.atomic():
        current = Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
        row, _ = KeptFigures.objects.get_or_create(campaign=current)
    began, reporter = timezone.now(), study_of(current).reporter
    basis, figures = reporter.basis(current), reporter.slow_figures(current)
    KeptFigures.objects.filter(pk=row.pk).update(
        version=version("errpara"),
        basis=basis,
        text=json.dumps(figures),
        as_of=began,
        is_wanted=False,
    )
    return figures


def ask_for_figures(campaign: Campaign) -> None:
    KeptFigures.objects.update_or_create(campaign=campaign, defaults={"is_wanted": True})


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
