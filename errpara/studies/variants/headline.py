"""A report's opening in plain words: what changed, whether it is better, and what to do."""

import shlex
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any

from django.template.defaultfilters import pluralize

from errpara.campaigns.models import Campaign
from errpara.campaigns.reporter import Report
from errpara.core.addresses import site_url
from errpara.studies.variants.delivery import suggestion_notice
from errpara.studies.variants.offers import AFTER, BEFORE
from evaluation.metrics import METRICS, Metric
from evaluation.statistics.bootstrap import Estimate
from evaluation.statistics.signed_ranks import LEAST_PAIRS
from evaluation.text.language_names import language_name
from hits.kinds.rating import TRANSLATION_ADEQUACY
from hits.money.statements import counted


class Verdict(Enum):
    """Whether the translations are better, by some evidence."""

    BETTER = "Yes, by {}."
    WORSE = "No, worse by {}."
    UNCLEAR = "Not clearly: by {}, the difference could be chance."
    TOO_FEW = "Not known: too few sentences changed for {} to rule out chance."


def main_metric(report: Report) -> type[Metric]:
    return METRICS[report["signature"]["settings"]["metric"]]


def what_changed(report: Report) -> Iterator[str]:
    delivery, sentences = report["delivery"], report["funnel"]["sentences"]
    if not delivery["chosen"]:
        yield "No sentence has a result yet."
        return
    into = f" into {language_name(report['target_language'])}" * ("languages" in report)
    line = f"{delivery['changed']:,} of {counted(sentences, 'translation')}{into} changed"
    yield line + (", by rewording the source." if delivery["changed"] else ".")
    if overruled := delivery["overruled"]:
        yield f"A researcher made the choice for {counted(overruled, 'sentence')}."
    yield from suggestion_notice(delivery.get("suggested", 0))


def whether_better(report: Report) -> Iterator[str]:
    """Give a line for each kind of evidence, and then one for each other language."""
    if not report["delivery"]["changed"]:
        found = ["Nothing has changed, so it is neither better nor worse."]
    else:
        found = [*_by_references(report), *_by_sliders(report), *_by_comparison(report)]
    lack = "no references" + " for what changed" * bool(report["all_sentences"])
    yield from found or [f"Not measured: there are {lack}, and no ratings."]
    for row in report.get("languages", []):
        if row["language"] != report["target_language"]:
            yield _in_another_language(row, main_metric(report))


def what_to_do(report: Report) -> Iterator[str]:
    """Say how to measure the gain, if nothing does yet, or where its rating is."""
    language = ["--lang", report["lang"]] if "lang" in report else []
    command = shlex.join(["errpara", "campaign", "rate-gain", report["campaign"], *language])
    if gain := report["rated_gain"]:
        if gain["changed_since"]:
            yield f"To rate what is now delivered, choose Rate the gain or run `{command}`."
        if gain["url"]:
            yield f"See {gain['campaign']} at {site_url()}{gain['url']}"
    elif _is_measured(report) or _standings(report) or not report["delivery"]["changed"]:
        return
    elif TRANSLATION_ADEQUACY.name in report["signature"]["settings"]["scales"]:
        yield "Wait for the raters. The gain will show here once they have rated it."
    else:
        when = "" if report["state"] == Campaign.State.FINISHED else " once the campaign ends"
        yield (
            "To have bilingual people compare the translations before and after, blind, choose "
            f"Rate the gain{when} or run `{command}`. It shows the cost first."
        )
        yield (
            "Or add references, which are people’s translations of the same text, on the corpus’s "
            "page or with `errpara corpus add`. The scores follow."
        )


def _is_measured(report: Report) -> bool:
    """Whether references cover what changed. In a partly translated file they may not."""
    return bool(report["all_sentences"] and report["paraphrased_sentences"])


def _by_references(report: Report) -> Iterator[str]:
    """Compare with the supplied translations if there are any, as their owner asks that first."""
    if found := report.get("against_supplied"):
        metric, change = METRICS["chrf"], found["chrf_change"]
        before = f"{found['supplied_chrf']:.1f} for the translations that you supplied"
        after = found["delivered_chrf"]
    elif _is_measured(report):
        found, metric = report["all_sentences"], main_metric(report)
        before = f"{found['baseline'][metric.name]['value']:.1f}"
        after = found["delivered"][metric.name]["value"]
        change = found["delivered"][f"{metric.name}_change"]
    else:
        return
    count = found["sentences"]
    verdict = _verdict(change, metric, min(count, report["delivery"]["changed"]))
    yield (
        f"{verdict.value.format('references')} On the {counted(count, 'sentence')} with a "
        f"reference translation, {'mean ' * (metric.name == 'ter')}{metric.label} goes from "
        f"{before} to {after:.1f}, and {'lower' if metric.is_lower_better else 'higher'} is "
        f"better. {_change(change)}"
    )


