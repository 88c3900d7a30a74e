"""Runs one line of the survey, and measures it."""

import signal
import time
import traceback
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from django.db import connection

from benchmarks.timing import thread_seconds
from evaluation.errors import UserError

LONGEST_TRANSACTION, MOST_SECONDS = 2, 240
# The first only reads, and the second needs a stopped site.
MAY_BE_LONG = ("backup", "restore")
WRITES = ("INSERT", "UPDATE", "DELETE")


class Meter:
    def __init__(self) -> None:
        self.faults: list[str] = []
        self._began: float | None = None

    def line(self, label: str, act: Callable[[], str]) -> None:
        self.report(label, *self.measure(act))

    def report(self, label: str, outcome: str, seconds: float, longest: float) -> None:
        print(line := f"{seconds:7.2f}{longest:7.2f}  {label}: {outcome}", flush=True)
        is_too_long = longest > LONGEST_TRANSACTION and not label.startswith(MAY_BE_LONG)
        if outcome.startswith("FAILED") or is_too_long:
            self.faults.append(line)

    def measure(self, act: Callable[[], str]) -> tuple[str, float, float]:
        """What `act` says of itself, its CPU seconds, and those of its longest transaction."""
        self._watch_connection()
        self._longest, self._began = 0.0, None
        started = self._clock()
        signal.signal(signal.SIGPROF, _time_out)
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
        with (
            connection.execute_wrapper(self._execute),
            patch.object(connection, "commit", self._ending(connection.commit)),
            patch.object(connection, "rollback", self._ending(connection.rollback)),
        ):
            try:
                outcome = act()
            except UserError as error:
                outcome = f"refused ({str(error)[:70]})"
            except Exception as error:
                traceback.print_exception(error, limit=-15, chain=False)
                outcome = f"FAILED ({type(error).__name__}: {str(error)[:70]})"
        signal.setitimer(signal.ITIMER_PROF, 0)
        return outcome, self._clock() - started, self._longest

    def _watch_connection(self) -> None:
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":  # so that the timer can end a statement
                connection.connection.set_progress_handler(lambda: 0, 1_000_000)
                self._backend = 0
            else:
                cursor.execute(f"SET statement_timeout = '{MOST_SECONDS}s'")
                cursor.execute("SELECT pg_backend_pid()")
                (self._backend,) = cursor.fetchone()

    def _clock(self) -> float:
        return time.process_time() + (self._backend and thread_seconds(self._backend))

    def _execute(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self._began is None and (connection.in_atomic_block or sql.startswith(WRITES)):
            self._began = self._clock()
        return (execute if connection.in_atomic_block else self._ending(execute))(sql, *rest)

    def _ending(self, end: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            try:
                return end(*arguments)
            finally:
                if self._began is not None:
                    self._longest = max(self._longest, self._clock() - self._began)
                self._began = None

        return timed


def _time_out(*_: Any) -> None:
    raise TimeoutError(f"over {MOST_SECONDS} seconds")
