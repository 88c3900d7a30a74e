"""The items that have been published to files, as rows."""

from typing import NamedTuple

from hits.errors import CrowdError
from hits.fit import hits_fit_for, speaks
from hits.kinds import KINDS
from hits.models import Allotment, Project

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
) -> Sheet:
    """Given the name of a `worker`, only what they have not done and did not write.

    Work to be done without seeing the original never shares a file with other work.
    """
    batches = project.batches.filter(is_blind=is_blind)
    spoken = languages.split() or [code for batch in batches for code in batch.languages]
    allotments = Allotment.objects.filter(
        listing__batch__in=[batch for batch in batches if speaks(spoken, batch)],
        listing__channel="files",
        open_slots__gt=0,
    )
    named = project.workers.filter(channel="files", external_id__iexact=worker)
    if worker and (known := named.first()):
        known.languages = " ".join(spoken)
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
