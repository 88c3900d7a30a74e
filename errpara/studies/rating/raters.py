"""Says which raters count. One passes when their controls score well below the real texts."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import NamedTuple

from django.db.models import Count, Max, QuerySet

from errpara.campaigns.models import Campaign
from errpara.studies.models import RaterCheck, RaterChoice, Rating
from evaluation.error_marks import penalty
from evaluation.statistics.rating_tasks import check_rater
from hits.models import Worker
from hits.quality import signals

Weights = Mapping[str, float]  # of marked errors, by severity or category

CHECKED_FIELDS = ("worker", "rated_text", "answer", "role", "score", "marks")


class Rater(NamedTuple):
    worker: Worker
    test: RaterCheck
    choice: bool | None

    @property
    def check(self) -> str:
        if self.test.p_value is None:
            return "too few controls"
        return "passed" if self.test.is_passed else "failed"

    @property
    def is_in_doubt(self) -> bool:
        """Whether the check leaves them out, and the researcher has not said otherwise."""
        return self.check == "failed" and not self.choice

    @property
    def counts(self) -> bool:
        is_dropped = self.choice is False or self.worker.standing == Worker.Standing.EXCLUDED
        return not (is_dropped or self.is_in_doubt)

    @property
    def figures(self) -> dict[str, object]:
        tested = {name: getattr(self.test, name) for name in ("ratings", "controls", "p_value")}
        return {"id": str(self.worker), **tested, "check": self.check, "counts": self.counts}


def ratings_of(campaign: Campaign) -> QuerySet[Rating]:
    return Rating.objects.filter(worker__project=campaign.project_id)


def scored(campaign: Campaign) -> QuerySet[Rating]:
    """The ratings of real texts and of controls, in the order in which they were given."""
    return ratings_of(campaign).exclude(role=Rating.Role.ASIDE).order_by("ended", "pk")


def value_of(rating: Rating, weights: Weights) -> float:
    """Its score, or else the penalty of its marks as a number below zero."""
    return -penalty(rating.errors, weights) if rating.score is None else rating.score


def check_raters(ratings: Iterable[Rating], weights: Weights) -> list[Rater]:
    """Check everyone who gave these ratings, which must be all of theirs, oldest first."""
    return _raters(list(_checks(ratings, weights)))


def kept_raters(
    campaign: Campaign, weights: Weights, among: Iterable[int] | None = None
) -> list[Rater]:
    """The campaign's raters, or those `among` these ids, without reading their ratings.

    A check is computed again, and kept, only when that rater's ratings or the weights have changed.
    """
    given = ratings_of(campaign) if among is None else Rating.objects.filter(worker__in=among)
    # A rating is never edited, and a new one has a higher id.
    totals = given.values_list("worker").annotate(Count("pk"), Max("pk"))
    rules = version("errpara"), weights
    bases = {worker: digest(count, last, rules) for worker, count, last in totals}
    stored = RaterCheck.objects.filter(worker__in=bases)
    checks = [each for each in stored if each.basis == bases[each.worker_id]]
    if stale := bases.keys() - {each.worker_id for each in checks}:
        theirs = scored(campaign).filter(worker__in=stale).only(*CHECKED_FIELDS)
        fresh = list(_checks(theirs.iterator(), weights))
        for each in fresh:
            each.basis = bases[each.worker_id]
        changed = ["basis", "ratings", "controls", "p_value", "is_passed", "marked"]
        RaterCheck.objects.bulk_create(
            fresh, update_conflicts=True, unique_fields=["worker"], update_fields=changed
        )
        checks += fresh
    return _raters(checks)


def digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _checks(ratings: Iterable[Rating], weights: Weights) -> Iterator[RaterCheck]:
    """Test each rater's last word on every text, and on every degraded copy of it."""
    real: defaultdict[int, dict[object, float]] = defaultdict(dict)
    copies: defaultdict[int, dict[object, dict[int | None, float]]] = defaultdict(dict)
    marked: defaultdict[int, set[tuple[str, str]]] = defaultdict(set)
    for rating in ratings:
        worker, text, value = rating.worker_id, rating.rated_text_id, value_of(rating, weights)
        if rating.is_control:
            copies[worker].setdefault(text, {})[rating.answer_id] = value
        else:
            real[worker][text] = value
            marked[worker].update((mark.severity, mark.kind) for mark in rating.errors)
    for worker in sorted(real.keys() | copies.keys()):
        controls = {text: [*values.values()] for text, values in copies[worker].items()}
        count, p_value, is_passed = check_rater(real[worker], controls if real[worker] else {})
        yield RaterCheck(
            worker_id=worker,
            ratings=len(real[worker]),
            controls=count,
            p_value=p_value,
            is_passed=is_passed,
            marked=sorted(marked[worker]),
        )


def _raters(checks: Sequence[RaterCheck]) -> list[Rater]:
    by_worker = {each.worker_id: each for each in checks if each.ratings}
    choices = dict(RaterChoice.objects.filter(worker__in=by_worker).values_list("worker", "counts"))
    workers = Worker.objects.filter(pk__in=by_worker).order_by("pk")
    return [Rater(worker, by_worker[worker.pk], choices.get(worker.pk)) for worker in workers]


def choose_rater(*, worker: Worker, counts: bool | None) -> None:
    """Count a rater or leave them out, whatever their check says. None follows the check again."""
    worker.project.refuse_if_archive()
    if counts is None:
        RaterChoice.objects.filter(worker=worker).delete()
    else:
        RaterChoice.objects.update_or_create(worker=worker, defaults={"counts": counts})
    signals.check_raters(worker.assignments.all())
