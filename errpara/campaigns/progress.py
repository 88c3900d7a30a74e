"""Where a campaign stands, what it has cost, and what the researcher should do next."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count, F, QuerySet, Sum

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.supplying import pending_texts
from hits.kinds import paraphrase, verify
from hits.models import HIT, Assignment


class Bar(NamedTuple):
    label: str
    done: int
    total: int
    unit: str


@dataclass(frozen=True)
class Progress:
    bars: list[Bar]
    failed: int
    open_slots: int
    earned: Decimal
    is_simulated: bool
    next_action: str


def measure_progress(campaign: Campaign) -> Progress:
    sentences = campaign.corpus.sentences.count()
    entries = Counter(dict(campaign.entries.values_list("stage").annotate(Count("pk"))))
    hits = HIT.objects.filter(batch__project=campaign.project_id)

    untranslated = sentences - entries.total()
    untranslated += entries[Entry.Stage.TRANSLATE] + entries[Entry.Stage.AWAIT_FILE]
    translated = sentences - untranslated
    returned = translated - entries[Entry.Stage.BACK_TRANSLATE]
    bars = [
        Bar("Translate", translated, sentences, "sentences"),
        Bar("Translate back", returned, sentences, "sentences"),
        Bar("Find spans", returned - entries[Entry.Stage.FIND_SPANS], sentences, "sentences"),
        _crowd_bar("Paraphrase", hits.filter(batch__kind=paraphrase.KIND.name)),
        _crowd_bar("Verify", hits.filter(batch__kind=verify.KIND.name)),
        Bar("Score", sum(entries[stage] for stage in Entry.ENDED), sentences, "sentences"),
    ]
    paid_work = Assignment.objects.filter(
        worker__project=campaign.project_id,
        worker__is_simulated=False,
        status=Assignment.Status.SUBMITTED,
    )
    return Progress(
        bars=bars,
        failed=entries[Entry.Stage.FAILED],
        open_slots=hits.aggregate(n=Sum("open_slots", default=0))["n"],
        earned=paid_work.aggregate(total=Sum("reward", default=Decimal(0)))["total"],
        is_simulated=campaign.has_simulated_workers(),
        next_action=_next_action(campaign, hits),
    )


def _crowd_bar(label: str, hits: QuerySet[HIT]) -> Bar:
    totals = hits.aggregate(
        done=Sum(F("slots") - F("unfilled_slots"), default=0), total=Sum("slots", default=0)
    )
    return Bar(label, totals["done"], totals["total"], "assignments")


def _next_action(campaign: Campaign, hits: QuerySet[HIT]) -> str:
    match campaign.state:
        case Campaign.State.DRAFT:
            return "Start the campaign."
        case Campaign.State.FINISHED:
            return "Read the report."
        case Campaign.State.PAUSED if campaign.problem:
            return "Mend the problem, then resume the campaign."
        case Campaign.State.PAUSED:
            return "Resume the campaign when you are ready."
    if campaign.translates_by_file and pending_texts(campaign):
        return "Translate the pending texts with your own system, and supply the result."
    if not hits.filter(unfilled_slots__gt=0).exists():
        return "Wait while the machine works."
    workers = campaign.project.workers.count()
    if not workers:
        return "Send links to your workers."
    if (missing := _most_people_needed(hits) - workers) > 0:
        return (
            f"Bring in at least {missing} more {'worker' if missing == 1 else 'workers'}: "
            "nobody takes a HIT twice or judges their own paraphrase."
        )
    return "Wait for your workers, or send out more links."


def _most_people_needed(hits: QuerySet[HIT]) -> int:
    used_up = Count("assignments", distinct=True) + Count("barred_workers", distinct=True)
    needs = hits.filter(open_slots__gt=0).annotate(people=F("open_slots") + used_up)
    return needs.order_by("-people").values_list("people", flat=True).first() or 0
