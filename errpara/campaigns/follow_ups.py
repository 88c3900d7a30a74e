"""Makes a campaign from another's results."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F, QuerySet

from errpara.campaigns.access import Rights, campaigns_for
from errpara.campaigns.configuration import draft_campaign, value_of
from errpara.campaigns.lifecycle import create_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.names import is_free, numbered
from errpara.core.locks import lock
from errpara.core.unseen import unseen
from errpara.corpus.models import Sentence
from errpara.corpus.storage import has_sentences, import_corpus
from evaluation.errors import UserError

# The instructions, the test and the prescreeners were for other work, and are left behind.
INHERITED = ("currency", "budget", "consent_text")
# The two systems of a follow-up that rates a gain.
ORIGINAL, DELIVERED = "Original", "Delivered"


def follow_up(
    *,
    campaign: Campaign,
    name: str,
    description: str,
    sentences: Sequence[Sentence],
    preset: str,
    settings: Mapping[str, Any],
    owner: User | None = None,
    furnish: Callable[[Campaign], None] = lambda draft: None,
) -> Campaign:
    """Draft a campaign on a corpus of its own, with the members and the cap of `campaign`.

    If `owner` only views `campaign`, the draft is theirs alone. Asking again for the same gives
    the same campaign, and a name that is taken gets a number. `furnish` completes the draft
    before anyone sees it, and runs again on a repeat.
    """
    if owner and Rights(owner, campaign).change:
        owner = None  # whichever of its owners asks, the follow-up is the campaign's
    elif not owner and campaign.project.is_private and not campaign.project.memberships.exists():
        raise UserError(f"{campaign} is private and has no owner. Name one with --owner.")
    with lock(f"{campaign.pk}/follow-ups", wait=True), unseen():
        for known in _earlier(campaign, owner).filter(
            is_whole=True, corpus__description=description
        ):
            if known.engine == settings.get("engine", "") and has_sentences(
                known.corpus, sentences
            ):
                furnish(known)
                return known
        name = next(filter(is_free, numbered(name)))
        corpus = import_corpus(
            name=name,
            sentences=sentences,
            source_language=campaign.source_language,
            target_language=campaign.target_language,
            description=description,
            owner=owner,
        )
        terms = {each: value_of(campaign, each) for each in INHERITED}
        if not owner:  # only an archive's setting can differ from that of its follow-ups
            terms["budget"] = value_of(campaign.family().last() or campaign, "budget")
        draft = draft_campaign(name=name, corpus=corpus, preset=preset, **terms, **settings)
        draft.follows = None if owner else campaign
        furnish(create_campaign(campaign=draft, owner=owner))
        return draft


def _earlier(campaign: Campaign, viewer: User | None) -> QuerySet[Campaign]:
    """The campaign's follow-ups, or what a viewer may have made in place of one."""
    if not viewer:
        return campaign.follow_ups.exclude(project__lead=None)
    own = campaigns_for(viewer, change=True)
    return own.filter(corpus__owner=viewer, corpus__name=F("name"))
