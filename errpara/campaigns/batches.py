"""The terms on which a campaign offers each kind of HIT."""

import math
from typing import Any

from errpara.campaigns.estimates import Estimate
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from hits.kinds import KINDS
from hits.models import Batch


def get_batch(campaign: Campaign, kind: str, **needs: Any) -> Batch:
    """The batch of this kind for workers with these languages and level, made if need be."""
    plain = {
        "language": campaign.source_language,
        "source_language": "",
        "level": "",
        "is_blind": False,
    }
    identity = {"project_id": campaign.project_id, "kind": kind, **plain, **needs}
    terms = _terms(campaign, Batch(**identity))
    return Batch.objects.get_or_create(**identity, defaults=terms)[0]


def foreseen_batch(campaign: Campaign, kind: str, **needs: Any) -> Batch:
    """An unsaved batch with the terms that `get_batch` would offer."""
    return Batch(kind=kind, **needs, **_terms(campaign, Batch(kind=kind, **needs)))


def estimate_hits(
    campaign: Campaign,
    kind: str,
    *,
    items: float,
    per_hit: int,
    workers: int = 1,
    seconds_each: float | None = None,
    **needs: Any,
) -> Estimate:
    """Estimate the work for `workers` to answer each of `items`, by default at the kind's pace.

    `needs` are those that `get_batch` takes.
    """
    if not (hits := math.ceil(items / per_hit)):
        return Estimate()
    seconds = items * (seconds_each or KINDS[kind].seconds_per_item)
    reward = foreseen_batch(campaign, kind, **needs).pay_for(round(seconds / hits))
    return Estimate(workers * seconds, workers * hits * reward)


def update_terms(campaign: Campaign) -> None:
    """Put the current terms on every batch. Leases and listings keep those they were taken on."""
    batches = Batch.objects.filter(project=campaign.project_id)
    for batch in batches:
        batches.filter(pk=batch.pk).update(**_terms(campaign, batch))


def _terms(campaign: Campaign, batch: Batch) -> dict[str, Any]:
    """The study's terms for a batch. An old campaign with flat pay keeps it for every HIT."""
    terms = study_of(campaign).batch_terms(batch)
    is_flat = Batch.objects.filter(project=campaign.project_id, seconds=None).exists()
    return terms | {"seconds": None if is_flat else round(terms["seconds"])}
