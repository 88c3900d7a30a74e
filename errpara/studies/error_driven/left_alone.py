"""Finds the sentences for which nothing is bought, as no translation of them is written back."""

from functools import lru_cache

from errpara.campaigns.models import Campaign
from errpara.corpus.filled_files import gone_texts, left_alone
from errpara.corpus.models import Corpus
from errpara.studies.error_driven.settings import Settings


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


@lru_cache(maxsize=32)
def _unscored(corpus: Corpus, texts: frozenset[str], version: object) -> frozenset[str]:
    return texts - {each.text for each in corpus.sentences.iterator() if each.given_references}
