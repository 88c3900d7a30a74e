"""Signs of careless work. They flag a worker for a researcher to look at, and do nothing else."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from django import dispatch
from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet

from hits.kinds import KINDS, Kind
from hits.models import Answer, Assignment, Worker

# Nobody reads an item in this share of the time that it is expected to take.
RUSHED = 0.15
# Fewer items than this may well all deserve the same answer.
LONG_HIT = 10
HITS_AT_ONCE = 500
CONTROLS = "controls"

# Only whoever posted the HITs knows which items are controls. Sent with a `project` id and the ids
# of its `workers`, it is answered with whether each is in doubt.
raters_asked_about = dispatch.Signal()


class Signal(NamedTuple):
    """A share, which flags when it passes `limit` with at least `evidence` cases behind it."""

    label: str
    flag: str
    limit: float
    evidence: int
    low_is_bad: bool = False


SIGNALS = {
    "gold": Signal("Gold right", "gold", 0.7, 4, low_is_bad=True),
    "agreement": Signal("Agreement", "agreement", 0.6, 20, low_is_bad=True),
    "rushed": Signal("Rushed", "speed", 0.5, 2),
    "straight": Signal("One answer", "straight-lining", 0.75, 2),
    "unable": Signal("Unable", "unable", 0.5, 10),
    "pasted": Signal("Pasted", "pasting", 0.3, 5),
    CONTROLS: Signal("Controls", "failed controls", 0, 1),
}

Counts = dict[str, list[int]]  # by signal: how many cases showed it, and how many there were


def assess(hits: Collection[int]) -> None:
    """Bring up to date the signals of everyone who answered the HITs with these ids."""
    ids = sorted(hits)
    for start in range(0, len(ids), HITS_AT_ONCE):
        _assess(ids[start : start + HITS_AT_ONCE])


def _assess(hits: list[int]) -> None:
    handed_in = Assignment.objects.filter(hit__in=hits, status__in=Assignment.HANDED_IN)
    answers = Prefetch("answers", Answer.objects.select_related("item"))
    turns = handed_in.select_related("hit__batch").prefetch_related(answers)
    by_assignment, by_item = defaultdict(list), defaultdict(list)
    for answer in (answer for turn in turns for answer in turn.answers.all()):
        by_assignment[answer.assignment].append(answer)
        if answer.assignment.status == Assignment.Status.SUBMITTED:
            by_item[answer.item_id].append(answer)

    changed: defaultdict[int, dict[int, Counts]] = defaultdict(dict)
    for assignment, given in by_assignment.items():
        counts = _count(KINDS[assignment.hit.batch.kind], assignment, given, by_item)
        if counts != assignment.counts:
            changed[assignment.worker_id][assignment.pk] = counts
    for worker_id, by_turn in changed.items():
        _store(worker_id, by_turn)


def check_raters(turns: QuerySet[Assignment]) -> None:
    """Bring up to date the flag of each person who rated with controls in one of these turns."""
    rated = [name for name, kind in KINDS.items() if kind.family in ("rating", "assess")]
    ratings = turns.filter(status=Assignment.Status.SUBMITTED, hit__batch__kind__in=rated)
    people = Worker.objects.filter(pk__in=ratings.values("worker"), is_simulated=False)
    by_project: defaultdict[int, dict[int, Counts]] = defaultdict(dict)
    for project, pk, totals in people.values_list("project", "pk", "signals"):
        by_project[project][pk] = totals
    for project, known in by_project.items():
        replies: list[Any] = raters_asked_about.send(Worker, project=project, workers=[*known])
        for _, doubts in replies:
            for pk, is_in_doubt in doubts.items():
                if known[pk].get(CONTROLS) != (verdict := [int(is_in_doubt), 1]):
                    _store(pk, {}, **{CONTROLS: verdict})


def check_new_raters(turns: QuerySet[Assignment]) -> None:
    """Check the raters of the turns that no step has checked, as in a paused campaign."""
    check_raters(turns.filter(Q(hit__has_news=True) | ~Q(worker__signals__has_key=CONTROLS)))


@transaction.atomic
def _store(worker_id: int, by_turn: Mapping[int, Counts], **verdicts: list[int]) -> None:
    """Store the turns' counts and move the worker's totals by them, without reading their past."""
    worker = Worker.objects.filter(pk=worker_id)
    before = worker.select_for_update(no_key=True).values_list("signals", flat=True).get()
    replaced = Assignment.objects.filter(pk__in=by_turn).values_list("counts", flat=True)
    totals = _add_up([before, *map(_negated, replaced), *by_turn.values()]) | verdicts
    for pk, counts in by_turn.items():
        Assignment.objects.filter(pk=pk).update(counts=counts)
    worker.update(signals=totals, flags=", ".join(_flags(totals)))


def share(counts: Counts, signal: str) -> float | None:
    shown, cases = counts.get(signal, (0, 0))
    return shown / cases if cases else None


def _count(
    kind: Kind, assignment: Assignment, given: list[Answer], by_item: Mapping[int, list[Answer]]
) -> Counts:
    cases: dict[str, list[bool]] = {}
    if assignment.seconds is not None:
        least = kind.seconds_if_fine or kind.seconds
        expected = sum(least(answer.item.content) for answer in given)
        cases["rushed"] = [assignment.seconds < RUSHED * expected]
    if kind.skip_field:
        cases["unable"] = [
            a.value[kind.skip_field] and not (kind.seconds_if_fine and a.value["why"] == "fine")
            for a in given
        ]
    typed = [answer.value for answer in given if not answer.value.get(kind.skip_field)]
    cases["pasted"] = [value["pasted"] for value in typed if "pasted" in value]
    if field := kind.choice_field:
        cases["gold"] = [a.value[field] == a.item.gold for a in given if a.item.gold]
        cases["agreement"] = [
            answer.value[field] == consensus
            for answer in given
            if (
                consensus := _consensus(
                    [o.value[field] for o in by_item[answer.item_id] if o != answer]
                )
            )
        ]
        if len(given) >= LONG_HIT and kind.has_varied_answers:
            cases["straight"] = [len({answer.value[field] for answer in given}) == 1]
    return {signal: [sum(found), len(found)] for signal, found in cases.items() if found}


def _consensus(choices: Sequence[str]) -> str:
    """What most of the others chose, if most of them chose anything."""
    return next((c for c, count in Counter(choices).items() if 2 * count > len(choices)), "")


def _add_up(rows: Iterable[Counts]) -> Counts:
    totals: Counts = {}
    for counts in rows:
        for signal, (shown, cases) in counts.items():
            before = totals.get(signal, [0, 0])
            totals[signal] = [before[0] + shown, before[1] + cases]
    return {signal: total for signal, total in totals.items() if total[1]}


def _negated(counts: Counts) -> Counts:
    return {signal: [-shown, -cases] for signal, (shown, cases) in counts.items()}


def _flags(totals: Counts) -> Iterable[str]:
    for name, signal in SIGNALS.items():
        shown, cases = totals.get(name, (0, 0))
        if cases >= signal.evidence:
            value = shown / cases
            if value < signal.limit if signal.low_is_bad else value > signal.limit:
                yield signal.flag
