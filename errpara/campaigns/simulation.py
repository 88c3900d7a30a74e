"""A crowd of programs, for trying a campaign out. Their rows are all marked as simulated.

They take and answer HITs as people do, through leases and forms, but understand nothing: they swap
a word for a WordNet synonym or drop one, and their votes are a seeded lottery.
"""

import random
import re
from collections.abc import Callable

from errpara.campaigns.models import Campaign
from errpara.errors import UserError
from evaluation.wordnet import synonyms
from hits import leases
from hits.kinds import KINDS, Content, paraphrase, verify
from hits.models import Worker

CHANNEL = "simulated"
GIVES_UP = 0.1
ACCEPTABLE = 0.75
VOTES_RIGHT = 0.9


class SimulatedCrowd:
    def __init__(self, campaign: Campaign) -> None:
        workers = campaign.project.workers
        if workers.filter(is_simulated=False, assignments__isnull=False).exists():
            raise UserError(f"People have worked on {campaign}. Simulate in a campaign of its own.")
        self._campaign = campaign
        self._workers = workers.filter(is_simulated=True).select_related("project").order_by("pk")
        size = campaign.paraphrase_workers + campaign.verify_workers
        for _ in range(size - self._workers.count()):
            workers.create(channel=CHANNEL, is_simulated=True)

    def work(self, rounds: int = 10) -> bool:
        """Have each worker do up to `rounds` HITs. Returns whether there were any."""
        workers = list(self._workers.all())
        done = [self._do_hit(w, number) for _ in range(rounds) for number, w in enumerate(workers)]
        return any(done)

    def _do_hit(self, worker: Worker, number: int) -> bool:
        if not (assignment := leases.accept_next(worker=worker)):
            return False
        kind = KINDS[assignment.hit.batch.kind]
        items = list(assignment.hit.items.all())
        typed: dict[str, str] = {}
        for item in items:
            subject = f"{self._campaign.seed}:{sorted(item.content.items())}"
            dice = random.Random(subject), random.Random(f"{number}:{subject}")
            fields = ANSWERS[kind.name](item.content, *dice)
            typed |= {f"{item.position}-{name}": value for name, value in fields.items()}
        forms = kind.forms(items, typed)
        if all(form.is_valid() for form in forms):
            leases.submit(assignment=assignment, values={f.item: f.cleaned_data for f in forms})
        else:
            leases.give_back(assignment=assignment)
        return True


def _paraphrase(content: Content, shared: random.Random, own: random.Random) -> dict[str, str]:
    span = content["span"]
    words = list(re.finditer(r"\w+", span))
    swaps = [
        span[: word.start()] + synonym + span[word.end() :]
        for word in words
        if len(word[0]) > 3
        for synonym in synonyms(word[0])[:2]
    ]
    cuts = [span[: word.start()] + span[word.end() :] for word in words if len(words) > 1]
    options = [each for each in swaps or cuts if len(each) <= paraphrase.MAX_CHARACTERS]
    if not options or own.random() < GIVES_UP:
        return {"unable": "on"}
    return {"text": own.choice(options)}


def _vote(content: Content, shared: random.Random, own: random.Random) -> dict[str, str]:
    is_acceptable, is_right = shared.random() < ACCEPTABLE, own.random() < VOTES_RIGHT
    return {"vote": "yes" if is_acceptable == is_right else "no"}


# Each takes dice that all workers share for the item, and the worker's own.
ANSWERS: dict[str, Callable[[Content, random.Random, random.Random], dict[str, str]]] = {
    paraphrase.KIND.name: _paraphrase,
    verify.KIND.name: _vote,
}
