"""Writes translations into a table. Every other row and cell stays as it was."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial

from errpara.formats.corpora.base import Document, Fill
from errpara.formats.corpora.columns import Slot, find_slot, to_record
from errpara.formats.corpora.headings import find_column
from errpara.formats.corpora.table import CorpusTable, open_corpus_table
from errpara.formats.row_export import guard
from errpara.formats.tables import DELIMITERS, Row, Sheet, TextTable
from errpara.formats.workbooks import open_workbook
from errpara.formats.xml_text import legal

Changes = dict[int, str]  # new cells, by their place in the row


def write(document: Document, fill: Fill, delimiters: str = DELIMITERS) -> bytes:
    if not (table := open_corpus_table(document, delimiters)):
        return b"".join(document.blocks())
    rows = _changes(table, fill)
    if isinstance(table.source, Sheet):
        return _workbook(document, table.source, rows)
    lines = (_line(row, changes, table.source) if changes else row.text for row, changes in rows)
    return (table.source.preamble + "".join(lines)).encode(document.encoding_to_write)


def _changes(table: CorpusTable, fill: Fill) -> Iterator[tuple[Row, Changes]]:
    records = map(table.record, filter(table.is_data, table.source.rows()))
    slot = find_slot(table.layout._replace(headings=table.headings), table.document, records)
    # A table with no header has nowhere to say which cells are a machine's, but a new column.
    if slot.is_peoples and not table.header:
        slot = Slot("translation")
    made = [(row, given | _cells(table, row, slot, fill)) for row, given in _with_added_rows(table)]
    written = {name for _, cells in made for name in cells}
    own = (name for name in (slot.column, "fuzzy", slot.stamps) if name in written)
    headings = list(dict.fromkeys([*table.headings, *own]))
    for row, cells in made:
        if written and table.header and row.cells == table.header.cells:
            yield row, dict(list(enumerate(headings))[len(table.headings) :])
        elif written and table.is_data(row) and row.cells:
            padding = dict.fromkeys(range(len(row.raw), len(headings)), "")
            yield row, padding | {headings.index(name): text for name, text in cells.items()}
        else:
            yield row, {}


def _with_added_rows(table: CorpusTable) -> Iterator[tuple[Row, dict[str, str]]]:
    """Each row, with the cells that the file lacks: none, or all of a sentence that was added."""
    *rows, last = table.source.rows()
    ending = rows[0].text[len(rows[0].text.rstrip("\r\n")) :] if rows else "\n"
    if table.document.added and not last.text.endswith(("\r", "\n")):
        last = last._replace(text=last.text + ending)
    yield from ((row, {}) for row in [*rows, last])
    for number, segment in enumerate(table.document.added, start=last.number + 1):
        record = to_record(segment, table.layout.columns)
        yield Row(number, [record.get(name, "") for name in table.headings], [], ending), record


def _cells(table: CorpusTable, row: Row, slot: Slot, fill: Fill) -> dict[str, str]:
    """The row's translation and its marks, by heading."""
    if not table.is_data(row):
        return {}
    record = table.record(row)
    cells = slot.changes(record, table.segment(row), fill, table.document)
    if cells.pop("fuzzy", False):
        mark = find_column("fuzzy", table.headings) or "fuzzy"
        remark = record.get(mark, "")
        is_remark = remark.lower() not in ("", "true", "false", "yes", "no", "0", "1")
        cells[mark] = f"fuzzy: {remark.removeprefix('fuzzy: ')}" if is_remark else "True"
    if not table.header:
        cells.pop(slot.stamps, None)
    return cells


def _line(row: Row, changes: Changes, table: TextTable) -> str:
    body = row.text.rstrip("\r\n")
    ending = row.text[len(body) :]
    cells = row.raw + [""] * (max(changes) + 1 - len(row.raw))
    for place, text in changes.items():
        # As in the row's own "- item". With no function in it, such a cell can do no harm.
        is_own = re.fullmatch(r"[-+][^(|!=]*", text) and any(c[:1] == text[0] for c in row.cells)
        cells[place] = text if is_own else guard(text)
    if row.raw and min(changes) >= len(row.raw):
        return body + table.delimiter + _joined(cells[len(row.raw) :], table) + ending
    return _joined(cells, table) + ending


def _joined(cells: list[str], table: TextTable) -> str:
    if not table.is_quoted:
        return table.delimiter.join(re.sub(r"[\t\r\n]", " ", cell) for cell in cells)
    line = io.StringIO()
    # A last empty cell, since a row of one empty cell would be written as "".
    csv.writer(line, delimiter=table.delimiter).writerow([*cells, ""])
    return line.getvalue().removesuffix(f"{table.delimiter}\r\n")


def _workbook(document: Document, sheet: Sheet, rows: Iterator[tuple[Row, Changes]]) -> bytes:
    from openpyxl.cell import MergedCell  # slow to import, and seldom needed

    changed = [(row.number, changes) for row, changes in rows if changes]
    book = open_workbook(document, to_edit=True)
    for number, changes in changed:
        cell_at = partial(book[sheet.worksheet.title].cell, number)
        cells = [(cell_at(place + 1), text) for place, text in changes.items() if text]
        if any(cell.data_type == "f" or isinstance(cell, MergedCell) for cell, _ in cells):
            document.notes.append(
                f"{document.name}, row {number}, is left untranslated, since its cell holds a "
                "formula or is merged with another."
            )
            continue
        for cell, text in cells:
            cell.value = legal(text)
            cell.data_type = "s"  # or text that begins with = would be a formula
    book.save(saved := io.BytesIO())
    return saved.getvalue()
