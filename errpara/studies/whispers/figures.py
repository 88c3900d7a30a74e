"""The figures of the 2019 paper's tables, for a campaign's own data."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from statistics import fmean
from typing import Any

import numpy as np
from django.db.models import Count

from errpara.campaigns.models import Campaign, Entry
from errpara.studies.models import Paraphrase, Scale
from errpara.studies.rating.sliders.report import Rated, segment_means
from errpara.studies.whispers.chains import GROUNDED
from errpara.studies.whispers.models import ChainStep, Method, Output
from evaluation.metrics import Metric
from evaluation.metrics.diversity import corpus_statistics
from evaluation.metrics.overlap import Bleu
from hits.amounts import ZERO

MAX_LABELLING_SECONDS = 120
TIME_STATISTICS = {"min": 0, "p25": 25, "median": 50, "p75": 75, "max": 100}

Measures = dict[str, Any]


def method_figures(campaign: Campaign, rated: Sequence[Rated]) -> dict[str, Any]:
    methods = list(campaign.method_rows.all())
    credits = Method.paraphrases.through.objects.filter(method__campaign=campaign)
    texts, measures = [], defaultdict(list)
    for method, text, measured in credits.order_by("pk").values_list(
        "method", "paraphrase__text", "paraphrase__measures"
    ):
        texts.append(text)
        measures[method].append(measured)
    bleu, effort = Bleu(campaign.source_language), _Effort(campaign)

    def row(name: str, members: list[Method]) -> dict[str, Any]:
        made = [each for method in members for each in measures[method.pk]]
        names = [method.name for method in members]
        means = {scale: segment_means(rated, scale, names) for scale in Scale.values}
        return {
            "name": name,
            **diversity(made, bleu),
            **{s: fmean(v) if v else None for s, v in means.items()},
        }

    def grouped(key: str, members: list[Method]) -> Iterator[dict[str, Any]]:
        for name in filter(None, dict.fromkeys(getattr(method, key) for method in members)):
            yield row(name, [method for method in members if getattr(method, key) == name])

    kept = campaign.entries.exclude(stage=Entry.Stage.DISCARDED)
    return {
        "sources": corpus_statistics(list(kept.values_list("sentence__text", flat=True)))._asdict(),
        "paraphrases": corpus_statistics(texts)._asdict(),
        "families": list(grouped("family", methods)),
        "pivots": list(grouped("pivot", [m for m in methods if m.family != GROUNDED])),
        "methods": [row(m.name, [m]) | effort.of(m) | {"family": m.family} for m in methods],
        "funnel": _funnel(campaign, len(texts)),
    }


def diversity(measures: Sequence[Measures], bleu: Metric) -> dict[str, Any]:
    counts = np.sum([each["bleu"] for each in measures], axis=0)
    return {
        "paraphrases": len(measures),
        "edits": fmean(each["edits"] for each in measures) if measures else None,
        "bleu": bleu.score(counts.tolist()) if measures else None,
        "flags": dict(Counter(flag for each in measures for flag in each["flags"])),
    }


class _Effort:
    """What people spent on each step, and were offered for it."""

    def __init__(self, campaign: Campaign) -> None:
        self._steps = campaign.chain_steps.in_bulk()
        self._seconds, self._rewards = defaultdict(list), defaultdict(list)
        done = Output.objects.filter(step__campaign=campaign, answer__isnull=False)
        for step, value, seconds, reward, size in done.annotate(
            size=Count("item__hit__items")
        ).values_list(
            "step",
            "answer__value",
            "answer__assignment__seconds",
            "answer__assignment__reward",
            "size",
        ):
            self._rewards[step].append(reward / size)
            if (spent := value.get("seconds") or (seconds and seconds / size)) is not None:
                self._seconds[step].append(min(spent, MAX_LABELLING_SECONDS))

    def of(self, method: Method) -> dict[str, Any]:
        """Give a method's cost, with all of each shared step, and the time of its last step."""
        cost: Decimal = ZERO
        step: ChainStep | None = self._steps[method.last_step_id]
        while step:
            if rewards := self._rewards[step.pk]:
                cost += sum(rewards, ZERO) / len(rewards)
            step = self._steps.get(step.parent_id)
        return {
            "cost": f"{cost:.3f}",
            "seconds": _time_statistics(self._seconds[method.last_step_id]),
        }


def _time_statistics(seconds: Sequence[float]) -> dict[str, float] | None:
    if not seconds:
        return None
    percentiles = np.percentile(seconds, list(TIME_STATISTICS.values())).tolist()
    deviation = float(np.std(seconds, ddof=1)) if len(seconds) > 1 else 0.0
    return dict(zip(TIME_STATISTICS, percentiles, strict=True)) | {
        "mean": fmean(seconds),
        "stdev": deviation,
    }


def _funnel(campaign: Campaign, credited: int) -> dict[str, int]:
    entries, outputs = campaign.entries, Output.objects.filter(step__campaign=campaign)
    return {
        "sentences": campaign.corpus.sentences.count(),
        "sentences_flagged": entries.exclude(flags=[]).count(),
        "sentences_discarded": entries.filter(stage=Entry.Stage.DISCARDED).count(),
        "methods": campaign.method_rows.count(),
        "outputs": outputs.filter(stage=Output.Stage.DONE).count(),
        "outputs_failed": outputs.filter(stage=Output.Stage.FAILED).count(),
        "credited_paraphrases": credited,
        "paraphrases": Paraphrase.objects.of(campaign)
        .filter(status=Paraphrase.Status.UNVERIFIED)
        .count(),
    }
