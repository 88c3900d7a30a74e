"""The items that have been published to files, as rows."""

from typing import NamedTuple

from hits.errors import CrowdError
from hits.fit import hits_fit_for
from hits.kinds import KINDS
from hits.models import Allotment, Project

LAYOUTS = {
    "items": "A row for each item, with empty answer columns, for a person to fill in",
    "hits": "A row for each HIT, for a platform that gives results in MTurk’s layout",
}


class Sheet(NamedTuple):
    columns: list[str]
    rows: list[dict[str, object]]


def open_items(project: Project, *, layout: str = "items", worker: str = "") -> Sheet:
    """Given the name of a `worker`, only what they have not done and did not write."""
    allotments = Allotment.objects.filter(
        listing__batch__project=project, listing__channel="files", open_slots__gt=0
    )
    if worker and (
        known := project.workers.filter(channel="files", external_id__iexact=worker).first()
    ):
        known.languages = " ".join({code for b in project.batches.all() for code in b.languages})
        allotments = allotments.filter(hit__in=hits_fit_for(known) if known.is_welcome else [])
    rows = []
    for allotment in allotments.select_related("listing__batch").prefetch_related("hit__items"):
        rows += _item_rows(allotment, worker) if layout == "items" else [_hit_row(allotment)]
    if not rows:
        raise CrowdError("No items are open to files. Publish some to the channel `files` first.")
    columns = sorted(dict.fromkeys(name for row in rows for name in row), key=_is_answer)
    return Sheet(columns, [dict.fromkeys(columns, "") | row for row in rows])


def _item_rows(allotment: Allotment, worker: str) -> list[dict[str, object]]:
    kind = KINDS[allotment.listing.batch.kind]
    return [
        {"WorkerId": worker, "Input.hit": allotment.code, "Input.item": item.position}
        | {"Input.task": f"[{allotment.listing.batch.needs}] {kind.file_prompt}"}
        | {f"Input.{name}": text for name, text in kind.columns(item.content).items()}
        | {f"Answer.{name}": "" for name in kind.form.typed_fields}
        for item in allotment.hit.items.all()
    ]


def _hit_row(allotment: Allotment) -> dict[str, object]:
    kind = KINDS[allotment.listing.batch.kind]
    return {
        "hit": allotment.code,
        "kind": kind.name,
        "needs": allotment.listing.batch.needs,
        "assignments": allotment.open_slots,
    } | {
        f"{name}_{item.position}": text
        for item in allotment.hit.items.all()
        for name, text in kind.columns(item.content).items()
    }


def _is_answer(column: str) -> bool:
    return column.startswith("Answer.")
