"""The terms on which a campaign offers each kind of HIT."""

from decimal import Decimal
from typing import Any

from errpara.campaigns.models import Campaign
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
    Batch.objects.filter(**identity, seconds=None).update(**terms)  # from before pay followed work
    return Batch.objects.get_or_create(**identity, defaults=terms)[0]


def reward_for(campaign: Campaign, kind: str, **needs: Any) -> Decimal:
    """What `get_batch` would offer for a HIT."""
    return Decimal(campaign.study.batch_terms(Batch(kind=kind, **needs))["reward"])


def update_terms(campaign: Campaign) -> None:
    """Leases and listings keep the terms they were taken on."""
    batches = Batch.objects.filter(project=campaign.project_id)
    for batch in batches:
        batches.filter(pk=batch.pk).update(**_terms(campaign, batch))


def _terms(campaign: Campaign, batch: Batch) -> dict[str, Any]:
    terms = campaign.study.batch_terms(batch)
    return terms | {"seconds": round(terms["seconds"])}
