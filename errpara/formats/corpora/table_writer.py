"""Writes translations into a table. Every other row and cell stays as it was."""

import re
from collections.abc import Iterator

from errpara.formats.corpora.base import Document, Fill, Slot
from errpara.formats.corpora.columns import SUGGESTIONS, to_record
from errpara.formats.corpora.headings import find_column
from errpara.formats.corpora.language_columns import fill_and_mark, find_slot
from errpara.formats.corpora.table import CorpusTable, open_corpus_table
from errpara.formats.edited_sheets import EditedSheet
from errpara.formats.row_export import guard
from errpara.formats.tables import DELIMITERS, Row, Sheet, TextTable

Changes = dict[int, str]  # new cells, by their place in the row


def write(document: Document, fill: Fill, delimiters: str = DELIMITERS) -> bytes:
    if not (table := open_corpus_table(document, delimiters)):
        return b"".join(document.blocks())
    if isinstance(table.source, Sheet):
        return _workbook(table, EditedSheet(document, table.source.worksheet.title), fill)
    rows = _changes(table, fill)
    lines = (_line(row, _guarded(row, changes), table.source) for row, changes in rows)
    # Without a byte order mark, Excel would take UTF-8 for the old encoding.
    return document.encode(table.source.preamble + "".join(lines), otherwise="utf-8-sig")


def write_source(document: Document, revise: Fill, delimiters: str = DELIMITERS) -> bytes:
    """Replace texts. None may become a formula, nor take a formula's place."""
    table = open_corpus_table(document, delimiters)
    assert table
    place, source = table.headings.index(table.layout.columns["text"][0]), table.source
    if isinstance(source, Sheet):
        sheet, texts = EditedSheet(document, source.worksheet.title), {}
        for row in filter(table.is_data, source.rows()):
            new = revise(segment := table.segment(row))
            if new and sheet.is_fixed(row.number, place + 1):
                document.suggested.append(segment)
            elif new:
                texts[row.number] = {place + 1: new}
        return sheet.saved(texts)

    def revised(row: Row) -> str:
        if not table.is_data(row):
            return row.text
        segment, cell = table.segment(row), "".join(row.cells[place : place + 1])
        is_guarded = cell != segment.text
        if (new := revise(segment)) and (is_guarded or _is_harmless(new, cell)):
            return _line(row, {place: guard(new) if is_guarded else new}, source)
        document.suggested += [segment] if new else []
        return row.text

    return document.encode(source.preamble + "".join(map(revised, source.rows())))


def _is_harmless(new: str, old: str) -> bool:
    """Whether a spreadsheet would run no more of it than of the old cell, such as "@ann hi"."""
    has_no_more = all(new.count(mark) <= old.count(mark) for mark in "(|!=")
    return guard(new) == new or (new[0] == old[0] != "=" and has_no_more)


def _workbook(table: CorpusTable, sheet: EditedSheet, fill: Fill) -> bytes:
    texts = {}
    for row, changes in _changes(table, fill, sheet):
        cells = {place + 1: text for place, text in changes.items() if text}
        if any(sheet.is_fixed(row.number, column) for column in cells):
            _note_fixed(table, row)
        elif cells:
            texts[row.number] = cells
    return sheet.saved(texts)


def _note_fixed(table: CorpusTable, row: Row) -> None:
    table.document.notes.append(
        f"{table.document.name}, row {row.number}, is left untranslated, since its cell holds a "
        "formula or is merged with another."
    )


def _changes(
    table: CorpusTable, fill: Fill, sheet: EditedSheet | None = None
) -> Iterator[tuple[Row, Changes]]:
    document, layout = table.document, table.layout._replace(headings=table.headings)
    records = map(table.record, filter(table.is_data, table.source.rows()))
    slot = document.slot or find_slot(layout, document, records)
    # A table with no header has nowhere to say which cells are a machine's, but a new column.
    if slot.is_peoples and not table.header:
        slot = Slot("translation")
    document.slot = slot
    column, made = [*table.headings, slot.column].index(slot.column) + 1, []
    for row, given in _with_added_rows(table):
        is_fixed = bool(sheet and sheet.is_fixed(row.number, column))
        made.append((row, given | _cells(table, row, slot, fill, is_fixed=is_fixed)))
    written = {name for _, cells in made for name in cells}
    own = sorted(written, key=lambda name: (name != slot.column, not name.endswith("fuzzy")))
    headings = list(dict.fromkeys([*table.headings, *own]))
    for row, cells in made:
        if written and table.header and row.cells == table.header.cells:
            yield row, dict(list(enumerate(headings))[len(table.headings) :])
        elif written and table.is_in_body(row) and row.cells:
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
        record = table.wanted.cells | to_record(segment, table.layout.columns)
        yield Row(number, [record.get(name, "") for name in table.headings], [], ending), record


def _cells(
    table: CorpusTable, row: Row, slot: Slot, fill: Fill, *, is_fixed: bool
) -> dict[str, str]:
    """The row's translation and its marks, by heading."""
    if not table.is_data(row):
        return {}
    record = dict.fromkeys(table.headings, "") | table.record(row)
    cells = fill_and_mark(record, table.segment(row), fill, table.document, is_fixed=is_fixed)
    if is_fixed and not record.get(slot.column):
        _note_fixed(table, row)
    if cells.get("fuzzy") is True:
        del cells["fuzzy"]
        mark = find_column("fuzzy", table.headings) or "fuzzy"
        remark = record.get(mark, "")
        is_remark = remark.lower() not in ("", "true", "false", "yes", "no", "0", "1")
        cells[mark] = f"fuzzy: {remark.removeprefix('fuzzy: ')}" if is_remark else "True"
    if not table.header:
        cells.pop(SUGGESTIONS, None)
    if table.headings[0].lower() == "keys":  # Godot takes any column with no _ for a language
        return {n if n in (*record, slot.column) else f"_{n}": text for n, text in cells.items()}
    return cells


def _guarded(row: Row, changes: Changes) -> Changes:
    def is_own(text: str) -> bool:
        """As in the row's own "- item". With no function in it, such a cell can do no harm."""
        is_plain = re.fullmatch(r"[-+][^(|!=]*", text)
        return bool(is_plain) and any(cell[:1] == text[0] for cell in row.cells)

    return {place: text if is_own(text) else guard(text) for place, text in changes.items()}


def _line(row: Row, changes: Changes, table: TextTable) -> str:
    if not changes:
        return row.text
    body = row.text.rstrip("\r\n")
    cells = _as_written(body, row, table) if row.raw else []
    cells += [""] * (max(changes) + 1 - len(cells))
    for place, text in changes.items():
        cells[place] = _spelled(text, table)
    return table.delimiter.join(cells) + row.text[len(body) :]


def _as_written(body: str, row: Row, table: TextTable) -> list[str]:
    """The row's cells, with the quotation marks and the spaces that the file has around them."""
    if (cells := body.split(table.delimiter)) == row.raw:
        # A quotation that was taken for text would run on into a new cell that is quoted.
        return [_spelled(c, table) if c.lstrip(" ").startswith('"') else c for c in cells]
    between = re.escape(table.delimiter)
    return re.findall(rf'( *"(?:[^"]|"")*+"|[^{between}]*){between}', body + table.delimiter)


def _spelled(cell: str, table: TextTable) -> str:
    if not table.is_quoted:
        return re.sub(r"[\t\r\n]", " ", cell)
    needs_quotes = not set(cell).isdisjoint(f'"\r\n{table.delimiter}')
    return '"{}"'.format(cell.replace('"', '""')) if needs_quotes else cell
