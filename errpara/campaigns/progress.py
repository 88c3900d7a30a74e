"""Where a campaign stands, and what it has cost."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from errpara.campaigns.advice import next_action
from errpara.campaigns.estimates import work_done
from errpara.campaigns.guide import Bar
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from hits.models import Assignment
from hits.money.payouts import Spending, spending
from hits.offers import open_in_files


@dataclass(frozen=True)
class Progress:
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
    hits = campaign.hits()
    to_review = Assignment.objects.undecided().filter(worker__project=campaign.project_id).count()
    listings = list(campaign.listings())
    advice = next_action(campaign, hits, listings, to_review)
    spent, is_simulated = spending(campaign.project), campaign.has_simulated_workers()
    work = work_done(campaign, spent=spent.committed) if is_simulated else None
    return Progress(
        bars=study_of(campaign).guide.bars(),
        failed=study_of(campaign).guide.failed_sentences(),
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
        result_page=study_of(campaign).guide.result_page,
    )


def _doubtful_charges(campaign: Campaign) -> list[str]:
    lost = campaign.lost_requests.values_list("service").annotate(Count("pk"), Sum("characters"))
    return [
        f"Requests to {service} that got no reply: {count:,}. "
        f"It may have charged for their {characters:,} characters."
        for service, count, characters in lost.order_by("service")
    ]
