"""How a study lets its ratings in and out as files."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.formats.text import InputFile
from evaluation.errors import UserError


class ExportOptions(NamedTuple):
    """What is left blank is the study's to choose."""

    scale: str = ""
    file_format: str = ""
    columns: int = 0
    with_batches: bool = False
    with_names: bool = False  # ratings that came from a file keep its names for the raters


class RatingExchange(ABC):
    @abstractmethod
    def rating_lines(self, options: ExportOptions) -> Iterator[str]:
        """Those of the raters who count, so that `errpara rank` gives the report's ranking."""

    @abstractmethod
    def take_ratings(self, file: InputFile, scale: str) -> int:
        """Store them all or none, and return how many were new."""


def exchange_of(campaign: Campaign) -> RatingExchange:
    if not isinstance(study := study_of(campaign), RatingExchange):
        raise UserError(f"The preset {campaign.preset} has no ratings.")
    return study
