"""A process never gives back the memory of a library, so the web process borrows another."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import TypeVar

import django
from django.conf import settings

from errpara.errors import UserError
from hits.errors import CrowdError

Result = TypeVar("Result")


def in_child(job: Callable[[], Result]) -> Result:
    """Under `errpara serve`, run `job` in a process that ends with it. It must pickle."""
    if not settings.BUNDLE_IN_CHILD:
        return job()
    # Not multiprocessing, which leaves a process of its own behind.
    command = [sys.executable, "-m", "errpara.children"]
    done = subprocess.run(command, input=pickle.dumps(job), stdout=subprocess.PIPE, check=True)
    outcome: Result | Exception = pickle.loads(done.stdout)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _do_job() -> object:
    django.setup()
    try:
        return pickle.load(sys.stdin.buffer)()
    except (UserError, CrowdError) as error:
        return error


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        outcome = _do_job()
    pickle.dump(outcome, sys.stdout.buffer)
