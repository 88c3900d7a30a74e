from django.contrib.auth.models import User
from django.db import transaction

from errpara.campaigns.lifecycle import create_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.models.settings import SETTINGS


@transaction.atomic
def clone_campaign(*, campaign: Campaign, name: str, owner: User | None = None) -> Campaign:
    """A draft with the same corpus and settings, and no members, workers, answers or money."""
    settings = {field: getattr(campaign, field) for field in ["corpus", "preset", *SETTINGS]}
    copy = create_campaign(campaign=Campaign(name=name, **settings), owner=owner)
    if not owner and campaign.project.is_private:
        # With no owner named, the copy would show a private campaign's sentences to others.
        copy.project.is_private = True
        copy.project.save(update_fields=["is_private"])
    return copy
