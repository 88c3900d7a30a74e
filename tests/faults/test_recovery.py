import os
import subprocess
import sys

import pytest
from django.db import OperationalError, connection

from errpara.campaigns import lifecycle, tasks
from errpara.campaigns.computation import MOST_DEATHS, Attempts
from errpara.campaigns.models import Campaign
from errpara.core.locks import lock
from errpara.studies.error_driven.steps.spans import TranslateSentences
from tests.parts import need
from tests.toy import NO_SPAN, ONE_SPAN, make_campaign, run

WATCHED = """
import sys, time
from errpara.core.watchdog import watchdog
watchdog.seconds = 1
with watchdog.watching():
    end = time.monotonic() + 2
    while time.monotonic() < end:
        pass
    with watchdog.patient():
        time.sleep(2)
    print("slow work is let be", flush=True)
    time.sleep(600)
"""


@pytest.mark.slow
def test_the_watchdog_ends_a_hang_but_not_slow_work():
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "errpara.settings"}
    done = subprocess.run([sys.executable, "-c", WATCHED], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "slow work is let be\n")
    assert "line 12" in done.stderr


@pytest.mark.parametrize("failures", [1, 2, 3, 50])
def test_an_engine_that_fails_for_a_while_blames_no_sentence(db, monkeypatch, toy, failures):
    sound, left = toy.translate, list(range(failures))

    def translate(*given):
        if left:
            raise RuntimeError(f"CUDA error {left.pop()}")
        return sound(*given)

    monkeypatch.setattr(toy, "translate", translate)
    campaign = make_campaign(NO_SPAN)
    while Campaign.objects.get().state != "finished":
        lifecycle.start_campaign(campaign=campaign)
        tasks.sweep()
    assert campaign.entries.get().stage == "done"


@pytest.mark.parametrize(("deaths", "stage"), [(MOST_DEATHS - 1, "done"), (MOST_DEATHS, "failed")])
def test_only_a_sentence_that_keeps_killing_its_process_is_failed(db, toy, deaths, stage):
    campaign = make_campaign(NO_SPAN, ONE_SPAN)
    lifecycle.enrol_sentences(campaign)
    suspect, other = campaign.entries.order_by("pk")
    step = TranslateSentences(campaign)
    attempts = Attempts(campaign, step.name, suspect.pk // step.chunk_size)
    for rows in [[suspect, other], *[[suspect]] * (deaths - 1)]:
        if not (child := os.fork()):
            with attempts.at(rows):
                os._exit(1)
        os.waitpid(child, 0)
    stages = run(campaign).entries.order_by("pk").values_list("stage", flat=True)
    assert (list(stages), attempts.deaths()) == ([stage, "crowd"], {})


def test_nothing_is_done_under_a_lock_that_went_with_its_connection(transactional_db):
    need(connection.vendor == "postgresql", "TEST_DATABASE_URL")
    with lock("chunk", wait=True):
        connection.close()
        with pytest.raises(OperationalError, match="lock was lost"):
            Campaign.objects.count()
    assert Campaign.objects.count() == 0


def test_two_processes_on_one_block_leave_notes_that_can_be_read(db, toy, settings, tmp_path):
    settings.HOME = tmp_path
    campaign = make_campaign(ONE_SPAN)
    first, second = (Attempts(campaign, "translate", 0).at([campaign]) for _ in range(2))
    for turn in (first, second):
        turn.__enter__()
    for turn in (first, second):
        turn.__exit__(None, None, None)

    assert Attempts(campaign, "translate", 0).deaths() == {}
