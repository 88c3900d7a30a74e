"""A report's answer in a few sentences: what was delivered, and what it gained."""

from collections.abc import Iterator
from typing import Any

from errpara.campaigns.reporter import Report, estimate_cell
from errpara.studies.variants.delivery import suggestion_notice
from errpara.studies.variants.gain_finding import gain_lines, rate_gain_command
from errpara.studies.variants.offers import AFTER, BEFORE
from evaluation.metrics import METRICS, Metric
from evaluation.statistics.bootstrap import Estimate
from evaluation.statistics.signed_ranks import LEAST_PAIRS
from evaluation.text.language_names import language_name
from hits.kinds.rating import TRANSLATION_ADEQUACY


def gain_headline(report: Report) -> list[str]:
    if not report["delivery"]["chosen"]:
        return []
    return [
        _delivered(report),
        *suggestion_notice(report["delivery"].get("suggested", 0)),
        *(_against_supplied(report) or _scored(report)),
        *_rated(report),
        *(gain_lines(report) if report["rated_gain"] else _advice(report)),
    ]


def _delivered(report: Report) -> str:
    changed, sentences = report["delivery"]["changed"], report["funnel"]["sentences"]
    line = f"Translations changed: {changed:,} of {sentences:,}."
    if "languages" in report:
        return f"The rest of this report is on {language_name(report['target_language'])}. {line}"
    return line


def main_metric(report: Report) -> type[Metric]:
    return METRICS[report["signature"]["settings"]["metric"]]


def _is_measured(report: Report) -> bool:
    """Whether references cover what changed. In a partly translated file they may not."""
    covers_changes = report["paraphrased_sentences"] or not report["delivery"]["changed"]
    return bool(report["all_sentences"] and covers_changes)


def _scored(report: Report) -> Iterator[str]:
    if not _is_measured(report):
        return
    summary, metric = report["all_sentences"], main_metric(report)
    before, after = (summary[each][metric.name]["value"] for each in ("baseline", "delivered"))
    change = summary["delivered"][f"{metric.name}_change"]
    yield (
        f"Against references, in {summary['sentences']:,} of the sentences, "
        f"{'mean ' * (metric.name == 'ter')}{metric.label} goes from {before:.1f} to {after:.1f}. "
        + _verdict(change, metric, min(summary["sentences"], report["delivery"]["changed"]))
    )


def _against_supplied(report: Report) -> list[str]:
    """Say whether the supplied translations improved, which their owner asks first."""
    if not (found := report.get("against_supplied")):
        return []
    pairs = min(found["sentences"], report["delivery"]["changed"])
    return [
        f"Against references, in {found['sentences']:,} of the sentences, chrF goes from "
        f"{found['supplied_chrf']:.1f} for the translations that you supplied to "
        f"{found['delivered_chrf']:.1f}. {_verdict(found['chrf_change'], METRICS['chrf'], pairs)}"
    ]


def _verdict(change: Estimate, metric: type[Metric], pairs: int) -> str:
    if change["low"] <= 0 <= change["high"]:
        verdict = "no clear difference"
    elif pairs < LEAST_PAIRS:
        verdict = "too few sentences changed to rule out chance"
    else:
        verdict = "a gain" if (change["high"] < 0) == metric.is_lower_better else "a loss"
    return f"The change is {' '.join(estimate_cell(change, '+'))}: {verdict}."


def _standings(report: Report) -> dict[str, Any]:
    rankings = report["ratings"]["rankings"]
    return {each["system"]: each for ranking in rankings for each in ranking["systems"]}


def _rated(report: Report) -> Iterator[str]:
    standings = _standings(report)
    # Where the judge never ran, what was rated as the best variant is the oracle's.
    if not standings.keys() >= {BEFORE, AFTER} or "judge" not in report["signature"]["components"]:
        return
    before, after = standings[BEFORE], standings[AFTER]
    verdict = "a gain" if after["wins"] else "a loss" if before["wins"] else "no clear difference"
    yield (
        f"{'Simulated workers' if report['simulated'] else 'People'} rated the translations that "
        f"changed at {before['mean']['value']:.1f} of 100 before and {after['mean']['value']:.1f} "
        f"after: {verdict}."
    )


def _advice(report: Report) -> Iterator[str]:
    """Say how to measure the gain, if nothing does yet."""
    settings, changed = report["signature"]["settings"], report["delivery"]["changed"]
    if _is_measured(report) or _standings(report) or not changed:
        return
    lack = "There are no references" + " for what changed" * bool(report["all_sentences"])
    if TRANSLATION_ADEQUACY.name in settings["scales"]:
        yield f"{lack}. The gain will show here once people have rated it."
        return
    yield (
        f"{lack}, so the gain is not measured yet. To have bilingual people "
        "compare the translations before and after, blind, choose Rate the gain or run "
        f"`{rate_gain_command(report)}`. It shows the cost first."
    )
    yield (
        "Or add references, on the corpus’s page or with `errpara corpus add`. The scores follow."
    )
