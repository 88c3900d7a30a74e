"""Named locks that die with their holder, so that a killed process never blocks work."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout


def lock(name: str, *, wait: bool) -> AbstractContextManager[bool]:
    """Hold `name` among all processes on this database; yields whether it was obtained."""
    key = int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
    return _advisory(key, wait) if connection.vendor == "postgresql" else _file(key, wait)


@contextmanager
def _advisory(key: int, wait: bool) -> Iterator[bool]:
    with connection.cursor() as cursor:
        if wait:
            cursor.execute("SELECT true FROM pg_advisory_lock(%s)", [key])
        else:
            cursor.execute("SELECT pg_try_advisory_lock(%s)", [key])
        (held,) = cursor.fetchone()
        try:
            yield held
        finally:
            if held:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


@contextmanager
def _file(key: int, wait: bool) -> Iterator[bool]:
    try:
        holder = FileLock(settings.HOME / "locks" / f"{key:x}").acquire(blocking=wait)
    except Timeout:
        yield False
    else:
        with holder:
            yield True
