"""Adding sentences to a corpus, and so to the campaigns that run on it."""

from collections.abc import Sequence

from django.db import transaction

from errpara.campaigns.lifecycle import reopen
from errpara.campaigns.models import Campaign, Entry
from errpara.corpus.extending import lock_corpus, new_sentences
from errpara.corpus.models import Corpus, Sentence
from errpara.errors import UserError


@transaction.atomic
def extend_corpus(*, corpus: Corpus, sentences: Sequence[Sentence]) -> int:
    """Add those that the corpus lacks, all or nothing, and return how many that was."""
    lock_corpus(corpus.pk)
    added = Sentence.objects.bulk_create(new_sentences(corpus, sentences), batch_size=1000)
    if not added:
        return 0
    # Prepare holds the corpus while it enrols, so it will see these in any other campaign.
    prepared = Campaign.objects.filter(corpus=corpus, is_prepared=True).order_by("pk")
    # Finish holds the campaign, so it either sees the new entries or is undone here.
    for campaign in prepared.select_for_update(no_key=True):
        if campaign.is_archive:
            raise UserError(f"{corpus} belongs to the archive {campaign}. Import a new corpus.")
        stage = first_stage(campaign)
        entries = (Entry(campaign=campaign, sentence=sentence, stage=stage) for sentence in added)
        Entry.objects.bulk_create(entries, batch_size=1000)
        reopen(campaign)
    return len(added)


def first_stage(campaign: Campaign) -> Entry.Stage:
    if not campaign.is_whispers:
        return Entry.Stage.TRANSLATE
    return Entry.Stage.PLAN if campaign.screening == Campaign.Screening.OFF else Entry.Stage.FLAG
