"""How much of the machine an engine may take."""

import os

from errpara.engines.base import EngineError

# Small models gain little from more, and several workers may share a machine.
DEFAULT_LIMIT = 4


def thread_count() -> int:
    given = os.environ.get("ERRPARA_THREADS", "").strip()
    if not given:
        return min(os.cpu_count() or 1, DEFAULT_LIMIT)
    if not given.isdecimal() or int(given) < 1:
        raise EngineError(f"ERRPARA_THREADS is '{given}'. Set it to a whole number above 0.")
    return int(given)
