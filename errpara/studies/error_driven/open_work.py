"""Says what a campaign and its sentences wait for from the crowd."""

import math
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from errpara.campaigns.models import Campaign, Entry
from errpara.studies.error_driven.models import Buying
from errpara.studies.error_driven.settings import Settings
from errpara.studies.models import EditRequest, ErrorSpan, Paraphrase
from hits.channels import PLATFORMS
from hits.kinds import edit, paraphrase, verify


def undone() -> list[QuerySet[Any]]:
    """The spans and the paraphrases that wait for people.

    Ask about them one by one: under an OR, PostgreSQL reads them all.
    """
    return [
        ErrorSpan.objects.filter(is_answered=False),
        Paraphrase.objects.filter(status__in=Paraphrase.UNDECIDED),
    ]


def reopened(campaign: Campaign) -> QuerySet[Entry]:
    """Finished sentences whose result may change, as work on them is being done or redone."""
    spans, paraphrases = (Exists(rows.filter(entry=OuterRef("pk"))) for rows in undone())
    is_edited = Exists(open_requests(campaign).filter(entry=OuterRef("pk")))
    waits = Q(Q(spans) | Q(paraphrases), is_reopened=True) | Q(is_edited)
    return campaign.entries.filter(waits, stage=Entry.Stage.DONE)


def open_requests(campaign: Campaign) -> QuerySet[EditRequest]:
    """The edit requests whose answer has yet to come, or to be read."""
    is_open = Q(item=None) | Q(item__hit__unfilled_slots__gt=0) | Q(item__hit__has_news=True)
    return EditRequest.objects.of(campaign).filter(is_open).exclude(entry__stage=Entry.Stage.FAILED)


def is_round_open(campaign: Campaign) -> bool:
    """Whether an edit or a first vote is awaited. Further votes go on beside the next round."""
    unvoted = Paraphrase.objects.of(campaign).filter(status__in=Paraphrase.UNDECIDED, votes=0)
    return open_requests(campaign).exists() or unvoted.exists()


def is_buying(campaign: Campaign) -> bool:
    """Whether another round may yet open."""
    settings, ended = Settings.of(campaign), Buying.objects.exclude(end="")
    is_wanted = campaign.is_prepared and settings.edit_percent and settings.paraphrase_workers
    return bool(is_wanted) and not ended.filter(campaign=campaign).exists()


def awaits_edits(campaign: Campaign) -> bool:
    """Whether people may yet change the result of a sentence that has one."""
    if not Settings.of(campaign).edit_percent:
        return False
    return is_buying(campaign) or reopened(campaign).exists()


def people_available(campaign: Campaign) -> float:
    """Count the people to ask: those at work on the source text, or any number on a platform."""
    listed = campaign.listings().filter(channel__in=PLATFORMS, is_withdrawn=False)
    kinds = (each.KIND.name for each in (edit, paraphrase, verify))
    return math.inf if listed.exists() else campaign.people_at_work(*kinds)
