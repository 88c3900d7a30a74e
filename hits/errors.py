"""Errors of budgets and platforms, and the reasons for turning a worker away."""

from django.utils.translation import gettext

from evaluation.errors import UserError


class OverBudget(UserError):
    pass


class ChannelError(UserError):
    """A platform could not be reached, or was busy. It may or may not have acted."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(message.split()))


class Refusal(ChannelError):
    """A platform said no, and did nothing."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class Busy(Refusal):
    """A platform did nothing, and asks for fewer requests."""


class TurnedAway(Exception):
    """An arrival that gets no HIT. The message is for the worker."""


class Forged(TurnedAway):
    def __init__(self) -> None:
        super().__init__(
            gettext("This address is not valid. Open the task from the platform again.")
        )
