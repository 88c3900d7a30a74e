from django.contrib.auth.models import User

from errpara.campaigns.lifecycle import create_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.models.settings import SETTINGS


def clone_campaign(*, campaign: Campaign, name: str, owner: User | None = None) -> Campaign:
    """A draft with the same corpus and settings, and no members, workers, answers or money."""
    settings = {field: getattr(campaign, field) for field in ["corpus", "preset", *SETTINGS]}
    return create_campaign(campaign=Campaign(name=name, **settings), owner=owner)
