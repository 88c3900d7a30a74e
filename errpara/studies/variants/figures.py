"""The scores of the delivered variants beside the original and the oracle, and the funnel."""

from collections import Counter
from functools import partial
from typing import Any

from django.db.models import Count, F, Min, OuterRef, Q, QuerySet, Subquery, Sum

from errpara.campaigns.kept_figures import Figures
from errpara.campaigns.models import Campaign, Entry
from errpara.corpus.filled_files import left_alone
from errpara.nlp.paraphrasers import MEMORY
from errpara.studies.models import ErrorSpan, Judgment, Paraphrase, Selection, Variant
from errpara.studies.variants.delivery import (
    as_delivered,
    count_selections,
    delivered,
    only_suggested,
)
from errpara.studies.variants.settings import Measuring
from evaluation.metrics.overlap import Chrf
from evaluation.spans.proposals import count_words
from evaluation.statistics import bootstrap, oracle
from evaluation.statistics.votes import alpha_from_counts
from hits.kinds.paraphrase import REASONS
from hits.models import Answer


def oracle_figures(campaign: Campaign) -> Figures:
    """Compute the funnel, and scores over all sentences and over those with a variant."""
    sheet = _score_sheet(campaign)
    settings = Measuring.of(campaign)
    summarise = partial(
        sheet.summarise, metrics=settings.metrics(), main=settings.metric, seed=campaign.seed
    )
    return {
        "target_language": campaign.target_language,
        "delivery": count_selections(campaign)._asdict()
        | {"suggested": len(only_suggested(campaign))},
        "funnel": _funnel(campaign),
        "krippendorff_alpha": _agreement(campaign),
        "paraphrased_sentences": summarise(only_with_variants=True),
        "all_sentences": summarise(),
        "against_supplied": _against_supplied(campaign),
    }


def language_figures(campaign: Campaign) -> Figures:
    """Compute one language's row. It has no gain unless references cover what changed."""
    settings, changed = Measuring.of(campaign), count_selections(campaign).changed
    sheet = _score_sheet(campaign)
    gain, p_value = None, None
    if sheet.has_variants or (len(sheet) and not changed):
        gain, p_value = sheet.gain(settings.metrics(), main=settings.metric, seed=campaign.seed)
    kept = left_alone(campaign.corpus, campaign.target_language).kept
    done = campaign.current_entries().filter(stage=Entry.Stage.DONE)
    texts = done.values_list("sentence__key", "sentence__text").iterator(1000)
    return {
        "language": campaign.target_language,
        "sentences": campaign.corpus.sentences.count(),
        "changed": changed,
        "words": sum(count_words(text) for key, text in texts if key not in kept),
        "gain": gain,
        "p_value": p_value,
    }


def _agreement(campaign: Campaign) -> float | None:
    ballots = _judgments(campaign).values("paraphrase")
    ballots = ballots.annotate(yes=Sum("value"), cast=Count("*"), first=Min("pk"))
    # In the order of arrival, which an import keeps, since it decides the last digits.
    counts = ballots.order_by("first").values_list("yes", "cast").iterator()
    return alpha_from_counts(Counter(yes=yes, no=cast - yes) for yes, cast in counts)


def _score_sheet(campaign: Campaign) -> oracle.Sheet:
    selections = Selection.objects.of(campaign).exclude(by=Selection.By.RESEARCHER)
    ways = list(selections.order_by("-by").values_list("by", flat=True).distinct())
    own = Selection.objects.filter(entry=OuterRef("pk"))
    picked = [Subquery(own.filter(by=by).values("variant__scores")) for by in ways]
    scored = campaign.current_entries().filter(outcome__isnull=False).order_by("pk")
    sheet = oracle.Sheet()
    rows = scored.values_list("outcome", delivered("variant__scores"), *picked)
    for outcome, final, *picks in rows.iterator(200):
        taken = (scores or outcome["baseline"] for scores in picks)
        sheet.add(outcome, dict(zip(ways, taken, strict=True)), final)
    return sheet


