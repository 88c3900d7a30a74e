"""Finds the sentences for which nothing is bought, as no translation of them is written back."""

from functools import lru_cache

from django.db.models import Exists, OuterRef, Q

from errpara.campaigns.models import Campaign, Entry
from errpara.corpus.filled_files import gone_texts, left_alone
from errpara.corpus.models import Corpus
from errpara.studies.error_driven.settings import Settings
from errpara.studies.models import EditRequest
from errpara.studies.models.variants import TranslationStage
from hits.kinds import edit, paraphrase
from hits.models import Item
from hits.offers import recall_hits, unpublished, withdraw_hits
from hits.slots import lock_hits

GONE = "A release dropped it before it was translated."


def idle_texts(campaign: Campaign) -> frozenset[str]:
    """Find the texts that are gone, or that a person has translated and that are not scored."""
    gone, translated = gone_texts(campaign.corpus), _translated(campaign)
    return translated | gone if gone else translated


def _translated(campaign: Campaign) -> frozenset[str]:
    corpus = campaign.corpus
    texts = left_alone(corpus, campaign.target_language).texts
    if texts and Settings.of(campaign).scores_translated:
        scored = corpus.sentences.exclude(references=[])
        return _unscored(corpus, texts, scored.count())
    return texts


def idle_everywhere(campaign: Campaign) -> frozenset[str]:
    """Find the corpus's texts that are idle in all languages, which nobody is asked about."""
    return frozenset.intersection(*map(_translated, campaign.languages()))


def spared_texts(campaign: Campaign) -> frozenset[str]:
    """Find the texts that take no rewrite here, although another language may have bought one."""
    return _translated(campaign) if campaign.has_languages else frozenset()


def drop_work_on_gone(campaign: Campaign) -> None:
    """Take back the writing HITs for texts that are gone, and await no file for those.

    A HIT that is published or begun stays if it has other texts. What has been written is still
    verified, since it serves again if its text comes back.
    """
    gone = campaign.entries.filter(sentence__text__in=gone_texts(campaign.corpus))
    gone.filter(stage=TranslationStage.AWAIT_FILE).update(stage=Entry.Stage.FAILED, failure=GONE)
    requests = EditRequest.objects.of(campaign)
    editing = campaign.hits().filter(pk__in=requests.filter(entry__in=gone).values("item__hit"))
    held = campaign.hits().filter(pk__in=lock_hits(list(editing.values_list("pk", flat=True))))
    free = list(unpublished(held).values_list("pk", flat=True))
    requests.filter(item__hit__in=free).update(item=None)
    recall_hits(ids=free)
    wanted = Item.objects.filter(hit=OuterRef("pk")).exclude(subject__in=gone.values("pk"))
    writing = campaign.hits().filter(batch__kind__in=[edit.KIND.name, paraphrase.KIND.name])
    withdraw_hits(hits=writing.filter(~Exists(wanted)))
    is_unasked = Q(item=None) | Q(item__hit__slots=0)
    EditRequest.objects.filter(is_unasked, entry__in=gone).delete()


@lru_cache(maxsize=32)
def _unscored(corpus: Corpus, texts: frozenset[str], version: object) -> frozenset[str]:
    return texts - {each.text for each in corpus.sentences.iterator() if each.given_references}
