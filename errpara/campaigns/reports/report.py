"""A campaign's report: what every study has, around the study's own figures."""

import json
from datetime import datetime, timedelta
from decimal import Decimal
from importlib.metadata import version
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, Sum
from django.utils import timezone

from errpara.campaigns.kept_figures import (
    Figures,
    ask_for_figures,
    is_at_rest,
    kept_figures,
    last_kept,
)
from errpara.campaigns.models import Campaign, KeptFigures, TokenUse
from errpara.campaigns.progress import standing_of, work_done
from errpara.campaigns.registry import study_of
from errpara.campaigns.reporter import Report
from errpara.campaigns.runner import every_step_of
from evaluation.statistics import bootstrap
from hits.amounts import ZERO
from hits.models import Assignment, Worker
from hits.money.payouts import spending

REFRESH_AFTER = timedelta(minutes=1)


def build_report(
    campaign: Campaign, *, reuse: bool = False, scores: Figures | None = None
) -> Report:
    """Build the report. With `reuse`, an ended campaign's scores are computed once and kept.

    `scores` are ones that were kept earlier, to be taken as they are.
    """
    workers, reporter = _workers(campaign), study_of(campaign).reporter
    if scores is None:
        is_kept = reuse and reporter.has_slow_figures
        scores = kept_figures(campaign) if is_kept else reporter.slow_figures(campaign)
    uses = TokenUse.objects.filter(campaign__project=campaign.project_id).order_by("model", "pk")
    tokens = uses.values("model", "prompt_tokens", "reply_tokens", "cost")
    pay, token_cost = _pay(campaign), sum((row["cost"] for row in tokens), ZERO)
    report = {
        "campaign": campaign.main.name,
        **({"lang": campaign.target_language} if campaign.has_languages else {}),
        "preset": campaign.preset,
        "state": campaign.origin.get("state", campaign.state),
        "source_language": campaign.source_language,
        "simulated": workers["simulated"] > 0,
        "is_stale": campaign.unread_hits().exists() or campaign.outdated_entries().exists(),
        "workers": workers,
        **scores,
        **reporter.figures(campaign),
        "pay": pay,
        # A few tokens may cost less than the cent to which pay is rounded.
        "work": work_done(campaign, spent=max(Decimal(pay["committed"] or 0), token_cost)),
        "tokens": [row | {"cost": f"{row['cost']:.4f}"} for row in tokens],
        "steps": _step_times(campaign),
        "signature": signature(campaign),
    }
    if "languages" in report:
        report["languages"] = _language_rows(campaign, report)
    return report


def _language_rows(campaign: Campaign, report: Report) -> list[dict[str, Any]]:
    """Add to the study's figures for each language where it stands, and what a word cost."""
    languages, figures = campaign.languages(), {row["language"]: row for row in report["languages"]}
    tokens = [each.token_uses.aggregate(sum=Sum("cost", default=ZERO))["sum"] for each in languages]
    share = max(Decimal(report["work"]["cost"]) - sum(tokens), ZERO) / len(languages)
    return [
        row
        | standing_of(each)._asdict()
        | {"cost_per_word": f"{(share + own) / row['words']:.6f}" if row["words"] else None}
        for each, own in zip(languages, tokens, strict=True)
        if (row := figures.get(each.target_language))
    ]


def signature(campaign: Campaign) -> dict[str, Any]:
    """The versions, components and settings that the results came from."""
    components: dict[str, list[str]] = {}
    for component in campaign.components.all():
        components.setdefault(component.role, []).append(component.signature)
    return {
        "errpara": campaign.origin.get("errpara") or version("errpara"),
        "corpus": campaign.corpus.main.name,
        "preset": campaign.preset,
        "components": components,
        "settings": public_settings(campaign),
        "intervals": f"{bootstrap.CONFIDENCE:.0%} percentile, {bootstrap.RESAMPLES} resamples",
    }


def public_settings(campaign: Campaign) -> dict[str, Any]:
    """Its study's settings as JSON. Files among them are named by digests, as components."""
    declared = study_of(campaign).settings_class.declared
    values = {name: each.read(campaign) for name, each in declared.items() if not each.is_private}
    return {name: str(v) if isinstance(v, Decimal) else v for name, v in values.items()}


def _step_times(campaign: Campaign) -> list[dict[str, Any]]:
    times = {row["step"]: row for row in campaign.step_times.values("step", "rows", "seconds")}
    return [dict(times[step.name]) for step in every_step_of(campaign) if step.name in times]


def _workers(campaign: Campaign) -> dict[str, int]:
    workers = Worker.objects.filter(project=campaign.project_id)
    answered = Assignment.objects.filter(worker=OuterRef("pk"), status=Assignment.Status.SUBMITTED)
    # Judgments can be imported without answers. Ids, or PostgreSQL scans them all for each worker.
    others = list(workers.filter(~Exists(answered)).values_list("pk", flat=True))
    took_part = ~Q(pk__in={*others} - study_of(campaign).reporter.contributors(others))
    return workers.aggregate(
        people=Count("pk", filter=took_part & Q(is_simulated=False)),
        simulated=Count("pk", filter=took_part & Q(is_simulated=True)),
        excluded=Count("pk", filter=Q(standing=Worker.Standing.EXCLUDED)),
    )


def _pay(campaign: Campaign) -> dict[str, str | None]:
    amounts = spending(campaign.project)._asdict()
    if campaign.is_archive:  # it has no listings, so what was set aside for them is on record
        amounts["committed"] = Decimal(campaign.origin["committed"])
    exact = {name: None if amount is None else str(amount) for name, amount in amounts.items()}
    return {"currency": campaign.currency, **exact}


class Latest(NamedTuple):
    report: Report
    as_of: datetime | None = None  # of its scores and funnel, if they may be behind


def latest_report(campaign: Campaign) -> Latest | None:
    """The report that can be shown at once, if any. It asks for newer scores when they are due."""
    reporter = study_of(campaign).reporter
    if not (reporter.has_slow_figures and reporter.is_large(campaign)):
        return Latest(build_report(campaign, reuse=True))
    if not (kept := last_kept(campaign)):
        # An empty row is being filled, or was left by a failure, which must not repeat at once.
        recent = {"as_of__gt": timezone.now() - REFRESH_AFTER, "text": ""}
        if not KeptFigures.objects.filter(campaign=campaign, **recent).exists():
            ask_for_figures(campaign)
        return None
    report = build_report(campaign, scores=json.loads(kept.text))
    if is_at_rest(campaign):
        return Latest(report)
    if timezone.now() - kept.as_of > REFRESH_AFTER:
        ask_for_figures(campaign)
    return Latest(report, kept.as_of)