def _paraphrases(campaign: Campaign) -> QuerySet[Paraphrase]:
    uncounted = [Paraphrase.Status.WITHDRAWN, Paraphrase.Status.PART]
    return Paraphrase.objects.of(campaign.main).exclude(status__in=uncounted)


def _judgments(campaign: Campaign) -> QuerySet[Judgment]:
    return Judgment.objects.filter(paraphrase__in=_paraphrases(campaign))


def _funnel(campaign: Campaign) -> dict[str, int]:
    entries = campaign.current_entries()
    spans, paraphrases = ErrorSpan.objects.filter(entry__in=entries), _paraphrases(campaign)
    responses = Answer.objects.counted().filter(
        Q(item__span__isnull=False) | Q(item__edit_request__isnull=False),
        item__hit__batch__project=campaign.project_id,
    )
    variants = Variant.objects.filter(entry__in=entries, number__gt=0, is_extra=False)
    changed = Selection.objects.filter(entry__in=entries, variant__number__gt=0)
    unable = responses.filter(value__unable=True)
    reasons = Counter(unable.values_list("value__why", flat=True).iterator())
    where_any = {
        "spans_edited": spans.filter(is_edited=True).count(),
        "paraphrases_widened": paraphrases.filter(span__isnull=False)
        .exclude(start=F("span__start"), end=F("span__end"))
        .count(),
        "paraphrases_without_gain": paraphrases.filter(status=Paraphrase.Status.NO_GAIN).count(),
        "paraphrases_by_machine": paraphrases.exclude(engine="").count(),
        "paraphrases_from_memory": paraphrases.filter(engine=MEMORY).count(),
        "changed_by_selector": changed.filter(by=Selection.By.JUDGE).count(),
        "changed_by_people": changed.filter(by=Selection.By.READERS).count(),
    }
    return {
        "sentences": campaign.corpus.sentences.count(),
        "sentences_with_supplied_translation": entries.filter(is_supplied=True).count(),
        "sentences_failed": entries.filter(stage=Entry.Stage.FAILED).count(),
        "sentences_with_spans": spans.values("entry").distinct().count(),
        "spans": spans.count(),
        "responses": responses.count(),
        "unable": reasons.total(),
        **{f"unable_{reason}": reasons[reason] for reason in REASONS if reasons[reason]},
        "paraphrases": paraphrases.count(),
        "judgments": _judgments(campaign).count(),
        "paraphrases_accepted": paraphrases.filter(status=Paraphrase.Status.ACCEPTED).count(),
        "paraphrases_with_too_few_votes": paraphrases.filter(
            status=Paraphrase.Status.TOO_FEW_VOTES
        ).count(),
        "sentences_with_variants": variants.values("entry").distinct().count(),
        "variants": variants.count(),
        "variants_failed": variants.filter(stage=Variant.Stage.FAILED).count(),
        "sentences_capped": entries.filter(is_capped=True).count(),
        **{name: count for name, count in where_any.items() if count},
    }


def _against_supplied(campaign: Campaign) -> dict[str, Any] | None:
    """Compare delivered and supplied translations by chrF, where there is a reference."""
    scored = (
        campaign.current_entries().filter(is_supplied=True, outcome__isnull=False).order_by("pk")
    )
    rows = scored.values_list(
        "translation", delivered(as_delivered("variant__")), "sentence__references"
    )
    chrf, before, after = Chrf(campaign.target_language), [], []
    for supplied, final, references in rows.iterator(1000):
        given = list(filter(None, references))
        before.append(chrf.statistics(supplied, given))
        after.append(chrf.statistics(final or supplied, given))
    if not before:
        return None
    change = bootstrap.difference(
        after, before, lambda sums: chrf.score(sums.tolist()), seed=campaign.seed
    )
    return {
        "sentences": len(before),
        "supplied_chrf": chrf.corpus_score(before),
        "delivered_chrf": chrf.corpus_score(after),
        "chrf_change": change,
    }
