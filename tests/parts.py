"""The real parts that some tests need. Without one they skip, unless TEST_REQUIRE_ALL is set."""

import os

import pytest


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("TEST_REQUIRE_ALL") else pytest.skip)(f"Needs {what}")
    return present
