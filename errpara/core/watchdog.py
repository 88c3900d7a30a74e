"""Ends a worker process that hangs, which frees its locks. Celery or `errpara serve` replaces it.

Nothing gentler stops native code, and a plain time limit cannot tell slow work from a hang. So a
process may go on while it shows signs of life: it queries the database or, for a while, computes.
"""

import faulthandler
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection

# Computing without a query may be an endless loop, so it earns only this many times the limit.
BUSY_FACTOR = 12
PATIENT_FACTOR = 12
BUSY_SHARE = 0.005  # of a core; a download takes more
LOOKS_PER_LIMIT = 10
STDERR = 2  # Celery replaces sys.stderr


class Watchdog:
    def __init__(self) -> None:
        # Zero is off, as in the foreground, where nothing would replace the process.
        self.seconds = 0.0
        self._factor = 1
        self._queried_at = 0.0

    @contextmanager
    def watching(self) -> Iterator[None]:
        if not self.seconds or self._note_query in connection.execute_wrappers:
            yield
            return
        done = threading.Event()
        thread = threading.Thread(target=self._look_until, args=[done], daemon=True)
        self._queried_at = time.monotonic()
        self._wind_up()
        thread.start()
        try:
            with connection.execute_wrapper(self._note_query):
                yield
        finally:
            done.set()
            thread.join()
            faulthandler.cancel_dump_traceback_later()

    @contextmanager
    def patient(self) -> Iterator[None]:
        """Allow more time for what may rightly take hours, such as fetching a model."""
        before, self._factor = self._factor, PATIENT_FACTOR
        try:
            yield
        finally:
            self._factor, self._queried_at = before, time.monotonic()

    def _note_query(self, execute: Callable[..., Any], *query: Any) -> Any:
        self._queried_at = time.monotonic()
        return execute(*query)

    def _look_until(self, done: threading.Event) -> None:
        interval = self.seconds / LOOKS_PER_LIMIT
        queried_at, factor, used = self._queried_at, 1, _used_by_others()
        while not done.wait(interval):
            is_busy = _used_by_others() - used > BUSY_SHARE * interval
            silence = time.monotonic() - self._queried_at
            may_compute = silence < self.seconds * self._factor * BUSY_FACTOR
            if (queried_at, factor) != (self._queried_at, self._factor) or (
                is_busy and may_compute
            ):
                queried_at, factor = self._queried_at, self._factor
                self._wind_up()
            used = _used_by_others()

    def _wind_up(self) -> None:
        # This timer needs no interpreter lock, and it logs where each thread was stuck.
        faulthandler.dump_traceback_later(self.seconds * self._factor, exit=True, file=STDERR)


def _used_by_others() -> float:
    """CPU seconds of this process, less those of the calling thread."""
    return time.process_time() - time.thread_time()


watchdog = Watchdog()
