"""Several requests to a chat model at once, under a rate limit."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from errpara.engines.hosted.meter import Meter, current_meter, metered_by
from evaluation.errors import UserError

Result = TypeVar("Result")

MINUTE = 60


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self._starts = deque[float](maxlen=per_minute)
        self._lock = threading.Lock()

    def wait_for_turn(self) -> None:
        with self._lock:
            if len(self._starts) == self._starts.maxlen:
                time.sleep(max(self._starts[0] + MINUTE - time.monotonic(), 0))
            self._starts.append(time.monotonic())


class _Pace:
    """How fast a server got through its latest texts, whether together or one at a time."""

    def __init__(self, window: int) -> None:
        self._ends = deque([time.monotonic()], maxlen=window + 1)
        self._lengths = deque[int](maxlen=window)

    def note_end(self, text: str) -> None:
        self._ends.append(time.monotonic())
        self._lengths.append(len(text) + 1)

    def seconds_for(self, texts: list[str]) -> float:
        """Estimate these texts' time by their number or their length, whichever is longer."""
        if not self._lengths:
            return math.inf
        share = max(len(texts) / len(self._lengths), sum(map(len, texts)) / sum(self._lengths))
        return share * (self._ends[-1] - self._ends[0])


def concurrently(
    work: Callable[[str], Result], texts: Iterable[str], *, most: int, seconds: float
) -> Iterator[tuple[str, Result]]:
    """Work on several texts at once, and give each result as it comes.

    After a failure no text starts, but those under way still arrive.
    The first goes alone, so that a bad key or a refused option is met once. After it, only as many
    are under way as the server gets through in `seconds`, so that none times out in its queue.
    """
    meter, waiting, pace = current_meter(), deque(texts), _Pace(most)
    running: dict[Future[Result], tuple[str, Meter]] = {}
    failures: list[BaseException] = []

    def run(text: str, own: Meter) -> Result:
        with metered_by(own):  # the caller's meter may use a database, which threads do not share
            return work(text)

    def has_room() -> bool:
        queue = [waiting[0], *(text for text, _ in running.values())]
        return not running or (len(queue) <= most and pace.seconds_for(queue) <= seconds)

    with ThreadPoolExecutor(most) as pool:
        while running or (waiting and not failures):
            try:
                while waiting and not failures and has_room():
                    meter.allow_chat()
                    text, own = waiting.popleft(), Meter()
                    running[pool.submit(run, text, own)] = text, own
            except UserError as refusal:
                failures.append(refusal)
            for ended in wait(running, return_when=FIRST_COMPLETED).done:
                text, own = running.pop(ended)
                for event in own.events:
                    meter.note(event)
                if failure := ended.exception():
                    failures.append(failure)
                else:
                    pace.note_end(text)
                    yield text, ended.result()
    if failures:
        raise failures[0]