def _verdict(change: Estimate, metric: type[Metric], pairs: int) -> Verdict:
    if pairs < LEAST_PAIRS:
        return Verdict.TOO_FEW
    if change["low"] <= 0 <= change["high"]:
        return Verdict.UNCLEAR
    return Verdict.BETTER if (change["high"] < 0) == metric.is_lower_better else Verdict.WORSE


def _change(change: Estimate) -> str:
    return "The change is {value:+z.1f} (95% interval {low:+z.1f} to {high:+z.1f}).".format(
        **change
    )


def _ratings(*, is_simulated: bool) -> str:
    return "simulated ratings" if is_simulated else "people’s ratings"


def _standings(report: Report) -> dict[str, Any]:
    rankings = report["ratings"]["rankings"]
    return {each["system"]: each for ranking in rankings for each in ranking["systems"]}


def _by_sliders(report: Report) -> Iterator[str]:
    standings = _standings(report)
    # Where the judge never ran, what was rated as the best variant is the oracle's.
    if not standings.keys() >= {BEFORE, AFTER} or "judge" not in report["signature"]["components"]:
        return
    before, after = standings[BEFORE], standings[AFTER]
    verdict = (
        Verdict.BETTER if after["wins"] else Verdict.WORSE if before["wins"] else Verdict.UNCLEAR
    )
    yield (
        f"{verdict.value.format(_ratings(is_simulated=report['simulated']))} The translations that "
        f"changed were rated at {before['mean']['value']:.1f} of 100 before and "
        f"{after['mean']['value']:.1f} after."
    )


def _by_comparison(report: Report) -> Iterator[str]:
    if not (gain := report["rated_gain"]):
        return
    name, finding = gain["campaign"], gain["finding"]
    if changed := gain["changed_since"]:
        earlier = f" Before that, {_scores(finding)}" if finding else ""
        yield (
            f"Not known from ratings: {changed:,} translation{pluralize(changed, ' has,s have')} "
            f"changed since {name} was made to rate them.{earlier}"
        )
    elif finding:
        yield f"{_rated_verdict(finding)} In {name}, {_scores(finding)}"
    elif gain["state"] == Campaign.State.FINISHED:
        yield f"Not rated: {name} has finished, but has no ratings that count. See its raters."
    else:
        yield f"Not rated yet. The gain will show here once {name}, which rates it, has finished."


def _scores(finding: Mapping[str, Any]) -> str:
    unit = "in MQM" if finding.get("is_mqm") else "of 100"
    return (
        f"{'simulated workers' if finding['simulated'] else 'people'} compared the translations "
        f"that changed ({finding['sentences']:,}) with the originals, blind. They gave "
        f"{finding['before']:.1f} {unit} before and {finding['after']:.1f} after. "
        + _change(finding["difference"])
    )


def _rated_verdict(finding: Mapping[str, Any]) -> str:
    if finding["is_clear"]:
        verdict = Verdict.BETTER if finding["after"] > finding["before"] else Verdict.WORSE
    else:
        verdict = Verdict.TOO_FEW if finding["sentences"] < LEAST_PAIRS else Verdict.UNCLEAR
    return verdict.value.format(_ratings(is_simulated=finding["simulated"]))


def _in_another_language(row: Mapping[str, Any], metric: type[Metric]) -> str:
    found, rated = [], row.get("rated_gain")
    if row["changed"] and row["gain"]:
        found.append(_verdict(row["gain"], metric, row["changed"]).value.format("references"))
    if rated and rated["finding"] and not rated["changed_since"]:
        found.append(_rated_verdict(rated["finding"]))
    said = " ".join(found) or "Not measured." * bool(row["changed"])
    counts = f"{row['changed']:,} of {row['sentences']:,} changed"
    return f"{language_name(row['language'])}: {counts}. {said}".strip()
