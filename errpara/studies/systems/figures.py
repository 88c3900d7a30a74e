"""The figures of a comparison of systems, as plain JSON."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from errpara.campaigns.reporter import Report
from errpara.studies.models import RatedText
from errpara.studies.systems.results import Results
from evaluation.metrics import reported_metrics
from evaluation.statistics import agreement, bootstrap


def comparison_figures(results: Results) -> Report:
    campaign = results.campaign
    assessments = {each.rating.pk: each.rating for each in results.credits}.values()
    states = Counter(RatedText.objects.of(campaign).values_list("state", flat=True))
    return {
        "protocol": results.settings.protocol,
        "is_penalty": not results.settings.rules.has_score,
        "is_sequential": bool(results.settings.adaptive_percent),
        "ranking": list(_ranking(results)),
        "errors": list(_errors(results)),
        "agreement": _agreement(results),
        "documents": _by_document(results),
        "metrics": list(_metrics(results)),
        "ratings": {"raters": [rater.figures for rater in results.raters]},
        "funnel": {
            "sentences": campaign.entries.count(),
            "outputs": states.total(),
            "spared": states[RatedText.State.SPARED],
            "assessments": len(assessments),
            "prefilled": sum(each.is_prefilled for each in assessments),
            "imported": sum(each.answer_id is None for each in assessments),
        },
    }


def _shown(results: Results, value: float) -> float:
    """Turn a value into what a report shows, where a penalty is above zero."""
    return value if results.settings.rules.has_score else 0.0 - value


def _ranking(results: Results) -> Iterator[dict[str, Any]]:
    for each in results.ranking:
        own, luck = results.scores[each.system], each.mean - each.level
        values = [_shown(results, own[segment] - luck) for segment in sorted(own)]
        yield {
            "system": each.system,
            "score": bootstrap.mean(values, seed=results.campaign.seed),
            "mean": _shown(results, each.mean),
            "segments": each.segments,
            **each.place._asdict(),
        }


def _errors(results: Results) -> Iterator[dict[str, Any]]:
    ratings = Counter(each.system for each in results.credits if each.rating.marks is not None)
    counts = Counter(
        (each.system, mark.kind, mark.severity)
        for each in results.credits
        for mark in each.rating.errors
    )
    for (system, category, severity), count in sorted(counts.items()):
        named = {"system": system, "category": category, "severity": severity}
        yield named | {"count": count, "per_100": 100 * count / ratings[system]}


def _agreement(results: Results) -> dict[str, Any]:
    """Measure the raters' agreement, over the texts that several of them rated."""
    units = defaultdict(dict)  # type: ignore[var-annotated]
    for each in results.credits:
        given = each.rating
        units[given.entry_id, given.text or each.system][given.worker_id] = each
    shared = [list(unit.values()) for unit in units.values() if len(unit) > 1]
    return {
        "texts": len(shared),
        "alpha": agreement.interval_alpha([each.value for each in unit] for unit in shared),
        "mark_overlap": agreement.mark_overlap([c.rating.errors for c in u] for u in shared),
    }


def _by_document(results: Results) -> list[dict[str, Any]]:
    entries = results.campaign.entries.exclude(sentence__document="").order_by("pk")
    document_of = dict(entries.values_list("pk", "sentence__document"))
    values: dict[str, defaultdict[str, list[float]]] = {
        name: defaultdict(list) for name in document_of.values()
    }
    for system, own in results.scores.items():
        for segment, value in own.items():
            if name := document_of.get(int(segment)):
                values[name][system].append(value)
    return [
        {"document": name, "means": {s: _shown(results, fmean(v)) for s, v in sorted(own.items())}}
        for name, own in values.items()
        if own
    ]


def _metrics(results: Results) -> Iterator[dict[str, Any]]:
    """Compare each metric with the raters. A reference is left out, as it would score perfectly."""
    campaign = results.campaign
    outputs = RatedText.objects.of(campaign).exclude(statistics={}).order_by("pk")
    by_system: defaultdict[str, dict[int, Any]] = defaultdict(dict)
    machines = set()
    for system, entry, text, references, numbers in outputs.values_list(
        "key", "entry", "text", "entry__sentence__references", "statistics"
    ):
        by_system[system][entry] = numbers
        machines |= set() if text in references else {system}
    systems = sorted(machines & results.scores.keys())
    levels = {each.system: each.level for each in results.ranking if each.system in systems}
    people: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for system in systems:
        for segment, value in results.scores[system].items():
            people[int(segment)][system] = value

    for name, metric in reported_metrics(campaign.target_language).items() if systems else ():
        sign = -1 if metric.is_lower_better else 1
        scores = {
            s: metric.corpus_score(each[name] for each in by_system[s].values()) for s in systems
        }
        turned = {system: sign * score for system, score in scores.items()}
        by_segment = (
            (given, {s: -metric.cost(by_system[s][at][name]) for s in given if at in by_system[s]})
            for at, given in people.items()
        )
        yield {
            "metric": metric.label,
            "scores": scores,
            "pearson": agreement.pearson(levels, turned),
            "system_accuracy": agreement.pairwise_accuracy([(levels, turned)]),
            "segment_accuracy": agreement.pairwise_accuracy(by_segment),
        }
