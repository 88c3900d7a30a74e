"""Which raters count. One passes when their controls score significantly below the partners."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from operator import attrgetter
from typing import NamedTuple

from django.db.models import QuerySet

from errpara.campaigns.models import Campaign
from errpara.corpus.sentence_checks import check_text
from errpara.studies.models import Judgment, RaterChoice
from evaluation.statistics.rating_tasks import check_rater
from hits.channels.files.answers import MAX_NAME_CHARACTERS
from hits.models import Worker
from hits.names import find_worker, name_key
from hits.quality import signals


class Rater(NamedTuple):
    worker: Worker
    ratings: int
    controls: int
    p_value: float | None
    is_passed: bool
    choice: bool | None

    @property
    def check(self) -> str:
        if self.p_value is None:
            return "too few controls"
        return "passed" if self.is_passed else "failed"

    @property
    def is_in_doubt(self) -> bool:
        """Whether the check leaves them out, and the researcher has not said otherwise."""
        return self.check == "failed" and not self.choice

    @property
    def figures(self) -> dict[str, object]:
        names = ("ratings", "controls", "p_value", "check", "counts")
        return {"id": str(self.worker), **{name: getattr(self, name) for name in names}}

    @property
    def counts(self) -> bool:
        is_dropped = self.choice is False or self.worker.standing == Worker.Standing.EXCLUDED
        return not (is_dropped or self.is_in_doubt)


class ImportedRaters:
    """The workers behind the names in a file of ratings: pseudonyms, or names of its own."""

    def __init__(self, campaign: Campaign) -> None:
        self._project, workers = campaign.project, list(campaign.project.workers.all())
        self._by_name = {str(worker): worker for worker in workers}
        self._by_key = {name_key(w.external_id): w for w in workers if w.channel == "files"}

    def named(self, name: str, where: str) -> Worker:
        """A new one is unsaved until `store`, so that a file that is refused leaves nobody."""
        if name not in self._by_name:
            check_text(name, where, "a rater's name", MAX_NAME_CHARACTERS)
            if (key := name_key(name)) not in self._by_key:
                garbled = None if name.isascii() else find_worker(self._project, name)
                self._by_key[key] = garbled or Worker(
                    project=self._project,
                    channel="files",
                    external_id=name,
                    is_simulated=name.endswith("(simulated)"),
                )
            self._by_name[name] = self._by_key[key]
        return self._by_name[name]

    def store(self) -> None:
        Worker.objects.bulk_create(each for each in self._by_key.values() if not each.pk)


def ratings_of(campaign: Campaign) -> QuerySet[Judgment]:
    return Judgment.objects.filter(worker__project=campaign.project_id, candidate__isnull=False)


def check_raters(campaign: Campaign, judgments: Iterable[Judgment] | None = None) -> list[Rater]:
    """By these judgments, or else by all that are stored."""
    fields = ("worker_id", "candidate_id", "is_control", "value")
    given = (
        ratings_of(campaign).values_list(*fields)
        if judgments is None
        else map(attrgetter(*fields), judgments)
    )
    return check_scores(given)


def check_scores(scores: Iterable[tuple[int, Hashable, bool, float]]) -> list[Rater]:
    """Each score has its worker's id, what it is of, and whether it is of a degraded copy."""
    real: defaultdict[int, dict[Hashable, float]] = defaultdict(dict)
    controls: defaultdict[int, dict[Hashable, list[float]]] = defaultdict(dict)
    for worker_id, subject, is_control, value in scores:
        if is_control:
            controls[worker_id].setdefault(subject, []).append(value)
        else:
            real[worker_id][subject] = value
    choices = dict(RaterChoice.objects.filter(worker__in=real).values_list("worker", "counts"))

    raters = []
    for worker in Worker.objects.filter(pk__in=real).order_by("pk"):
        check = check_rater(given := real[worker.pk], controls[worker.pk])
        raters.append(Rater(worker, len(given), *check, choices.get(worker.pk)))
    return raters


def choose_rater(*, worker: Worker, counts: bool | None) -> None:
    """Count a rater or leave them out, whatever their check says. None follows the check again."""
    worker.project.refuse_if_archive()
    if counts is None:
        RaterChoice.objects.filter(worker=worker).delete()
    else:
        RaterChoice.objects.update_or_create(worker=worker, defaults={"counts": counts})
    signals.check_raters(worker.assignments.all())
