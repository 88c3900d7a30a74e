"""An ended campaign's figures are computed once, since their intervals take seconds."""

import json
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from django.db import transaction

from errpara.campaigns.models import Campaign, KeptFigures

Figures = dict[str, Any]

ENDED = [Campaign.State.FINISHED, Campaign.State.ARCHIVED]


def kept_figures(campaign: Campaign, compute: Callable[[Campaign], Figures]) -> Figures:
    if campaign.state not in ENDED or campaign.unread_hits().exists():
        return compute(campaign)
    release = version("errpara")
    if kept := KeptFigures.objects.filter(campaign=campaign, version=release).first():
        return dict(json.loads(kept.text))
    # The row is made first, so that a change during the computation leaves none to fill.
    with transaction.atomic():
        ended = Campaign.objects.filter(pk=campaign.pk, state__in=ENDED)
        current = ended.select_for_update(no_key=True).first()
        row = current and KeptFigures.objects.get_or_create(campaign=current)[0]
    figures = compute(current or campaign)
    if row:
        KeptFigures.objects.filter(pk=row.pk).update(version=release, text=json.dumps(figures))
    return figures
