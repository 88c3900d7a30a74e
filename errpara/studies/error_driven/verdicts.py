"""Turns judgments into the verdict on a paraphrase."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import F, Q, Sum
from django.utils import timezone

from errpara.campaigns.models import Campaign
from errpara.core.bulk import save_all
from errpara.nlp.paraphrasers import MEMORY
from errpara.studies.error_driven.models import VoteWeights
from errpara.studies.error_driven.open_work import people_available
from errpara.studies.error_driven.settings import Settings
from errpara.studies.models import Judgment, Paraphrase
from errpara.studies.models.paraphrases import ParaphraseRows
from errpara.studies.variants.paraphrase_memory import verified
from evaluation.statistics import votes
from evaluation.statistics.votes import Vote
from hits.kinds import verify
from hits.models import Answer, Assignment, Worker
from hits.names import may_be_one

Status = Paraphrase.Status
Aggregation = Settings.Aggregation

SHOWN_AS = Paraphrase.items.through.objects
TALLIED = ["votes", "yes_votes", "probability", "status", "waiting_since"]


def who_gave(ids: Collection[int]) -> defaultdict[int, set[int]]:
    """Find the workers who gave each paraphrase's words, even in a late or a rejected answer."""
    givers = defaultdict(set)
    authorship = Paraphrase.answers.through.objects.filter(paraphrase__in=ids)
    for pk, worker in authorship.values_list("paraphrase", "answer__assignment__worker"):
        givers[pk].add(worker)
    rows = Paraphrase.objects.filter(pk__in=ids).values_list("pk", "entry", "text")
    uncounted = Answer.objects.filter(
        item__subject__in={entry for _, entry, _ in rows},
        assignment__status__in=[Assignment.Status.SURPLUS, Assignment.Status.EXCLUDED],
    )
    by_words = defaultdict(set)
    for about, value, by in uncounted.values_list("item__subject", "value", "assignment__worker"):
        by_words[about, value.get("text")].add(by)
    for pk, entry, text in rows:
        givers[pk] |= by_words[entry, text]
    return givers


def recollect_judgments(ids: Collection[int]) -> None:
    """Bring judgments into line with the answers that count: one a worker, none from an author."""
    givers = who_gave(ids)
    judged = dict(SHOWN_AS.filter(paraphrase__in=ids).values_list("item", "paraphrase"))
    answers = Answer.objects.counted().filter(item__in=judged).order_by("-pk")
    cast = list(answers.values_list("pk", "item", "assignment__worker", "value__vote"))
    people = Worker.objects.in_bulk({worker for _, _, worker, _ in cast}.union(*givers.values()))
    wanted = {
        (judged[item], worker): Judgment(
            answer_id=pk, paraphrase_id=judged[item], worker_id=worker, value=int(vote == "yes")
        )
        for pk, item, worker, vote in cast
        if not any(may_be_one(people[worker], people[each]) for each in givers[judged[item]])
    }
    by_answer = {judgment.answer_id: judgment for judgment in wanted.values()}
    stored = Judgment.objects.filter(paraphrase__in=ids)
    had = set(stored.values_list("answer", flat=True))
    stored.filter(answer__in=had - by_answer.keys()).delete()
    Judgment.objects.bulk_create(by_answer[pk] for pk in reversed(by_answer) if pk not in had)


def tally(campaign: Campaign, ids: Collection[int] | None = None) -> set[int]:
    """Recount these paraphrases, or all. Returns the ids of the entries where a status changed."""
    settings = Settings.of(campaign)
    if ids is None:
        paraphrases = Paraphrase.objects.of(campaign)
        judgments = Judgment.objects.filter(worker__project=campaign.project_id)
        shown_as = SHOWN_AS.filter(item__hit__batch__project=campaign.project_id)
    else:
        paraphrases = Paraphrase.objects.filter(pk__in=ids)
        judgments = Judgment.objects.filter(paraphrase__in=ids)
        shown_as = SHOWN_AS.filter(paraphrase__in=ids)
    posted = paraphrases.filter(votes_asked__gt=0).exclude(status=Status.WITHDRAWN)
    unread = Q(item__hit__unfilled_slots__gt=0) | Q(item__hit__has_news=True)
    awaited = set(shown_as.filter(unread).values_list("paraphrase", flat=True))
    # An author's own vote is answered but not counted, so someone else is asked.
    filled = Sum(F("item__hit__slots") - F("item__hit__unfilled_slots"))
    answered = dict(shown_as.values_list("paraphrase").annotate(filled=filled))

    judgments = judgments.order_by("paraphrase", "worker")
    cast = [
        Vote(judged, worker, bool(value))
        for judged, worker, value in judgments.values_list("paraphrase", "worker", "value")
    ]
    is_weighed = settings.aggregation != Aggregation.MAJORITY
    probabilities = _weigh(campaign, cast, are_all=ids is None) if is_weighed else {}
    # Weighed by gold, the votes that a small team can give are enough.
    people = people_available(campaign) if settings.aggregation == Aggregation.GOLD else math.inf
    authors = Counter(posted.filter(answers__isnull=False).values_list("pk", flat=True))
    ballots = defaultdict(list)
    for vote in cast:
        ballots[vote.item].append(vote.is_yes)

    changed, entries = [], set()
    for row in posted.only("entry", "votes_asked", *TALLIED):
        before = {name: getattr(row, name) for name in TALLIED}
        row.votes, row.yes_votes = len(ballots[row.pk]), sum(ballots[row.pk])
        row.probability = round(probabilities[row.pk], 3) if row.pk in probabilities else None
        is_awaited = row.pk in awaited and not _still_stands(campaign, row)
        # With fewer answers than were asked for, the researcher has stopped waiting for them.
        is_stopped = max(answered.get(row.pk, 0), row.votes) < row.votes_asked
        others = 0 if is_stopped else people - authors[row.pk] - row.votes
        row.status = Status.POSTED if is_awaited else _verdict(settings, row, others)
        if row.status != before["status"]:
            row.waiting_since = timezone.now()
            entries.add(row.entry_id)
        if any(getattr(row, name) != value for name, value in before.items()):
            changed.append(row)
    with unlearning(campaign, paraphrases):
        save_all(changed, TALLIED)
    return entries


