"""The sentences for which nothing is bought, since their translation would not be written back."""

from functools import lru_cache

from django.db.models import Max

from errpara.campaigns.models import Campaign
from errpara.corpus.models import Corpus
from errpara.corpus.original_files import texts_left_alone
from errpara.studies.error_driven.settings import Settings


def idle_texts(campaign: Campaign) -> frozenset[str]:
    """Those that a person has translated, even fuzzily, unless they are wanted for scoring."""
    corpus = campaign.corpus
    if not (part := corpus.file_parts.aggregate(last=Max("pk"))["last"]):
        return frozenset()
    texts = _left_alone(campaign, (corpus.created_at, part, campaign.target_language))
    if texts and Settings.of(campaign).scores_translated:
        scored = corpus.sentences.exclude(references=[])
        return _unscored(corpus, texts, scored.count())
    return texts


@lru_cache(maxsize=2)
def _left_alone(campaign: Campaign, version: object) -> frozenset[str]:
    """Reading the file takes far longer than a chunk of sentences does."""
    return frozenset(texts_left_alone(campaign.corpus, campaign.target_language))


@lru_cache(maxsize=2)
def _unscored(corpus: Corpus, texts: frozenset[str], version: object) -> frozenset[str]:
    return texts - {each.text for each in corpus.sentences.iterator() if each.given_references}
