"""Carries people over to a project that rates their work, so that none rates their own words."""

from collections import defaultdict
from collections.abc import Mapping

from django.db.models import Exists, OuterRef, Q

from hits.kinds import KINDS
from hits.models import HIT, Answer, Assignment, Authorship, Project, Worker
from hits.offers import bar_authors

# Their consent and their test were for other work.
KEPT = ("channel", "external_id", "note", "languages", "is_expert", "is_stranger", "origin")


def carry_over(*, earlier: Project, project: Project, subjects: Mapping[int, int]) -> None:
    """Give `project` a worker for each author and each used personal link of `earlier`.

    `subjects` maps each new subject to the earlier one. Whoever wrote on that is barred from the
    HITs that show the new one. Doing it again adds only those who have come since.
    """
    writing = [name for name, kind in KINDS.items() if kind.is_writing]
    answers = Answer.objects.filter(
        item__hit__batch__project=earlier,
        item__hit__batch__kind__in=writing,
        item__subject__in=set(subjects.values()),
    )
    authors = defaultdict(set)
    for worker, old, value in answers.values_list("assignment__worker", "item__subject", "value"):
        if value.get("text"):
            authors[old].add(worker)
    wrote = [(worker, new) for new, old in subjects.items() for worker in authors[old]]

    has_worked = Exists(Assignment.objects.filter(worker=OuterRef("pk")))
    has_link = Q(has_worked, channel="link", is_stranger=False)
    people = earlier.workers.filter(has_link | Q(pk__in={worker for worker, _ in wrote}))
    people = people.filter(is_simulated=False, erased_at=None).exclude(carried_to__project=project)
    for person in people.order_by("pk"):
        _carry(person, project)

    carried = dict(project.workers.exclude(carried_from=None).values_list("carried_from", "pk"))
    pairs = [(carried[worker], subject) for worker, subject in wrote if worker in carried]
    Authorship.objects.bulk_create(
        (Authorship(worker_id=worker, subject=subject) for worker, subject in pairs),
        ignore_conflicts=True,
    )
    for worker in carried.values():
        own = Authorship.objects.filter(worker=worker).values("subject")
        posted = HIT.objects.filter(batch__project=project, items__subject__in=own)
        bar_authors(hits=posted, authors=[worker])


def _carry(person: Worker, project: Project) -> None:
    named = project.workers.filter(channel=person.channel, external_id=person.external_id)
    if person.external_id and named.update(carried_from=person):
        return
    worker = Worker(project=project, carried_from=person, **{n: getattr(person, n) for n in KEPT})
    if person.channel == "link" and not person.note:
        worker.note = person.pseudonym  # which is all that the researcher knows them by
    if person.standing != Worker.Standing.ACTIVE:
        worker.standing = Worker.Standing.BLOCKED
    worker.save()
