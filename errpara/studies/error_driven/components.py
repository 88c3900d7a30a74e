"""Loads the detector and the machine paraphrasers that a campaign names."""

from errpara.campaigns.models import Campaign
from errpara.campaigns.translation_cache import CachedTranslator, Memory
from errpara.engines.aligning import load_aligner
from errpara.nlp.detectors import Detector, make_detector
from errpara.nlp.detectors.rule import RuleDetector
from errpara.nlp.paraphrasers import MEMORY, make_paraphraser
from errpara.nlp.paraphrasers.base import Paraphraser
from errpara.studies.error_driven.settings import Settings


def load_other_models(campaign: Campaign) -> None:
    """Load the detector or aligner and the paraphrasers, while the settings can still change."""
    settings = Settings.of(campaign)
    if settings.ranks_spans:
        load_detector(campaign)
    elif settings.follows_marks:
        load_aligner()
    for name in set(settings.paraphraser_names) - {MEMORY}:
        load_paraphraser(campaign, name)


def load_detector(campaign: Campaign) -> Detector:
    settings = Settings.of(campaign)
    return make_detector(
        settings.detector,
        source=campaign.source_language,
        parser=settings.parser,
        max_tokens=settings.max_span_tokens,
        seed=campaign.seed,
        glossary=settings.terms(),
    )


def load_rule(campaign: Campaign) -> RuleDetector:
    settings = Settings.of(campaign)
    return RuleDetector(
        language=campaign.source_language,
        parser=settings.parser,
        phrases=settings.phrases(),
        min_run=settings.min_run,
        max_tokens=settings.max_span_tokens,
        glossary=settings.terms(),
    )


def load_paraphraser(campaign: Campaign, name: str) -> Paraphraser:
    language = campaign.source_language
    return make_paraphraser(
        name,
        language=language,
        engine=campaign.engine,
        load=lambda *leg: CachedTranslator.load(*leg).translate,
        remember=lambda signature: Memory(signature, language, language),
    )
