"""Metrics by name. A new one is a subclass of `Metric` and a line here."""

from evaluation.metrics.base import Metric, Segment
from evaluation.metrics.comet import Comet, CometKiwi
from evaluation.metrics.edit_rates import TerMetric, TerpMetric
from evaluation.metrics.overlap import Bleu, Chrf

METRICS: dict[str, type[Metric]] = {
    metric.name: metric for metric in (TerMetric, TerpMetric, Chrf, Bleu, Comet, CometKiwi)
}


def reported_metrics(language: str, main: str = "ter") -> dict[str, Metric]:
    """The metrics that a campaign reports beside its mean TER: the usual ones, and its `main`."""
    return {
        name: metric(language)
        for name, metric in METRICS.items()
        if metric.is_reported or name == main != "ter"
    }


def judging_metrics() -> list[str]:
    return [name for name, metric in METRICS.items() if not metric.needs_references]


__all__ = ["METRICS", "Metric", "Segment", "judging_metrics", "reported_metrics"]
