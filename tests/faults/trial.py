"""Two campaigns under load and faults, from the first process to the audit."""

import os
import sys
import time
from collections import Counter
from contextlib import ExitStack

from django.db.models import Count

from errpara.campaigns.models import Campaign, Entry
from errpara.ops.database import prepare_database
from errpara.studies.error_driven.models import Buying
from errpara.studies.models import EditRequest, Paraphrase
from hits.models import HIT, Allotment, Answer, Assignment, Payment
from tests.faults import audit, services
from tests.faults.faults import FAULTS, Saboteur, draw
from tests.faults.people import People, patiently
from tests.faults.researcher import DEFAULT, begin_campaigns, campaign
from tests.faults.services import wait_for


def run_trial(*, folder, servers, engine, prolific, port, count, seed):
    patiently(lambda: Campaign.objects.raw("SELECT 1 AS id")[0])
    prepare_database()
    begin_campaigns()
    drawn = draw(count or len(FAULTS), seed)
    lines = {"web": f"serve --port {port}", "worker-1": "worker", "worker-2": "worker"}
    with ExitStack() as stack:
        running = servers | {
            name: stack.enter_context(services.errpara(line, folder / f"{name}.log"))
            for name, line in (lines | {"beat": "beat"}).items()
        }
        site = os.environ["ERRPARA_PUBLIC_URL"]
        people = stack.enter_context(People(site, prolific, seed))
        saboteur = Saboteur(running, engine, people, seed)
        for number, name in enumerate(drawn, start=1):
            FAULTS[name](saboteur)
            print(time.strftime("%X"), f"fault {number}: {name}", file=sys.stderr)
        researcher = people.researcher
        wait_for("each turn of editing", lambda: patiently(lambda: _has_seen_all(researcher)))
        researcher.has_more_sentences = False
        # A long trial leaves a backlog, so only standing still is a failure.
        while not patiently(lambda: _is_over(people)):
            before = patiently(_standing)
            print(time.strftime("%X"), before, file=sys.stderr)
            wait_for(
                f"the campaigns to move on from {before}",
                lambda before=before: patiently(lambda: _is_over(people) or _standing() != before),
            )

    engine.set("refuse")  # the recomputation may use only stored translations
    return {
        "faults": Counter(drawn),
        "counts": _counts(people) | {"submitted_without_redis": saboteur.submitted_without_redis},
        "editing": _editing(researcher),
        "wrong": audit.audit(people),
        "planted": audit.plant_damage(people),
    }


def _standing():
    stages = Counter(Entry.objects.values_list("stage", flat=True))
    payments = Counter(Payment.objects.values_list("status", flat=True))
    waiting = HIT.objects.filter(unfilled_slots__gt=0).annotate(barred=Count("barred_workers"))
    hits = Counter(f"{hit.batch.kind} HITs that bar {hit.barred}" for hit in waiting)
    return {"answers": Answer.objects.count(), **stages, **payments, **hits}


def _is_over(people):
    """The campaigns have finished, and Prolific and the ledger have nothing left to learn."""
    time.sleep(0.5)
    approved = Assignment.objects.filter(status="submitted")
    on_prolific = Payment.objects.filter(assignment__worker__channel="prolific")
    unbooked = Counter(list(people.prolific.payments)) - audit.booked("paid")
    return not (
        Campaign.objects.exclude(state="finished").exists()
        or Buying.objects.filter(end=Buying.End.BUDGET).exists()
        or approved.exclude(payments__kind="bonus").exists()
        or on_prolific.filter(status="due").exists()
        or unbooked & audit.booked("sent")
    )


def _has_seen_all(researcher):
    time.sleep(0.5)
    return all(_editing(researcher).values())


def _editing(researcher):
    """What the default campaign went through. A trial that lacks any of it has shown too little."""
    default, requests = campaign(DEFAULT), EditRequest.objects.all()
    rewrites = Paraphrase.objects.of(default).rewrites()
    listed = Allotment.objects.filter(hit__in=default.hits())
    raised = Counter(limit.name for limit in researcher.past_limits if limit.amount)
    return {
        "later_rounds": requests.filter(round__gt=1).values("round").distinct().count(),
        "edits": requests.count(),
        "further_writers": requests.count() - requests.values("entry").distinct().count(),
        "drafts": Paraphrase.objects.filter(span=None).exclude(engine="").count(),
        **{
            each: rewrites.filter(status=each).count()
            for each in ("accepted", "rejected", "no-gain")
        },
        "hits_that_published_themselves": listed.exclude(hit__in=researcher.listed_by_hand).count(),
        "caps_raised": raised["cap"],
        "totals_used_up": raised["accepted total"],
    }


def _counts(people):
    return {
        "sentences": Entry.objects.count(),
        "hits": HIT.objects.count(),
        "submissions": len(people.receipts),
        "submissions_sent_again": people.repeated_submissions,
        "answers": Answer.objects.count(),
        "ledger_lines": Payment.objects.count(),
        "prolific_payments": len(people.prolific.payments),
        "bonuses_left_unsure": Payment.objects.filter(status="sent").count(),
    }
