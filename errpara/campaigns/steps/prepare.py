import logging

from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns.lifecycle import enrol_sentences, lock_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.steps.base import Computation
from errpara.corpus.additions import hold_corpus

logger = logging.getLogger(__name__)


class Prepare(Computation[Campaign]):
    name = "load engines"

    def due(self) -> QuerySet[Campaign]:
        return Campaign.objects.filter(pk=self.campaign.pk, is_prepared=False)

    def run(self, rows: list[Campaign]) -> None:
        (campaign,) = rows
        noted, given = campaign.choice_notes.splitlines(), dict(campaign.settings)
        loaded = study_of(campaign).load_engines()
        for note in campaign.choice_notes.splitlines():
            if note not in noted:
                logger.info(note)
        chosen = {name: new for name, new in campaign.settings.items() if new != given.get(name)}
        with hold_corpus(campaign.corpus_id, wait=True):  # or an added sentence would be missed
            enrol_sentences(campaign)
            with transaction.atomic():
                # Other settings may have changed while the engines loaded.
                campaign.settings = lock_campaign(campaign).settings | chosen
                campaign.is_prepared = True
                campaign.save(update_fields=["settings", "choice_notes", "is_prepared"])
                study_of(campaign).prepare(loaded)
                campaign.entries.update(stage=study_of(campaign).first_stage())
                study_of(campaign).link_twins()
