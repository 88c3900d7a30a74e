"""The terms on which a campaign offers each kind of HIT."""

from decimal import Decimal
from typing import Any

from errpara.campaigns.models import Campaign, ChainStep
from errpara.campaigns.models.campaign import SCALES
from hits.kinds import choose, mark, paraphrase, screen, verify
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
    return Batch.objects.get_or_create(**identity, defaults=_terms(campaign, Batch(**identity)))[0]


def reward_for(campaign: Campaign, kind: str, **needs: Any) -> Decimal:
    """What `get_batch` would offer for a HIT."""
    return Decimal(_terms(campaign, Batch(kind=kind, **needs))["reward"])


def step_needs(step: ChainStep) -> dict[str, Any]:
    """What a worker must be to do this step of a method."""
    needs = {"language": step.language, "is_blind": step.is_blind}
    if step.source_language != step.language:
        return needs | {"source_language": step.source_language}
    return needs | {"level": Batch.Level.EXPERT if step.is_expert else Batch.Level.QUALIFIED}


def update_terms(campaign: Campaign) -> None:
    """Leases and listings keep the terms they were taken on."""
    batches = Batch.objects.filter(project=campaign.project_id)
    for batch in batches:
        batches.filter(pk=batch.pk).update(**_terms(campaign, batch))


def _terms(campaign: Campaign, batch: Batch) -> dict[str, Any]:
    if batch.kind == paraphrase.KIND.name:
        return {"reward": campaign.paraphrase_reward, "minutes": campaign.paraphrase_minutes}
    if batch.kind == verify.KIND.name:
        return {"reward": campaign.verify_reward, "minutes": campaign.verify_minutes}
    if batch.kind in (mark.KIND.name, choose.KIND.name):
        return {"reward": campaign.reading_reward, "minutes": campaign.reading_minutes}
    if batch.kind in SCALES:
        limit = {"hits_per_worker": campaign.tasks_per_rater}
        return {"reward": campaign.rating_reward, "minutes": campaign.rating_minutes, **limit}
    if batch.kind == screen.KIND.name:
        reward = campaign.screening_reward
    elif batch.source_language or batch.level == Batch.Level.EXPERT:
        reward = campaign.specialist_reward
    else:
        reward = campaign.writing_reward
    return {"reward": reward, "minutes": campaign.writing_minutes}
