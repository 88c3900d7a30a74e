"""What the processes of `benchmarks.scale` do. Django must be set up before this is imported."""

import os
import random
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from benchmarks import scale_language
from benchmarks.scale_site import cpu_seconds, peak_megabytes
from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.kept_figures import compute_if_wanted, wanted_figures
from errpara.campaigns.lifecycle import create_campaign, start_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.runner import runnable_campaigns, steps_of
from errpara.campaigns.simulation import CHANNEL
from errpara.corpus.models import Sentence
from errpara.corpus.storage import import_corpus
from errpara.studies.models import ErrorSpan, Judgment, Variant
from hits import leases
from hits.kinds import KINDS
from hits.kinds.base import Dice
from hits.models import HIT, Answer, Assignment, Item, Worker

SAYS_YES = 0.88
SENTENCES_A_DOCUMENT = 20
# Autovacuum's own default rule. It wakes once a minute, in which this crowd does days of work.
STALE_TABLES = """
    SELECT relname FROM pg_stat_user_tables WHERE n_mod_since_analyze > 50 + 0.1 * n_live_tup
"""

patch("errpara.improving.embedding.load_meaning_encoder", scale_language.Encoder).start()


def begin(name: str, numbers: range, crowd: int, changes: dict[str, Any]) -> int:
    sentences = [
        Sentence(key=str(n), document=str(n // SENTENCES_A_DOCUMENT), text=text, references=[given])
        for n in numbers
        for text, given in [scale_language.sentence(n)]
    ]
    corpus = import_corpus(
        name=name, sentences=sentences, source_language="en", target_language="de"
    )
    campaign = draft_campaign(
        preset="error-driven",
        name=name,
        corpus=corpus,
        engine="backwards",
        parser="words",
        **changes,
    )
    start_campaign(campaign=create_campaign(campaign=campaign))
    for _ in range(crowd):
        campaign.project.workers.create(channel=CHANNEL, is_simulated=True)
    return campaign.pk


def take_turn(pk: int) -> tuple[bool, dict[str, tuple[float, float]]]:
    """As a sweep, with each step's wall and CPU seconds, due or not."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        (backend,) = cursor.fetchone()

    def clocks() -> tuple[float, float]:
        return time.perf_counter(), time.process_time() + cpu_seconds(backend)

    moved, spent = 0, {}

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        wall, cpu = clocks()
        yield
        wall_after, cpu_after = clocks()
        spent[name] = wall_after - wall, cpu_after - cpu

    for step in steps_of(Campaign.objects.get(pk=pk)):
        with timed(step.name):
            if campaign := runnable_campaigns().filter(pk=pk).first():
                moved += step(campaign).advance()
    with timed("compute the report"):
        for wanted in wanted_figures().values_list("campaign", flat=True):
            compute_if_wanted(campaign_id=wanted)
    return bool(moved), spent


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
        text = scale_language.paraphrase(content["span"], dice)
        return {"text": text, "unable": False, "pasted": False}
    if kind.name == "verify":
        return {"vote": item.gold or ("yes" if dice.random() < SAYS_YES else "no")}
    if kind.name == "edit":
        typed = {"text": content["draft"].replace(scale_language.HARD, "")}
    else:
        typed = dict(kind.simulate(item, Dice(dice, dice, hidden.get(item.pk, {}))))
    form = kind.form(item, {f"{item.position}-{name}": each for name, each in typed.items()})
    if not form.is_valid():
        raise RuntimeError(form.errors.as_text())
    return form.cleaned_data


def vacuum() -> None:
    with connection.cursor() as cursor:
        cursor.execute(STALE_TABLES)
        for (table,) in cursor.fetchall():
            cursor.execute(f"VACUUM ANALYZE {connection.ops.quote_name(table)}")


def is_halfway(pk: int) -> bool:
    spans = ErrorSpan.objects.filter(entry__campaign=pk)
    return 0 < spans.count() <= 2 * spans.filter(is_answered=True).count()


def hand_out(pk: int) -> float:
    """Seconds to lease a HIT to a worker who has a past. The HIT is then given back."""
    workers = Worker.objects.filter(project__campaign=pk, assignments__isnull=False)
    worker = workers.exclude(assignments__status=Assignment.Status.RETURNED).earliest("pk")
    started = time.perf_counter()
    assignment = leases.accept_next(worker=worker)
    seconds = time.perf_counter() - started
    if not assignment:
        raise RuntimeError("No HIT was open halfway. Use more sentences or a smaller --wave.")
    leases.give_back(assignment=assignment)
    return seconds


def log_in() -> str:
    """A researcher's cookie."""
    client, name = Client(), settings.SESSION_COOKIE_NAME
    user = User.objects.create_superuser("researcher")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return f"{name}={client.cookies[name].value}"


def pages(pk: int) -> dict[str, str]:
    own = f"/admin/campaigns/campaign/{pk}"
    spans = ErrorSpan.objects.filter(entry__campaign=pk)
    return {
        "first page": "/admin/",
        "overview": f"{own}/overview/",
        "report": f"{own}/report/",
        "sentence list": f"/admin/campaigns/entry/?campaign__id__exact={pk}",
        "a sentence": f"/admin/campaigns/entry/{spans.earliest('pk').entry_id}/change/",
        "improvements": f"{own}/improvements/",
        "review queue": "/admin/hits/assignment/",
        "workers": "/admin/hits/worker/",
        "HITs": "/admin/hits/hit/",
    }


def census(pk: int) -> dict[str, float]:
    campaign = Campaign.objects.get(pk=pk)
    if campaign.state != Campaign.State.FINISHED:
        raise RuntimeError(f"The campaign has stalled. {campaign.problem}")
    with connection.cursor() as cursor:
        cursor.execute("SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables")
        (size,) = cursor.fetchone()
    return {
        "sentences": campaign.entries.count(),
        "variants": Variant.objects.of(campaign).filter(number__gt=0).count(),
        "judgments": Judgment.objects.filter(worker__project=campaign.project_id).count(),
        "assignments": Assignment.objects.filter(worker__project=campaign.project_id).count(),
        "database bytes a sentence": int(size) / campaign.entries.count(),
    }


def own_megabytes() -> float:
    return peak_megabytes(os.getpid())