@contextmanager
def unlearning(campaign: Campaign, paraphrases: ParaphraseRows) -> Iterator[None]:
    """Have the drafts made again if one of these stops being verified, as they may follow it."""
    lessons = (verified() & paraphrases).rewrites().values_list("pk", flat=True)
    before = set(lessons.all())
    yield
    if before and before - set(lessons.all()):
        accepted = Paraphrase.objects.filter(span=None, status=Status.ACCEPTED)
        drafted = campaign.entries.filter(pk__in=accepted.filter(engine=MEMORY).values("entry"))
        drafted.exclude(pk__in=accepted.rewrites().values("entry")).update(needs_draft=True)


def _weigh(campaign: Campaign, cast: list[Vote], *, are_all: bool) -> dict[Hashable, float]:
    """Give each paraphrase its probability of Yes.

    Weights are fitted anew only to all of the votes. A part of them gets the last weights, until
    `WeighVotes` is due.
    """
    weights, _ = VoteWeights.objects.get_or_create(campaign=campaign)
    settings = Settings.of(campaign)
    if settings.aggregation == Aggregation.GOLD:
        accuracies = _by_gold({vote.worker for vote in cast})
    elif are_all:
        accuracies = weights.accuracies = votes.fit_workers(cast)
    else:
        accuracies = {int(worker): each for worker, each in weights.accuracies.items()}
    if are_all:
        weights.votes_fitted, weights.votes_since = len(cast), 0
    else:
        weights.votes_since += len(cast) or 1
    weights.save()
    return votes.weigh(cast, accuracies, prior=_prior(settings))


def _by_gold(workers: set[Any]) -> votes.Accuracies:
    answers = Answer.objects.counted().filter(assignment__worker__in=workers)
    gold = answers.filter(item__gold__in=["yes", "no"], item__hit__batch__kind=verify.KIND.name)
    given = gold.values_list("item__gold", "assignment__worker", "value__vote")
    return votes.gold_accuracies(
        workers, (Vote(right == "yes", worker, said == "yes") for right, worker, said in given)
    )


def _prior(settings: Settings) -> float:
    return votes.GOLD_PRIOR if settings.aggregation == Aggregation.GOLD else 0.5


def _still_stands(campaign: Campaign, row: Paraphrase) -> bool:
    """Whether a paraphrase was accepted, and has enough Yes votes that still count."""
    is_counted = row.status == Status.ACCEPTED and row.probability is None
    return is_counted and row.yes_votes >= Settings.of(campaign).votes_needed


def _verdict(settings: Settings, row: Paraphrase, others: float) -> Status:
    if row.probability is None:
        needed, most = settings.votes_needed, settings.verify_workers
        is_accepted = row.yes_votes >= needed
        is_settled = votes.is_count_settled(
            yes=row.yes_votes, cast=row.votes, needed=needed, most=most
        )
    else:
        is_accepted = row.probability > _prior(settings)
        is_settled = votes.is_probability_settled(
            row.probability, confidence=settings.confidence_percent / 100
        )
    wanted = settings.rule.votes_wanted(cast=row.votes, is_settled=is_settled, others=others)
    if wanted and others >= 1:
        return Status.WAITING
    if is_accepted:
        return Status.ACCEPTED
    is_open = row.probability is None and not is_settled
    return Status.TOO_FEW_VOTES if is_open else Status.REJECTED
