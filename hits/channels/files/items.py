"""The items that have been published to files, as rows."""

from typing import NamedTuple

from django.db.models import Max, Sum

from evaluation.errors import UserError
from hits.amounts import to_cents
from hits.fit import batches_fit_for, hits_fit_for, share_left
from hits.kinds import KINDS
from hits.models import Allotment, Item, Project, Worker
from hits.names import find_worker
from hits.offers import open_in_files

LAYOUTS = {
    "items": "A row for each item, with empty answer columns, for a person to fill in",
    "hits": "A row for each HIT, for a platform that gives results in MTurk’s layout",
}


class Sheet(NamedTuple):
    columns: list[str]
    rows: list[dict[str, object]]


def open_items(
    project: Project,
    *,
    layout: str = "items",
    worker: str = "",
    languages: str = "",
    is_blind: bool = False,
    is_expert: bool = False,
) -> Sheet:
    """One file suits one kind of person. For a named `worker`, it holds only what they may do."""
    reader = find_worker(project, worker) or Worker(
        project=project, channel="files", external_id=worker
    )
    reader.is_expert |= is_expert
    reader.languages = languages or " ".join(c for b in project.batches.all() for c in b.languages)
    rows = []
    for allotment in _allotments_for(reader, is_blind):
        rows += _item_rows(allotment, worker) if layout == "items" else [_hit_row(allotment)]
    if not rows:
        raise UserError(
            "No items are open to files for such a worker. Nobody gets a HIT twice or judges their "
            "own words. Name another, publish more to the channel `files`, or ask for the work of "
            "experts or of those who translate back only."
        )
    columns = sorted(dict.fromkeys(name for row in rows for name in row), key=_is_answer)
    return Sheet(columns, [dict.fromkeys(columns, "") | row for row in rows])


def people_awaited_by_file(project: Project) -> int:
    """The most answers that any one HIT still expects from files."""
    by_hit = open_in_files(project).values("hit").annotate(people=Sum("open_slots"))
    return int(by_hit.aggregate(most=Max("people", default=0))["most"])


def _allotments_for(reader: Worker, is_blind: bool) -> list[Allotment]:
    on_offer = open_in_files(reader.project)
    on_offer = on_offer.select_related("listing__batch", "hit").prefetch_related("hit__items")
    if reader.external_id:
        on_offer = on_offer.filter(hit__in=hits_fit_for(reader) if reader.is_welcome else [])
    chosen: list[Allotment] = []
    for batch in batches_fit_for(reader):
        if batch.is_blind == is_blind:
            share = share_left(reader, batch) if reader.external_id else None
            chosen += on_offer.filter(listing__batch=batch)[:share]
    # A draft to post-edit would give away what is to be translated from scratch.
    from_scratch = [each for each in chosen if KINDS[each.listing.batch.kind].is_from_scratch]
    return from_scratch if is_blind and from_scratch else chosen


def _item_rows(allotment: Allotment, worker: str) -> list[dict[str, object]]:
    kind = KINDS[allotment.listing.batch.kind]
    return [
        {"WorkerId": worker, "Input.hit": allotment.code, "Input.item": item.position}
        | {"Input.hit_reward": to_cents(allotment.unit_cost)}
        | {"Input.task": f"[{allotment.listing.batch.needs}] {kind.file_prompt}"}
        | {f"Input.{name}": text for name, text in kind.columns(item.content).items()}
        | {f"Answer.{name}": "" for name in kind.form.typed_fields}
        for item in _items(allotment)
    ]


def _hit_row(allotment: Allotment) -> dict[str, object]:
    kind = KINDS[allotment.listing.batch.kind]
    return {
        "hit": allotment.code,
        "kind": kind.name,
        "needs": allotment.listing.batch.needs,
        "assignments": allotment.open_slots,
        "reward": to_cents(allotment.unit_cost),
    } | {
        f"{name}_{item.position}": text
        for item in _items(allotment)
        for name, text in kind.columns(item.content).items()
    }


def _items(allotment: Allotment) -> list[Item]:
    return [item for item in allotment.hit.items.all() if not item.is_page_only]


def _is_answer(column: str) -> bool:
    return column.startswith("Answer.")
