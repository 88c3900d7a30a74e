"""Loopback servers that keep state and enforce the crowd platforms' documented rules."""

from .mturk import MTurk
from .prolific import Prolific
from .server import Refused, flaky

__all__ = ["MTurk", "Prolific", "Refused", "flaky"]
