"""A crowd of programs, for trying a campaign out. Their rows are all marked as simulated."""

import random
from collections.abc import Mapping

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from evaluation.errors import UserError
from hits import leases
from hits.kinds import KINDS
from hits.kinds.base import Dice, Simulate
from hits.models import Batch, Worker

CHANNEL = "simulated"


class SimulatedCrowd:
    """Programs that take and answer HITs as people do, through leases and forms."""

    def __init__(self, campaign: Campaign, answers: Mapping[str, Simulate] | None = None) -> None:
        """Enlist the team. `answers` replaces the simulated answers of some kinds, by name."""
        workers = campaign.project.workers
        if workers.filter(is_simulated=False, assignments__isnull=False).exists():
            raise UserError(f"People have worked on {campaign}. Simulate in a campaign of its own.")
        self._campaign, self._answers = campaign, answers or {}
        self._workers = workers.filter(is_simulated=True).select_related("project").order_by("pk")
        for _ in range(study_of(campaign).team_size() - self._workers.count()):
            workers.create(channel=CHANNEL, is_simulated=True)

    def work(self, rounds: int = 10) -> bool:
        """Have each worker do up to `rounds` HITs. Returns whether there were any."""
        busy, is_any_done = list(enumerate(self._workers.all())), False
        for _ in range(rounds):
            busy = [(number, worker) for number, worker in busy if self._do_hit(worker, number)]
            is_any_done |= bool(busy)
        return is_any_done or self._recruit()

    def do_one_hit(self) -> bool:
        return self._do_hit(self._workers[0], 0)

    def _recruit(self) -> bool:
        """Add workers for the open HITs that nobody in the team may take."""
        hits = self._campaign.hits().filter(open_slots__gt=0)
        is_any_done = False
        while hit := hits.select_related("batch").order_by("pk").first():
            number = self._workers.count()
            worker = self._campaign.project.workers.create(
                channel=CHANNEL,
                is_simulated=True,
                languages=" ".join(sorted(hit.batch.languages)),
                is_expert=hit.batch.level == Batch.Level.EXPERT,
                is_blind=hit.batch.is_blind,
            )
            if not self._do_hit(worker, number):
                break
            while self._do_hit(worker, number):
                pass
            is_any_done = True
        return is_any_done

    def _do_hit(self, worker: Worker, number: int) -> bool:
        if not (assignment := leases.accept_next(worker=worker)):
            return False
        kind = KINDS[assignment.hit.batch.kind]
        items = list(assignment.hit.items.all())
        hidden = study_of(self._campaign).hidden_facts(items)
        typed: dict[str, str] = {}
        for item in items:
            subject = f"{self._campaign.seed}:{sorted(item.content.items())}"
            shared, own = random.Random(subject), random.Random(f"{number}:{subject}")
            dice = Dice(shared, own, hidden.get(item.pk, {}))
            answer = self._answers.get(kind.name, kind.simulate)(item, dice)
            typed |= {f"{item.position}-{field}": value for field, value in answer.items()}
        forms = kind.forms(items, typed)
        if faults := [form.errors.as_text() for form in forms if not form.is_valid()]:
            leases.give_back(assignment=assignment)
            raise UserError(f"A simulated worker cannot answer {assignment.hit}: {faults[0]!r}")
        leases.submit(assignment=assignment, values={f.item: f.cleaned_data for f in forms})
        worker.assignments.filter(pk=assignment.pk).update(seconds=None)  # it says nothing
        return True
