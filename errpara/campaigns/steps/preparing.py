import logging

from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns.choosing import CHOSEN_FIELDS, choose_components
from errpara.campaigns.lifecycle import enrol_sentences
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.steps.base import Computation
from errpara.campaigns.whispers.planning import store_methods

logger = logging.getLogger(__name__)


class Prepare(Computation[Campaign]):
    name = "load engines"

    def due(self) -> QuerySet[Campaign]:
        return Campaign.objects.filter(pk=self.campaign.pk, is_prepared=False)

    def run(self, rows: list[Campaign]) -> None:
        (campaign,) = rows
        noted = campaign.choice_notes.splitlines()
        engines = choose_components(campaign)
        for note in campaign.choice_notes.splitlines():
            if note not in noted:
                logger.info(note)
        campaign.is_prepared = True
        with transaction.atomic():
            campaign.save(update_fields=[*CHOSEN_FIELDS, "is_prepared"])
            if campaign.is_whispers:
                store_methods(campaign, engines)
            enrol_sentences(campaign)
            campaign.entries.update(stage=_first_stage(campaign))


def _first_stage(campaign: Campaign) -> Entry.Stage:
    if not campaign.is_whispers:
        return Entry.Stage.TRANSLATE
    return Entry.Stage.PLAN if campaign.screening == Campaign.Screening.OFF else Entry.Stage.FLAG
