"""Finds the spans of a few sentences, and from them guesses how many the corpus has."""

from collections.abc import Sequence
from typing import Any

from errpara.campaigns.models import Campaign
from errpara.campaigns.translation_cache import CachedTranslator
from errpara.corpus.models import Sentence
from errpara.studies.error_driven.components import load_detector, load_rule
from errpara.studies.error_driven.left_alone import idle_texts
from errpara.studies.error_driven.settings import Settings
from errpara.studies.variants.sentence_page import marked_pieces
from evaluation.spans.proposals import count_words, pick_share
from evaluation.text.ranges import Range

SENTENCES_TRIED, SENTENCES_SHOWN = 12, 3


def sample_spans(campaign: Campaign) -> dict[str, Any]:
    """Make a draft campaign's sample. Its engines must have been loaded."""
    sentences = campaign.corpus.sentences
    idle, rows = idle_texts(campaign), sentences.values_list("text", "pk").iterator()
    wanted = {text: pk for text, pk in rows if text not in idle}
    ids = list(wanted.values())
    tried = list(sentences.filter(pk__in=ids[:: -(-len(ids) // SENTENCES_TRIED) or 1]))
    texts, translations = [each.text for each in tried], _translate(campaign, tried)
    spans = _find(campaign, texts, translations)
    words = sum(map(count_words, wanted))
    shown = [
        {
            "pieces": [
                each._asdict() for each in marked_pieces(text, ((a, b, text[a:b]) for a, b in own))
            ],
            "translation": translation,
        }
        for text, translation, own in zip(texts, translations, spans, strict=True)
        if own
    ]
    rate = sum(map(len, spans)) / max(sum(map(count_words, texts)), 1)
    return {
        "engine": campaign.engine,
        "spans": round(rate * words),
        "shown": shown[:SENTENCES_SHOWN],
    }


def _translate(campaign: Campaign, sentences: Sequence[Sentence]) -> list[str]:
    settings, made = Settings.of(campaign), {}
    own = [each.supplied_translation * settings.use_supplied_translations for each in sentences]
    if texts := [each.text for each, given in zip(sentences, own, strict=True) if not given]:
        pair = campaign.source_language, campaign.target_language
        engine = CachedTranslator.load(campaign.engine, *pair, settings.terms())
        made = dict(zip(texts, engine.translate(texts), strict=True))
    return [given or made[each.text] for each, given in zip(sentences, own, strict=True)]


def _find(
    campaign: Campaign, texts: list[str], translations: list[str]
) -> Sequence[Sequence[Range]]:
    settings = Settings.of(campaign)
    if not settings.translates_back:
        proposals = load_detector(campaign).propose(texts, translations)
        return pick_share(texts, proposals, settings.span_percent / 100)
    pair = campaign.target_language, campaign.source_language
    returned = CachedTranslator.load(settings.engine_for_way_back, *pair).translate(translations)
    return [each.spans for each in load_rule(campaign).detect(texts, returned)]
