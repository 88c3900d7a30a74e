"""The real program, killed just after a platform has acted and before it has heard so."""

import json
import queue
import re
import signal
from collections import Counter
from decimal import Decimal

import pytest
import requests

from tests.cli.conftest import eventually
from tests.standins import flaky

POST_HITS = """
from errpara.campaigns.lifecycle import create_campaign
from errpara.campaigns.configuration import draft_campaign
from errpara.corpus.models import Corpus
from hits.kinds import paraphrase
from hits.models import Project
from hits.offers import post_hit

corpus = Corpus.objects.create(name="news", source_language="en", target_language="de")
terms = dict(paraphrase_reward=1, spans_per_hit=1, budget=10_000)
draft = draft_campaign(preset="error-driven", name="study", corpus=corpus, **terms)
study = create_campaign(campaign=draft)
Project.objects.update(status="open")
for number in range({count}):
    shown = paraphrase.content(before="We saw ", span=f"{{number}} dogs", after=".")
    post_hit(batch=study.project.batches.first(), contents=[shown], slots=3)
"""
GIVE_BONUSES = """
from decimal import Decimal
from hits.quality import review
from hits.models import Assignment

work = Assignment.objects.all()
review.approve(assignments=work)
review.give_bonus(assignments=work, amount=Decimal(2), reason="Thanks", order="once")
"""
PAYING = {
    "mturk": ["ApproveAssignment", "SendBonus"],
    "prolific": ["POST submissions/{id}/transition/", "POST bulk-bonus-payments/{id}/pay/"],
}


@pytest.fixture
def errpara(errpara, empty_database, port, mturk, prolific):
    errpara.take_database(empty_database)
    errpara.env |= {
        "ERRPARA_PUBLIC_URL": f"http://127.0.0.1:{port}",
        "AWS_ENDPOINT_URL_MTURK": mturk.url,
        "ERRPARA_MTURK_ORIGINS": mturk.url,
        "PROLIFIC_URL": prolific.url,
    }
    return errpara


def run_until_killed(errpara, line, platform, operation, nth=1):
    process, wanted = queue.Queue(), platform.calls.count(operation) + nth

    def kill(name):
        if name == operation and platform.calls.count(operation) == wanted:
            process.get().kill()

    platform.after = kill
    process.put(started := errpara.start(line))
    assert started.wait(timeout=240) == -signal.SIGKILL
    platform.after = None


def test_150_hits_through_throttling_lost_replies_and_kills(errpara, mturk):
    errpara("shell", stdin=POST_HITS.format(count=150))
    publish = "campaign publish study --channel mturk --yes"
    run_until_killed(errpara, publish, mturk, "CreateHITWithHITType", nth=40)
    assert len(mturk.hits) == 40

    chance, faults = flaky(1), Counter()

    def fault(name):
        faults[kind := chance(name) if name == "CreateHITWithHITType" else None] += 1
        return kind

    mturk.fault = fault
    run_until_killed(errpara, publish, mturk, "GetHIT")
    assert "150 published, 450 assignments" in errpara(publish).stdout
    assert min(faults["throttle"], faults["drop"]) > 5
    assert (
        len({hit["RequesterAnnotation"] for hit in mturk.hits.values()}) == len(mturk.hits) == 150
    )
    assert 10_000 - mturk.balance == 450 * Decimal("1.20")


@pytest.mark.parametrize("channel", PAYING)
def test_no_kill_during_approvals_or_bonuses_pays_twice(errpara, request, port, channel):
    platform, workers = request.getfixturevalue(channel), ["AONE", "ATWO", "ATHREE"]
    errpara("shell", stdin=POST_HITS.format(count=1))
    errpara(f"campaign publish study --channel {channel} --yes")
    errpara.start(f"runserver --noreload 127.0.0.1:{port}")
    eventually(lambda: "Quit the server" in (errpara.folder / "runserver.log").read_text())
    for worker in workers:
        if channel == "mturk":
            requests.post(
                requests.get(platform.accept(*platform.hits, worker)).url, {"1-text": "x"}
            )
            platform.submit(*platform.hits, worker)
        else:
            submission, url = platform.arrive(*platform.studies, worker)
            finish = requests.post(requests.get(url).url, {"1-text": "x"})
            platform.complete(submission, re.search(r"cc=(\w+)", finish.text)[1])
    errpara("crowd sync study")
    errpara("shell", stdin=GIVE_BONUSES)

    for operation in PAYING[channel]:
        for _ in range(2):
            run_until_killed(errpara, "crowd sync study", platform, operation)
    errpara("crowd sync study")
    if channel == "prolific":
        platform.catch_up()
    assert "Mismatch" not in errpara("crowd sync study").stdout

    once_each = [
        (w, kind, amount) for w in workers for kind, amount in [("reward", 1), ("bonus", 2)]
    ]
    assert sorted(platform.payments) == sorted(once_each)
    ledger = map(json.loads, errpara("campaign export study payments").stdout.splitlines())
    assert [payment["status"] for payment in ledger] == ["paid"] * 6
