"""A campaign that is made from another's results."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User

from errpara.campaigns.access import Rights
from errpara.campaigns.configuration import draft_campaign, value_of
from errpara.campaigns.lifecycle import create_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.names import is_free, numbered
from errpara.core.unseen import unseen
from errpara.corpus.models import Sentence
from errpara.corpus.storage import has_sentences, import_corpus
from evaluation.errors import UserError
from hits.access import Role

# Not the instructions, the test or the prescreeners, which were for other work.
INHERITED = ("currency", "budget", "consent_text")
# The two systems of a follow-up that rates a gain.
ORIGINAL, DELIVERED = "Original", "Delivered"


@unseen()
def follow_up(
    *,
    campaign: Campaign,
    name: str,
    description: str,
    sentences: Sequence[Sentence],
    preset: str,
    settings: Mapping[str, Any],
    owner: User | None = None,
) -> Campaign:
    """A draft on a corpus of its own, with the same currency, consent text and any set budget.

    Asking again for the same gives the same campaign. A name that is taken gets a number.
    """
    owners = campaign.project.memberships.filter(role=Role.OWNER).order_by("pk")
    owner = owner or next((each.user for each in owners), None)
    if not owner and campaign.project.is_private:
        raise UserError(f"{campaign} is private and has no owner. Name one with --owner.")
    for free in numbered(name):
        known = Campaign.objects.filter(name=free, corpus__name=free, corpus__owner=owner).first()
        if (
            known
            and _is_alike(known, description, settings)
            and has_sentences(known.corpus, sentences)
        ):
            return known
        if is_free(free):
            break
    corpus = import_corpus(
        name=free,
        sentences=sentences,
        source_language=campaign.source_language,
        target_language=campaign.target_language,
        description=description,
        owner=owner,
    )
    terms = {each: value_of(campaign, each) for each in INHERITED}
    draft = draft_campaign(name=free, corpus=corpus, preset=preset, **terms, **settings)
    # Its result shows in that campaign's report, so a viewer's own follow-up is not tied to it.
    if not owner or Rights(owner, campaign).change:
        draft.follows = campaign
    return create_campaign(campaign=draft, owner=owner)


def _is_alike(known: Campaign, description: str, settings: Mapping[str, Any]) -> bool:
    is_set_alike = all(value_of(known, name) == value for name, value in settings.items())
    return is_set_alike and known.corpus.description == description
