"""Quotes a campaign's work for a channel, syncs its listings, and reads files of answers."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace

from django.conf import settings

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.core.locks import lock
from errpara.formats.faults import Faults
from errpara.formats.row_export import unguard
from errpara.formats.tables import open_table, top_rows
from errpara.formats.text import InputFile
from errpara.formats.workbooks import is_workbook
from evaluation.errors import UserError
from hits.channels.files.answers import AnswerRow, Imported, import_results
from hits.channels.files.items import VendorFile
from hits.errors import Busy, ChannelError, Refusal
from hits.listings.sync import due_listings, sync_listing
from hits.models import Project
from hits.money.quotes import Quote, get_quote

ROUNDS = 4
SECONDS_BETWEEN_ROUNDS = 1.0

ANSWER_COLUMN = re.compile(r"answer\.(?P<field>[a-z]+?)[_ -]?(?P<item>\d*)")


def quote_for(
    campaign: Campaign, *, channel: str, kind: str = "", limit: int | None = None
) -> Quote:
    if campaign.state == Campaign.State.RUNNING:
        study_of(campaign).before_quote()
    return get_quote(
        project=campaign.project,
        channel=channel,
        site_url=settings.PUBLIC_URL,
        kind=kind,
        limit=limit,
    )


def part_for(file: VendorFile, quote: Quote, *, limit: int | None = None) -> Quote:
    """The part of `quote` that would be in `file`, with at most `limit` HITs of each kind."""
    hits = set(file.hits({lot.hit: lot.slots for line in quote.lines for lot in line.lots}))
    lines = (
        replace(line, lots=[lot for lot in line.lots if lot.hit in hits][:limit])
        for line in quote.lines
    )
    return replace(quote, lines=[line for line in lines if line.lots], is_whole=not limit)


def warnings(campaign: Campaign, quote: Quote) -> Iterator[str]:
    if quote.channel.caution:
        yield quote.channel.caution
    yield from quote.warnings()
    yield from study_of(campaign).guide.publishing_notes(quote)


def sync_if_due(*, listing_id: int) -> None:
    with lock(f"listing/{listing_id}", wait=False) as held:
        if held and due_listings().filter(pk=listing_id).exists():
            sync_listing(listing_id=listing_id, interval=settings.SYNC_INTERVAL)


def sync_campaign(*, campaign: Campaign, channel: str = "") -> None:
    """Sync each listing now. If some fail the rest still run, and the first failure is raised."""
    listings = campaign.listings().filter(channel=channel) if channel else campaign.listings()
    failures = []
    for listing_id in listings.values_list("pk", flat=True):
        try:
            with lock(f"listing/{listing_id}", wait=True):
                _sync_with_patience(listing_id)
        except ChannelError as error:
            failures.append(error)
    if failures:
        raise failures[0]


def _sync_with_patience(listing_id: int) -> None:
    for rounds_left in reversed(range(ROUNDS)):
        try:
            sync_listing(listing_id=listing_id, interval=settings.SYNC_INTERVAL)
        except ChannelError as error:
            if not rounds_left or (isinstance(error, Refusal) and not isinstance(error, Busy)):
                raise
            time.sleep(SECONDS_BETWEEN_ROUNDS)
        else:
            return


def import_answers(*, project: Project, file: InputFile, worker: str = "") -> Imported:
    """Store a file's answers, as `worker`'s where a row names none. A repeat changes nothing."""
    rows = list(read_answers(file))
    is_guessed = not is_workbook(file) and file.is_guessed
    return import_results(project=project, rows=rows, worker=worker, is_guessed=is_guessed)


def read_answers(file: InputFile) -> Iterator[AnswerRow]:
    """Read answers in MTurk's results layout: `WorkerId`, `Input.*` and `Answer.*` columns."""
    table = open_table(file, _is_header)
    if not (found := next((row for row in top_rows(table) if _is_header(row.cells)), None)):
        raise UserError(
            "No header row has both Input.hit and an Answer column, such as Answer.text or "
            "Answer.vote_1. Give the answers to a file that this campaign exported."
        )
    header = list(map(_column, found.cells))
    with Faults() as faults:
        for number, cells, *_ in table.rows(noting=True):
            row = dict(zip(header, cells, strict=False))
            answers = {
                (column["item"] or row.get("item", ""), column["field"]): unguard(cell)
                for name, cell in row.items()
                if cell and (column := ANSWER_COLUMN.fullmatch(name))
            }
            if number <= found.number or list(map(_column, cells)) == header:
                continue
            if len(cells) > len(found.raw):
                faults.add(
                    f"Row {number} has more cells than the header. Put quotes around text that "
                    "holds the separator, or save the file from a spreadsheet."
                )
            elif answers:
                yield AnswerRow(
                    number=number,
                    hit=row.get("hit", "").upper(),
                    worker=row.get("workerid", ""),
                    is_rejected=row.get("assignmentstatus", "").lower() == "rejected",
                    seconds=row.get("worktimeinseconds", ""),
                    answers=answers,
                )


def _is_header(cells: list[str]) -> bool:
    names = list(map(_column, cells))
    return "hit" in names and any(map(ANSWER_COLUMN.fullmatch, names))


def _column(name: str) -> str:
    return re.sub(r"^(input\.)+|(?<=^worker)[ _]", "", name.lower())
