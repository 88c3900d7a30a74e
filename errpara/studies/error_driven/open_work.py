"""Says what a campaign and its sentences wait for from the crowd."""

import math
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.registry import study_of
from errpara.studies.error_driven.models import Buying
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.supplied_translations import awaits_translations
from errpara.studies.models import EditRequest, ErrorSpan, Paraphrase
from hits.channels import PLATFORMS
from hits.kinds import edit, paraphrase, verify

State = Campaign.State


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
    owner = OuterRef(owner_field(campaign))
    spans, paraphrases = (Exists(rows.filter(entry=owner)) for rows in undone())
    is_redone = Q() if campaign.edition_of_id else Q(is_reopened=True)
    is_edited = Exists(open_requests(campaign.main).filter(entry=owner))
    waits = (Q(spans) | Q(paraphrases)) & is_redone | Q(is_edited)
    return campaign.entries.filter(waits, stage=Entry.Stage.DONE)


def owner_field(language: Campaign) -> str:
    """Name the field that leads from a language's entry to the one that people work on."""
    return "source" if language.edition_of_id else "pk"


def ready_languages(campaign: Campaign) -> list[Campaign]:
    """The languages that people work for. Of several, one that fails or waits is passed over."""
    if len(languages := campaign.languages()) == 1:
        return languages
    going = (each for each in languages if not (each.problem or each.state == State.PAUSED))
    return [each for each in going if not awaits_translations(each)]


def is_machine_busy(language: Campaign) -> bool:
    """Whether any of a language's sentences has yet to be translated, drafted or judged."""
    return not language.is_prepared or study_of(language).entries_under_way().exists()


def open_requests(campaign: Campaign) -> QuerySet[EditRequest]:
    """The edit requests whose answer has yet to come, or to be read."""
    is_open = Q(item=None) | Q(item__hit__unfilled_slots__gt=0) | Q(item__hit__has_news=True)
    elsewhere = Entry.objects.filter(source=OuterRef("entry")).exclude(stage=Entry.Stage.FAILED)
    is_of_use = ~Q(entry__stage=Entry.Stage.FAILED) | Exists(elsewhere)
    return EditRequest.objects.of(campaign).filter(is_open, is_of_use)


def is_round_open(campaign: Campaign) -> bool:
    """Whether an edit or a first vote is awaited. Further votes go on beside the next round."""
    unvoted = Paraphrase.objects.of(campaign).filter(status__in=Paraphrase.UNDECIDED, votes=0)
    return open_requests(campaign).exists() or unvoted.exists()


def is_buying(campaign: Campaign) -> bool:
    """Whether another round may yet open."""
    settings, ended = Settings.of(campaign), Buying.objects.exclude(end="")
    has_begun = campaign.is_prepared or campaign.editions.filter(is_prepared=True).exists()
    is_wanted = has_begun and settings.edit_percent and settings.paraphrase_workers
    return bool(is_wanted) and not ended.filter(campaign=campaign.main).exists()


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
