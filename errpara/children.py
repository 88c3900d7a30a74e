"""A process never gives back the memory of a library, so the web process borrows another."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

import django
from django.conf import settings

Result = TypeVar("Result")


def in_child(job: Callable[[], Result]) -> Result:
    """Under `errpara serve`, run `job` in a process that ends with it. It must pickle."""
    if not settings.BUNDLE_IN_CHILD:
        return job()
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=django.setup) as child:
        return child.submit(job).result()
