"""A study's part of a report: its figures, and the words, tables and plots that show them."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

from django.utils.text import slugify

from errpara.campaigns.models import Campaign, Entry
from evaluation.statistics.bootstrap import Estimate

Report = dict[str, Any]
SIMULATED = "Simulated crowd"
SMALL_CAMPAIGN = 2000  # sentences


class Cell(NamedTuple):
    value: str
    interval: str = ""


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[tuple[str, list[Cell]]]
    note: str = ""

    @property
    def slug(self) -> str:
        return slugify(re.sub(r" \([\d,]+\)$", "", self.title))


def estimate_cell(estimate: Estimate, sign: str = "", unit: str = "", *, places: int = 1) -> Cell:
    spec = f"{sign}z.{places}f"
    value, low, high = estimate["value"], estimate["low"], estimate["high"]
    return Cell(f"{value:{spec}}{unit}", f"[{low:{spec}}, {high:{spec}}]")


def number_cell(value: float | None, places: int = 1) -> Cell:
    return Cell("–" if value is None else f"{value:z.{places}f}")


class Plot(NamedTuple):
    name: str
    title: str
    svg: str
    is_small: bool = False  # it can still be read at a phone's width


class Reporter:
    has_slow_figures: ClassVar[bool] = False  # so they are kept, and computed in the background
    questions: ClassVar[tuple[str, str]] = "What was done", "What it shows"  # a report's first two
    funnel_labels: ClassVar[Mapping[str, str]] = {}  # for the counts in the report's `funnel`

    def slow_figures(self, campaign: Campaign) -> Report:
        return {}

    def basis(self, campaign: Campaign) -> str:
        """A digest of what the slow figures rest on, where that can change in an ended campaign."""
        return ""

    def is_large(self, campaign: Campaign) -> bool:
        """Whether its slow figures take too long for a page to compute them."""
        entries = Entry.objects.filter(campaign__project=campaign.project_id)  # of every language
        return entries[SMALL_CAMPAIGN:].exists()

    def figures(self, campaign: Campaign) -> Report:
        """Entries for the report, which must be plain JSON."""
        return {}

    def contributors(self, workers: Collection[int]) -> set[int]:
        """Pick out the workers whose judgments were imported, with no assignment."""
        return set()

    def languages(self, campaign: Campaign) -> list[str]:
        """The languages of all the campaign's texts."""
        return [campaign.source_language]

    def caveats(self, report: Report) -> Iterator[str]:
        yield from ()

    def account(self, report: Report) -> list[str]:
        """The answer to the first of the `questions`, in plain words."""
        return []

    def headline(self, report: Report) -> list[str]:
        """The answer to the second, and how sure it is."""
        return []

    def advice(self, report: Report) -> list[str]:
        """What its owner can do to get a better answer."""
        return []

    def introduction(self, report: Report) -> str:
        """The words that stand above the report's tables."""
        return ""

    def tables(self, report: Report) -> list[Table]:
        return []

    def funnel(self, report: Report) -> list[tuple[str, int]]:
        return [(self.funnel_labels[key], n) for key, n in report.get("funnel", {}).items()]

    def plots(self, campaign: Campaign, report: Report) -> Iterator[Plot]:
        yield from ()


def plot_title(title: str, report: Report) -> str:
    return f"{title} ({SIMULATED.lower()})" if report["simulated"] else title
