"""From judgments to the verdict on a paraphrase."""

from django.db.models import Count, Q, QuerySet

from errpara.bulk import save_all
from errpara.campaigns.models import Campaign, Paraphrase

Status = Paraphrase.Status


def tally(campaign: Campaign, paraphrases: QuerySet[Paraphrase]) -> None:
    """Recount the votes of posted paraphrases, and decide those whose HIT is complete."""
    awaited = Q(items__hit__unfilled_slots__gt=0) | Q(items__hit__has_news=True)
    # Asked first: once a HIT is complete and read, its judgments are all there to be counted.
    undecided = set(
        Paraphrase.objects.filter(awaited, pk__in=paraphrases).values_list("pk", flat=True)
    )
    posted = list(
        Paraphrase.objects.filter(pk__in=paraphrases)
        .exclude(status=Status.WAITING)
        .annotate(cast=Count("judgments"), yes=Count("judgments", filter=Q(judgments__value=1)))
    )
    for paraphrase in posted:
        paraphrase.votes, paraphrase.yes_votes = paraphrase.cast, paraphrase.yes
        if paraphrase.pk in undecided:
            paraphrase.status = Status.POSTED
        elif paraphrase.yes >= campaign.votes_needed:
            paraphrase.status = Status.ACCEPTED
        else:
            paraphrase.status = Status.REJECTED
    save_all(posted, ["votes", "yes_votes", "status"])
