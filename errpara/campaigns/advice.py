"""What the researcher should do next."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.text import get_text_list

from errpara.campaigns.guide import Advice
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from evaluation.text.language_names import language_name
from hits import budget, open_link
from hits.channels import PLATFORMS
from hits.channels.files.items import people_needed
from hits.leases import paying_at_most
from hits.listings import publication
from hits.models import HIT, Assignment, Batch, Listing, Worker
from hits.offers import open_in_files

# Work is handed out oldest first, so HITs that nobody may take gather at the front.
HITS_EXAMINED = 50


def next_action(
    campaign: Campaign, hits: QuerySet[HIT], listings: list[Listing], to_review: int
) -> Advice:
    guide = study_of(campaign).guide
    match campaign.state:
        case Campaign.State.DRAFT:
            warning = guide.team_warning()
            return Advice(warning, "links") if warning else Advice("Start the campaign.")
        case Campaign.State.FINISHED if held_up := _held_up(campaign):
            return held_up
        case Campaign.State.FINISHED if remedy := guide.why_no_result():
            return remedy
        case Campaign.State.FINISHED if to_review:
            return Advice(
                f"{guide.result_action}, and review the work so that it is paid.", guide.result_page
            )
        case Campaign.State.FINISHED:
            return Advice(f"{guide.result_action}.", guide.result_page)
        case Campaign.State.ARCHIVED:
            return Advice(
                "Read the report. This is an imported archive, which never runs or pays.", "report"
            )
        case Campaign.State.PAUSED if campaign.problem:
            return Advice("See to what paused the campaign, then resume it.", "change")
        case Campaign.State.PAUSED:
            return Advice("Resume the campaign when you are ready.")
    if not campaign.has_languages and (awaited := guide.awaited_from_researcher()):
        return awaited
    if not hits.filter(unfilled_slots__gt=0).exists():
        return _held_up(campaign) or Advice("Wait while the machine works.")
    return _next_for_crowd(campaign, hits, [each for each in listings if not each.is_withdrawn])


def _held_up(campaign: Campaign) -> Advice | None:
    """Name those of several languages that have stopped, or that wait for the researcher."""
    guides = study_of(campaign.main).guide.of_languages() if campaign.has_languages else []
    held = [each for each in guides if each.campaign.problem or each.awaited_from_researcher()]
    names = get_text_list([language_name(each.campaign.target_language) for each in held], "and")
    return Advice(f"See to what holds up {names}.") if held else None


def _next_for_crowd(campaign: Campaign, hits: QuerySet[HIT], listings: list[Listing]) -> Advice:
    if troubled := next((listing for listing in listings if listing.problem), None):
        return Advice(f"Mend the problem with the {troubled}.", "hire")
    if listings and budget.is_overrun(campaign.project):
        return Advice("Raise the budget, or withdraw: more is published than it covers.", "hire")
    is_open = Exists(HIT.objects.filter(batch=OuterRef("pk"), open_slots__gt=0))
    if not (batches := list(campaign.project.batches.filter(is_open).order_by("pk"))):
        if people := people_needed(open_in_files(campaign.project)):
            who = "1 more person" if people == 1 else f"{people} more people"
            return Advice(f"Bring in files of answers from {who}, or go on without them.", "hire")
        return Advice("Wait for your workers.")
    if (ordered := publication.ordered(campaign.project)) and ordered.lines:
        if publication.covered(ordered).lines:
            return Advice(f"Wait while the open HITs go out to {ordered.channel.title}.")
        return Advice(
            f"The total that you accepted for {ordered.channel.title} has run out. "
            "Raise the budget if need be, and publish again.",
            "hire",
        )
    left = budget.left(campaign.project)
    if (
        left is not None
        and not hits.filter(paying_at_most(left, batches), open_slots__gt=0).exists()
    ):
        return Advice("Raise the budget: what is left does not cover another HIT.", "change")
    if listings and not ordered:
        if all(listing.channel not in PLATFORMS for listing in listings):
            return Advice("Send a file of the HITs that have opened since the last one.", "hire")
        return Advice("Publish the HITs that have opened since you last did.", "hire")
    everyday = study_of(campaign).guide.everyday_kinds
    if special := [batch for batch in batches if batch.kind not in everyday]:
        return Advice(f"Bring in {'; '.join(_people_for(special, campaign))}.", "links")
    if not (at_work := campaign.people_at_work()):
        warning = study_of(campaign).guide.team_warning()
        return Advice(warning or "Send links to your workers, or hire a crowd.", "links")
    is_barring = hits.filter(open_slots__gt=0, barred_workers__isnull=False).exists()
    if is_barring and (doubted := open_link.in_doubt(campaign.project).count()):
        return Advice(
            f"Vouch, under Workers, for those who share an address on the open link ({doubted}), "
            "or bring in others: until then they cannot judge each other’s work."
        )
    if (missing := _most_people_needed(hits) - at_work) > 0:
        return Advice(
            f"Bring in at least {missing} more {'worker' if missing == 1 else 'workers'}: "
            "nobody takes a HIT twice or judges their own paraphrase.",
            "links",
        )
    return Advice("Wait for your workers, or send out more links.", "links")


def _people_for(batches: list[Batch], campaign: Campaign) -> Iterator[str]:
    """Describe whom these batches need, such as `workers who know English and French`."""
    source = campaign.source_language
    choices: defaultdict[str, list[str]] = defaultdict(list)
    for batch in batches:
        who = "experts" if batch.level == Batch.Level.EXPERT else "workers"
        if batch.is_blind:
            who = f"back-translating {who}"
        if source in batch.languages and (others := batch.languages - {source}):
            choices[f"{who} who know {language_name(source)} and"] += map(language_name, others)
        else:
            choices[f"{who} who know"].append(batch.needs)
    for people, languages in choices.items():
        yield f"{people} {get_text_list(list(dict.fromkeys(languages)))}"


def _most_people_needed(hits: QuerySet[HIT]) -> int:
    """The largest team that a HIT needs: its open slots, plus the people who may not fill them."""
    oldest = hits.filter(open_slots__gt=0).order_by("pk")[:HITS_EXAMINED]
    slots = dict(oldest.values_list("pk", "open_slots"))
    turns = Assignment.objects.filter(worker__standing=Worker.Standing.ACTIVE)
    bars = HIT.barred_workers.through.objects.filter(
        Exists(turns.filter(worker=OuterRef("worker")))
    )
    pairs = {
        p for rows in (turns, bars) for p in rows.filter(hit__in=slots).values_list("hit", "worker")
    }
    used_up = Counter(hit for hit, _ in pairs)
    return max((count + used_up[hit] for hit, count in slots.items()), default=0)
