"""Where a campaign stands, and what it has cost."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import Count, Q, Sum

from errpara.campaigns.advice import next_action
from errpara.campaigns.estimates import Estimate, account
from errpara.campaigns.guide import Bar
from errpara.campaigns.models import Campaign, LostRequest
from errpara.campaigns.registry import study_of
from hits.amounts import ZERO
from hits.kinds import KINDS
from hits.models import Assignment
from hits.money.payouts import Spending, spending
from hits.offers import open_in_files


class Standing(NamedTuple):
    """Where one of several languages stands."""

    language: str
    engine: str
    state: str
    hindrance: str  # in a few words, if it is held up
    problem: str  # or what it waits for


def standing_of(language: Campaign) -> Standing:
    is_running = language.state == Campaign.State.RUNNING
    awaited = study_of(language).guide.awaited_from_researcher() if is_running else None
    hindrance = "stopped" if language.problem else "waiting for you" if awaited else ""
    problem = language.problem or (awaited.text if awaited else "")
    return Standing(language.target_language, language.engine, language.state, hindrance, problem)


@dataclass(frozen=True)
class Progress:
    languages: list[Standing]  # empty if there is only one
    bars: list[Bar]
    failed: int
    open_slots: int
    spending: Spending
    to_review: int
    mismatches: int
    doubtful_charges: list[str]
    is_simulated: bool
    rehearsal: str  # what people would have taken and cost
    next_action: str
    next_page: str
    result_page: str


def measure_progress(campaign: Campaign) -> Progress:
    guide, hits = study_of(campaign).guide, campaign.hits()
    to_review = Assignment.objects.undecided().filter(worker__project=campaign.project_id).count()
    listings = list(campaign.listings())
    advice = next_action(campaign, hits, listings, to_review)
    spent, is_simulated = spending(campaign.project), campaign.has_simulated_workers()
    work = work_done(campaign, spent=spent.committed) if is_simulated else None
    return Progress(
        languages=list(map(standing_of, campaign.languages())) if campaign.has_languages else [],
        bars=guide.bars(),
        failed=guide.failed_sentences(),
        open_slots=sum(
            rows.aggregate(n=Sum("open_slots", default=0))["n"]
            for rows in (hits.filter(open_slots__gt=0), open_in_files(campaign.project))
        ),
        spending=spent,
        to_review=to_review,
        mismatches=sum(len(listing.mismatches) for listing in listings),
        doubtful_charges=_doubtful_charges(campaign),
        is_simulated=is_simulated,
        rehearsal=work["summary"] if work and work["simulated"] else "",
        next_action=advice.text,
        next_page=advice.page,
        result_page=guide.result_page,
    )


def _doubtful_charges(campaign: Campaign) -> list[str]:
    requests = LostRequest.objects.filter(campaign__project=campaign.project_id)
    lost = requests.values_list("service").annotate(Count("pk"), Sum("characters"))
    return [
        f"Requests to {service} that got no reply: {count:,}. "
        f"It may have charged for their {characters:,} characters."
        for service, count, characters in lost.order_by("service")
    ]


def work_done(campaign: Campaign, *, spent: Decimal) -> dict[str, Any]:
    """The account of the answers so far, given what was `spent` with fees and tokens.

    Programs are neither timed nor paid, so their work counts as it would for people.
    """
    turns = Assignment.objects.filter(worker__project=campaign.project_id)
    is_simulated = Q(worker__is_simulated=True, status__in=Assignment.HANDED_IN)
    done, is_guessed = turns.earning() | turns.filter(is_simulated), Q(seconds=None)
    totals = done.aggregate(
        answered=Count("pk"),
        timed=Count("seconds"),
        simulated=Count("pk", filter=is_simulated),
        measured=Sum("seconds", default=0),
        guessed=Sum("hit__seconds", filter=is_guessed, default=0),
        unpaid=Sum("reward", filter=is_simulated, default=ZERO),
    )
    # The HITs of earlier releases have no guess of their own.
    unmeasured = done.filter(is_guessed, hit__seconds=None).order_by()
    by_kind = unmeasured.values_list("hit__batch__kind").annotate(Count("answers"))
    seconds = sum(KINDS[kind].seconds_per_item * count for kind, count in by_kind)
    work = Estimate(
        seconds + totals["measured"] + totals["guessed"],
        spent + totals["unpaid"],
        study_of(campaign.main).guide.count_words(),
        study_of(campaign.main).guide.changed_translations(),
    )
    answered, timed, simulated = (totals[name] for name in ("answered", "timed", "simulated"))
    opening = _opening(answered, timed, simulated) if answered or spent else "Nothing was spent."
    counts = {"assignments": answered, "timed_assignments": timed, "simulated": bool(simulated)}
    return {**account(work, campaign.currency, opening), **counts}


def _opening(answered: int, timed: int, simulated: int) -> str:
    if simulated:
        return (
            "Simulated, so nobody was paid for it: people would have worked for about {time}, by "
            "the HITs’ guessed times, for {cost} before fees."
        )
    if not answered:
        return "Nobody has worked on it, and the cost is {cost}."
    basis = "as timed" if timed else "by the HITs’ guessed times"
    if 0 < timed < answered:
        basis = f"as timed in {timed:,} of {answered:,} assignments and guessed in the rest"
    return f"People worked for {{time}}, {basis}. The cost is {{cost}} with fees."
