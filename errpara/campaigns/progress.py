"""Where a campaign stands, what it has cost, and what the researcher should do next."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, F, Q, QuerySet, Sum

from errpara.campaigns.models import Campaign, Entry, Output
from errpara.campaigns.models.campaign import SCALES
from errpara.campaigns.supplying import pending_texts
from errpara.campaigns.whispers.making import BY_PEOPLE
from errpara.methods import Operation
from hits import budget
from hits.amounts import ZERO
from hits.kinds import paraphrase, verify
from hits.models import HIT, Assignment, Listing
from hits.payouts import Spending, spending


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
    spending: Spending
    to_review: int
    mismatches: int
    is_simulated: bool
    next_action: str


def measure_bars(campaign: Campaign) -> list[Bar]:
    sentences = campaign.corpus.sentences.count()
    entries = Counter(dict(campaign.entries.values_list("stage").annotate(Count("pk"))))
    hits = HIT.objects.filter(batch__project=campaign.project_id)

    rating = [_crowd_bar("Rate", hits.filter(batch__kind__in=SCALES))] * bool(
        campaign.rating_scales
    )
    if campaign.is_whispers:
        return [*_whispers_bars(campaign, entries, sentences), *rating]

    untranslated = sentences - entries.total()
    untranslated += entries[Entry.Stage.TRANSLATE] + entries[Entry.Stage.AWAIT_FILE]
    translated = sentences - untranslated
    returned = translated - entries[Entry.Stage.BACK_TRANSLATE]
    return [
        Bar("Translate", translated, sentences, "sentences"),
        Bar("Translate back", returned, sentences, "sentences"),
        Bar("Find spans", returned - entries[Entry.Stage.FIND_SPANS], sentences, "sentences"),
        _crowd_bar("Paraphrase", hits.filter(batch__kind=paraphrase.KIND.name)),
        _crowd_bar("Verify", hits.filter(batch__kind=verify.KIND.name)),
        Bar("Score", sum(entries[stage] for stage in Entry.ENDED), sentences, "sentences"),
        *rating,
    ]


def _whispers_bars(campaign: Campaign, entries: Counter[str], sentences: int) -> Iterator[Bar]:
    if campaign.screening != Campaign.Screening.OFF:
        unscreened = entries[Entry.Stage.FLAG] + entries[Entry.Stage.SCREEN]
        yield Bar("Screen", entries.total() - unscreened, sentences, "sentences")
    outputs = Output.objects.filter(step__campaign=campaign)
    for label, operations in (("Translate", [Operation.MT]), ("Write", BY_PEOPLE)):
        totals = outputs.filter(step__operation__in=operations).aggregate(
            done=Count("pk", filter=Q(stage__in=Output.ENDED)), total=Count("pk")
        )
        yield Bar(label, totals["done"], totals["total"], "texts")
    yield Bar("Measure", sum(entries[stage] for stage in Entry.ENDED), sentences, "sentences")


def measure_progress(campaign: Campaign) -> Progress:
    hits = HIT.objects.filter(batch__project=campaign.project_id)
    to_review = Assignment.objects.undecided().filter(worker__project=campaign.project_id).count()
    listings = list(campaign.listings())
    return Progress(
        bars=measure_bars(campaign),
        failed=campaign.entries.filter(stage=Entry.Stage.FAILED).count()
        + Output.objects.filter(step__campaign=campaign, stage=Output.Stage.FAILED)
        .values("entry")
        .distinct()
        .count(),
        open_slots=hits.aggregate(n=Sum("open_slots", default=0))["n"],
        spending=spending(campaign.project),
        to_review=to_review,
        mismatches=sum(len(listing.mismatches) for listing in listings),
        is_simulated=campaign.has_simulated_workers(),
        next_action=_next_action(campaign, hits, listings, to_review),
    )


def _crowd_bar(label: str, hits: QuerySet[HIT]) -> Bar:
    totals = hits.aggregate(
        done=Sum(F("slots") - F("unfilled_slots"), default=0), total=Sum("slots", default=0)
    )
    return Bar(label, totals["done"], totals["total"], "assignments")


def _next_action(
    campaign: Campaign, hits: QuerySet[HIT], listings: list[Listing], to_review: int
) -> str:
    match campaign.state:
        case Campaign.State.DRAFT:
            return "Start the campaign."
        case Campaign.State.FINISHED if to_review:
            return "Read the report, and review the work so that it is paid."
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
    return _next_for_crowd(campaign, hits, [each for each in listings if not each.is_withdrawn])


def _next_for_crowd(campaign: Campaign, hits: QuerySet[HIT], listings: list[Listing]) -> str:
    if troubled := next((listing for listing in listings if listing.problem), None):
        return f"Mend the problem with the {troubled}."
    rewards = hits.filter(open_slots__gt=0).values_list("batch__reward", flat=True)
    if (cheapest := rewards.order_by("batch__reward").first()) is None:
        return "Wait for your workers."
    left = budget.left(campaign.project)
    if left is not None and cheapest > max(left, ZERO):
        return "Raise the budget: what is left does not cover another HIT."
    if listings:
        return "Publish the HITs that have opened since you last did."
    if campaign.is_whispers or campaign.rating_scales:
        open_batches = campaign.project.batches.filter(hits__open_slots__gt=0).distinct()
        if wanted := [
            batch
            for batch in open_batches.order_by("pk")
            if batch.kind not in ("paraphrase", "verify")
        ]:
            titles = ", ".join(
                batch.title + " (back only)" * batch.is_blind for batch in wanted[:5]
            )
            more = f" and {len(wanted) - 5} more" if len(wanted) > 5 else ""
            return f"Bring in workers for: {titles}{more}."
    if not (workers := campaign.people_at_work()):
        return "Send links to your workers, or hire a crowd."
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
