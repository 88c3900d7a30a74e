"""How a study declares what leaves a campaign: tables, other files, and a bundle's records."""

import heapq
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from django.db.models import Manager, Model, QuerySet

from errpara.campaigns.models import Campaign

if TYPE_CHECKING:
    from rest_framework.serializers import Serializer

TEXT = "text/plain; charset=utf-8"


@dataclass(frozen=True)
class Table:
    name: str
    serializer: type["Serializer[Any]"]
    rows: Callable[[Campaign], QuerySet[Any]]
    path_to_sentence: str  # blank where rows belong to no one sentence
    arrives: str  # completes "Rows appear …"
    # Query parameter: path to a field. An id's ends in `__id`, or too large a number overflows.
    filters: Mapping[str, str] = field(default_factory=dict)
    by_language: bool = False  # or else every target language has the same rows

    def why_empty(self, campaign: Campaign) -> str:
        """Why there is nothing to export, or "" if there is something."""
        return _explain_emptiness(campaign, self.rows(campaign), self.arrives)


@dataclass(frozen=True)
class Export:
    name: str  # of the file
    title: str
    content_type: str
    chunks: Callable[[Campaign], Iterator[bytes]]
    made_from: Callable[[Campaign], QuerySet[Any]] = lambda campaign: campaign.entries.all()
    arrives: str = "once the engines have loaded"

    def why_empty(self, campaign: Campaign) -> str:
        return _explain_emptiness(campaign, self.made_from(campaign), self.arrives)


@dataclass(frozen=True)
class Record:
    """The stored rows of one model, which a bundle carries so that they can be imported.

    A field leaves only if it is named here, and tests fail for one that is neither named nor
    withheld. A new field needs a default, which older bundles then get.
    """

    name: str
    model: type[Model]
    path: str  # from the model to the campaign's id
    fields: str
    withheld: str = ""
    # Fields that hold ids without being foreign keys, and whose ids they are.
    ids: Mapping[str, type[Model]] = field(default_factory=dict)
    manager: str = "objects"  # of the model, through which the rows are read

    @property
    def file(self) -> str:
        return record_file(self.name)

    def rows(self, campaign: Campaign) -> Iterator[dict[str, Any]]:
        manager: Manager[Any] = getattr(self.model, self.manager)
        rows = manager.filter(**{self.path: campaign.pk}).order_by("pk")
        return rows.values("id", *self.fields.split()).iterator(chunk_size=1000)

    def rows_of_languages(self, campaign: Campaign) -> Iterator[dict[str, Any]]:
        """The rows of all its languages by rising id, with those that they share only once."""
        last = 0
        for row, _ in groupby(
            heapq.merge(*map(self.rows, campaign.languages()), key=itemgetter("id"))
        ):
            last = max(row["id"], last + 1)  # rows that are computed may all claim the same id
            yield row | {"id": last}


def record_file(name: str) -> str:
    return f"records/{name}.jsonl"


def _explain_emptiness(campaign: Campaign, rows: QuerySet[Any], arrives: str) -> str:
    if rows.exists():
        return ""
    return f"Empty. Rows appear {arrives}; the campaign’s state is {campaign.state}."
