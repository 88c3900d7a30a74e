"""A campaign in the made-up language, and a simulated crowd that answers it in bulk."""

import random
from collections.abc import Mapping
from typing import Any
from unittest.mock import patch

from django.db import transaction
from django.utils import timezone

from benchmarks.campaigns import new_campaign
from benchmarks.scale import language
from errpara.campaigns.lifecycle import start_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.corpus.models import Sentence
from hits.kinds import KINDS
from hits.kinds.base import Dice
from hits.models import HIT, Answer, Assignment, Item

ENGINES = "backwards=benchmarks.scale.language.Backwards"
SAYS_YES = 0.88
SENTENCES_A_DOCUMENT = 20


def use_encoder() -> None:
    """Give the judge the made-up language's encoder, for the rest of this process."""
    patch("errpara.improving.embedding.load_meaning_encoder", language.Encoder).start()


def start(name: str, numbers: range, systems: int = 0, **settings: Any) -> Campaign:
    """Start a campaign on the sentences with those numbers, and so many systems' outputs."""
    sentences = [_sentence(number, systems) for number in numbers]
    start_campaign(campaign=(campaign := new_campaign(name, sentences, "de", **settings)))
    return campaign


def _sentence(number: int, systems: int) -> Sentence:
    text, reference = language.sentence(number)
    dice, words = random.Random(number), reference.split()
    outputs = {
        f"system{n}": " ".join(word for word in words if dice.random() > (n + 1) / 30)
        for n in range(systems)
    }
    document = str(number // SENTENCES_A_DOCUMENT)
    return Sentence(
        key=str(number), document=document, text=text, references=[reference], outputs=outputs
    )


@transaction.atomic
def answer(pk: int, count: int) -> int:
    """Fill the oldest open HITs, without leases or forms. Returns how many there were."""
    campaign = Campaign.objects.get(pk=pk)
    project = campaign.project
    waiting = HIT.objects.filter(batch__project=project, open_slots__gt=0).order_by("pk")
    waiting = waiting.select_related("batch")
    hits = list(waiting.prefetch_related("items", "barred_workers", "assignments")[:count])
    workers, now = list(project.workers.order_by("pk")), timezone.now()
    done = {"status": Assignment.Status.SUBMITTED, "expires_at": now, "submitted_at": now}
    turns: list[Assignment] = []
    answers: list[Answer] = []
    for hit in hits:
        dice = random.Random(hit.pk)
        barred = {each.pk for each in hit.barred_workers.all()}
        barred |= {each.worker_id for each in hit.assignments.all()}
        hidden = study_of(campaign).hidden_facts(list(hit.items.all()))
        for worker in dice.sample([w for w in workers if w.pk not in barred], hit.open_slots):
            turn = Assignment(hit=hit, worker=worker, reward=hit.reward, cost=hit.reward, **done)
            turns.append(turn)
            answers += (
                Answer(assignment=turn, item=item, value=_value(item, dice, hidden))
                for item in hit.items.all()
            )
    Assignment.objects.bulk_create(turns, batch_size=1000)
    Answer.objects.bulk_create(answers, batch_size=1000)
    filled = HIT.objects.filter(pk__in=[hit.pk for hit in hits])
    return filled.update(open_slots=0, unfilled_slots=0, has_news=True)


def _value(item: Item, dice: random.Random, hidden: Mapping[int, Any]) -> dict[str, Any]:
    kind, content = KINDS[item.hit.batch.kind], item.content
    if kind.name == "paraphrase":
        text = language.paraphrase(content["span"], dice)
        return {"text": text, "unable": False, "pasted": False}
    if kind.name == "verify":
        return {"vote": item.gold or ("yes" if dice.random() < SAYS_YES else "no")}
    if kind.name == "edit":
        typed = {"text": content["draft"].replace(language.HARD, "")}
    else:
        typed = dict(kind.simulate(item, Dice(dice, dice, hidden.get(item.pk, {}))))
    form = kind.form(item, {f"{item.position}-{name}": each for name, each in typed.items()})
    if not form.is_valid():
        raise RuntimeError(form.errors.as_text())
    return form.cleaned_data
