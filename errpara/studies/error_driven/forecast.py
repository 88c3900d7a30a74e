"""Estimates what a campaign's people will do, from the size of its text."""

import math
from decimal import Decimal
from functools import partial

from django.db.models import Count

from errpara.campaigns.batches import estimate_hits
from errpara.campaigns.estimates import Estimate, total
from errpara.campaigns.models import Campaign
from errpara.nlp.paraphrasers.base import MAX_PARAPHRASES
from errpara.studies.error_driven.left_alone import idle_everywhere
from errpara.studies.error_driven.settings import Settings
from errpara.studies.rating.sliders.study import estimate_ratings
from evaluation.spans.proposals import count_words
from hits.kinds import Context, choose, edit, mark, paraphrase, verify

# The 2010 rule flagged 1.3 spans in a sentence of news.
SPANS_IN_A_SENTENCE, WORDS_IN_A_SENTENCE, WORDS_IN_A_SPAN = 1.3, 25, 1.8
SHARE_THAT_CHANGES = 0.5  # of the translations of the sentences that people work on


def forecast(campaign: Campaign, *, words: int, spans: int | None) -> Estimate:
    """Estimate the crowd's work. Repeats cost nothing.

    `spans` is their number, if a sample or raters have shown it.
    """
    idle = idle_everywhere(campaign)
    texts = campaign.corpus.sentences.aggregate(all=Count("*"), own=Count("text", distinct=True))
    sentences = max(texts["own"] - len(idle), 0)
    words = max(words * texts["own"] // max(texts["all"], 1) - sum(map(count_words, idle)), 0)
    return estimate_work(campaign, sentences=sentences, words=words, spans=spans)


def estimate_work(campaign: Campaign, *, sentences: int, words: int, spans: int | None) -> Estimate:
    """Estimate the crowd's work on this many distinct sentences."""
    settings, spans = Settings.of(campaign), _count_spans(campaign, sentences, words, spans)
    # A small sample is too rough to lower the cap by, but raters' marks are exact.
    is_marked = settings.detector == Settings.Detector.KNOWN
    by_machine = spans * MAX_PARAPHRASES * len(settings.paraphraser_names)
    if settings.edit_percent and settings.paraphrase_workers:
        share = max(math.ceil(sentences * settings.edit_percent / 100), settings.spans_per_hit)
        worked = float(min(share, spans if is_marked else sentences, sentences))
        work = estimate_edits(campaign, worked, words * worked / max(sentences, 1))
        work += _estimate_votes(campaign, by_machine)
    else:
        worked = sentences * (1 - math.exp(-spans / max(sentences, 1)))
        work = _estimate_spans(campaign, spans, by_machine)
    changes = math.ceil(worked * SHARE_THAT_CHANGES)
    markers = settings.mark_workers if settings.detector == Settings.Detector.MARKING else 0
    reading = partial(estimate_hits, campaign, per_hit=settings.translations_per_hit)
    others = [
        reading(mark.KIND.name, items=sentences, workers=markers),
        reading(choose.KIND.name, items=worked, workers=settings.choose_workers),
        *(estimate_ratings(campaign, scale, 2 * changes) for scale in settings.rating_scales),
    ]
    return work + total(others) + Estimate(changes=changes * len(campaign.languages()))


def estimate_edits(campaign: Campaign, sentences: float, words: float) -> Estimate:
    """Estimate one person's edit of each of these sentences, and the first votes on it."""
    usual = "word " * math.ceil(words / max(sentences, 1))
    vote = verify.content(original=usual, before="", change=usual, after="", context=Context())
    writing = estimate_hits(
        campaign,
        edit.KIND.name,
        items=sentences,
        per_hit=Settings.of(campaign).spans_per_hit,
        seconds_each=edit.KIND.seconds(edit.content(original=usual, draft=usual, spans=[])),
    )
    return writing + _estimate_votes(campaign, sentences, verify.KIND.seconds(vote))


def cost_of_a_span(campaign: Campaign) -> Decimal:
    """Add up the rewards for paraphrasing a span and verifying the results, if all differ."""
    settings = Settings.of(campaign)
    writers = settings.paraphrase_workers
    writing = writers * settings.paraphrase_reward / settings.spans_per_hit
    verifying = settings.verify_workers * settings.verify_reward
    paraphrases = writers + MAX_PARAPHRASES * len(settings.paraphraser_names)
    return writing + paraphrases * verifying / (
        settings.comparisons_per_hit - settings.gold_per_hit
    )


def _estimate_spans(campaign: Campaign, spans: int, by_machine: int) -> Estimate:
    """Estimate paraphrasing these spans, as if every paraphrase differed and so was verified."""
    settings = Settings.of(campaign)
    writers, size = settings.paraphrase_workers, settings.spans_per_hit
    writing = estimate_hits(
        campaign, paraphrase.KIND.name, items=spans, per_hit=size, workers=writers
    )
    return writing + _estimate_votes(campaign, spans * writers + by_machine)


def _estimate_votes(campaign: Campaign, paraphrases: float, pace: float | None = None) -> Estimate:
    settings = Settings.of(campaign)
    size, gold = settings.comparisons_per_hit, settings.gold_per_hit
    return estimate_hits(
        campaign,
        verify.KIND.name,
        items=paraphrases + math.ceil(paraphrases * gold / (size - gold)),
        per_hit=size,
        workers=settings.rule.first_votes if settings.edit_percent else settings.verify_workers,
        seconds_each=pace,
    )


def _count_spans(campaign: Campaign, sentences: int, words: int, found: int | None) -> int:
    settings = Settings.of(campaign)
    if settings.ranks_spans and settings.span_money and (cost := cost_of_a_span(campaign)):
        return int(settings.span_money / cost)
    if found is not None:
        return found
    if settings.ranks_spans:
        return math.ceil(words * settings.span_percent / 100 / WORDS_IN_A_SPAN)
    return math.ceil(SPANS_IN_A_SENTENCE * max(sentences, words / WORDS_IN_A_SENTENCE))
