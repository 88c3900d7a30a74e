"""The faults. Each waits for the work that it is to interrupt, and so for the last to be mended."""

import os
import random
import signal
import threading
import time
from contextlib import contextmanager

import redis

from tests.faults.services import wait_for

PAY_BONUS = "POST bulk-bonus-payments/{id}/pay/"
APPROVE = "POST submissions/{id}/transition/"
ADD_PLACES = "PATCH studies/{id}/"
FAULTS = {}


def fault(method):
    FAULTS[method.__name__] = method
    return method


def draw(count, seed):
    """Rounds in which each kind comes once, in a random order."""
    chance, drawn = random.Random(seed), []
    while len(drawn) < count:
        drawn += chance.sample(list(FAULTS), len(FAULTS))
    return drawn[:count]


class Saboteur:
    def __init__(self, services, engine, people, seed):
        self.services, self.engine, self.people = services, engine, people
        self.workers = [services["worker-1"], services["worker-2"]]
        self.chance = random.Random(seed)
        self.submitted_without_redis = 0

    @fault
    def kill_web(self):
        self._mid_submission()
        self.services["web"].kill()

    @fault
    def kill_worker(self):
        self._worker_of(self._mid_translation()).kill()

    @fault
    def kill_pool_child(self):
        pid = self._mid_translation()
        assert self._worker_of(pid)
        os.kill(pid, signal.SIGKILL)

    @fault
    def kill_workers_mid_payment(self):
        with self._mid_payment():
            for worker in self.workers:
                worker.kill()

    @fault
    def kill_workers_mid_publication(self):
        with self._mid_request(ADD_PLACES):
            for worker in self.workers:
                worker.kill()

    @fault
    def kill_beat(self):
        self._mid_translation()
        self.services["beat"].kill()

    @fault
    def empty_redis(self):
        self._mid_translation()
        with redis.Redis.from_url(os.environ["REDIS_URL"]) as client:
            client.flushall()

    @fault
    def restart_redis(self):
        receipts, outage = self.people.receipts, self.services["redis"].down()
        with self.people.about_to_submit():
            outage.__enter__()
            before = len(receipts)
        try:
            wait_for("a submission while Redis is down", lambda: len(receipts) > before)
            time.sleep(self.chance.uniform(0.5, 1.5))
            self.submitted_without_redis += len(receipts) - before
        finally:
            outage.__exit__(None, None, None)
        self._mid_translation()

    @fault
    def restart_postgres(self):
        self.chance.choice([self._mid_submission, self._mid_translation])()
        self.services["postgres"].kill()

    @fault
    def restart_postgres_mid_payment(self):
        with self._mid_payment():
            self.services["postgres"].kill()

    @fault
    def hang_engine(self):
        self._spoil_engine("hang", calls=1)

    @fault
    def crash_engine(self):
        self._spoil_engine("crash", calls=self.chance.randint(1, 4))

    @fault
    def refuse_translation(self):
        self._spoil_engine("refuse", calls=1)

    def _spoil_engine(self, mood, calls):
        before = len(self.engine.calls())
        self.engine.set(mood)
        wait_for(
            "calls to the spoilt engine",
            lambda: sum(seen == mood for _, seen in self.engine.calls()[before:]) >= calls,
        )
        self.engine.set("")

    def _worker_of(self, pid):
        (worker,) = (worker for worker in self.workers if worker.owns(pid))
        return worker

    def _mid_translation(self):
        """Returns the id of the process that is in the engine."""
        before = len(self.engine.calls())
        pid, _ = wait_for("a call to the engine", lambda: self.engine.calls()[before:])[-1]
        return pid

    def _mid_submission(self):
        with self.people.about_to_submit():
            pass
        time.sleep(self.chance.uniform(0, 0.04))

    def _mid_payment(self):
        return self._mid_request(self.chance.choice([PAY_BONUS, PAY_BONUS, APPROVE]))

    @contextmanager
    def _mid_request(self, wanted):
        """Prolific has done it, and holds back its reply until the block ends."""
        prolific, is_done, may_reply = self.people.prolific, threading.Event(), threading.Event()

        def hold(operation):
            if operation == wanted:
                is_done.set()
                may_reply.wait()

        prolific.after = hold
        try:
            wait_for(wanted, is_done.is_set)
            yield
        finally:
            prolific.after = None
            may_reply.set()
